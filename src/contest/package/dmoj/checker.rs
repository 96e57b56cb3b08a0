//! How a DMOJ test's output is judged: by a checker that is built in, a program, or a Python function.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value};
use yaml_rust2::Yaml;

use super::{Config, MANIFEST, comparisons, programs};
use crate::contest::package::yaml::{self, entries, is_true, keyword, scalar};
use crate::contest::package::{Package, Severity};
use crate::files::{absolute, name_of};
use crate::model::{CheckerFile, Compare, Protocol, Settings, Tolerance};
use crate::sys::temporary_folder;
use crate::text::quoted;
use crate::toolchain::{Origin, Sources};

/// Those of the checkers that DMOJ has itself.
const ARGUMENTS: &str = "precision error_mode filter_new_line split_on pe_allowed feedback files \
    lang flags type args_format_string time_limit memory_limit compiler_time_limit cached";

#[derive(Clone)]
pub(super) enum Checker {
    BuiltIn(Settings),
    /// A program, with the `args` that describe it.
    Bridged(Yaml),
    /// A file with a function `check`, and the `args` for that.
    Python(PathBuf, Yaml),
}

impl Checker {
    pub fn of(package: &Package, config: Config) -> Result<Self, String> {
        let checker = config.get("checker");
        let name = scalar(if checker.is_hash() { &checker["name"] } else { checker });
        if checker.is_hash() && name.is_none() {
            return Err("a `checker` lacks its `name`".to_owned());
        }
        let (name, args) = (name.unwrap_or("standard".to_owned()), &checker["args"]);
        yaml::check_keys(checker, "name args")?;
        // A Python file's arguments are its own.
        if !name.contains('.') {
            yaml::check_keys(args, ARGUMENTS)?;
        }
        let compare = match &*name.trim().to_lowercase() {
            "bridged" => return Ok(Self::Bridged(args.clone())),
            name @ ("floats" | "floatsabs" | "floatsrel") => return floats(name, args),
            "standard" => Compare::FilledLineTokens,
            "identical" => Compare::Bytes,
            "rstripped" if is_true(&args["filter_new_line"]) => {
                Compare::Custom(&comparisons::FILLED_STRIPPED_LINES)
            }
            "rstripped" => Compare::Custom(&comparisons::STRIPPED_LINES),
            "sorted" if keyword(&args["split_on"]).is_none_or(|it| it == "lines") => {
                Compare::Custom(&comparisons::SORTED_LINES)
            }
            "sorted" | "unordered" => Compare::Custom(&comparisons::SORTED_WORDS),
            "easy" => Compare::Custom(&comparisons::CHARACTERS),
            "linecount" => Compare::Custom(&comparisons::POINTS_PER_LINE),
            _ if package.inside(&name)?.is_file() => {
                return Ok(Self::Python(package.inside(&name)?, args.clone()));
            }
            _ => return Err(format!("the checker {} is missing or not supported", quoted(name))),
        };
        Ok(Self::BuiltIn(Settings { compare: Some(compare), ..Settings::default() }))
    }

    /// Whether one program, or none, serves both.
    pub fn shares_program_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bridged(own), Self::Bridged(other)) => own == other,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// Gives the package this checker's program, and the arguments that follow its files.
    pub fn install(&self, package: &mut Package) -> Result<Vec<String>, String> {
        match self {
            Self::BuiltIn(_) => Ok(Vec::new()),
            Self::Bridged(args) => install_bridged(package, args),
            Self::Python(..) => {
                let folder = temporary_folder().map_err(|error| error.to_string())?;
                let path = folder.path().join("dmoj_checker.py");
                fs::write(&path, include_str!("python_checker.py")).map_err(|it| it.to_string())?;
                let origin = Origin::Package(folder.path().to_owned());
                package.judging.checkers.push(Sources { path, origin, ..Sources::default() });
                package.location.temporary_folders.push(Arc::new(folder));
                keep_from_import(package);
                Ok(Vec::new())
            }
        }
    }
}

pub(super) fn keep_from_import(package: &mut Package) {
    let why = "scenarios cannot express its checker, so it is not imported; use `judge`";
    package.report(Severity::BarsImport, &package.file(MANIFEST), why);
}

fn floats(name: &str, args: &Yaml) -> Result<Checker, String> {
    let digits = if yaml::is_given(&args["precision"]) {
        yaml::number(&args["precision"])
    } else {
        Some(6.0)
    };
    let bound = digits.and_then(|it| format!("1e{}", -(it as i32)).parse().ok());
    let bound = bound.ok_or("the checker's `precision` is no number")?;
    let tolerance = match (name, keyword(&args["error_mode"]).as_deref()) {
        ("floats", None | Some("default")) => Tolerance::new(bound, bound),
        ("floats", Some("absolute")) | ("floatsabs", None) => Tolerance::new(bound, 0.0),
        ("floats", Some("relative")) | ("floatsrel", None) => Tolerance::new(0.0, bound),
        _ => None,
    };
    let tolerance =
        Some(tolerance.ok_or("the checker's `error_mode` or `precision` is not valid")?);
    let compare = Some(Compare::Custom(&comparisons::FLOATS));
    Ok(Checker::BuiltIn(Settings { compare, tolerance, ..Settings::default() }))
}

fn install_bridged(package: &mut Package, args: &Yaml) -> Result<Vec<String>, String> {
    package.judging.protocol = match keyword(&args["type"]).as_deref() {
        None | Some("default") => Protocol::ZeroOrOne,
        Some("testlib") => Protocol::Testlib,
        Some("coci") => Protocol::Coci,
        Some("peg") => Protocol::Peg,
        Some(other) => return Err(format!("the checker type {} is not supported", quoted(other))),
    };
    let sources = programs::helper(package, &args["files"], &args["lang"], &args["flags"])?;
    let format = scalar(&args["args_format_string"]);
    let is_plain = sources.companions.is_empty() && sources.compiler.c_options.is_empty();
    if !is_plain || format.is_some() || sources.language.as_deref() == Some("python2") {
        keep_from_import(package);
    }
    package.judging.checkers.push(sources);
    let Some(format) = format else { return Ok(Vec::new()) };
    let unsupported = || format!("the `args_format_string` {} is not supported", quoted(&format));
    let mut words = shlex::split(&format).ok_or_else(unsupported)?;
    let file = |word: &String| match &**word {
        "{input_file}" => Some(CheckerFile::Input),
        "{output_file}" => Some(CheckerFile::Output),
        "{answer_file}" => Some(CheckerFile::Answer),
        _ => None,
    };
    let files = Vec::from_iter(words.iter().map_while(file));
    let rest = words.split_off(files.len());
    package.judging.checker_files = Some(files);
    if rest.iter().any(|word| word.contains('{')) { Err(unsupported()) } else { Ok(rest) }
}

/// What `python_checker.py` takes after its files. `facts` are what DMOJ tells a checker of a test.
pub(super) fn python_arguments(file: &Path, args: &Yaml, mut facts: Value) -> Vec<String> {
    for (key, value) in entries(args) {
        facts[key] = as_json(value);
    }
    vec![name_of(&absolute(file)), facts.to_string()]
}

fn as_json(value: &Yaml) -> Value {
    match value {
        Yaml::Boolean(value) => (*value).into(),
        Yaml::Integer(number) => (*number).into(),
        Yaml::Real(_) => value.as_f64().into(),
        Yaml::String(text) => text.as_str().into(),
        Yaml::Array(items) => items.iter().map(as_json).collect(),
        Yaml::Hash(_) => Map::from_iter(entries(value).map(|(key, it)| (key, as_json(it)))).into(),
        _ => Value::Null,
    }
}

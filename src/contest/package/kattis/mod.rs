//! A Kattis problem package, in the legacy format, the 2025-09 one, or a draft between the two.

mod data;
mod generators;
mod keys;
mod scoring;
mod submissions;

use std::path::{Path, PathBuf};
use std::time::Duration;

use yaml_rust2::Yaml;

use super::yaml::{self, entries, is_given, keyword, keywords, scalar, words};
use super::{MOST_OUTPUT, Package, PackageError, PointsRule, Severity, TimeRule, UnstatedLimits};
use crate::files;
use crate::model::{Limits, OUTPUT_LIMIT, Protocol};
use crate::text::quoted;
use crate::toolchain::{BUILD_LIMITS, Sources};

/// What `problem.yaml` says that the other readers need.
struct Format {
    is_legacy: bool,
    /// The format is 2025-09 itself, and not a draft.
    is_final: bool,
    is_scored: bool,
    /// An answer is a solution's output, as it is not under an interactor or with several passes.
    has_answers: bool,
    requires_score: bool,
    validator_flags: Vec<String>,
}

/// What `problem.yaml` says of the output validator.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Validation {
    Default,
    /// The newer formats use one if the package has it.
    Unstated,
    Custom,
    Interactive,
}

pub(super) fn is_package(root: &Path) -> bool {
    let data = child(root, "data");
    let has = |folder: &Path, names: [&str; 2]| names.iter().any(|it| child(folder, it).exists());
    (data.exists() || root.join(generators::GENERATORS).is_file())
        && (has(root, ["problem.yaml", "domjudge-problem.ini"]) || has(&data, ["sample", "secret"]))
}

pub(super) fn read(mut package: Package) -> Result<Package, PackageError> {
    let manifest = child(package.root(), "problem.yaml");
    let problem = yaml::read(&package, &manifest)?;
    let problem = keys::checked(&mut package, &manifest, problem, keys::PROBLEM);
    refuse_misnamed(&mut package);
    let ini = read_ini(&mut package)?;
    let version = keyword(&problem["problem_format_version"]).unwrap_or("legacy".to_owned());
    let is_legacy = version.starts_with("legacy");
    if !is_legacy && !["2023-07-draft", "2023-07", "2025-09"].contains(&&*version) {
        let why = "is not known; casebook reads `legacy`, `2023-07-draft` and `2025-09`";
        package.refuse(&manifest, format_args!("the format {} {why}", quoted(&version)));
    }
    let kinds = [keywords(&problem["validation"]), keywords(&problem["type"])].concat();
    let known = ["default", "custom", "pass-fail", "scoring", "score", "interactive", "multi-pass"];
    for kind in kinds.iter().filter(|kind| !known.contains(&kind.as_str())) {
        let why = format!("a problem of the kind {} cannot be judged", quoted(kind));
        package.refuse(&manifest, why);
    }
    let is = |kind: &str| kinds.iter().any(|own| own == kind);
    let include = child(package.root(), "include");
    let options = &mut package.solutions.options;
    options.additions.overlays = Some(include).filter(|folder| folder.is_dir());
    options.additions.constants = constants(&problem);
    options.restrictions.languages = keywords(&problem["languages"]);
    options.restrictions.languages.retain(|name| name != "all");
    // Kattis runs Python on PyPy, and a package's labels and limits count on its speed.
    options.compiler.preferred_tool = Some("pypy3");
    let writing = &problem["allow_file_writing"];
    package.judging.forbids_writing =
        if is_given(writing) { !yaml::is_true(writing) } else { !is_legacy };
    package.judging.protocol = Protocol::Kattis;
    package.validation.valid_code = 42;
    let definition = ["problem.yaml", "data", "generators", "submissions", "include"];
    package.limits.unstated =
        UnstatedLimits::Derived(definition.map(|name| child(package.root(), name)).into());
    read_limits(&mut package, &problem["limits"], &ini, is_legacy)?;
    if is("multi-pass") {
        let stated = yaml::number(&problem["limits"]["validation_passes"]);
        package.judging.passes = Some(stated.map_or(2, |passes| passes.max(1.0) as usize));
    }
    let is_scored = is("scoring") || is("score");
    let lower_is_better = ["grading", "scoring"].iter().any(|key| {
        keys::is_other(&mut package, &manifest, &problem[*key]["objective"], ["max", "min"])
    });
    package.scoring.rule =
        if is_scored { PointsRule::ByGroups { lower_is_better } } else { PointsRule::AllOrNothing };

    let validation = if is("interactive") {
        Validation::Interactive
    } else if is("custom") || is("multi-pass") {
        Validation::Custom
    } else if is_legacy {
        Validation::Default
    } else {
        Validation::Unstated
    };
    read_programs(&mut package, validation);
    let validator_flags =
        [words(&problem["validator_flags"]), words(&ini["special_compare_args"])].concat();
    let format = Format {
        is_legacy,
        is_final: !is_legacy && !version.starts_with("2023"),
        is_scored,
        has_answers: !is("interactive") && !is("multi-pass"),
        requires_score: is("score"),
        validator_flags,
    };
    let data = data::read(&mut package, &format)?;
    package.scoring.groups = Some(scoring::groups(&mut package, &format, &data));
    submissions::read(&mut package, &format)?;
    Ok(package)
}

/// Each constant is a value, or a map of `value` and other spellings of it.
fn constants(problem: &Yaml) -> Vec<(String, String)> {
    let mut constants = Vec::new();
    for (name, value) in entries(&problem["constants"]) {
        if let Some(text) = scalar(value).or_else(|| scalar(&value["value"])) {
            constants.extend([(name.clone(), text.clone()), (format!("{name}.value"), text)]);
        }
        for (variant, text) in entries(value) {
            constants.extend(scalar(text).map(|text| (format!("{name}.{variant}"), text)));
        }
    }
    constants
}

/// Refuses a file or a folder that seems meant as a part of the package, and would not be read.
fn refuse_misnamed(package: &mut Package) {
    const PARTS: [&str; 4] =
        ["problem.yaml", "output_validator", "output_validators", "input_validators"];
    let (root, generators) = (package.root().to_owned(), package.file(generators::GENERATORS));
    for path in listing(&root) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let lacking = PARTS.into_iter().filter(|part| !child(&root, part).exists());
        let meant = lacking.filter(|part| strsim::osa_distance(part, &name) == 1).min();
        if let Some(meant) = meant.filter(|_| !PARTS.contains(&&*name)) {
            let severity =
                if meant.starts_with("input") { Severity::Defect } else { Severity::Refusal };
            package.report(severity, &path, format_args!("it would not be read; call it {meant}"));
        }
        let names = ["generators.yaml", "generators.yml"];
        let mut lists = names.map(|name| child(&path, name)).into_iter().chain([path]);
        let is_list = |path: &PathBuf| path.is_file() && names.iter().any(|it| is_named(path, it));
        if let Some(list) = lists.find(is_list).filter(|_| !generators.exists()) {
            let why = format!("its tests would not be made; call it {}", generators::GENERATORS);
            package.report(Severity::MissingTests, &list, why);
        }
    }
}

/// The text is empty if there is no such file.
fn optional_text(path: &Path) -> Result<String, PackageError> {
    if path.exists() {
        files::read_text(path).map_err(PackageError::reading(path))
    } else {
        Ok(String::new())
    }
}

fn read_ini(package: &mut Package) -> Result<Yaml, PackageError> {
    let path = child(package.root(), "domjudge-problem.ini");
    let text = optional_text(&path)?;
    let lines = text.lines().filter(|line| !line.trim_start().starts_with([';', '#']));
    let word = |text: &str| Yaml::String(text.trim().trim_matches(['"', '\'']).to_owned());
    let pairs = lines.filter_map(|line| line.split_once('='));
    let ini = Yaml::Hash(pairs.map(|(key, value)| (word(key), word(value))).collect());
    let ini = yaml::checked(package, &path, ini, keys::INI);
    for key in ["special_run", "special_compare"] {
        if !words(&ini[key]).is_empty() {
            let why = format!("`{key}` names a program that only the DOMjudge server has");
            package.report(Severity::NeedsChecker, &path, why);
        }
    }
    Ok(ini)
}

fn read_limits(
    package: &mut Package,
    limits: &Yaml,
    ini: &Yaml,
    is_legacy: bool,
) -> Result<(), PackageError> {
    let root = package.root().to_owned();
    let mut amount = |file: &str, text: Option<String>| {
        let text = text.filter(|text| !text.trim().is_empty())?;
        let amount = text.trim().parse::<f64>().ok().filter(|amount| (1e-3..1e7).contains(amount));
        if amount.is_none() {
            let why = format!("the limit {} is not a positive number", quoted(text.trim()));
            package.refuse(&root.join(file), why);
        }
        amount
    };
    let in_file = optional_text(&root.join(".timelimit"))?;
    let seconds = amount("problem.yaml", scalar(&limits["time_limit"]))
        .or_else(|| amount("domjudge-problem.ini", scalar(&ini["timelimit"])))
        .or_else(|| amount(".timelimit", Some(in_file)));
    let mut limit =
        |value: &Yaml, usual: f64| amount("problem.yaml", scalar(value)).unwrap_or(usual);
    let bytes = |mebibytes: f64| (mebibytes * f64::from(1 << 20)) as u64;
    let memory = bytes(limit(&limits["memory"], 2048.0));
    let output = bytes(limit(&limits["output"], 8.0));
    let helper_time = Duration::from_secs_f64(limit(&limits["validation_time"], 60.0));
    let helper_memory = bytes(limit(&limits["validation_memory"], 2048.0));
    let code = Some(limit(&limits["code"], 0.0)).filter(|&kibibytes| kibibytes > 0.0);
    let multiplier = limit(&limits["time_multiplier"], if is_legacy { 5.0 } else { 2.0 });
    let margin = limit(&limits["time_safety_margin"], if is_legacy { 2.0 } else { 1.5 });
    package.limits.time_rule = TimeRule {
        multiplier: limit(&limits["time_multipliers"]["ac_to_time_limit"], multiplier),
        resolution: limit(&limits["time_resolution"], 1.0),
        margin: limit(&limits["time_multipliers"]["time_limit_to_tle"], margin).max(1.0),
        requires_multiplier: true,
        requires_margin: !is_legacy,
    };
    package.settings.time_limit = seconds.map(Duration::from_secs_f64);
    package.settings.memory_limit = Some(memory);
    package.limits.output = Some(output);
    package.solutions.options.restrictions.size = code.map(|kibibytes| (kibibytes * 1024.0) as u64);
    package.limits.helpers = Some(Limits::new(helper_time, helper_memory));
    // A judge may give a compiler or a validator more than is stated, and never less.
    let mebibytes = |bytes: u64| (bytes >> 20) as f64;
    for (key, most) in [
        ("compilation_time", BUILD_LIMITS.time.as_secs_f64()),
        ("compilation_memory", mebibytes(BUILD_LIMITS.memory)),
        ("validation_output", mebibytes(OUTPUT_LIMIT)),
        ("validation_passes", 100.0),
        ("output", mebibytes(MOST_OUTPUT)),
    ] {
        if yaml::number(&limits[key]) > Some(most) {
            let why =
                format!("casebook can give no more than {most} as the limit `{key}`; lower it");
            package.refuse(&root.join("problem.yaml"), why);
        }
    }
    Ok(())
}

fn read_programs(package: &mut Package, validation: Validation) {
    let root = package.location.path.clone();
    let program = |path| Sources { allows_scripts: true, ..package.program(path) };
    let all_in = |name| Vec::from_iter(programs_in(&child(&root, name)).map(program));
    let single = child(&root, "output_validator");
    let has_single = !listing(&single).is_empty();
    let mut validators =
        if has_single { vec![program(single)] } else { all_in("output_validators") };
    let of_inputs = ["input_validators", "input_format_validators"].map(all_in).concat();
    package.scoring.grader = all_in("graders").pop();
    package.validation.validators = of_inputs;
    match (validation, validators.len()) {
        (Validation::Default, 1..) if !has_single => {
            let why =
                "it would not be used; add `validation: custom` to problem.yaml, or remove it";
            package.refuse(&root.join("output_validators"), why);
        }
        (Validation::Interactive, 1) => package.judging.interactor = validators.pop(),
        (Validation::Interactive, count) | (Validation::Custom, count @ 0) => {
            let why = format!("it needs one output validator, and has {count}");
            package.report(Severity::NeedsChecker, &root.join("problem.yaml"), why);
        }
        _ => package.judging.checkers = validators,
    }
    if root.join("static_validator").exists() {
        package.refuse(&root.join("static_validator"), "a static validator is not supported");
    }
}

fn programs_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    listing(folder).into_iter().filter(|path| {
        !files::has_extension(path, &["h", "hpp", "md", "txt"]) && !path.ends_with("__pycache__")
    })
}

/// What a folder holds, other than hidden files, in the order of their names.
fn listing(folder: &Path) -> Vec<PathBuf> {
    let mut paths = files::entries_of(folder);
    paths.retain(|path| !path.file_name().is_some_and(files::is_hidden));
    paths.sort();
    paths
}

/// The file or the folder of this name, in whatever letter case it has. It need not exist.
fn child(folder: &Path, name: &str) -> PathBuf {
    // Some file systems would find it under any spelling, so only the listing tells its own.
    let namesakes = files::entries_of(folder).into_iter().filter(|path| is_named(path, name));
    let exact_first = |path: &PathBuf| (!path.ends_with(name), path.clone());
    namesakes.min_by_key(exact_first).unwrap_or_else(|| folder.join(name))
}

fn is_named(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name))
}

/// The file that goes with a test's input, such as its answer. It need not exist.
fn companion(input: &Path, extension: &str) -> PathBuf {
    let [lower, upper] =
        [extension.to_owned(), extension.to_uppercase()].map(|end| input.with_extension(end));
    if !lower.exists() && upper.exists() { upper } else { lower }
}

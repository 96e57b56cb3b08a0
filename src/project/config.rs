//! `casebook.toml`: the commands, groups and default settings of each problem.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use super::languages::{LanguageConfig, Languages};
use crate::exec::CommandLine;
use crate::files::{self, ReadError, name_of};
use crate::model::{ContestFiles, Limits, Protocol, Settings};
use crate::scenario::{CONFIG_FILE, Field, Item, Reader, SETTING_KEYS, Value};
use crate::solver::{Problem, Solver};
use crate::sys;
use crate::text::{Diagnostic, did_you_mean, folded, quoted};

/// The commands of a problem, each of which a flag can give too.
#[derive(Clone, Debug, Default)]
pub(crate) struct Commands {
    pub build: Option<CommandLine>,
    pub program: Option<CommandLine>,
    pub checker: Option<CommandLine>,
    pub checker_protocol: Option<Protocol>,
    pub interactor: Option<CommandLine>,
    pub interactor_protocol: Option<Protocol>,
    pub validator: Option<CommandLine>,
    pub generator: Option<CommandLine>,
    pub reference: Option<CommandLine>,
}

impl Commands {
    pub fn or(self, defaults: Self) -> Self {
        Self {
            build: self.build.or(defaults.build),
            program: self.program.or(defaults.program),
            checker: self.checker.or(defaults.checker),
            checker_protocol: self.checker_protocol.or(defaults.checker_protocol),
            interactor: self.interactor.or(defaults.interactor),
            interactor_protocol: self.interactor_protocol.or(defaults.interactor_protocol),
            validator: self.validator.or(defaults.validator),
            generator: self.generator.or(defaults.generator),
            reference: self.reference.or(defaults.reference),
        }
    }

    /// The programs that judging a case may run.
    pub fn for_judging(&self) -> impl Iterator<Item = &CommandLine> {
        [&self.program, &self.checker, &self.interactor].into_iter().flatten()
    }
}

#[derive(Clone, Default)]
pub(crate) struct ProblemConfig {
    pub name: Arc<str>,
    pub registered: Option<(Problem, Arc<dyn Solver>)>,
    pub commands: Commands,
    pub contest_files: Option<ContestFiles>,
    /// `--contest-io` was given, so a program must have contest files.
    pub wants_contest_files: bool,
    /// How many times a multi-pass problem may run its solution on one case.
    pub passes: Option<usize>,
    pub settings: Settings,
    pub flag_settings: Settings,
    pub groups: Vec<GroupConfig>,
}

impl ProblemConfig {
    /// The settings that apply where neither a flag nor a case gives one. Both limits are set.
    pub fn defaults(&self) -> Settings {
        let own = self
            .registered
            .as_ref()
            .map_or(Limits::HELPER, |(it, _)| Limits::new(it.time_limit, it.memory_limit));
        self.settings.or(Settings {
            time_limit: Some(own.time),
            memory_limit: Some(own.memory),
            ..Settings::default()
        })
    }

    /// Whether anything must be built or started before its cases can be judged.
    pub fn has_commands(&self) -> bool {
        self.commands.build.is_some() || self.commands.for_judging().next().is_some()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct GroupConfig {
    pub name: String,
    /// Patterns for the ends of its cases' names.
    pub cases: Vec<String>,
    pub points: f64,
    pub requires: Vec<String>,
}

#[derive(Default)]
pub(super) struct Config {
    pub problems: BTreeMap<String, ProblemConfig>,
    pub shared_folders: Vec<PathBuf>,
    pub languages: Languages,
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct ConfigError {
    file: String,
    errors: Vec<Diagnostic>,
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let errors: Vec<String> =
            self.errors.iter().map(|error| format!("{}:{error}", self.file)).collect();
        f.write_str(&errors.join("\n"))
    }
}

impl std::error::Error for ConfigError {}

pub(super) fn load(root: &Path) -> Result<Config, ConfigError> {
    let path = root.join(CONFIG_FILE);
    let file = name_of(&path);
    let errors = match files::read_raw(&path) {
        Ok(text) => {
            let (reader, fields) = Reader::parse(&text);
            let mut parser = Parser { reader, root };
            let mut config = parser.file(fields);
            config.warnings =
                parser.reader.warnings.iter().map(|warning| format!("{file}:{warning}")).collect();
            match parser.reader.take_errors() {
                errors if errors.is_empty() => return Ok(config),
                errors => errors,
            }
        }
        Err(ReadError::Io(error))
            if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() =>
        {
            match misspelt_file(root) {
                Some(why) => vec![Diagnostic::new(why)],
                None => return Ok(Config::default()),
            }
        }
        Err(error) => vec![error.diagnostic()],
    };
    Err(ConfigError { file, errors })
}

/// Ignoring `Casebook.toml` would judge the registered solvers in place of the user's programs.
fn misspelt_file(root: &Path) -> Option<String> {
    let mut names =
        std::fs::read_dir(root.join(".")).ok()?.flatten().map(|entry| entry.file_name());
    let name = names.find(|name| name.eq_ignore_ascii_case(CONFIG_FILE))?;
    Some(format!("the file is named `{}`; rename it in lower case", name.display()))
}

const PROBLEM_KEYS: [&str; 12] = [
    "program",
    "build",
    "contest_files",
    "checker",
    "checker_protocol",
    "interactor",
    "interactor_protocol",
    "passes",
    "validator",
    "generator",
    "reference",
    "group",
];

struct Parser<'a> {
    reader: Reader<'a>,
    root: &'a Path,
}

impl<'a> Parser<'a> {
    fn file(&mut self, fields: Vec<Field<'a>>) -> Config {
        let (mut config, root) = (Config::default(), self.root);
        self.reader.for_each_key(
            fields,
            &["problem", "language", "shared_files"],
            |reader, key, item| {
                if key == "shared_files" {
                    let span = item.span.clone();
                    for name in one_or_more(reader, item) {
                        match sys::resolve(&root.join(name.trim())) {
                            Ok(folder) => config.shared_folders.push(folder),
                            Err(error) => drop(reader.fail::<()>(
                                &span,
                                format_args!("cannot open {}: {error}", quoted(name)),
                            )),
                        }
                    }
                    return;
                }
                let wanted = format!("a table such as `[{key}.NAME]`");
                for Field { key: name, key_span, item } in
                    reader.table(item, &wanted).unwrap_or_default()
                {
                    let Some(fields) = reader.table(item, &wanted) else { continue };
                    let added = match key {
                        "language" => {
                            config.languages.configure(&folded(&name), language(reader, fields))
                        }
                        _ => match config
                            .problems
                            .insert(folded(&name), problem(reader, root, &name, fields))
                        {
                            Some(_) => Err(format!(
                                "{} is set up twice; letter case does not count",
                                quoted(&*name)
                            )),
                            None => Ok(()),
                        },
                    };
                    if let Err(why) = added {
                        reader.fail::<()>(&key_span, why);
                    }
                }
            },
        );
        config
    }
}

fn one_or_more<'a>(reader: &mut Reader<'a>, item: Item<'a>) -> Vec<String> {
    match item.value {
        Value::Array(_) => reader.texts(item).unwrap_or_default(),
        _ => reader.text(item).into_iter().map(String::from).collect(),
    }
}

fn problem<'a>(
    reader: &mut Reader<'a>,
    root: &Path,
    name: &str,
    fields: Vec<Field<'a>>,
) -> ProblemConfig {
    let mut problem = ProblemConfig { name: folded(name).into(), ..ProblemConfig::default() };
    let mut compare_span = 0..0;
    reader.for_each_key(
        fields,
        &[&PROBLEM_KEYS[..], &SETTING_KEYS].concat(),
        |reader, key, item| {
            let mut command = || {
                reader
                    .parsed(&item, "a command in quotes", |text| CommandLine::parse_in(text, root))
            };
            let commands = &mut problem.commands;
            match key {
                "build" => commands.build = command(),
                "program" => commands.program = command(),
                "checker" => commands.checker = command(),
                "interactor" => commands.interactor = command(),
                "validator" => commands.validator = command(),
                "generator" => commands.generator = command(),
                "reference" => commands.reference = command(),
                "checker_protocol" => {
                    commands.checker_protocol =
                        reader.parsed(&item, "a protocol in quotes", str::parse)
                }
                "interactor_protocol" => {
                    commands.interactor_protocol =
                        reader.parsed(&item, "a protocol in quotes", str::parse)
                }
                "passes" => {
                    let passes = reader.number(&item, "a whole number from 1 to 100", |n| {
                        n.fract() == 0.0 && (1.0..=100.0).contains(&n)
                    });
                    problem.passes = passes.map(|passes| passes as usize);
                }
                "contest_files" => problem.contest_files = contest_files(reader, item),
                "group" => problem.groups = groups(reader, item),
                _ => {
                    if key == "compare" {
                        compare_span = item.span.clone();
                    }
                    reader.setting(&mut problem.settings, key, item);
                }
            }
        },
    );
    problem.settings.conflict().map(|conflict| reader.fail::<()>(&compare_span, conflict));
    problem
}

fn contest_files<'a>(reader: &mut Reader<'a>, item: Item<'a>) -> Option<ContestFiles> {
    let span = item.span.clone();
    let named = |name: &String| (name != "-").then(|| name.clone());
    let files = match &reader.texts(item)?[..] {
        [input, output] => ContestFiles::new(named(input), named(output)),
        _ => Err("expected the names of two files: the input and the output".to_owned()),
    };
    files.map_or_else(|why| reader.fail(&span, why), Some)
}

fn groups<'a>(reader: &mut Reader<'a>, item: Item<'a>) -> Vec<GroupConfig> {
    let mut groups: Vec<(GroupConfig, _)> = Vec::new();
    for item in reader.tables(item).unwrap_or_default() {
        let (span, mut group, mut points) = (item.span.clone(), GroupConfig::default(), None);
        let fields = reader.table(item, "a table of keys").unwrap_or_default();
        reader.for_each_key(
            fields,
            &["name", "cases", "points", "requires"],
            |reader, key, item| match key {
                "name" => group.name = reader.text(item).unwrap_or_default().trim().to_owned(),
                "cases" => group.cases = one_or_more(reader, item),
                "requires" => group.requires = one_or_more(reader, item),
                _ => {
                    points = Some(
                        reader
                            .number(&item, "a number of points", |n| n.is_finite() && n >= 0.0)
                            .unwrap_or(0.0),
                    )
                }
            },
        );
        if group.name.is_empty() || group.cases.is_empty() || points.is_none() {
            reader.fail::<()>(&span, "a group needs `name`, `cases` and `points`");
        } else if groups.iter().any(|(other, _)| other.name == group.name) {
            reader.fail::<()>(&span, format_args!("two groups are named {}", quoted(&group.name)));
        }
        groups.push((GroupConfig { points: points.unwrap_or(0.0), ..group }, span));
    }
    let names = || groups.iter().map(|(group, _)| group.name.as_str());
    for (group, span) in &groups {
        if let Some(unknown) =
            group.requires.iter().find(|required| !names().any(|name| name == *required))
        {
            reader.fail::<()>(
                span,
                format_args!(
                    "no group is named {}; {}",
                    quoted(unknown),
                    did_you_mean(unknown, names())
                ),
            );
        }
    }
    groups.into_iter().map(|(group, _)| group).collect()
}

fn language<'a>(reader: &mut Reader<'a>, fields: Vec<Field<'a>>) -> LanguageConfig {
    let mut language = LanguageConfig::default();
    reader.for_each_key(fields, &["build", "run", "extensions"], |reader, key, item| {
        let mut words = || {
            reader
                .parsed(&item, "a command in quotes", str::parse::<CommandLine>)
                .map(|it| it.words().to_vec())
        };
        match key {
            "build" => language.build = words(),
            "run" => language.run = words(),
            _ => language.extensions = Some(one_or_more(reader, item)),
        }
    });
    language
}

//! Reads `casebook.toml`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use super::config_values::{CargoConfig, TranscriptGlobs};
use super::problem::{Commands, GroupConfig, InputTools, ProblemConfig, ProgramConfig};
use crate::exec::{CommandLine, LanguageTable};
use crate::files::{self, IgnoreRules, ReadError, inner_path, name_of};
use crate::model::{
    ContestFiles, FileForm, Placeholder, Protocol, Redactions, SideFile, SpecSource, Text, Variable,
};
use crate::scenario::{
    CONFIG_FILE, FileDefaults, Item, Keys, OneOrMore, Placed, Reader, SettingKeys, Tables,
    in_order, keys,
};
use crate::sys;
use crate::text::{Diagnostic, count_newlines, did_you_mean, folded, quoted};
use crate::toolchain::Languages;

keys! {
    struct FileKeys<'a> {
        problem: Item<'a>,
        language: Item<'a>,
        cargo: CargoConfig,
        shared_files: OneOrMore,
        exclude: IgnoreRules,
        #[mistakes("transcript")]
        transcripts: TranscriptGlobs,
        transcript_files: OneOrMore,
        ignore_files: IgnoreRules,
        env: Arc<[Variable]>,
        placeholders: Vec<Placeholder>,
        redact: Redactions,
        sandbox: bool,
        allow_read: OneOrMore,
    }
}

keys! {
    /// `[problem.NAME]`.
    struct ProblemKeys<'a> {
        program: Item<'a>,
        build: Item<'a>,
        contest_files: ContestFiles,
        checker: Item<'a>,
        checker_protocol: Protocol,
        interactor: Item<'a>,
        interactor_protocol: Protocol,
        env: Arc<[Variable]>,
        sandbox: bool,
        passes: Item<'a>,
        validator: Item<'a>,
        generator: Item<'a>,
        reference: Item<'a>,
        spec: Cow<'a, str>,
        group: Tables<'a>,
        ..settings: SettingKeys
    }
}

keys! {
    /// `[[problem.NAME.group]]`.
    struct GroupKeys<'a> {
        name: Cow<'a, str>,
        cases: OneOrMore,
        points: Item<'a>,
        requires: OneOrMore,
    }
}

keys! {
    /// `[language.NAME]`.
    struct LanguageKeys<'a> {
        build: Item<'a>,
        run: Item<'a>,
        extensions: OneOrMore,
        allow_read: OneOrMore,
    }
}

#[derive(Default)]
pub(super) struct Config {
    pub wants_sandbox: bool,
    pub allow_read: Vec<PathBuf>,
    pub cargo: CargoConfig,
    pub problems: BTreeMap<String, ProblemConfig>,
    pub shared_folders: Vec<PathBuf>,
    pub excluded: IgnoreRules,
    pub transcripts: TranscriptGlobs,
    pub file_defaults: FileDefaults,
    pub languages: Languages,
    pub variables: Arc<[Variable]>,
    pub placeholders: Vec<Placeholder>,
    pub redactions: Redactions,
    pub warnings: Vec<String>,
}

pub(super) fn load(root: &Path) -> Result<Config, ConfigError> {
    let path = root.join(CONFIG_FILE);
    let file = name_of(&path);
    let is_absent =
        |error: &io::Error| error.kind() == io::ErrorKind::NotFound && !path.is_symlink();
    let text = match files::read_raw(&path) {
        Ok(text) => text,
        Err(ReadError::Io(error)) if is_absent(&error) => match misspelt_file(root) {
            Some(why) => return Err(ConfigError { file, errors: vec![Diagnostic::new(why)] }),
            None => return Ok(Config::default()),
        },
        Err(error) => return Err(ConfigError { file, errors: vec![error.diagnostic()] }),
    };
    let (mut reader, table) = Reader::parse(&text);
    let keys = FileKeys::read(&mut reader, table);
    let mut config = config(&mut reader, keys, root);
    config.warnings = reader.warnings.iter().map(|warning| format!("{file}:{warning}")).collect();
    let errors = reader.take_errors();
    if errors.is_empty() { Ok(config) } else { Err(ConfigError { file, errors }) }
}

/// Ignoring `Casebook.toml` would judge the registered solvers in place of the user's programs.
fn misspelt_file(root: &Path) -> Option<String> {
    let mut names =
        std::fs::read_dir(root.join(".")).ok()?.flatten().map(|entry| entry.file_name());
    let name = names.find(|name| name.eq_ignore_ascii_case(CONFIG_FILE))?;
    Some(format!("the file is named `{}`; rename it in lower case", name.display()))
}

fn config<'a>(reader: &mut Reader<'a>, keys: FileKeys<'a>, root: &Path) -> Config {
    let placeholders = keys.placeholders.map(|it| it.value).unwrap_or_default();
    let variables = keys.env.map(|it| it.value).unwrap_or_default();
    let excluded = keys.exclude.map(|it| it.value).unwrap_or_default();
    let cargo = keys.cargo.map(|it| it.value).unwrap_or_default();
    let mut config = Config { cargo, excluded, variables, placeholders, ..Config::default() };
    config.wants_sandbox = keys.sandbox.is_some_and(|it| it.value);
    config.redactions = keys.redact.map(|it| it.value).unwrap_or_default();
    config.allow_read = allowed_paths(keys.allow_read);
    config.transcripts = keys.transcripts.map(|it| it.value).unwrap_or_default();
    config.file_defaults.ignored = keys.ignore_files.map(|it| it.value).unwrap_or_default();
    if let Some(Placed { value: names, span }) = keys.transcript_files {
        for name in names.0 {
            config
                .file_defaults
                .transcript_files
                .sources
                .extend(reader.check(&span, project_file(root, &name)));
        }
    }
    if let Some(Placed { value: names, span }) = keys.shared_files {
        for name in names.0 {
            let cannot = |error| format!("cannot open {}: {error}", quoted(&name));
            match sys::resolve(&root.join(name.trim())) {
                // A folder of private inputs is not in every checkout. A case that needs it says so.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    reader.warn(&span, cannot(error))
                }
                folder => config.shared_folders.extend(reader.check(&span, folder.map_err(cannot))),
            }
        }
    }
    for (name, keys) in named_tables::<LanguageKeys>(reader, keys.language, "language") {
        let mut words = |item| command(reader, item, "".as_ref()).map(|it| it.words().to_vec());
        let language = LanguageTable {
            build: words(keys.build),
            run: words(keys.run),
            extensions: keys.extensions.map(|it| it.value.0),
            allow_read: allowed_paths(keys.allow_read),
        };
        reader.check(&name.span, config.languages.configure(&name.value, language));
    }
    for (name, keys) in named_tables(reader, keys.problem, "problem") {
        let problem = problem(reader, &name.value, keys, root);
        if config.problems.insert(name.value.clone(), problem).is_some() {
            let why = format!("{} is set up twice; letter case does not count", quoted(name.value));
            reader.error(&name.span, why);
        }
    }
    config
}

/// A toolchain often lies in the home folder, whose path differs between those who share the file.
fn allowed_paths(key: Option<Placed<OneOrMore>>) -> Vec<PathBuf> {
    let in_home = |rest: &str| Some(std::env::home_dir()?.join(rest));
    let path = |text: &str| text.strip_prefix("~/").and_then(in_home).unwrap_or(text.into());
    key.iter().flat_map(|key| &key.value.0).map(|text| path(text.trim())).collect()
}

/// A file or a folder of the project, to be copied to the same path in a case's folder.
fn project_file(root: &Path, name: &str) -> Result<(PathBuf, Text), String> {
    let (inner, shown) = (inner_path(name.trim())?, quoted(name));
    let path = sys::resolve(&root.join(".").join(&inner))
        .map_err(|error| format!("cannot open {shown}: {error}"))?;
    Ok((inner, Text::File(SideFile::at(path, FileForm::Raw, &shown))))
}

/// The folded name and the keys of each table such as `[problem.NAME]`.
fn named_tables<'a, K: Keys<'a>>(
    reader: &mut Reader<'a>,
    parent: Option<Placed<Item<'a>>>,
    parent_name: &str,
) -> Vec<(Placed<String>, K)> {
    let wanted = format!("a table such as `[{parent_name}.NAME]`");
    let parent = parent.and_then(|it| reader.table(it.value, &wanted)).unwrap_or_default();
    let mut tables = Vec::new();
    for (name, item) in in_order(parent) {
        if let Some(table) = reader.table(item, &wanted) {
            let name = Placed { value: folded(name.get_ref()), span: name.span() };
            tables.push((name, K::read(reader, table)));
        }
    }
    tables
}

fn command<'a>(
    reader: &mut Reader<'a>,
    item: Option<Placed<Item<'a>>>,
    folder: &Path,
) -> Option<CommandLine> {
    reader.parsed(item?.value, "a command in quotes", |text| CommandLine::parse_in(text, folder))
}

fn spec_source(reader: &Reader, text: Placed<Cow<str>>, root: &Path) -> SpecSource {
    // It is counted from its end, as TOML drops a line end that follows the opening quotes.
    let last_line = reader.lines.line_of(text.span.end);
    SpecSource {
        lines_before: last_line.saturating_sub(count_newlines(text.value.as_bytes()) + 1),
        folder: root.to_owned(),
        ..SpecSource::new(&name_of(&root.join(CONFIG_FILE)), text.value)
    }
}

fn problem<'a>(
    reader: &mut Reader<'a>,
    name: &str,
    keys: ProblemKeys<'a>,
    root: &Path,
) -> ProblemConfig {
    let is_count = |number: f64| number.fract() == 0.0 && (1.0..=100.0).contains(&number);
    let passes = keys
        .passes
        .and_then(|key| reader.number(&key.value, "a whole number from 1 to 100", is_count));
    let commands = Commands {
        build: command(reader, keys.build, root),
        program: command(reader, keys.program, root),
        checker: command(reader, keys.checker, root),
        checker_protocol: keys.checker_protocol.map(|key| key.value),
        interactor: command(reader, keys.interactor, root),
        interactor_protocol: keys.interactor_protocol.map(|key| key.value),
        passes: passes.map(|passes| passes as usize),
    };
    let inputs = InputTools {
        validator: command(reader, keys.validator, root),
        generator: command(reader, keys.generator, root),
        reference: command(reader, keys.reference, root),
        spec: keys.spec.map(|text| spec_source(reader, text, root)),
    };
    let program = ProgramConfig {
        contest_files: keys.contest_files.map(|key| key.value),
        variables: keys.env.map(|key| key.value.to_vec()).unwrap_or_default(),
        ..ProgramConfig::default()
    };
    reader.errors.extend(keys.settings.conflict(reader));
    ProblemConfig {
        name: name.into(),
        has_table: true,
        commands,
        program,
        wants_sandbox: keys.sandbox.map(|key| key.value),
        settings: keys.settings.settings(),
        inputs,
        groups: keys.group.map(|tables| groups(reader, tables.value)).unwrap_or_default(),
        ..ProblemConfig::default()
    }
}

fn groups<'a>(reader: &mut Reader<'a>, tables: Tables<'a>) -> Vec<GroupConfig> {
    let spans: Vec<Range<usize>> = tables.0.iter().map(Item::span).collect();
    let groups: Vec<GroupConfig> = tables.0.into_iter().map(|it| group(reader, it)).collect();
    let names: Vec<&str> = groups.iter().map(|group| group.name.as_str()).collect();
    for (at, (group, span)) in groups.iter().zip(&spans).enumerate() {
        if !group.name.is_empty() && names[..at].contains(&names[at]) {
            reader.error(span, format_args!("two groups are named {}", quoted(&group.name)));
        }
        if let Some(unknown) = group.requires.iter().find(|it| !names.contains(&it.as_str())) {
            let advice = did_you_mean(unknown, names.iter().copied());
            reader.error(span, format_args!("no group is named {}; {advice}", quoted(unknown)));
        }
    }
    groups
}

fn group<'a>(reader: &mut Reader<'a>, item: Item<'a>) -> GroupConfig {
    let span = item.span();
    let table = reader.table(item, "a table of keys").unwrap_or_default();
    let keys = GroupKeys::read(reader, table);
    let name = keys.name.map(|it| it.value.trim().to_owned()).unwrap_or_default();
    let cases = keys.cases.map(|it| it.value.0).unwrap_or_default();
    if name.is_empty() || cases.is_empty() || keys.points.is_none() {
        reader.error(&span, "a group needs `name`, `cases` and `points`");
    }
    let is_points = |number: f64| number.is_finite() && number >= 0.0;
    let points =
        keys.points.and_then(|it| reader.number(&it.value, "a number of points", is_points));
    let requires = keys.requires.map(|it| it.value.0).unwrap_or_default();
    GroupConfig { name, cases, points: points.unwrap_or(0.0), requires }
}

#[derive(Debug)]
pub(crate) struct ConfigError {
    pub file: String,
    pub errors: Vec<Diagnostic>,
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let errors: Vec<String> =
            self.errors.iter().map(|error| format!("{}:{error}", self.file)).collect();
        f.write_str(&errors.join("\n"))
    }
}

impl std::error::Error for ConfigError {}

//! `casebook.toml`: the commands and default settings of each problem.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use crate::diagnostic::{Diagnostic, Source};
use crate::exec::{CommandLine, ContestFiles};
use crate::files::{self, ReadError};
use crate::judge::Protocol;
use crate::scenario::{Compare, Settings, Size, Time, ToleranceKey};
use crate::text::{folded, quoted};

pub(crate) const CONFIG_FILE: &str = "casebook.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    problem: BTreeMap<Spanned<String>, ProblemConfig>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as `[problem.sum]`")]
pub(crate) struct ProblemConfig {
    pub build: Option<CommandLine>,
    pub program: Option<CommandLine>,
    pub contest_files: Option<ContestFiles>,
    pub checker: Option<CommandLine>,
    pub checker_protocol: Option<Protocol>,
    pub generator: Option<CommandLine>,
    pub reference: Option<CommandLine>,
    time_limit: Option<Time>,
    memory_limit: Option<Size>,
    compare: Option<Compare>,
    ignore_case: Option<bool>,
    tolerance: Option<ToleranceKey>,
}

impl ProblemConfig {
    pub fn settings(&self) -> Settings {
        Settings {
            compare: self.compare,
            tolerance: self.tolerance.map(|key| key.0),
            ignore_case: self.ignore_case,
            time_limit: self.time_limit.map(|key| key.0),
            memory_limit: self.memory_limit.map(|key| key.0),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{CONFIG_FILE}:{0}")]
pub(crate) struct ConfigError(Diagnostic);

/// The problems of the current folder's file, by folded name. There are none without a file.
pub(crate) fn load() -> Result<BTreeMap<String, ProblemConfig>, ConfigError> {
    let path = Path::new(CONFIG_FILE);
    match files::read_raw(path) {
        Ok(text) => parse(&text).map_err(ConfigError),
        Err(ReadError::Io(error))
            if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() =>
        {
            misspelt_file()
                .map_or(Ok(BTreeMap::new()), |why| Err(ConfigError(Diagnostic::new(why))))
        }
        Err(error) => Err(ConfigError(Diagnostic::unreadable(&error))),
    }
}

/// Ignoring `Casebook.toml` would judge the registered solvers in place of the user's programs.
fn misspelt_file() -> Option<String> {
    let mut names = std::fs::read_dir(".").ok()?.flatten().map(|entry| entry.file_name());
    let name = names.find(|name| name.eq_ignore_ascii_case(CONFIG_FILE))?;
    Some(format!("the file is named `{}`; rename it in lower case", name.display()))
}

fn parse(text: &str) -> Result<BTreeMap<String, ProblemConfig>, Diagnostic> {
    let source = Source::new(text);
    let mut problems = BTreeMap::new();
    for (name, config) in source.parse::<File>()?.problem {
        if let Some(conflict) = config.settings().conflict() {
            return Err(source.error(name.span(), conflict));
        }
        if problems.insert(folded(name.get_ref()), config).is_some() {
            let message =
                format!("{} is set up twice; letter case does not count", quoted(name.get_ref()));
            return Err(source.error(name.span(), message));
        }
    }
    Ok(problems)
}

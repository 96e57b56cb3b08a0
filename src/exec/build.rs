//! What every build has in common, whether it is by a compiler, by Cargo or by the user's own command.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use super::ExecError;
use crate::model::{Ending, Execution};
use crate::text::{Excerpt, SharedBytes};

/// How a program is compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Profile {
    #[default]
    Optimised,
    /// With warnings, sanitizers and checked containers.
    Debug,
}

/// A `[language.NAME]` table of `casebook.toml`.
pub(crate) struct LanguageTable {
    pub build: Option<Vec<String>>,
    pub run: Option<Vec<String>>,
    pub extensions: Option<Vec<String>>,
    pub allow_read: Vec<PathBuf>,
}

pub(crate) enum BuildNotice<'a> {
    Started(&'a str),
    /// What a build that succeeded has printed, such as its warnings.
    Output(&'a str, &'a [u8]),
}

/// Builds run on threads of their own, so they tell the user through this and not through a sink.
pub(crate) type BuildListener = Arc<dyn Fn(BuildNotice) + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum BuildError {
    /// The compiler refused the program, and this is what it said.
    #[error("{0}")]
    Failed(String),
    /// The files are not one program in a known language. The reason speaks of them as "it".
    #[error("cannot build {name}: {why}")]
    NotAProgram { name: String, why: String },
    /// The program's compiler or interpreter is not installed.
    #[error("{0}")]
    NoTool(String),
    /// The build could not be done, through no fault of the program.
    #[error("{0}")]
    Toolchain(String),
    #[error(transparent)]
    Exec(#[from] ExecError),
}

impl From<io::Error> for BuildError {
    fn from(error: io::Error) -> Self {
        Self::Exec(error.into())
    }
}

/// How a build ended, with the first of its errors, as those matter the most.
pub(crate) fn failure_of(what: &str, execution: &Execution) -> String {
    let said = SharedBytes::from(execution.build_log()).with_lf();
    match &execution.ending {
        Ending::NotRun(why) => why.to_string(),
        ending => format!("{what} {ending}{}", Excerpt::of_failed_build(&said).on_new_lines()),
    }
}

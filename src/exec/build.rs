//! Why a program could not be built.

use std::io;

use super::ExecError;
use crate::model::{Ending, Execution};
use crate::text::{Excerpt, SharedBytes};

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

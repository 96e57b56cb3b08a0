//! Why a command has no outcome. A case that fails is an outcome, and never one of these.

use std::io;
use std::path::{Path, PathBuf};

use crate::exec::{BuildError, ExecError};
use crate::files::ReadError;
use crate::project::{ConfigError, SetupError};
use crate::scenario::NoSuchPath;

#[derive(Debug, thiserror::Error)]
pub(crate) enum RunError {
    /// What was asked for cannot be done, for this reason.
    #[error("{0}")]
    Refused(String),
    /// A program or a file that the run needs cannot be used, for this reason.
    #[error("{0}")]
    Unusable(String),
    /// The solution has failed on the one input that it was given, in this way.
    #[error("{0}")]
    NoAnswer(String),
    #[error("cannot read {name}: {source}")]
    Read { name: String, source: ReadError },
    #[error("cannot write {path}: {source}")]
    Write { path: PathBuf, source: io::Error },
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    NoSuchPath(#[from] NoSuchPath),
    #[error(transparent)]
    Exec(#[from] ExecError),
}

impl RunError {
    pub fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Write { path: path.to_owned(), source }
    }

    pub fn is_closed_pipe(&self) -> bool {
        let (Self::Output(error) | Self::Write { source: error, .. }) = self else { return false };
        error.kind() == io::ErrorKind::BrokenPipe
    }
}

impl From<SetupError> for RunError {
    fn from(error: SetupError) -> Self {
        error.into_fault().map_or_else(Self::Exec, |fault| Self::Unusable(fault.message))
    }
}

impl From<BuildError> for RunError {
    fn from(error: BuildError) -> Self {
        match error {
            BuildError::Exec(error) => Self::Exec(error),
            error => Self::Unusable(error.to_string()),
        }
    }
}

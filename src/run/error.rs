//! Why a command has no outcome. A case that fails is an outcome, and never one of these.

use std::io;

use crate::exec::ExecError;
use crate::project::{BuildError, ConfigError};
use crate::scenario::NoSuchPath;

#[derive(Debug, thiserror::Error)]
pub(crate) enum RunError {
    /// What was asked for cannot be done, for this reason.
    #[error("{0}")]
    Refused(String),
    /// A program or a package that the run needs cannot be used, for this reason.
    #[error("{0}")]
    Unusable(String),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    NoSuchPath(#[from] NoSuchPath),
    #[error(transparent)]
    Exec(#[from] ExecError),
}

impl From<BuildError> for RunError {
    fn from(error: BuildError) -> Self {
        match error {
            BuildError::Exec(error) => Self::Exec(error),
            error => Self::Unusable(error.to_string()),
        }
    }
}

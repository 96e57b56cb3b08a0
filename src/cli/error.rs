//! The one place where outcomes and errors become exit codes.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::Context;
use crate::contest::ContestError;
use crate::exec::ExecError;
use crate::files::ReadError;
use crate::package::PackageError;
use crate::project::{BuildError, ConfigError};
use crate::scenario::NoSuchPath;
use crate::stress::StressError;
use crate::sys::interruption;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Success = 0,
    Failed = 1,
    Untrusted = 2,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("{0}")]
    Usage(String),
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
    #[error(transparent)]
    Package(#[from] PackageError),
    #[error(transparent)]
    Contest(#[from] ContestError),
    #[error(transparent)]
    Build(#[from] BuildError),
    #[error(transparent)]
    Stress(#[from] StressError),
    #[error(transparent)]
    Run(#[from] crate::run::RunError),
}

impl Error {
    pub fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Write { path: path.to_owned(), source }
    }

    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Output(error) | Self::Run(crate::run::RunError::Output(error)) | Self::Write { source: error, .. } if error.kind() == io::ErrorKind::BrokenPipe)
    }
}

pub(super) fn exit_code(result: Result<Status, Error>, context: &Context) -> ExitCode {
    const CLOSED_PIPE: u8 = 141;
    let code = match result {
        Ok(status) => status as u8,
        Err(error) if error.is_closed_pipe() => CLOSED_PIPE,
        Err(_) if interruption().is_some() => Status::Untrusted as u8,
        Err(error) => {
            context.tell("error", error);
            Status::Untrusted as u8
        }
    };
    ExitCode::from(interruption().unwrap_or(code))
}

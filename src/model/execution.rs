//! One run of a solver or a program: what it is given, and everything that comes of it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::{LimitExceeded, Limits, LineEnds};
use crate::files::Tree;
use crate::solver::InputError;
use crate::sys::Exit;
use crate::text::SharedBytes;

#[derive(Clone, Copy)]
pub(crate) struct Invocation<'a> {
    pub input: &'a SharedBytes,
    /// Where the input lies, for a function that opens it itself. The path is absolute.
    pub input_path: Option<&'a Path>,
    pub args: &'a [String],
    pub limits: Limits,
    /// This tells whether a BOM at the start of an output file counts.
    pub line_ends: LineEnds,
    pub surroundings: Surroundings<'a>,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub name: String,
    /// `None` removes it.
    pub value: Option<String>,
}

/// What a case sets up around a program.
#[derive(Clone, Copy, Default)]
pub(crate) struct Surroundings<'a> {
    /// Where it runs, in place of its own folder.
    pub folder: Option<CasePlace<'a>>,
    pub variables: &'a [Variable],
    /// Its standard error goes into its output.
    pub merges_stderr: bool,
}

/// A folder that was made for a case. Both paths have their links resolved.
#[derive(Clone, Copy)]
pub(crate) struct CasePlace<'a> {
    pub root: &'a Path,
    /// Where the program starts. It lies within the folder.
    pub cwd: &'a Path,
}

impl<'a> Invocation<'a> {
    pub fn new(input: &'a SharedBytes, limits: Limits) -> Self {
        Self {
            input,
            input_path: None,
            args: &[],
            limits,
            line_ends: LineEnds::Lf,
            surroundings: Surroundings::default(),
        }
    }
}

/// Both streams are kept however it ended. The judge decides what the ending means.
#[derive(Clone, Debug)]
pub(crate) struct Execution {
    pub ending: Ending,
    /// A solver's answer, or what a program wrote to its standard output or its output file.
    pub stdout: SharedBytes,
    /// Whatever a solver printed, or a program's standard error.
    pub stderr: SharedBytes,
    pub usage: Usage,
    /// The case's own folder, if it had one.
    pub folder: Option<Arc<FolderState>>,
}

#[derive(Debug, Default)]
pub(crate) struct FolderState {
    /// The top of the case's folder, which is gone by now.
    pub root: PathBuf,
    /// Where the program ran, within that folder.
    pub cwd: PathBuf,
    pub before: Arc<Tree>,
    /// This is empty unless the case expects files.
    pub after: Tree,
    /// An earlier command of the transcript, which the run has not selected, did not end as it should.
    pub follows_failure: bool,
}

impl Execution {
    /// One that printed nothing and used nothing.
    pub fn empty(ending: Ending) -> Self {
        let (stdout, stderr, usage) = Default::default();
        Self { ending, stdout, stderr, usage, folder: None }
    }

    /// Standard error and then standard output, for a helper that may explain itself on either.
    pub fn both_streams(&self) -> Vec<u8> {
        [&*self.stderr, &self.stdout].concat()
    }

    /// Standard output and then standard error, so that a build's last words are its errors.
    pub fn build_log(&self) -> Vec<u8> {
        [&*self.stdout, &self.stderr].concat()
    }

    pub fn could_not_start(&self) -> bool {
        matches!(self.ending, Ending::NotRun(NotRun::CannotStart { .. }))
    }

    /// Whether it was stopped for doing nothing, and not for doing too much.
    pub fn was_stopped_waiting(&self) -> bool {
        matches!(
            self.ending,
            Ending::Limit(LimitExceeded::Deadlock | LimitExceeded::WallClock { .. })
        )
    }

    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    pub time: Duration,
    /// Peak memory. It is unknown for a registered solver that used too little to measure.
    pub memory: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// A program exited with this code. A solver that returns an answer counts as exiting with 0.
    Exited(i32),
    Rejected(InputError),
    /// The program ended well but left no output file, or the solver lacks the method called.
    NoAnswer(String),
    /// A signal, a panic or the like, in words.
    Crashed(String),
    Limit(LimitExceeded),
    NotRun(NotRun),
}

/// Why there was no run to judge. This is never the solution's fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum NotRun {
    #[error("cannot start `{program}`: {reason}")]
    CannotStart { program: String, reason: String },
    #[error("the case was not judged, as casebook's worker was stopped from outside: {0}")]
    WorkerStopped(Exit),
    /// The solver cannot take this call, as when it is given arguments and takes none.
    #[error("{0}")]
    Unsuited(String),
}

impl From<Exit> for Ending {
    fn from(exit: Exit) -> Self {
        match exit {
            Exit::Code(code) => Self::Exited(code),
            Exit::Fault(cause) | Exit::Killed(cause) => Self::Crashed(cause),
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exited with code {code}"),
            Self::Rejected(error) => write!(f, "input rejected: {error}"),
            Self::Limit(exceeded) => exceeded.fmt(f),
            Self::NoAnswer(why) | Self::Crashed(why) => f.write_str(why),
            Self::NotRun(why) => why.fmt(f),
        }
    }
}

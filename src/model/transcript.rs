//! The commands of a transcript, which share a folder and run in order.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::{FileSet, Variable, WantedExit};
use crate::files::Tree;
use crate::text::{Diagnostic, SharedBytes};

/// The commands that casebook carries out itself, unless the project has a program of that name.
pub(crate) const BUILT_IN_COMMANDS: [&str; 2] = ["cat", "cd"];

#[derive(Debug, Default)]
pub(crate) struct Transcript {
    /// What its folder starts with.
    pub files: FileSet,
    pub commands: Vec<Command>,
    /// Some block or command of the page is invalid, whether or not the run selects it.
    pub has_faults: bool,
    tree: OnceLock<Result<Arc<Tree>, Diagnostic>>,
}

impl Transcript {
    pub fn new(files: FileSet, commands: Vec<Command>, has_faults: bool) -> Self {
        Self { files, commands, has_faults, tree: OnceLock::new() }
    }

    /// Its files, which are read once for all its commands.
    pub fn tree(&self) -> Result<Arc<Tree>, Diagnostic> {
        self.tree.get_or_init(|| self.files.read().map(Arc::new)).clone()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Command {
    /// As it is written.
    pub text: String,
    /// The files that are written before it runs.
    pub writes: Vec<(PathBuf, SharedBytes)>,
    /// Each one's output is the input of the next.
    pub stages: Vec<Stage>,
    pub is_skipped: bool,
    pub exit_code: WantedExit,
}

#[derive(Debug, Default)]
pub(crate) struct Stage {
    pub variables: Vec<Variable>,
    pub program: String,
    pub args: Vec<String>,
    /// The file after `<`.
    pub input_file: Option<String>,
}

/// One command of a transcript, as a case.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub transcript: Arc<Transcript>,
    pub index: usize,
}

impl Step {
    pub fn command(&self) -> &Command {
        &self.transcript.commands[self.index]
    }
}

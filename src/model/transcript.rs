//! The commands of a transcript, which share a folder and run in order.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::{FileSet, Variable, WantedExit};
use crate::files::Tree;
use crate::text::{Diagnostic, SharedBytes};

/// The commands that casebook carries out itself, unless the project has a program of that name.
#[derive(Clone, Copy, Debug)]
pub(crate) enum BuiltIn {
    Cat,
    Cd,
    Echo,
    Export,
    Mkdir,
}

impl BuiltIn {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "cat" => Some(Self::Cat),
            "cd" => Some(Self::Cd),
            "echo" => Some(Self::Echo),
            "export" => Some(Self::Export),
            "mkdir" => Some(Self::Mkdir),
            _ => None,
        }
    }
}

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

#[derive(Debug)]
pub(crate) struct Stage {
    pub variables: Vec<Variable>,
    pub program: String,
    pub args: Vec<String>,
    /// Without one, it reads the pipe.
    pub input: Option<StageInput>,
    pub output: Destination,
    pub errors: Destination,
    /// Each of these is made, even if no stream ends up in it.
    pub output_files: Vec<OutputFile>,
}

impl Default for Stage {
    fn default() -> Self {
        let (variables, program, args, input, output_files) = Default::default();
        let (output, errors) = (Destination::Output, Destination::Errors);
        Self { variables, program, args, input, output, errors, output_files }
    }
}

#[derive(Debug)]
pub(crate) enum StageInput {
    File(String),
    Text(SharedBytes),
}

/// Where one of a stage's two streams goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Destination {
    /// To the next stage, or to the page if there is none.
    Output,
    /// To the page.
    Errors,
    /// To this one of the stage's `output_files`.
    File(usize),
    Nowhere,
}

#[derive(Debug)]
pub(crate) struct OutputFile {
    pub name: String,
    pub appends: bool,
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

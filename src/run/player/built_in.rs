//! The commands of a transcript that casebook carries out itself.

use super::paths::{PathFault, failed};
use super::{Player, not_run};
use crate::files;
use crate::model::{Ending, Execution, Stage};
use crate::text::SharedBytes;

impl Player {
    pub(super) fn change_folder(&mut self, stage: &Stage) -> Execution {
        let [name] = &stage.args[..] else { return not_run("`cd` takes one folder".to_owned()) };
        match self.resolve(name) {
            Ok(folder) if folder.is_dir() => self.folder.cwd = folder,
            Ok(_) => return failed(stage, name, PathFault::Io("it is not a folder".to_owned())),
            Err(fault) => return failed(stage, name, fault),
        }
        Execution::empty(Ending::Exited(0))
    }

    pub(super) fn concatenate(&self, stage: &Stage, input: SharedBytes) -> Execution {
        let mut output = if stage.args.is_empty() { input.to_vec() } else { Vec::new() };
        for name in &stage.args {
            match self.read(name) {
                Ok(content) if ((output.len() + content.len()) as u64) <= files::SIZE_LIMIT => {
                    output.extend_from_slice(&content)
                }
                Ok(_) => return not_run("`cat` prints at most 256 MiB".to_owned()),
                Err(fault) => return failed(stage, name, fault),
            }
        }
        Execution { stdout: output.into(), ..Execution::empty(Ending::Exited(0)) }
    }
}

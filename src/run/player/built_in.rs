//! The commands of a transcript that casebook carries out itself.

use std::fs;
use std::path::Path;

use super::paths::{PathFault, failed};
use super::{Player, not_run};
use crate::files;
use crate::model::{BuiltIn, Ending, Execution, Placeholders, Stage, Variable};
use crate::text::{SharedBytes, quoted};

fn printing(output: impl Into<SharedBytes>) -> Execution {
    Execution { stdout: output.into(), ..Execution::empty(Ending::Exited(0)) }
}

/// An option that does something else in a shell must not be taken for a name or a text.
fn unknown_option(stage: &Stage, option: &str) -> Execution {
    not_run(format!("the built-in `{}` has no option {}", stage.program, quoted(option)))
}

impl Player {
    pub(super) fn carry_out(
        &mut self,
        command: BuiltIn,
        stage: &Stage,
        input: SharedBytes,
    ) -> Execution {
        match command {
            BuiltIn::Cat => self.concatenate(stage, input),
            BuiltIn::Cd => self.change_folder(stage),
            BuiltIn::Echo => echo(stage),
            BuiltIn::Export => self.export(stage),
            BuiltIn::Mkdir => self.make_folders(stage),
        }
    }

    fn change_folder(&mut self, stage: &Stage) -> Execution {
        let [name] = &stage.args[..] else { return not_run("`cd` takes one folder".to_owned()) };
        match self.resolve(name) {
            Ok(folder) if folder.is_dir() => self.folder.cwd = folder,
            Ok(_) => return failed(stage, name, PathFault::Io("it is not a folder".to_owned())),
            Err(fault) => return failed(stage, name, fault),
        }
        printing("")
    }

    fn concatenate(&self, stage: &Stage, input: SharedBytes) -> Execution {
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
        printing(output)
    }

    fn export(&mut self, stage: &Stage) -> Execution {
        for word in &stage.args {
            let Some((name, value)) = word.split_once('=').filter(|(name, _)| !name.is_empty())
            else {
                return not_run(format!("`export` takes NAME=VALUE, and not {}", quoted(word)));
            };
            // A later `cd` must not change what the variable names.
            let value = value.replace(Placeholders::CWD, &self.folder.cwd.to_string_lossy());
            self.exported.push(Variable { name: name.to_owned(), value: Some(value) });
        }
        printing("")
    }

    fn make_folders(&self, stage: &Stage) -> Execution {
        let (options, names): (Vec<_>, Vec<_>) =
            stage.args.iter().partition(|word| word.starts_with('-'));
        if let Some(option) = options.iter().find(|option| **option != "-p") {
            return unknown_option(stage, option);
        } else if names.is_empty() {
            return not_run("`mkdir` needs the name of a folder".to_owned());
        }
        for name in names {
            let made = if options.is_empty() {
                self.make_folder(name)
            } else {
                let folders = Vec::from_iter(Path::new(name).ancestors().filter_map(Path::to_str));
                let is_missing = |folder: &&str| !self.resolve(folder).is_ok_and(|it| it.is_dir());
                folders.into_iter().rev().filter(is_missing).try_for_each(|it| self.make_folder(it))
            };
            if let Err(fault) = made {
                return failed(stage, name, fault);
            }
        }
        printing("")
    }

    fn make_folder(&self, name: &str) -> Result<(), PathFault> {
        let path = self.resolve_new(name)?;
        if path.exists() {
            return Err(PathFault::Io("it is there already".to_owned()));
        }
        Ok(fs::create_dir(path)?)
    }
}

fn echo(stage: &Stage) -> Execution {
    let is_option = |word: &str| {
        word.strip_prefix('-')
            .is_some_and(|it| !it.is_empty() && it.chars().all(|c| "neE".contains(c)))
    };
    match stage.args.split_first() {
        Some((first, words)) if first == "-n" => printing(words.join(" ")),
        Some((first, _)) if is_option(first) => unknown_option(stage, first),
        _ => printing(stage.args.join(" ") + "\n"),
    }
}

//! An outside program: its command, its variables, and the folder that each of its cases starts with.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::folder::{CaseFolder, copy_tree, stand_in_for};
use super::protocol::Launch;
use super::{CommandLine, Word, jvm, script};
use crate::files::{Tree, folder_of};
use crate::model::{ContestFiles, Limits};
use crate::sys;
use crate::text::{SharedBytes, Snippet};

/// The word of a command that a case's `args` take the place of.
const ARGS_WORD: &str = "{args}";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Isolation {
    /// Each case's folder starts empty, as on a judge.
    Empty,
    /// It starts with all that the program's own folder holds.
    WithProjectFiles,
}

/// A command that is ready to run: anything that it needed has been built.
#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    /// As the user knows it.
    pub name: String,
    /// If it was built from sources, this differs for other sources or another compiler.
    pub version: String,
    /// Never empty.
    pub words: Vec<Word>,
    /// Empty means the current folder.
    pub folder: PathBuf,
    pub variables: Vec<(OsString, Option<OsString>)>,
    /// The files that it finds in each case's folder, by their names there.
    pub own_files: Arc<BTreeMap<PathBuf, PathBuf>>,
    /// A debug build has this, as it reports its own faults.
    pub crash_reader: Option<Arc<dyn CrashReader>>,
    pub(super) files: ContestFiles,
    /// If each case has a folder of its own, this is what that starts with.
    template: Option<Arc<Tree>>,
}

/// Finds out from a program's standard error why it has crashed.
pub(crate) trait CrashReader: Debug + Send + Sync {
    fn cause(&self, stderr: &SharedBytes) -> Option<CrashCause>;
}

pub(crate) struct CrashCause {
    /// Such as `a.cpp:7: signed integer overflow`.
    pub summary: String,
    pub snippet: Option<Snippet>,
}

impl Program {
    pub fn new(name: impl Into<String>, mut words: Vec<Word>, folder: &Path) -> Self {
        let local = sys::local_program(words[0].text().as_ref(), folder);
        if let Some(path) = local.and_then(|path| std::path::absolute(path).ok()) {
            let start = script::words_to_start(&path).unwrap_or(vec![path.into()]);
            words.splice(..1, start.into_iter().map(Word::Plain));
        }
        if jvm::is_java(words[0].text().as_ref()) {
            jvm::make_main_class_plain(&mut words[1..]);
        }
        Self { name: name.into(), words, folder: folder.to_owned(), ..Self::default() }
    }

    pub fn of_command(command: &CommandLine) -> Self {
        Self::new(command.to_string(), command.program_words(), command.folder())
    }

    /// The same program, given any `args` at the end of its command.
    pub fn taking_args(mut self) -> Self {
        if !self.takes_args() {
            self.words.push(ARGS_WORD.into());
        }
        self
    }

    pub(super) fn home(&self) -> PathBuf {
        std::path::absolute(self.folder.join(".")).unwrap_or_default()
    }

    pub fn is_java(&self) -> bool {
        jvm::is_java(self.words[0].text().as_ref())
    }

    pub(super) fn takes_args(&self) -> bool {
        self.words.iter().any(|word| word.text() == ARGS_WORD)
    }

    /// The same program, run in a fresh folder for each case and with these files as its streams.
    pub fn isolated(mut self, isolation: Isolation, files: ContestFiles) -> Self {
        let starts_empty = isolation == Isolation::Empty;
        // A word that names a file which the new folder lacks must lead back to that file.
        self.lead_back(|path| {
            (starts_empty || path.leads_upwards())
                && !files.names().any(|name| name == path.written.as_os_str())
        });
        let template =
            if starts_empty { Tree::default() } else { stand_in_for(&self.home(), &files) };
        Self { files, template: Some(Arc::new(template)), ..self }
    }

    /// The arguments go where the command has `{args}`, or else at its end.
    pub(super) fn launch(
        &self,
        args: &[impl AsRef<OsStr>],
        limits: Limits,
        folder: Option<&Path>,
    ) -> Launch {
        let args = || args.iter().map(|word| word.as_ref().to_owned());
        let mut arguments = Vec::new();
        for word in self.words[1..].iter().map(Word::text) {
            if word == ARGS_WORD {
                arguments.extend(args())
            } else {
                arguments.push(word.to_owned())
            }
        }
        if !self.takes_args() {
            arguments.extend(args());
        }
        let mut launch = Launch {
            number: 0,
            program: self.words[0].text().to_owned(),
            arguments,
            folder: folder.unwrap_or(&self.folder).into(),
            variables: self.variables.clone(),
            limits,
            confinement: None,
        };
        if self.is_java() {
            jvm::size_for_limit(&mut launch);
        }
        launch
    }

    /// Makes the folder for one case, if the program has one for each or the case brings files.
    pub(super) fn case_folder(
        &self,
        case_files: Option<&Path>,
        spare: &mut Option<CaseFolder>,
    ) -> io::Result<Option<CaseFolder>> {
        if self.template.is_none() && case_files.is_none() && self.own_files.is_empty() {
            return Ok(None);
        }
        let folder =
            CaseFolder::new(&self.template.clone().unwrap_or_default(), "".as_ref(), spare.take())?;
        for (name, path) in self.own_files.iter() {
            // An answer that was left among its files must not count as this run's.
            if !self.files.names().any(|it| name.as_os_str().eq_ignore_ascii_case(it)) {
                fs::create_dir_all(folder_of(&folder.root.join(name)))?;
                fs::copy(path, folder.root.join(name))?;
            }
        }
        if let Some(files) = case_files {
            copy_tree(files, &folder.root)?;
        }
        Ok(Some(folder))
    }
}

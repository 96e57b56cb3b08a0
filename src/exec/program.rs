//! An outside program: its command, its variables, and the folder that each of its cases starts with.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::folder::{CaseFolder, copy_tree};
use super::protocol::Launch;
use super::sandbox::speaks_of_denial;
use super::surroundings::put_folder_in;
use super::{
    Access, Author, CommandLine, ProjectCopy, Sandbox, Shebang, Task, Word, all_on_path,
    find_on_path, hint_on_refusal, jvm, script,
};
use crate::files::{Tree, folder_of};
use crate::model::{ContestFiles, Execution, Limits, Placeholders};
use crate::sys;
use crate::text::{SharedBytes, Snippet, quoted};

/// The word of a command that a case's `args` take the place of.
const ARGS_WORD: &str = "{args}";

#[derive(Clone, Debug)]
pub(crate) enum Isolation {
    /// Each case's folder starts empty, as on a judge.
    Empty,
    /// It starts with what the program's own folder holds.
    WithProjectFiles(Arc<ProjectCopy>),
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
    /// What `[ROOT]` stands for in its variables. Empty means the current folder.
    pub(super) project_root: PathBuf,
    /// The files that it finds in each case's folder, by their names there.
    pub own_files: Arc<BTreeMap<PathBuf, PathBuf>>,
    /// A debug build has this, as it reports its own faults.
    pub crash_reader: Option<Arc<dyn CrashReader>>,
    /// What it may use, if it is confined.
    pub access: Option<Arc<Access>>,
    pub(super) files: Arc<ContestFiles>,
    /// The template's links lead into this.
    project_copy: Option<Arc<ProjectCopy>>,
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
        let is_stream =
            |path: &Path| files.names().any(|name| path.as_os_str().eq_ignore_ascii_case(name));
        let mut template = Tree::default();
        if let Isolation::WithProjectFiles(copy) = isolation {
            for (path, node) in
                copy.tree.iter().filter(|(path, _)| !path.ancestors().any(is_stream))
            {
                // The copy has held all this already, so nothing can be refused.
                let _ = template.insert(path, node.clone());
            }
            self.change_access(|access| access.allow_own([copy.folder()]));
            self.project_copy = Some(copy);
        }
        // A word that names a file which the new folder lacks must lead back to that file.
        let has_project = self.project_copy.is_some();
        self.lead_back(|path| {
            let is_there = has_project
                && !path.leads_upwards()
                && path.first_name().is_none_or(|name| template.get(name).is_some());
            !is_there && !files.names().any(|name| name == path.written.as_os_str())
        });
        Self { files: Arc::new(files), template: Some(Arc::new(template)), ..self }
    }

    /// This does nothing to a program that is not confined.
    pub fn change_access(&mut self, change: impl FnOnce(&mut Access)) {
        self.access.as_mut().map(Arc::make_mut).map(change);
    }

    /// Confines a program that casebook has not built, if there is a sandbox. It may read its executable.
    pub fn confined_to(mut self, sandbox: Option<&Sandbox>) -> Self {
        let Some(sandbox) = sandbox else { return self };
        let (mut access, first) = (sandbox.access(Task::Run), Path::new(self.words[0].text()));
        let on_path = first.to_str().filter(|_| !first.is_absolute()).and_then(find_on_path);
        // A stranger's link or `#!` line could name any folder of the user's as its installation.
        let is_users_choice = |tool: &PathBuf| {
            let name = tool.file_name().and_then(OsStr::to_str).unwrap_or_default();
            sandbox.author == Author::User || all_on_path(name).any(|found| found == *tool)
        };
        let executable = on_path.as_deref().unwrap_or(first);
        let shebang = if sys::is_executable(executable) { Shebang::of(executable) } else { None };
        let interpreter = shebang.and_then(|it| it.interpreter_path()).filter(is_users_choice);
        interpreter.iter().for_each(|interpreter| access.allow_tool(interpreter));
        if on_path.is_some() || sandbox.author != Author::Stranger {
            access.allow_tool(executable);
        }
        access.allow_own([executable]);
        access.add_libraries();
        self.access = Some(Arc::new(access));
        self
    }

    /// Lets a confined program read the paths that the user has written in its command.
    pub fn allow_paths_of(&mut self, command: &CommandLine) {
        self.change_access(|access| {
            let (files, folders): (Vec<_>, Vec<_>) =
                command.named_paths().into_iter().partition(|path| path.is_file());
            if command.words().len() > 1 && !command.is_on_path() {
                access.allow_tool(&command.first_path());
            }
            access.allow_own(files);
            access.allow_shared(folders);
        });
    }

    /// What may explain a failure, other than a fault in the program.
    pub fn hints(&self, execution: &Execution) -> Vec<String> {
        let left_out = self.project_copy.iter().flat_map(|copy| &copy.left_out);
        let lacks = |name| format!("its folder lacks {}, which is too large to copy", quoted(name));
        let mut hints = Vec::from_iter(left_out.take(3).map(lacks));
        if self.access.is_some() {
            hints.extend(hint_on_refusal(&execution.stderr).map(String::from));
        }
        if self.was_denied(execution) && self.template.is_none() && execution.folder.is_none() {
            hints.push("it ran in the project, which it cannot change; `files = {}` gives the case a folder of its own".to_owned());
        }
        hints
    }

    /// Whether the program is confined, and has said that something was refused to it.
    pub fn was_denied(&self, execution: &Execution) -> bool {
        self.access.is_some() && speaks_of_denial(&execution.stderr)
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
        for placeholder in [Placeholders::CWD, Placeholders::CASE_ROOT] {
            put_folder_in(&mut launch.variables, placeholder, launch.folder.as_ref());
        }
        if self.is_java() {
            jvm::size_for_limit(self, &mut launch);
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

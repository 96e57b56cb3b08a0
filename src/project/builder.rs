//! Makes the project's commands ready to run, on all cores.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use super::manifest::CargoTarget;
use super::{ProblemConfig, Project};
use crate::exec::{
    BuildError, BuildListener, CommandLine, Profile, Program, ProjectCopy, Sandbox, Worker,
    in_parallel,
};
use crate::files::resolve_folder;
use crate::sys::{self, TemporaryFolder, locked};
use crate::toolchain::Toolchain;

/// The programs that a builder has made can be run until it is dropped.
pub(crate) struct Builder<'p> {
    pub project: &'p Project,
    pub toolchain: Toolchain,
    pub jobs: usize,
    pub(super) notify: BuildListener,
    /// Each `build` command that has run, and why it failed if it did.
    pub(super) commands_run: Mutex<Vec<(CommandLine, Option<String>)>>,
    pub(super) cargo_built: Mutex<HashMap<CargoTarget, PathBuf>>,
    pub(super) build_copy: OnceLock<io::Result<TemporaryFolder>>,
    /// By their folder, and by whether they are for confined programs.
    project_copies: Mutex<HashMap<(PathBuf, bool), Arc<ProjectCopy>>>,
}

impl<'p> Builder<'p> {
    pub fn new(project: &'p Project, jobs: usize, notify: BuildListener) -> Self {
        Self {
            project,
            toolchain: Toolchain::new(&project.languages, &project.root, Arc::clone(&notify)),
            jobs,
            notify,
            commands_run: Mutex::default(),
            cargo_built: Mutex::default(),
            build_copy: OnceLock::new(),
            project_copies: Mutex::default(),
        }
    }

    /// Calls `build` for each item, on all cores.
    pub fn build_each<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        build: impl Fn(&mut Worker, T) -> R + Sync,
    ) -> Vec<R> {
        let waiting = AtomicUsize::new(items.len());
        in_parallel(self.jobs, items, |worker, item| {
            self.toolchain.expect_builds((waiting.fetch_sub(1, Relaxed) - 1) / self.jobs);
            build(worker, item)
        })
    }

    /// The program for one of a problem's commands, whose first word may be a source file or a folder
    /// of them.
    pub fn program(
        &self,
        worker: &mut Worker,
        problem: &ProblemConfig,
        command: &CommandLine,
        profile: Profile,
    ) -> Result<Program, BuildError> {
        let (command, sandbox) = (&self.after_build(problem, command)?, self.sandbox_of(problem)?);
        let sandbox = sandbox.as_ref();
        match self.toolchain.program(worker, command, profile, sandbox)? {
            Some(built) => Ok(built),
            None => self.executable(worker, command, sandbox),
        }
    }

    /// The program for a command that names no source. It may name a binary of the Cargo package.
    pub fn executable(
        &self,
        worker: &mut Worker,
        command: &CommandLine,
        sandbox: Option<&Sandbox>,
    ) -> Result<Program, BuildError> {
        let (path, mut words) = (command.first_path(), command.program_words());
        if let Some(name) = command.bare_name() {
            if let Some(binary) = self.cargo_binary(worker, name, command.folder())? {
                words[0] = binary.into();
            } else if sys::is_executable(&path) && !command.is_on_path() {
                words[0] = std::path::absolute(path)?.into();
            }
        }
        let mut program =
            Program::new(command.to_string(), words, command.folder()).confined_to(sandbox);
        program.allow_paths_of(command);
        self.toolchain.allow_imports(&mut program, command);
        Ok(program)
    }

    /// The copy of a program's folder that its cases start from. Programs of one folder share it.
    pub(super) fn project_copy(&self, program: &Program) -> io::Result<Arc<ProjectCopy>> {
        let mut copies = locked(&self.project_copies);
        let (folder, access) = (resolve_folder(&program.folder)?, program.access.as_deref());
        Ok(Arc::clone(match copies.entry((folder, access.is_some())) {
            Entry::Occupied(made) => made.into_mut(),
            Entry::Vacant(lacking) => {
                let copy = ProjectCopy::of(&lacking.key().0, &self.project.scenarios, access)?;
                lacking.insert(Arc::new(copy))
            }
        }))
    }
}

//! Makes the project's commands ready to run, on all cores.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::Project;
use super::manifest::CargoTarget;
use crate::exec::{BuildError, BuildListener, CommandLine, Profile, Program, Worker, in_parallel};
use crate::sys;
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

    /// The program for a command, whose first word may be a source file or a folder of them.
    pub fn program(
        &self,
        worker: &mut Worker,
        command: &CommandLine,
        profile: Profile,
    ) -> Result<Program, BuildError> {
        match self.toolchain.program(worker, command, profile)? {
            Some(built) => Ok(built),
            None => self.executable(worker, command),
        }
    }

    /// The program for a command that names no source. It may name a binary of the Cargo package.
    pub fn executable(
        &self,
        worker: &mut Worker,
        command: &CommandLine,
    ) -> Result<Program, BuildError> {
        let (path, mut words) = (command.first_path(), command.program_words());
        if let Some(name) = command.bare_name() {
            if let Some(binary) = self.cargo_binary(worker, name, command.folder())? {
                words[0] = binary.into();
            } else if sys::is_executable(&path) && !command.is_on_path() {
                words[0] = std::path::absolute(path)?.into();
            }
        }
        Ok(Program::new(command.to_string(), words, command.folder()))
    }
}

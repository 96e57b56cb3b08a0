//! What one confined program may use.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use super::paths::PathSet;
use super::variables::{BUILD_LIBRARIES, RUN_LIBRARIES, folders_in, passed_on};
use super::{Author, Sandbox};
use crate::exec::jvm;
use crate::exec::protocol::Launch;
use crate::files::{SIZE_LIMIT, absolute, folder_of};
use crate::sys::{self, Bounds, Confinement};

/// A pool of workers has a process for each core.
static MOST_PROCESSES: LazyLock<usize> =
    LazyLock::new(|| (2 * std::thread::available_parallelism().map_or(1, NonZero::get)).max(128));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Task {
    Build,
    Run,
}

#[derive(Clone, Debug)]
pub(crate) struct Access {
    sandbox: Sandbox,
    task: Task,
    readable: PathSet,
    listable: PathSet,
    /// The folders that it may change, beside its case's and its home.
    writable: PathSet,
    variables: Vec<(OsString, OsString)>,
    /// The folders that the user's variables name as libraries, and that it may not read.
    pub closed_libraries: Vec<PathBuf>,
    /// Without this, it can only read its case's folder, and its home lies elsewhere.
    pub may_change_case_folder: bool,
    /// Where it would start in the user's current folder, it starts in its home instead.
    pub starts_at_home: bool,
    /// The probe is the one program that runs before the sandbox has been proven.
    pub(in crate::exec) is_probe: bool,
}

impl Sandbox {
    /// What any program in this sandbox may use.
    pub fn access(&self, task: Task) -> Access {
        let mut access = Access {
            sandbox: self.clone(),
            task,
            readable: PathSet::default(),
            listable: PathSet::default(),
            writable: PathSet::default(),
            variables: passed_on().chain(self.installed().variables.iter().cloned()).collect(),
            closed_libraries: Vec::new(),
            may_change_case_folder: true,
            starts_at_home: false,
            is_probe: false,
        };
        access.allow_shared(self.allowed.iter().chain(&self.shared).flat_map(|path| resolve(path)));
        for file in self.allowed.iter().filter(|path| path.is_file()) {
            access.allow_listing(folder_of(file));
        }
        if task == Task::Build && self.author == Author::User {
            access.allow_shared(["/"]);
        }
        access
    }
}

impl Access {
    pub fn author(&self) -> Author {
        self.sandbox.author
    }

    /// Lets the program read its own files and folders.
    pub fn allow_own(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        self.allow(paths, &self.sandbox.secrets.clone());
    }

    /// Lets the program read what is not its own, as far as that is not hidden.
    pub fn allow_shared(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        self.allow(paths, &self.sandbox.hidden.clone());
    }

    fn allow(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>, holes: &PathSet) {
        let paths = paths.into_iter().filter(|it| !self.sandbox.leads_out_of_project(it.as_ref()));
        for path in Vec::from_iter(paths.flat_map(|path| resolve(path.as_ref()))) {
            if !holes.covers(&path) {
                let parts = holes.cut_from(path.clone());
                if parts != [path.clone()] {
                    self.listable.extend([path]);
                }
                self.readable.extend(parts);
            }
        }
    }

    /// Lets the program see which files a folder has, as Python must to import one of them.
    pub fn allow_listing(&mut self, folder: &Path) {
        self.listable.extend(resolve(folder));
    }

    /// Lets the program use a compiler or an interpreter that the user has chosen.
    pub fn allow_tool(&mut self, tool: &Path) {
        // A tool that lies in the project is readable already, and a stranger may have chosen its links.
        let is_in = |folder: &PathBuf| absolute(tool).starts_with(absolute(folder));
        if self.author() == Author::Project && self.sandbox.shared.iter().any(is_in) {
            return;
        }
        let installed = self.sandbox.installed();
        let is_new = |path: &PathBuf| !installed.paths.iter().any(|known| path.starts_with(known));
        self.readable.extend(installed.installation_of(tool).into_iter().filter(is_new));
    }

    pub fn allow_writing(&mut self, folder: &Path) {
        self.writable.extend(resolve(folder));
    }

    /// Gives a command that builds the bounds of a compiler, and lets it change this folder.
    pub fn allow_building_in(&mut self, folder: &Path) {
        self.task = Task::Build;
        self.allow_writing(folder);
    }

    /// Passes on the variables that point at libraries, as far as the program may read those.
    pub fn add_libraries(&mut self) {
        let of_builds = if self.task == Task::Build { BUILD_LIBRARIES } else { &[] };
        for &name in RUN_LIBRARIES.iter().chain(of_builds) {
            let mut folders = folders_in(name);
            if self.author() == Author::User {
                self.allow_shared(&folders);
            }
            let is_closed = |it: &mut PathBuf| {
                resolve(it).is_some_and(|it| !self.can_read(&it) && !self.listable.covers(&it))
            };
            let closed = Vec::from_iter(folders.extract_if(.., is_closed));
            self.closed_libraries.extend(closed);
            let value = std::env::join_paths(folders).ok().filter(|value| !value.is_empty());
            self.variables.extend(value.map(|value| (name.into(), value)));
        }
    }

    pub fn set_variable(&mut self, name: &str, value: impl Into<OsString>) {
        self.variables.push((name.into(), value.into()));
    }

    pub fn is_hidden(&self, path: &Path) -> bool {
        resolve(path).is_some_and(|path| self.sandbox.hidden.covers(&path))
    }

    /// Whether the path leads to something that the program can read, be it through links.
    pub fn can_read(&self, path: &Path) -> bool {
        let installed = &self.sandbox.installed().paths;
        resolve(path).is_some_and(|path| {
            self.readable.covers(&path)
                || self.writable.covers(&path)
                || installed.iter().any(|folder| path.starts_with(folder))
        })
    }

    pub(in crate::exec) fn variable(&self, name: &str) -> Option<OsString> {
        self.variables.iter().rfind(|(own, _)| own == name).map(|(_, value)| value.clone())
    }

    /// Confines a launch. Both folders must have their links resolved.
    pub(in crate::exec) fn confine(
        &self,
        launch: &mut Launch,
        case_folder: Option<&Path>,
        home: &Path,
    ) {
        let list = |paths: &PathSet| Vec::from_iter(paths.iter().map(OsString::from));
        let (mut readable, mut writable) = (list(&self.readable), list(&self.writable));
        let with_case_folder =
            if self.may_change_case_folder { &mut writable } else { &mut readable };
        with_case_folder.extend(case_folder.filter(|&it| it != home).map(OsString::from));
        writable.push(home.into());
        let scale = if self.task == Task::Build { 4 } else { 1 };
        let bounds = Bounds {
            processes: scale * *MOST_PROCESSES,
            threads: 8 * scale * *MOST_PROCESSES,
            written: (scale as u64 * SIZE_LIMIT).max(launch.limits.output.saturating_mul(2)),
        };
        // The program's own `env` comes later, and so outranks these.
        let places = ["HOME", "TMPDIR"].map(|name| (name.into(), home.into()));
        let variables = self.variables.iter().cloned().chain(places);
        launch.variables.splice(..0, variables.map(|(name, value)| (name, Some(value))));
        if self.starts_at_home && launch.folder.is_empty() {
            launch.folder = home.into();
        }
        if jvm::is_java(launch.program.as_ref()) {
            launch.arguments.splice(..0, jvm::options_for_home(home));
        }
        let (installed, listable) = (self.sandbox.installed().paths.clone(), list(&self.listable));
        launch.confinement = Some(Arc::new(Confinement {
            installed,
            readable,
            listable,
            writable,
            home: home.into(),
            bounds,
        }));
    }
}

/// `None` if there is nothing at the path. An empty one stands for the current folder.
fn resolve(path: &Path) -> Option<PathBuf> {
    sys::resolve(if path.as_os_str().is_empty() { ".".as_ref() } else { path }).ok()
}

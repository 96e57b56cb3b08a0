//! Decides what a confined program may use. `sys/sandbox/` has the system enforce that.
//!
//! A [`Sandbox`] holds what is the same for several programs, such as the files that are kept from
//! them. An [`Access`] adds what one program needs, and a launch adds the folders of its case.

mod access;
mod hints;
mod installed;
mod paths;
mod probe;
mod variables;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub(crate) use access::{Access, Task};
pub(crate) use hints::{hint_on_refusal, speaks_of_denial};
use installed::Installed;
use paths::PathSet;
pub(crate) use probe::can_confine;
pub(super) use probe::prove;

use crate::files::{absolute, cache_folder};

#[derive(Clone, Debug)]
pub(crate) struct Sandbox {
    /// No program reads these, even if they lie among its own files.
    secrets: Arc<PathSet>,
    /// These include the secrets. A program reads the others only if they are its own.
    hidden: Arc<PathSet>,
    /// The project's root. Like the user's home, it is no part of a system's folder that it lies in.
    root: PathBuf,
    /// What the user lets every program read, for a toolchain or a library in an unusual place.
    allowed: Vec<PathBuf>,
    /// The folders that its programs belong to, and may read.
    pub shared: Vec<PathBuf>,
    pub author: Author,
    installed: Arc<OnceLock<Installed>>,
}

/// Whose a program is, which decides how far its own text may choose what it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Author {
    Stranger,
    /// The program is one of the project's commands. The user has chosen the command, but the files in
    /// the project may come from a stranger.
    Project,
    /// The program may also use a library from anywhere among the user's files. Its compiler reads
    /// freely, and the variables that point at libraries are passed on.
    User,
}

impl Sandbox {
    pub fn new(root: PathBuf, allowed: Vec<PathBuf>) -> Self {
        // These two hold other programs' builds and memory, the user's terminal and the disks.
        let hidden = cache_folder().into_iter().chain(["/proc", "/dev"].map(PathBuf::from));
        Self {
            secrets: Arc::default(),
            hidden: Arc::new(PathSet::resolving(hidden)),
            root,
            allowed,
            shared: Vec::new(),
            author: Author::Stranger,
            installed: Arc::default(),
        }
    }

    /// The same sandbox, in which no program can read these paths.
    pub fn with_secrets(mut self, secrets: impl IntoIterator<Item = PathBuf>) -> Self {
        let secrets = PathSet::resolving(secrets);
        Arc::make_mut(&mut self.hidden).extend(secrets.iter());
        Arc::make_mut(&mut self.secrets).extend(secrets.iter());
        Self { installed: Arc::default(), ..self }
    }

    /// The same sandbox, in which only the program that they belong to can read these paths.
    pub fn hiding(mut self, hidden: impl IntoIterator<Item = PathBuf>) -> Self {
        Arc::make_mut(&mut self.hidden).extend(PathSet::resolving(hidden).iter());
        Self { installed: Arc::default(), ..self }
    }

    /// Whether the path leads to a secret, be it through links.
    pub fn is_secret(&self, path: &Path) -> bool {
        crate::sys::resolve(path).is_ok_and(|path| self.secrets.covers(&path))
    }

    /// Whether a path of the project's leads elsewhere through a link, which a stranger may have added.
    pub fn leads_out_of_project(&self, path: &Path) -> bool {
        if self.author != Author::Project {
            return false;
        }
        let project = PathSet::resolving(self.shared.iter().map(|folder| folder.join(".")));
        let leaves = |real: PathBuf| !project.covers(&real);
        project.covers(&absolute(path)) && crate::sys::resolve(path).is_ok_and(leaves)
    }

    pub fn has_secret_among(&self, paths: &[PathBuf]) -> bool {
        let resolved = PathSet::resolving(paths.iter().cloned());
        resolved.iter().any(|path| self.secrets.covers(path) && path.exists())
    }

    /// This differs for a sandbox in which a build could read other things.
    pub fn describe(&self) -> String {
        format!("{:?} {:?}", self.author, PathSet::resolving(self.allowed.iter().cloned()))
    }

    fn installed(&self) -> &Installed {
        self.installed.get_or_init(|| Installed::find(&self.root, &self.hidden))
    }
}

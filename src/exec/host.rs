//! The executable whose workers call the registered solvers, if that is not this one.

use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex};

use super::working_folder::start_in;
use crate::solver::LISTING_FLAG;
use crate::sys::locked;

/// A process has one registry, so like the executable itself, this is the same for all its workers.
static HOST: Mutex<Option<Arc<Host>>> = Mutex::new(None);

/// A package's test executable.
#[derive(PartialEq, Eq)]
pub(crate) struct Host {
    pub executable: PathBuf,
    /// The package's root, from the root of the file system.
    pub folder: PathBuf,
    pub is_debug: bool,
}

impl Host {
    pub(super) fn current() -> Option<Arc<Self>> {
        locked(&HOST).clone()
    }

    pub fn make_current(host: Option<Self>) {
        *locked(&HOST) = host.map(Arc::new);
    }

    /// It runs where Cargo would run it.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.executable);
        command.arg(LISTING_FLAG).env("CARGO_MANIFEST_DIR", &self.folder);
        start_in(&mut command, &self.folder);
        command
    }
}

//! Stands in where there is no sandbox. It starts nothing, and says why.

use std::ffi::OsStr;
use std::io;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::SystemTime;

use super::Confinement;

const WHY: &str = if cfg!(windows) {
    "Windows has none, but casebook has one under WSL 2"
} else if cfg!(feature = "sandbox") {
    "there is one only for macOS, and for Linux on x86-64 and AArch64"
} else {
    "it needs casebook's `sandbox` feature; add that in Cargo.toml"
};

#[derive(Default)]
pub(crate) struct Launcher {}

impl Launcher {
    pub fn spawn(&self, _command: Command, _confinement: &Confinement) -> io::Result<Child> {
        Err(io::Error::other(WHY))
    }

    #[cfg(unix)]
    pub fn forbid_starts(&self) {}
}

pub(crate) fn confined_command(program: &OsStr, _confinement: &Confinement) -> Command {
    Command::new(program)
}

pub(crate) fn system_paths() -> Vec<PathBuf> {
    Vec::new()
}

pub(crate) fn written_since(_start: SystemTime, _: &Confinement, _processes: &[u32]) -> u64 {
    0
}

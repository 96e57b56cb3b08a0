//! Starts a program so that the system holds it to a [`Confinement`].
//!
//! Each back end offers `Launcher`, `confined_command`, `system_paths` and `written_since`.

#[cfg(all(feature = "sandbox", target_os = "macos"))]
#[path = "macos.rs"]
mod back_end;

#[cfg(all(
    feature = "sandbox",
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
#[path = "linux/mod.rs"]
mod back_end;

#[cfg(not(all(
    feature = "sandbox",
    any(
        target_os = "macos",
        all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))
    )
)))]
#[path = "absent.rs"]
mod back_end;

use std::ffi::OsString;

pub(crate) use back_end::*;
use serde::{Deserialize, Serialize};

/// All that a confined program may use. Every path is absolute, with its links resolved, and stands
/// for whatever lies below it too. They are `OsString`s because serde refuses a path that is not UTF-8.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Confinement {
    /// What the program may read and run, and that is the same for many programs.
    pub installed: Vec<OsString>,
    /// What else the program may read and run.
    pub readable: Vec<OsString>,
    /// The folders in which the program may see names, though it may read only some of the files.
    pub listable: Vec<OsString>,
    /// The folders whose contents the program may change.
    pub writable: Vec<OsString>,
    /// The writable folder that stands in for the system's shared ones, such as `/tmp`.
    pub home: OsString,
    pub bounds: Bounds,
}

/// What keeps one program from using up the machine.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Bounds {
    /// How many processes it may have at once.
    pub processes: usize,
    /// How many threads those may have in all.
    pub threads: usize,
    /// How many bytes the files that it has written may hold.
    pub written: u64,
}

//! The POSIX back end, which macOS uses. It adopts no orphans, so it relies on process groups.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use rustix::process::{Pid, getpid};

use super::{process_table, rusage_of};
use crate::sys::OwnUsage;
pub(crate) use crate::sys::basic::*;

pub(super) fn own_executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}

/// POSIX cannot tie a program's life to its worker's. If the worker is killed, the runner kills
/// the program's process group.
pub(super) struct OrphanGuard;

impl OrphanGuard {
    pub fn new() -> io::Result<Self> {
        Ok(Self)
    }

    pub fn cover(&self, _group: Pid) {}
}

/// POSIX gives the runner no way to adopt what a killed worker has left.
pub(super) struct OrphanReaper;

impl OrphanReaper {
    pub fn new(_workers: &[Pid]) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn kill_orphans(&self, _workers: &[Pid]) {}
}

pub(crate) struct OwnMeter;

impl OwnMeter {
    /// No thread or process can be started in less time than this.
    pub const THREAD_CHECK_AFTER: Duration = Duration::from_micros(5);

    pub fn new() -> io::Result<Self> {
        Ok(Self)
    }

    pub fn usage(&self) -> io::Result<OwnUsage> {
        let (own_cpu, peak) = rusage_of(libc::RUSAGE_SELF);
        let (children_cpu, children_peak) = rusage_of(libc::RUSAGE_CHILDREN);
        let resident = process_table::info(getpid()).resident;
        Ok(OwnUsage { cpu: own_cpu + children_cpu, resident, peak, children_peak })
    }

    pub fn threads(&self) -> u64 {
        process_table::thread_count(getpid())
    }
}

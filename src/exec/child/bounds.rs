//! Holds a confined program to the sandbox's bounds on its processes and on what it writes.

use std::sync::Arc;
use std::time::{Instant, SystemTime};

use crate::model::LimitExceeded;
use crate::sys::{self, Bounds, Confinement};

pub(super) struct BoundsCheck {
    confinement: Arc<Confinement>,
    started: SystemTime,
    next_look_at_files: Instant,
}

impl BoundsCheck {
    /// This must come before the program starts, as only the files that change later count.
    pub fn new(confinement: Arc<Confinement>) -> Self {
        Self { confinement, started: SystemTime::now(), next_look_at_files: Instant::now() }
    }

    pub fn check_tasks(&self) -> Option<LimitExceeded> {
        let Bounds { processes, threads, .. } = self.confinement.bounds;
        let tasks = sys::count_tasks(processes);
        if tasks.processes > processes {
            Some(LimitExceeded::Processes { limit: processes })
        } else {
            (tasks.threads > threads).then_some(LimitExceeded::Threads { limit: threads })
        }
    }

    pub fn check_files(&self, processes: &[u32]) -> Option<LimitExceeded> {
        let limit = self.confinement.bounds.written;
        let written = sys::written_since(self.started, &self.confinement, processes);
        (written > limit).then_some(LimitExceeded::Written { limit })
    }

    /// A large folder takes long to measure, so this spends at most a quarter of the time on that.
    pub fn check_files_if_due(&mut self, processes: &[u32]) -> Option<LimitExceeded> {
        let now = Some(Instant::now()).filter(|&now| now >= self.next_look_at_files)?;
        let exceeded = self.check_files(processes);
        self.next_look_at_files = now + now.elapsed() * 4;
        exceeded
    }
}

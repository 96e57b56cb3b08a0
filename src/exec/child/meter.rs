//! Measures the time and memory of each call in a worker, cheaply.

use std::io;
use std::time::{Duration, Instant};

use super::shared::Shared;
use crate::sys::{OwnMeter, OwnUsage};

/// A reading costs more than a small case does. In this time a solver can use no more than a
/// megabyte or two, so it is soon enough for the next.
const READING_INTERVAL: Duration = Duration::from_micros(500);

/// A worker that has grown by this much is replaced, or a later call could reuse the memory unseen.
const GROWTH_LIMIT: u64 = 4 << 20;

pub(super) struct CallUsage {
    pub time: Duration,
    pub memory: u64,
    /// The worker has grown, or the call left a thread or a process running.
    pub retires_worker: bool,
}

pub(super) struct Meter<'a> {
    shared: &'a Shared,
    first: OwnUsage,
    first_threads: u64,
    /// Whatever preceded `casebook::main` started a process, which no case is to blame for.
    had_children: bool,
    pub last: OwnUsage,
    last_read: Instant,
}

impl<'a> Meter<'a> {
    pub fn new(shared: &'a Shared) -> io::Result<Self> {
        let (first, first_threads) = (shared.usage()?, shared.own.threads());
        let (had_children, last_read) = (shared.descendants.exist(), Instant::now());
        Ok(Self { shared, first, first_threads, had_children, last: first, last_read })
    }

    pub fn take_reading(&mut self) -> io::Result<()> {
        self.last = self.shared.usage()?;
        self.last_read = Instant::now();
        Ok(())
    }

    /// What the call that has just returned used, together with the processes that it started.
    pub fn measure(&mut self, started: Instant) -> io::Result<CallUsage> {
        let (ended, before) = (Instant::now(), self.last);
        let (mut time, mut memory) = (ended - started, 0);
        let may_have_spawned = time > OwnMeter::THREAD_CHECK_AFTER;
        let left_child = may_have_spawned && !self.had_children && self.shared.descendants.exist();
        if ended - self.last_read > READING_INTERVAL {
            self.take_reading()?;
            let now = self.last;
            if time > READING_INTERVAL {
                time = now.cpu.saturating_sub(before.cpu);
            }
            // A peak is known only when it is a new record. A child's peak includes the worker's.
            let own = if now.peak > before.peak { now.peak } else { now.resident };
            memory = own.saturating_sub(before.resident);
            if now.children_peak > before.children_peak.max(now.peak + GROWTH_LIMIT) {
                memory = memory.max(now.children_peak);
            }
        }
        if left_child {
            time += self.shared.descendants.sample().cpu;
        }
        let (first, last) = (self.first, self.last);
        let has_grown = last.peak.max(last.children_peak)
            > first.peak.max(first.children_peak) + GROWTH_LIMIT
            || last.resident > first.resident + GROWTH_LIMIT;
        let left_thread = may_have_spawned && self.shared.own.threads() > self.first_threads;
        Ok(CallUsage { time, memory, retires_worker: has_grown || left_thread || left_child })
    }
}

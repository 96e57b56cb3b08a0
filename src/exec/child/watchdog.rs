//! Holds a running case to its limits, by looking at its processes now and then.

use std::time::{Duration, Instant};

use super::bounds::BoundsCheck;
use crate::exec::protocol::TICK;
use crate::model::{LimitExceeded, Limits};
use crate::sys::{self, OwnUsage, Sample};

#[derive(Clone, Copy)]
pub(super) enum Subject {
    Solver {
        /// What the worker had used before the call, which the call is not charged for.
        baseline: OwnUsage,
        stack_top: usize,
    },
    Program {
        launch: u8,
    },
}

pub(super) struct Watchdog {
    pub subject: Subject,
    limits: Limits,
    last_look: Instant,
    /// Wall-clock time, less the time spent waiting for a core, which a busy machine is to blame for.
    wall_clock: Duration,
    was_over_memory: bool,
    pub cpu: Duration,
    pub peak_memory: u64,
    pub exceeded: Option<LimitExceeded>,
    pub was_stopped: bool,
    /// A confined program has these beside its limits.
    pub bounds: Option<BoundsCheck>,
    /// The time that it now spends waiting is another program's doing.
    pub is_excused: bool,
    /// Its CPU time and its reads and writes, as of the last look. These can fall, as a child ends.
    last_activity: (Duration, u64),
}

impl Watchdog {
    pub fn start(subject: Subject, limits: Limits, now: Instant) -> Self {
        let (wall_clock, cpu, peak_memory, exceeded) = Default::default();
        Self {
            subject,
            limits,
            last_look: now,
            wall_clock,
            was_over_memory: false,
            cpu,
            peak_memory,
            exceeded,
            was_stopped: false,
            bounds: None,
            is_excused: false,
            last_activity: Default::default(),
        }
    }

    pub fn look(&mut self, sample: &Sample, free_memory: u64) -> Option<LimitExceeded> {
        let cpu = sample.cpu.max(self.cpu);
        // A much longer gap means that everything was paused, as by Ctrl-Z.
        let elapsed =
            std::mem::replace(&mut self.last_look, Instant::now()).elapsed().min(10 * TICK);
        let is_runnable = sample.is_runnable.unwrap_or(cpu > self.cpu + elapsed / 8);
        self.wall_clock +=
            if is_runnable || self.is_excused { elapsed.min(cpu - self.cpu) } else { elapsed };
        self.cpu = cpu;
        self.peak_memory = self.memory(sample, free_memory).max(self.peak_memory);

        let cap = self.limits.wall_clock_cap();
        let overslept = (self.wall_clock > cap).then_some(LimitExceeded::WallClock { cap });
        self.limits.check(self.cpu, self.peak_memory, 0).or(overslept)
    }

    /// Whether it has done nothing since this was last asked.
    pub fn is_idle(&mut self, sample: &Sample) -> bool {
        let activity = (sample.cpu, sample.transfers);
        let is_unchanged = std::mem::replace(&mut self.last_activity, activity) == activity;
        // A CPU time of zero may only mean that the system does not tell it.
        is_unchanged && sample.is_runnable.map_or(!sample.cpu.is_zero(), |it| !it)
    }

    fn memory(&mut self, sample: &Sample, free_memory: u64) -> u64 {
        let charged = |total: u64| total.saturating_sub(free_memory);
        if sample.processes.len() == 1 || charged(sample.resident) <= self.limits.memory {
            self.was_over_memory = false;
            return charged(sample.resident);
        }
        // Forked processes share pages, and for an instant one that is starting shares them all.
        let unshared = charged(sys::unshared_memory(sample));
        let is_over = unshared > self.limits.memory;
        let was_over = std::mem::replace(&mut self.was_over_memory, is_over);
        if is_over && !was_over { 0 } else { unshared }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_thread_states_only_a_known_and_unchanged_reading_is_idleness() {
        let mut watchdog =
            Watchdog::start(Subject::Program { launch: 0 }, Limits::HELPER, Instant::now());
        let readings = [(0, 0), (0, 0), (50, 0), (20, 0), (30, 0), (30, 1), (30, 1)];
        let idle = readings.map(|(milliseconds, transfers)| {
            let cpu = Duration::from_millis(milliseconds);
            watchdog.is_idle(&Sample { cpu, transfers, ..Sample::default() })
        });
        assert_eq!(idle, [false, false, false, false, false, false, true]);
    }
}

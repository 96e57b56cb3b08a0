//! Holds a running case to its limits, by looking at its processes now and then.

use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use super::Shared;
use crate::exec::protocol::{Record, TICK};
use crate::model::{LimitExceeded, Limits};
use crate::sys::{self, OwnUsage, Sample, locked};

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
    subject: Subject,
    limits: Limits,
    last_look: Instant,
    /// Wall-clock time, less the time spent waiting for a core, which a busy machine is to blame for.
    wall_clock: Duration,
    was_over_memory: bool,
    pub cpu: Duration,
    pub peak_memory: u64,
    pub exceeded: Option<LimitExceeded>,
    pub was_stopped: bool,
}

/// Looks at the running case, if there is one, and stops it if that is called for.
pub(super) fn check(shared: &Shared, launch_to_stop: &mut Option<u8>) {
    let mut running = locked(&shared.watchdog);
    let Some(watchdog) = running.as_mut() else { return };
    match watchdog.subject {
        Subject::Solver { baseline, stack_top } => {
            let Some(mut exceeded) =
                watchdog.look(&solver_sample(shared, baseline), baseline.resident)
            else {
                return;
            };
            if let LimitExceeded::Memory { limit, mostly_stack } = &mut exceeded {
                let depth = (*limit - *limit / 4) as usize;
                *mostly_stack = depth < sys::solver_stack_size()
                    && sys::is_resident(stack_top.saturating_sub(depth));
            }
            let (time, memory) = (watchdog.cpu, watchdog.peak_memory);
            let _ = shared.log.append(&Record::CallStopped { exceeded, time, memory });
            shared.descendants.end_with_worker();
        }
        Subject::Program { launch } => {
            let (sample, cpu_before) = (shared.descendants.sample(), watchdog.cpu);
            if let Some(mut exceeded) = watchdog.look(&sample, 0) {
                if let LimitExceeded::Memory { limit, mostly_stack } = &mut exceeded {
                    *mostly_stack = sys::main_stack_memory(&sample) > *limit / 2;
                }
                watchdog.exceeded.get_or_insert(exceeded);
            }
            watchdog.was_stopped |= launch_to_stop.take() == Some(launch);
            if watchdog.was_stopped || watchdog.exceeded.is_some() {
                shared.descendants.kill();
            }
            // A CPU time of zero may only mean that the system does not tell it.
            let is_idle = watchdog.cpu == cpu_before
                && sample.is_runnable.map_or(!sample.cpu.is_zero(), |it| !it);
            let header = shared.log.header();
            header.is_reading.store(is_idle && sys::is_reading_pipe(&sample), SeqCst);
            header
                .idle_ticks
                .store(if is_idle { header.idle_ticks.load(SeqCst) + 1 } else { 0 }, SeqCst);
        }
    }
}

/// The worker itself and whatever the solver has started.
fn solver_sample(shared: &Shared, baseline: OwnUsage) -> Sample {
    let (mut sample, own) = (shared.descendants.sample(), shared.usage().unwrap_or(baseline));
    sample.cpu = (sample.cpu + own.cpu).saturating_sub(baseline.cpu);
    sample.resident += own.resident;
    sample.processes.push(std::process::id());
    sample.is_runnable = sample.is_runnable.map(|any| any || sys::has_other_runnable_thread());
    sample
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
        }
    }

    fn look(&mut self, sample: &Sample, free_memory: u64) -> Option<LimitExceeded> {
        let cpu = sample.cpu.max(self.cpu);
        // A much longer gap means that everything was paused, as by Ctrl-Z.
        let elapsed =
            std::mem::replace(&mut self.last_look, Instant::now()).elapsed().min(10 * TICK);
        let is_runnable = sample.is_runnable.unwrap_or(cpu > self.cpu + elapsed / 8);
        self.wall_clock += if is_runnable { elapsed.min(cpu - self.cpu) } else { elapsed };
        self.cpu = cpu;
        self.peak_memory = self.memory(sample, free_memory).max(self.peak_memory);

        let cap = self.limits.wall_clock_cap();
        let overslept = (self.wall_clock > cap).then_some(LimitExceeded::WallClock { cap });
        self.limits.check(self.cpu, self.peak_memory, 0).or(overslept)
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

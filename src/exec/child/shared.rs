//! What a worker's two threads share, and the look that one of them takes at the running case.

use std::io;
use std::sync::Mutex;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use super::bounds::BoundsCheck;
use super::watchdog::{Subject, Watchdog};
use crate::exec::log::Log;
use crate::exec::protocol::Record;
use crate::model::LimitExceeded;
use crate::sys::{self, Descendants, OwnMeter, OwnUsage, Sample, locked};

pub(super) struct Shared {
    pub log: Log,
    pub descendants: Descendants,
    pub own: OwnMeter,
    /// This is set while a case runs.
    pub watchdog: Mutex<Option<Watchdog>>,
    /// The CPU time of the thread that holds cases to their limits.
    pub watchdog_cpu: Mutex<Duration>,
}

impl Shared {
    /// What the worker has used, less the cost of being watched, which no solver is charged for.
    pub fn usage(&self) -> io::Result<OwnUsage> {
        let (watchdog_cpu, usage) = (*locked(&self.watchdog_cpu), self.own.usage()?);
        Ok(OwnUsage { cpu: usage.cpu.saturating_sub(watchdog_cpu), ..usage })
    }
}

/// Looks at the running case, if there is one, and stops it if that is called for.
pub(super) fn check(shared: &Shared, launch_to_stop: &mut Option<u8>) {
    let mut running = locked(&shared.watchdog);
    let Some(watchdog) = running.as_mut() else { return };
    match watchdog.subject {
        Subject::Solver { baseline, stack_top } => {
            let sample = solver_sample(shared, baseline);
            let Some(mut exceeded) = watchdog.look(&sample, baseline.resident) else { return };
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
            // A sample of a program that multiplies would never end, so its tasks are counted first.
            let too_many = watchdog.bounds.as_ref().and_then(BoundsCheck::check_tasks);
            if let Some(exceeded) = too_many {
                watchdog.exceeded.get_or_insert(exceeded);
                return shared.descendants.kill();
            }
            let (sample, header) = (shared.descendants.sample(), shared.log.header());
            let too_much =
                watchdog.bounds.as_mut().and_then(|it| it.check_files_if_due(&sample.processes));
            watchdog.exceeded = watchdog.exceeded.or(too_much);
            watchdog.is_excused = header.is_excused.load(SeqCst);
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
            let is_idle = watchdog.is_idle(&sample);
            let is_reading = is_idle && sys::is_reading_pipe(&sample);
            if is_reading {
                header.has_other_threads.store(sys::count_tasks(1).threads != 1, SeqCst);
            }
            count_tick(&header.idle_ticks, is_idle);
            count_tick(&header.reading_ticks, is_reading);
        }
    }
}

/// Counts the ticks in a row at which something has held.
fn count_tick(ticks: &AtomicU32, holds: bool) {
    ticks.store(if holds { ticks.load(SeqCst) + 1 } else { 0 }, SeqCst);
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

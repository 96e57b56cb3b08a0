//! Holds a running case to its limits, by looking at its processes now and then.

use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::protocol::Baseline;
use super::{Breach, Limits, procfs};

/// How often a running case is looked at.
pub(super) const TICK: Duration = Duration::from_millis(20);

/// The state of a worker and the processes below it, at one moment.
pub(super) struct Sample {
    pids: Vec<Pid>,
    cpu: Duration,
    resident: u64,
}

impl Sample {
    /// For a registered solver, which runs in the worker itself.
    pub fn including(worker: Pid) -> Self {
        let (mut sample, own) = (Self::below(worker), procfs::usage(worker));
        sample.pids.push(worker);
        Self { cpu: sample.cpu + own.cpu, resident: sample.resident + own.resident, ..sample }
    }

    /// For a program.
    pub fn below(worker: Pid) -> Self {
        let pids = procfs::descendants(worker);
        let usages: Vec<_> = pids.iter().map(|&pid| procfs::usage(pid)).collect();
        let cpu = usages.iter().map(|usage| usage.cpu + usage.children_cpu).sum();
        Self { pids, cpu, resident: usages.iter().map(|usage| usage.resident).sum() }
    }

    pub fn main_stack_memory(&self) -> u64 {
        self.pids.iter().map(|&pid| procfs::main_stack_memory(pid)).sum()
    }
}

pub(super) struct Watchdog {
    limits: Limits,
    baseline: Baseline,
    last_look: Instant,
    /// Wall-clock time, less the time spent waiting for a core, which a busy machine is to blame for.
    wall_clock: Duration,
    was_over_memory: bool,
    pub cpu: Duration,
    pub peak_memory: u64,
}

impl Watchdog {
    pub fn start(limits: Limits, baseline: Baseline) -> Self {
        Self {
            limits,
            baseline,
            last_look: Instant::now(),
            wall_clock: Duration::ZERO,
            was_over_memory: false,
            cpu: Duration::ZERO,
            peak_memory: 0,
        }
    }

    pub fn check(&mut self, sample: &Sample, output: u64) -> Option<Breach> {
        let cpu = sample.cpu.saturating_sub(self.baseline.cpu).max(self.cpu);
        let elapsed = std::mem::replace(&mut self.last_look, Instant::now()).elapsed();
        let is_runnable = sample.pids.iter().any(|&pid| procfs::is_runnable(pid));
        self.wall_clock += if is_runnable { elapsed.min(cpu - self.cpu) } else { elapsed };
        self.cpu = cpu;
        let memory = self.memory(sample);
        self.peak_memory = self.peak_memory.max(memory);

        let cap = self.limits.wall_clock_cap();
        let overslept = (self.wall_clock > cap).then_some(Breach::WallClock { cap });
        self.limits.breach(self.cpu, self.peak_memory, output).or(overslept)
    }

    fn memory(&mut self, sample: &Sample) -> u64 {
        let own = |total: u64| total.saturating_sub(self.baseline.resident);
        if sample.pids.len() == 1 || own(sample.resident) <= self.limits.memory {
            self.was_over_memory = false;
            return own(sample.resident);
        }
        // Forked processes share pages, and for an instant one that is starting shares them all.
        let shared_out = own(sample.pids.iter().map(|&pid| procfs::proportional_memory(pid)).sum());
        let is_over = shared_out > self.limits.memory;
        let was_over = std::mem::replace(&mut self.was_over_memory, is_over);
        if is_over && !was_over { 0 } else { shared_out }
    }
}

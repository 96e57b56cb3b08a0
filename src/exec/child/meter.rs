//! Measures the time and memory of each call in a worker, cheaply.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

use crate::exec::procfs::memory_field;
use crate::exec::protocol::Baseline;

/// Readings cost more than a small case does. In this time a solver can use no more than a
/// megabyte or two, so it is soon enough for the next.
const READING_INTERVAL: Duration = Duration::from_micros(500);

/// No thread can be started in less.
const THREAD_START: Duration = Duration::from_micros(5);

/// A worker that has grown by this much is replaced, or a later call could reuse the memory unseen.
const GROWTH_LIMIT: u64 = 4 << 20;

#[derive(Clone, Copy)]
struct Reading {
    at: Instant,
    cpu: Duration,
    resident: u64,
    peak: u64,
}

pub(super) struct Charge {
    pub time: Duration,
    pub memory: u64,
    /// The worker has grown, or the call left a thread running.
    pub left_traces: bool,
}

pub(super) struct Meter {
    status: File,
    threads: File,
    first_threads: u64,
    first_peak: u64,
    last: Reading,
}

impl Meter {
    pub fn new() -> io::Result<Self> {
        // Forgets the peak of whatever preceded `casebook::main`, where the kernel allows.
        let _ = fs::write("/proc/self/clear_refs", "5");
        let (status, threads) = (File::open("/proc/self/status")?, File::open("/proc/self/task")?);
        let last = take_reading(&status)?;
        Ok(Self {
            first_threads: link_count(&threads)?,
            first_peak: last.peak,
            status,
            threads,
            last,
        })
    }

    pub fn restart(&mut self) -> io::Result<()> {
        self.last = take_reading(&self.status)?;
        Ok(())
    }

    pub fn baseline(&self) -> Baseline {
        Baseline { cpu: self.last.cpu, resident: self.last.resident }
    }

    pub fn own_peak(&self) -> io::Result<u64> {
        Ok(take_reading(&self.status)?.peak)
    }

    /// What the call that has just returned used.
    pub fn charge(&mut self, started: Instant) -> io::Result<Charge> {
        let (ended, before) = (Instant::now(), self.last);
        let (mut time, mut memory) = (ended - started, 0);
        if ended - before.at > READING_INTERVAL {
            self.restart()?;
            if time > READING_INTERVAL {
                time = self.last.cpu.saturating_sub(before.cpu);
            }
            let highest =
                if self.last.peak > before.peak { self.last.peak } else { self.last.resident };
            memory = highest.saturating_sub(before.resident);
        }
        let has_grown = self.last.peak > self.first_peak + GROWTH_LIMIT;
        let left_thread =
            ended - started > THREAD_START && link_count(&self.threads)? > self.first_threads;
        Ok(Charge { time, memory, left_traces: has_grown || left_thread })
    }
}

/// The folder of threads has a link for each.
fn link_count(folder: &File) -> io::Result<u64> {
    Ok(std::os::unix::fs::MetadataExt::nlink(&folder.metadata()?))
}

fn take_reading(status: &File) -> io::Result<Reading> {
    let mut buffer = [0; 8192];
    let length = status.read_at(&mut buffer, 0)?;
    let status = String::from_utf8_lossy(&buffer[..length]);
    let field = |name| {
        memory_field(&status, name).ok_or_else(|| io::Error::other("/proc reports no memory"))
    };
    let resident = field("\nVmRSS:")?;
    Ok(Reading {
        cpu: clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap_or_default(),
        peak: field("\nVmHWM:").unwrap_or(resident),
        resident,
        at: Instant::now(),
    })
}

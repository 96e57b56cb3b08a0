//! The runner's side of one worker process: starting it, talking to it, ending it.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::Ordering::Acquire;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::capture::{KEPT_END, joined};
use super::log::Log;
use super::protocol::{self, Record, TICK};
use super::surroundings::start_in;
use crate::model::OUTPUT_LIMIT;
use crate::solver::LISTING_FLAG;
use crate::sys::{self, Exit, WorkerProcess, locked};
use crate::text::SharedBytes;

pub(super) struct Process {
    pub os: WorkerProcess,
    /// The executable that it runs, unless that is this one.
    pub host: Option<Arc<Host>>,
    pub log: Log,
    log_read: usize,
    /// The worker's standard output and error.
    printed: File,
    /// Whether it has replied to the last request.
    is_idle: bool,
    exit: Option<Exit>,
}

impl Process {
    pub fn spawn(host: Option<Arc<Host>>) -> io::Result<Self> {
        let (log_file, printed) = (sys::scratch_file()?, sys::scratch_file()?);
        log_file.set_len(Log::FILE_SIZE)?;
        let log = Log::in_file(&log_file)?;
        let command = match &host {
            Some(host) => host.command(),
            None => {
                let mut command = WorkerProcess::this_executable()?;
                // Cargo starts a test in its package's folder, and leaves `PWD` as it was.
                start_in(&mut command, "".as_ref());
                command
            }
        };
        let os = WorkerProcess::spawn(command, &log_file, &printed)?;
        Ok(Self { os, host, log, log_read: 0, printed, is_idle: false, exit: None })
    }

    /// Forgets the last request, before another is sent.
    pub fn begin_request(&mut self) -> io::Result<()> {
        self.log_read = 0;
        self.is_idle = false;
        self.log.clear();
        if self.printed_length()? > 0 { self.printed.set_len(0) } else { Ok(()) }
    }

    /// Waits for a tick at most, and tells whether the worker has replied or ended.
    pub fn wait(&mut self) -> bool {
        // A process that the worker forked may be holding the channel open, so that is not enough.
        self.os.requests.wait(TICK) || self.os.has_ended()
    }

    /// The reply that is due. `None` if the worker has ended instead.
    pub fn reply(&mut self) -> Option<Vec<u8>> {
        while !self.wait() {}
        let is_readable = self.os.requests.wait(Duration::ZERO);
        let reply = if is_readable { protocol::receive(&mut self.os.requests).ok() } else { None };
        self.is_idle = reply.is_some();
        reply
    }

    /// The bytes of the records that have been logged since the last time.
    pub fn new_records(&mut self) -> Vec<u8> {
        let bytes = self.log.read_from(self.log_read);
        self.log_read += bytes.len();
        bytes
    }

    pub fn printed_length(&self) -> io::Result<u64> {
        Ok(self.printed.metadata()?.len())
    }

    pub fn printed_from(&self, start: u64) -> io::Result<SharedBytes> {
        self.read_printed(start..self.printed_length()?)
    }

    /// What the worker printed in this range, without its middle if that is past the output limit.
    pub fn read_printed(&self, Range { start, end }: Range<u64>) -> io::Result<SharedBytes> {
        let read = |from: u64, to: u64| {
            let (mut bytes, mut filled) = (vec![0; to.saturating_sub(from) as usize], 0);
            while filled < bytes.len()
                && let length @ 1.. =
                    sys::read_at(&self.printed, &mut bytes[filled..], from + filled as u64)?
            {
                filled += length;
            }
            bytes.truncate(filled);
            io::Result::Ok(bytes)
        };
        let gap = middle(start..end).unwrap_or(end..end);
        Ok(joined(read(start, gap.start)?, gap.end - gap.start, &read(gap.end, end)?))
    }

    /// Frees what [`Self::read_printed`] will leave out, so that a flood takes bounded memory.
    pub fn trim_printed(&self, range: Range<u64>) {
        if let Some(gap) = middle(range) {
            sys::discard_range(&self.printed, gap);
        }
    }

    /// Ends the worker and everything below it, and tells how the worker ended.
    pub fn end(&mut self) -> Exit {
        const PATIENCE: Duration = Duration::from_secs(2);
        if let Some(exit) = &self.exit {
            return exit.clone();
        }
        // An idle worker exits normally, which lets a coverage tool write its profile. A busy one
        // exits at once. Either kills its descendants first, which only it can do fully.
        self.os.requests.close();
        if !self.is_idle {
            self.os.stops.close();
        }
        let started = Instant::now();
        while started.elapsed() < PATIENCE {
            let has_ended = if self.os.requests.wait(TICK) {
                !matches!(self.os.requests.read(&mut [0; 4096]), Ok(1..))
            } else {
                self.os.has_ended()
            };
            if has_ended {
                break;
            }
        }
        let program = Some(self.log.header().program.load(Acquire)).filter(|&id| id > 1);
        self.exit.insert(self.os.end(program)).clone()
    }
}

fn middle(Range { start, end }: Range<u64>) -> Option<Range<u64>> {
    Some(start + OUTPUT_LIMIT..end.saturating_sub(KEPT_END as u64)).filter(|gap| !gap.is_empty())
}

/// Reads the bytes that [`Process::new_records`] gave.
pub(super) fn records(mut bytes: &[u8]) -> impl Iterator<Item = io::Result<Record<'_>>> {
    std::iter::from_fn(move || {
        let record = (!bytes.is_empty()).then(|| postcard::take_from_bytes(bytes))?;
        bytes = record.as_ref().map_or(&[], |(_, rest)| rest);
        Some(record.map(|(record, _)| record).map_err(io::Error::other))
    })
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

/// A process has one registry, so like the executable itself, this is the same for all its workers.
static HOST: Mutex<Option<Arc<Host>>> = Mutex::new(None);

/// A Cargo package's test executable, whose workers call the registered solvers in place of this one's.
#[derive(PartialEq, Eq)]
pub(crate) struct Host {
    pub executable: PathBuf,
    /// The package's root, from the root of the file system.
    pub folder: PathBuf,
    pub is_debug: bool,
}

impl Host {
    pub(super) fn current() -> Option<Arc<Self>> {
        locked(&HOST).clone()
    }

    pub fn make_current(host: Option<Self>) {
        *locked(&HOST) = host.map(Arc::new);
    }

    /// The executable runs where Cargo would run it.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.executable);
        command.arg(LISTING_FLAG).env("CARGO_MANIFEST_DIR", &self.folder);
        start_in(&mut command, &self.folder);
        command
    }
}

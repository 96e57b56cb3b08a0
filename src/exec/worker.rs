//! A long-lived worker, started when first needed and replaced when it dies.

use std::io;
use std::time::{Duration, Instant};

use super::process::{Process, Wake};
use super::watchdog::TICK;
use super::{Cancel, ExecError, channels};
use crate::text::Excerpt;

/// How long whatever precedes `casebook::main` may take in a worker.
const STARTUP_LIMIT: Duration = Duration::from_secs(120);

pub(crate) struct Worker {
    idle: Option<Process>,
    starting: Option<Process>,
    cancel: Cancel,
}

impl Worker {
    pub fn new(cancel: &Cancel) -> Self {
        Self { idle: None, starting: None, cancel: cancel.clone() }
    }

    /// A worker whose process starts now, while the caller gets its input ready.
    pub fn started() -> Result<Self, ExecError> {
        Ok(Self { starting: Some(Process::spawn()?), ..Self::new(&Cancel::default()) })
    }

    /// A process that is ready for a request. Dropping it ends it; `keep` saves it for the next.
    pub(super) fn take(&mut self) -> Result<Process, ExecError> {
        self.check_cancel()?;
        let process = match self.idle.take().filter(|process| !process.has_died()) {
            Some(process) => process,
            None => self.start()?,
        };
        process.channels.clear()?;
        Ok(process)
    }

    pub(super) fn keep(&mut self, process: Process) {
        self.idle = Some(process);
    }

    pub(super) fn check_cancel(&self) -> Result<(), ExecError> {
        if self.cancel.is_set() { Err(ExecError::Cancelled) } else { Ok(()) }
    }

    fn start(&mut self) -> Result<Process, ExecError> {
        let mut process = self.starting.take().map_or_else(Process::spawn, Ok)?;
        let started = Instant::now();
        loop {
            self.check_cancel()?;
            let fault = match process.wait(TICK) {
                Wake::Done => return Ok(process),
                Wake::Died => process.end().to_string(),
                Wake::Tick if started.elapsed() > STARTUP_LIMIT => "hung".to_owned(),
                Wake::Tick => continue,
            };
            let printed = &process.channels.printed;
            let printed = process.channels.read_printed(0..channels::length(printed)?)?;
            let last_words = Excerpt::of_log(&printed).on_new_lines();
            return Err(io::Error::other(format!("it {fault} while starting{last_words}")).into());
        }
    }
}

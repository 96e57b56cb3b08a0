//! Follows a worker through a request of many calls, and blames a death on the call that was running.

use std::io;
use std::time::Instant;

use super::channels::{self, Channels};
use super::process::{Process, Wake};
use super::protocol::{Record, Reply, Returned, TIME_SLICE};
use super::watchdog::{Sample, TICK, Watchdog};
use super::{Breach, ExecError, Execution, Exit, Limits, Outcome, Worker, procfs};
use crate::solver::InputError;
use crate::units::show_size;

/// A solver's memory is measured coarsely, so less than this is not reported.
const MEASURABLE_MEMORY: u64 = 1 << 20;

pub(crate) struct Progress {
    /// The next jobs in order.
    pub finished: Vec<Execution>,
    /// The worker's time slice is over, so the jobs after the next are better run elsewhere.
    pub winding_up: bool,
}

pub(crate) struct Batch<'w> {
    worker: &'w mut Worker,
    /// `None` once the batch is over.
    process: Option<Process>,
    ledger: Ledger,
}

/// What the log has told so far.
#[derive(Default)]
struct Ledger {
    limits: std::vec::IntoIter<Limits>,
    began: Option<Instant>,
    stack_address: u64,
    /// Watches the call that is running, if one is.
    watchdog: Option<Watchdog>,
    printed_start: u64,
    spent: bool,
    finished: Vec<Execution>,
}

impl<'w> Batch<'w> {
    pub(super) fn new(worker: &'w mut Worker, process: Process, limits: Vec<Limits>) -> Self {
        let ledger = Ledger { limits: limits.into_iter(), ..Ledger::default() };
        Self { worker, process: Some(process), ledger }
    }

    /// Waits until the batch ends or a tick has passed. `None` once it is over.
    pub fn advance(&mut self) -> Result<Option<Progress>, ExecError> {
        let Some(mut process) = self.process.take() else { return Ok(None) };
        self.worker.check_cancel()?;
        let wake = process.wait(TICK);

        // These come before the log is read. If that then shows nothing new, they are all of the
        // call that is still running.
        let sample = matches!(wake, Wake::Tick).then(|| Sample::including(process.pid()));
        let printed_end = channels::length(&process.channels.printed)?;
        let ledger = &mut self.ledger;
        let winding_up = ledger.began.is_some_and(|began| began.elapsed() > TIME_SLICE);
        process.read_log(|record, channels| ledger.enter(record, channels))?;

        let mut broke_limit = false;
        if let (Some(sample), Some(watchdog)) = (sample, &mut ledger.watchdog)
            && ledger.finished.is_empty()
        {
            process.channels.trim_printed(ledger.printed_start, printed_end)?;
            if let Some(breach) = watchdog.check(&sample, 0) {
                ledger.blame(&process.channels, |_| Outcome::Limit(breach))?;
                broke_limit = true;
            }
        }
        ledger.recognise_runaway_recursion(&process);
        if matches!(wake, Wake::Died) {
            let exit = process.end();
            if ledger.began.is_none() {
                return Err(io::Error::other(format!("it {exit} before its first case")).into());
            }
            ledger.blame(&process.channels, |printed| cause_of_death(exit, printed))?;
        }
        match wake {
            Wake::Done if !ledger.spent => self.worker.keep(process),
            Wake::Tick if !broke_limit => self.process = Some(process),
            _ => drop(process),
        }
        Ok(Some(Progress { finished: std::mem::take(&mut ledger.finished), winding_up }))
    }
}

impl Ledger {
    fn enter(&mut self, record: Record, channels: &Channels) -> io::Result<()> {
        let next_baseline = match record {
            Record::Began { baseline, stack_address } => {
                (self.began, self.stack_address) = (Some(Instant::now()), stack_address);
                Some(baseline)
            }
            Record::Returned(returned) => {
                self.spent = returned.spent;
                let next_baseline = (!returned.last).then_some(returned.baseline);
                self.accept(returned, channels)?;
                next_baseline
            }
            Record::Exited(_) | Record::NotStarted(_) => None,
        };
        let next = next_baseline.zip(self.limits.as_slice().first());
        self.watchdog = next.map(|(baseline, &limits)| Watchdog::start(limits, baseline));
        Ok(())
    }

    fn accept(&mut self, returned: Returned, channels: &Channels) -> io::Result<()> {
        let Returned { reply, time, memory, printed_end, .. } = returned;
        let limits =
            self.limits.next().ok_or_else(|| io::Error::other("it gave an extra result"))?;
        let length = if let Reply::Long(length) = reply { length } else { 0 };
        let outcome = match (limits.breach(time, memory, length), reply) {
            (Some(breach), _) => Outcome::Limit(breach),
            (_, Reply::Short(bytes)) => Outcome::Answer(bytes.to_vec()),
            (_, Reply::Long(_)) => Outcome::Answer(channels::read(&channels.output, 0..length)?),
            (_, Reply::Declined) => Outcome::NoAnswer("the solver has no answer".to_owned()),
            (_, Reply::Rejected { message, position }) => {
                let error = InputError::new(message);
                Outcome::Rejected(
                    position.into_iter().fold(error, |error, at| error.at(at.0, at.1)),
                )
            }
            (_, Reply::Panicked(message)) => Outcome::Crashed(message.to_owned()),
        };
        let printed = channels.read_printed(self.printed_start..printed_end)?;
        self.printed_start = printed_end;
        let memory = Some(memory).filter(|&memory| memory >= MEASURABLE_MEMORY);
        self.finished.push(Execution { outcome, time, memory, printed });
        Ok(())
    }

    /// Ends the running call, if there is one, with an outcome made from what it printed.
    fn blame(
        &mut self,
        channels: &Channels,
        outcome: impl FnOnce(&[u8]) -> Outcome,
    ) -> io::Result<()> {
        if let Some(watchdog) = self.watchdog.take() {
            let printed =
                channels.read_printed(self.printed_start..channels::length(&channels.printed)?)?;
            let memory = Some(watchdog.peak_memory).filter(|&memory| memory >= MEASURABLE_MEMORY);
            self.finished.push(Execution {
                outcome: outcome(&printed),
                time: watchdog.cpu,
                memory,
                printed,
            });
        }
        Ok(())
    }

    /// The stack is larger than most memory limits, so endless recursion meets those first.
    fn recognise_runaway_recursion(&mut self, process: &Process) {
        if let Some(Execution { outcome, .. }) = self.finished.last_mut()
            && let Outcome::Limit(Breach::Memory { limit, .. }) = *outcome
            && procfs::mapping_memory(process.pid(), self.stack_address) > limit - limit / 4
        {
            let limit = show_size(limit);
            *outcome =
                Outcome::Crashed(format!("stack overflow, past the memory limit of {limit}"));
        }
    }
}

/// Rust's runtime aborts on these two faults, and only its message tells them apart.
fn cause_of_death(exit: Exit, printed: &[u8]) -> Outcome {
    let aborted_with = |words: &str| {
        exit == Exit::Signal(libc::SIGABRT)
            && memchr::memmem::find(printed, words.as_bytes()).is_some()
    };
    if aborted_with("has overflowed its stack") {
        Outcome::Crashed("stack overflow".to_owned())
    } else if aborted_with("memory allocation of") {
        Outcome::Limit(Breach::Allocation)
    } else {
        Outcome::Crashed(exit.to_string())
    }
}

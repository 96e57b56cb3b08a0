//! Follows a worker through a request of many calls, and blames a death on the call that was running.

use std::io;
use std::time::{Duration, Instant};

use super::process::{Process, records};
use super::protocol::{CallOutcome, CallResult, Record, TIME_SLICE};
use super::worker::{lost_worker, worker_fault};
use super::{ExecError, Worker};
use crate::model::{Ending, Execution, LimitExceeded, NotRun, Usage};
use crate::solver::InputError;
use crate::sys::Exit;
use crate::text::show_size;

/// A worker grows by a megabyte or two as it first runs its own code, and whichever call is measured
/// next is charged with that. Less than this is not reported, so that reports do not vary by chance.
const MEASURABLE_MEMORY: u64 = 4 << 20;

pub(crate) struct Batch<'w> {
    worker: &'w mut Worker,
    /// `None` once the batch is over.
    process: Option<Process>,
    began: Option<Instant>,
    is_winding_up: bool,
    /// Where the running call's printing starts.
    printed_start: u64,
}

impl<'w> Batch<'w> {
    pub(super) fn new(worker: &'w mut Worker, process: Process) -> Self {
        Self { worker, process: Some(process), began: None, is_winding_up: false, printed_start: 0 }
    }

    /// Whether the worker will start no further call, so that those waiting are better run elsewhere.
    pub fn is_winding_up(&self) -> bool {
        self.is_winding_up
    }

    /// Waits until the batch ends or a tick has passed, and gives the calls that have ended since
    /// the last time, in order. `None` once it is over.
    pub fn advance(&mut self) -> Result<Option<Vec<Execution>>, ExecError> {
        let Some(mut process) = self.process.take() else { return Ok(None) };
        self.worker.cancel.check()?;
        let is_over = process.wait();
        // This is read before the log. If the log then shows nothing new, it is all the running call's.
        let printed_end = if is_over { 0 } else { process.printed_length()? };
        // So is this. If the log does not end the batch, the call that is running is its last.
        self.is_winding_up = self.began.is_some_and(|began| began.elapsed() > TIME_SLICE);
        let mut ended = Vec::new();
        for record in records(&process.new_records()) {
            match record? {
                Record::Began => self.began = Some(Instant::now()),
                Record::CallEnded(result) if result.is_last => {
                    let reply = process.reply();
                    if reply.is_some() || result.text.is_some() {
                        let can_serve_again = reply.is_some() && !result.retires_worker;
                        ended.push(self.execution(&process, &result, reply.unwrap_or_default())?);
                        self.worker.idle = can_serve_again.then_some(process);
                    } else {
                        ended.push(self.death(process)?);
                    }
                    return Ok(Some(ended));
                }
                Record::CallEnded(result) => {
                    ended.push(self.execution(&process, &result, Vec::new())?)
                }
                Record::CallStopped { exceeded, time, memory } => {
                    let (stderr, usage) =
                        (process.printed_from(self.printed_start)?, usage(time, memory));
                    ended.push(Execution {
                        stderr,
                        usage,
                        ..Execution::empty(stopped_at(exceeded))
                    });
                    return Ok(Some(ended));
                }
                Record::ProgramEnded(_) | Record::ProgramNotStarted(_) => {}
            }
        }
        if is_over {
            ended.push(self.death(process)?);
        } else {
            process.trim_printed(self.printed_start..printed_end);
            self.process = Some(process);
        }
        Ok(Some(ended))
    }

    fn execution(
        &mut self,
        process: &Process,
        result: &CallResult,
        reply: Vec<u8>,
    ) -> io::Result<Execution> {
        let text = result.text.map_or(reply, <[u8]>::to_vec);
        let start = std::mem::replace(&mut self.printed_start, result.printed_end);
        let stderr = process.read_printed(start..result.printed_end)?;
        let usage = usage(result.time, result.memory);
        Ok(Execution { stderr, usage, ..execution_of(result.outcome, text) })
    }

    /// The execution of the call that was running when the worker ended.
    fn death(&self, mut process: Process) -> Result<Execution, ExecError> {
        let exit = process.end();
        let stderr = process.printed_from(self.printed_start)?;
        // Rust's runtime aborts on these two faults, and only its message tells them apart.
        let aborted_with = |words: &str| {
            exit != Exit::Code(0) && memchr::memmem::find(&stderr, words.as_bytes()).is_some()
        };
        let ending = match &exit {
            Exit::Killed(_) => lost_worker(&exit, &self.worker.cancel)?,
            _ if self.began.is_none() => {
                return Err(worker_fault(format!("{exit} before its first case")));
            }
            _ if aborted_with("has overflowed its stack") => {
                Ending::Crashed("stack overflow".to_owned())
            }
            _ if aborted_with("memory allocation of") => Ending::Limit(LimitExceeded::Allocation),
            _ => Ending::Crashed(exit.to_string()),
        };
        Ok(Execution { stderr, ..Execution::empty(ending) })
    }
}

/// What a call's outcome and its text come to.
pub(super) fn execution_of(outcome: CallOutcome, text: Vec<u8>) -> Execution {
    let message = || String::from_utf8_lossy(&text).into_owned();
    let ending = match outcome {
        CallOutcome::Answered => Ending::Exited(0),
        CallOutcome::Exceeded(exceeded) => Ending::Limit(exceeded),
        CallOutcome::Declined => Ending::NoAnswer("the solver has no answer".to_owned()),
        CallOutcome::Rejected(None) => Ending::Rejected(InputError::new(message())),
        CallOutcome::Rejected(Some((line, column))) => {
            Ending::Rejected(InputError::new(message()).at(line, column))
        }
        CallOutcome::Panicked => Ending::Crashed(message()),
        CallOutcome::NotRun => Ending::NotRun(NotRun::Unsuited(message())),
    };
    let is_output = matches!(ending, Ending::Exited(_) | Ending::Limit(_));
    Execution {
        stdout: if is_output { text } else { Vec::new() }.into(),
        ..Execution::empty(ending)
    }
}

/// A solver's stack is larger than most memory limits, so endless recursion meets those first.
fn stopped_at(exceeded: LimitExceeded) -> Ending {
    let LimitExceeded::Memory { limit, mostly_stack: true } = exceeded else {
        return Ending::Limit(exceeded);
    };
    Ending::Crashed(format!("stack overflow, past the memory limit of {}", show_size(limit)))
}

fn usage(time: Duration, memory: u64) -> Usage {
    Usage { time, memory: Some(memory).filter(|&memory| memory >= MEASURABLE_MEMORY) }
}

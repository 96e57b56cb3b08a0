//! Runs cases on several threads, and hands on their results in a fixed order.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use super::job::Job;
use super::queue::{Done, Queue};
use super::{CaseResult, Plan, Position, RunError, RunOptions};
use crate::exec::{Cancel, ExecError};
use crate::sys::interruption;

/// The longest time between two looks at the jobs.
const INTERVAL: Duration = Duration::from_millis(100);

/// A job that is running a case notices an interruption well within this time.
const TIME_TO_STOP: Duration = Duration::from_secs(1);

#[allow(clippy::large_enum_variant, reason = "nearly every step is a case")]
pub(super) enum Step {
    Case(CaseResult),
    Warning(String),
    Progress {
        done: usize,
        total: usize,
    },
    /// The run has been interrupted, but a job is busy with something that cannot be cancelled, such
    /// as a long comparison. Nothing follows this until that job has ended.
    Stuck,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Continue,
    Stop,
}

pub(super) fn run(
    plan: &dyn Plan,
    options: &RunOptions,
    jobs: usize,
    emit: &mut dyn FnMut(Step) -> Result<Flow, RunError>,
) -> Result<(), RunError> {
    let queue = Queue::new(plan.parts(), options.failure_limit.map(|limit| limit.failures));
    let cancel = Cancel::default();
    let (sender, receiver) = mpsc::channel();
    let mut order = InOrder {
        emit,
        flow: Flow::Continue,
        next: Position::start_of(0),
        waiting: BTreeMap::new(),
        done: 0,
        total: plan.parts(),
    };
    let mut deadline = StopDeadline::default();
    thread::scope(|scope| {
        let collect = || {
            for _ in 0..jobs {
                let (results, unsent) = (sender.clone(), Vec::new());
                let job = Job { plan, options, queue: &queue, cancel: &cancel, results, unsent };
                let collector = thread::current();
                let work = move || {
                    job.work();
                    collector.unpark();
                };
                thread::Builder::new().spawn_scoped(scope, work).map_err(ExecError::Io)?;
            }
            drop(sender);
            while order.flow == Flow::Continue && !deadline.has_passed() {
                match receive(&receiver) {
                    Ok(done) => order.accept(done?)?,
                    Err(RecvTimeoutError::Timeout) => order.accept(Vec::new())?,
                    Err(RecvTimeoutError::Disconnected) => break,
                }
            }
            Ok(())
        };
        let collected: Result<(), RunError> = collect();
        cancel.set();
        queue.close();
        let released = collected.and_then(|()| order.release_the_rest());
        // The channel closes once every job has ended.
        while !matches!(receiver.recv_timeout(INTERVAL), Err(RecvTimeoutError::Disconnected)) {
            if deadline.has_passed() {
                (order.emit)(Step::Stuck)?;
                break;
            }
        }
        released
    })
}

/// Limits how long the jobs are waited for after an interruption.
#[derive(Default)]
struct StopDeadline {
    interrupted_at: Option<Instant>,
}

impl StopDeadline {
    fn has_passed(&mut self) -> bool {
        interruption().is_some()
            && self.interrupted_at.get_or_insert_with(Instant::now).elapsed() > TIME_TO_STOP
    }
}

/// Being woken for each result would slow quick cases by a twentieth, so results are left to
/// gather for a moment. A job that ends cuts that moment short.
fn receive<T>(receiver: &Receiver<T>) -> Result<T, RecvTimeoutError> {
    match receiver.try_recv() {
        Ok(results) => return Ok(results),
        Err(TryRecvError::Empty) => thread::park_timeout(Duration::from_millis(5)),
        Err(TryRecvError::Disconnected) => {}
    }
    receiver.recv_timeout(INTERVAL)
}

/// Puts results back in the order of the report.
struct InOrder<'a> {
    emit: &'a mut dyn FnMut(Step) -> Result<Flow, RunError>,
    flow: Flow,
    next: Position,
    waiting: BTreeMap<Position, Done>,
    done: usize,
    total: usize,
}

impl InOrder<'_> {
    fn accept(&mut self, batch: Vec<Done>) -> Result<(), RunError> {
        for done in batch {
            let results = usize::from(done.result.is_some());
            self.done += results;
            if done.position.index == 0 {
                self.total = self.total + results * done.position.count - 1;
            }
            if done.position != self.next {
                self.waiting.insert(done.position, done);
                continue;
            }
            self.release(done)?;
            while let Some(done) = self.waiting.remove(&self.next) {
                self.release(done)?;
            }
        }
        self.send(Step::Progress { done: self.done, total: self.total.max(self.done) })
    }

    /// After an interruption some results are missing. Those beyond the gaps are still known.
    fn release_the_rest(&mut self) -> Result<(), RunError> {
        while let Some((_, done)) = self.waiting.pop_first() {
            self.release(done)?;
        }
        Ok(())
    }

    fn release(&mut self, Done { position, result, warnings }: Done) -> Result<(), RunError> {
        self.next = position.next();
        warnings.into_iter().try_for_each(|warning| self.send(Step::Warning(warning)))?;
        result.map_or(Ok(()), |result| self.send(Step::Case(CaseResult { position, ..result })))
    }

    fn send(&mut self, event: Step) -> Result<(), RunError> {
        if self.flow == Flow::Continue {
            self.flow = (self.emit)(event)?;
        }
        Ok(())
    }
}

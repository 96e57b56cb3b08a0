//! Runs a plan's cases on several threads, and hands on their results in the plan's order.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use super::job::{Done, Job};
use super::queue::{Position, Queue};
use super::{Plan, RunOptions};
use crate::exec::{Cancel, ExecError};
use crate::sys::interruption;

/// The longest time between two looks at the jobs.
const INTERVAL: Duration = Duration::from_millis(100);

/// A job that is running a case notices an interruption well within this time.
const TIME_TO_STOP: Duration = Duration::from_secs(1);

type Message = Result<Vec<(Position, Done)>, ExecError>;

/// The runner's side of the jobs of one plan.
pub(super) struct Jobs<'a> {
    queue: &'a Queue,
    cancel: &'a Cancel,
    receiver: Receiver<Message>,
    /// What has come before its turn.
    waiting: BTreeMap<Position, Done>,
    next: Position,
    /// The number of cases in the part whose turn it is.
    part_length: usize,
    /// How many cases have ended, in any order.
    pub done: usize,
    /// The number of cases, with one for each part that has not been loaded.
    pub total: usize,
    interrupted_at: Option<Instant>,
}

/// Starts the jobs, and has `follow` take their results. They have ended when this returns.
pub(super) fn with_jobs<T, E: From<ExecError>>(
    plan: &dyn Plan,
    options: &RunOptions,
    count: usize,
    follow: impl FnOnce(&mut Jobs) -> Result<T, E>,
) -> Result<T, E> {
    let queue = &Queue::new(plan.parts(), options.failure_limit.map(|limit| limit.failures));
    let cancel = &Cancel::default();
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        let mut jobs = Jobs {
            queue,
            cancel,
            receiver,
            waiting: BTreeMap::new(),
            next: Position::start_of(0),
            part_length: 0,
            done: 0,
            total: plan.parts(),
            interrupted_at: None,
        };
        for results in std::iter::repeat_n(sender, count) {
            let job = Job { plan, options, queue, cancel, results, unsent: Vec::new() };
            let follower = thread::current();
            let work = move || {
                job.work();
                follower.unpark();
            };
            thread::Builder::new().spawn_scoped(scope, work).map_err(ExecError::Io)?;
        }
        follow(&mut jobs)
    })
}

impl Jobs<'_> {
    /// Waits a moment for more results. Gives `false` once none will come.
    pub fn wait(&mut self) -> Result<bool, ExecError> {
        if self.is_overdue() {
            return Ok(false);
        }
        let batch = match receive(&self.receiver) {
            Ok(batch) => batch?,
            Err(error) => return Ok(error == RecvTimeoutError::Timeout),
        };
        for (position, done) in batch {
            match done {
                Done::Part { cases, .. } => self.total = self.total + cases - 1,
                Done::Case(_) => self.done += 1,
            }
            self.waiting.insert(position, done);
        }
        Ok(true)
    }

    /// The result whose turn it is, if that has come.
    pub fn next_in_order(&mut self) -> Option<(Position, Done)> {
        if *self.waiting.first_key_value()?.0 == self.next { self.next_known() } else { None }
    }

    /// After an interruption some results are missing. This gives those beyond the gaps too.
    pub fn next_known(&mut self) -> Option<(Position, Done)> {
        let (position, done) = self.waiting.pop_first()?;
        if let Done::Part { cases, .. } = done {
            self.part_length = cases;
        }
        self.next = if position.index >= self.part_length {
            Position::start_of(position.part + 1)
        } else {
            Position { index: position.index + 1, ..position }
        };
        Some((position, done))
    }

    /// Whether all the results of a part have been handed on.
    pub fn is_between_parts(&self) -> bool {
        self.next.index == 0
    }

    pub fn stop(&self) {
        self.cancel.set();
        self.queue.close();
    }

    /// Waits for the jobs to end. Gives `false` if the run has been interrupted, and one is still busy
    /// with something that cannot be cancelled, such as a long comparison.
    pub fn wait_for_end(&mut self) -> bool {
        // The channel closes once every job has ended.
        while !matches!(self.receiver.recv_timeout(INTERVAL), Err(RecvTimeoutError::Disconnected)) {
            if self.is_overdue() {
                return false;
            }
        }
        true
    }

    fn is_overdue(&mut self) -> bool {
        interruption().is_some()
            && self.interrupted_at.get_or_insert_with(Instant::now).elapsed() > TIME_TO_STOP
    }
}

impl Drop for Jobs<'_> {
    fn drop(&mut self) {
        self.stop();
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

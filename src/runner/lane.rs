//! One of the `--jobs` threads: it loads files and feeds their cases to its workers in batches.
//!
//! A batch grows while cases are quick, which spreads the cost of talking to a worker. When one
//! turns out slow, the cases behind it go back to the queue for other lanes.

use std::collections::VecDeque;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use super::case::Ready;
use super::queue::{Finished, Queue, Work};
use super::{Bench, CaseResult, Plan, Position, Selected};
use crate::exec::{Cancel, ExecError};

const MOST_CASES: usize = 512;
const MOST_BYTES: usize = 256 << 10;
/// A batch that takes longer than this gains nothing by growing.
const TARGET_TIME: Duration = Duration::from_millis(4);

pub(super) type Outbox = Sender<Result<Vec<Finished>, ExecError>>;

struct Pending<'a> {
    position: Position,
    selected: Box<Selected>,
    ready: Ready<'a>,
}

impl Pending<'_> {
    fn into_work(self) -> (Position, Work) {
        (self.position, Work::Run(self.selected))
    }
}

pub(super) struct Lane<'a> {
    plan: &'a Plan<'a>,
    queue: &'a Queue,
    cancel: &'a Cancel,
    outbox: Outbox,
    finished: Vec<Finished>,
}

impl<'a> Lane<'a> {
    pub fn new(plan: &'a Plan<'a>, queue: &'a Queue, cancel: &'a Cancel, outbox: Outbox) -> Self {
        Self { plan, queue, cancel, outbox, finished: Vec::new() }
    }

    pub fn work(mut self) {
        let mut bench = Bench::new(self.cancel);
        let mut most = 1;
        while let Some(work) = self.queue.take(most).filter(|_| !self.cancel.is_set()) {
            let started = Instant::now();
            let batch = self.gather(work.into(), most);
            let outcome = self.execute(batch, &mut bench);
            self.send();
            match outcome {
                Ok(()) => self.queue.release(),
                Err(ExecError::Cancelled) => return,
                Err(error) => return drop(self.outbox.send(Err(error))),
            }
            most = if started.elapsed() < TARGET_TIME {
                (most * 2).min(MOST_CASES)
            } else {
                most.div_ceil(2)
            };
        }
    }

    /// Makes a batch of registered solvers' cases, or of one program's case, and gives back the rest.
    fn gather(
        &mut self,
        mut work: VecDeque<(Position, Work)>,
        most: usize,
    ) -> VecDeque<Pending<'a>> {
        let (mut batch, mut bytes) = (VecDeque::with_capacity(work.len()), 0);
        while batch.len() < most
            && let Some((position, next)) = work.pop_front()
        {
            let Work::Run(selected) = next else {
                self.load(position.file, &mut work);
                continue;
            };
            bytes += selected.weight();
            if bytes > MOST_BYTES && !batch.is_empty() {
                work.push_front((position, Work::Run(selected)));
                break;
            }
            match self.plan.prepare(&selected) {
                Err(hold) => self.finish(position, selected.held(hold)),
                Ok(ready) if ready.setup.program.is_some() && !batch.is_empty() => {
                    work.push_front((position, Work::Run(selected)));
                    break;
                }
                Ok(ready) => {
                    let stands_alone =
                        ready.setup.program.is_some() || ready.setup.checker.is_some();
                    batch.push_back(Pending { position, selected, ready });
                    if stands_alone || bytes > MOST_BYTES {
                        break;
                    }
                }
            }
        }
        self.queue.give_back(work.into_iter());
        batch
    }

    fn load(&mut self, file: usize, work: &mut VecDeque<(Position, Work)>) {
        let (cases, in_other_shards) = self.plan.select(file);
        let count = cases.len();
        self.queue.note_other_shards(in_other_shards);
        if count == 0 {
            self.finished.push(Finished { position: Position::start_of(file), result: None });
        }
        for (index, selected) in cases.into_iter().enumerate().rev() {
            work.push_front((Position { file, index, count }, Work::Run(Box::new(selected))));
        }
    }

    fn execute(
        &mut self,
        mut pending: VecDeque<Pending>,
        bench: &mut Bench,
    ) -> Result<(), ExecError> {
        if pending.len() <= 1 {
            if let Some(Pending { position, selected, ready }) = pending.pop_front() {
                // This one may be slow, and what is known should not wait for it.
                self.send();
                let result = bench.run_ready(self.plan, *selected, &ready)?;
                self.finish(position, result);
            }
            return Ok(());
        }
        let Bench { solver, referee } = bench;
        let mut batch = solver.solve_many(pending.iter().map(|case| case.ready.job()))?;
        while let Some(progress) = batch.advance()? {
            for execution in progress.finished {
                let Some(Pending { position, selected, ready }) = pending.pop_front() else {
                    break;
                };
                let result = referee.conclude(self.plan, *selected, &ready, execution)?;
                self.finish(position, result);
            }
            if progress.winding_up {
                self.queue.give_back(pending.drain(pending.len().min(1)..).map(Pending::into_work));
            }
            self.send();
        }
        self.queue.give_back(pending.into_iter().map(Pending::into_work));
        Ok(())
    }

    fn finish(&mut self, position: Position, result: CaseResult) {
        if self.plan.options.stops_at(&result) {
            self.queue.stop_after(position);
        }
        self.finished.push(Finished { position, result: Some(result) });
    }

    fn send(&mut self) {
        if !self.finished.is_empty() {
            // Nobody listens once the run has stopped.
            let _ = self.outbox.send(Ok(std::mem::take(&mut self.finished)));
        }
    }
}

/// A lane ends only when there is no more to do, or it has failed. Others must not wait for it.
impl Drop for Lane<'_> {
    fn drop(&mut self) {
        self.queue.close();
    }
}

//! One of the `--jobs` threads. It loads parts, and hands their cases to its executor in batches.
//!
//! A batch grows while cases are quick, which spreads the cost of talking to a worker. When one
//! turns out slow, the cases behind it go back to the queue for other jobs.

use std::collections::VecDeque;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use super::executor::BatchUpdate;
use super::queue::{Position, Queue, Work};
use super::{Executor, Finished, LoadedPart, Plan, PlannedCase, PreparedCase, RunOptions};
use crate::exec::{Cancel, ExecError};

const MOST_CASES: usize = 512;
const MOST_BYTES: usize = 256 << 10;
/// A batch that takes longer than this gains nothing by growing.
const TARGET_TIME: Duration = Duration::from_millis(4);

type Waiting = (Position, PlannedCase);

/// What a job has to tell the runner.
pub(super) enum Done {
    /// A part has been loaded, and has this many selected cases.
    Part {
        cases: usize,
        warnings: Vec<String>,
    },
    Case(Finished),
}

pub(super) struct Job<'a> {
    pub plan: &'a dyn Plan,
    pub options: &'a RunOptions,
    pub queue: &'a Queue,
    pub cancel: &'a Cancel,
    pub results: Sender<Result<Vec<(Position, Done)>, ExecError>>,
    pub unsent: Vec<(Position, Done)>,
}

impl Job<'_> {
    pub fn work(mut self) {
        let mut executor = Executor::new(self.cancel);
        executor.records_dialogue = self.options.records_dialogue;
        let mut most = 1;
        while let Some(work) = self.queue.take(most)
            && self.cancel.check().is_ok()
        {
            let started = Instant::now();
            let batch = self.gather(work.into(), most);
            let can_grow = batch.front().is_none_or(|(_, case)| case.can_be_batched());
            // What is known should not wait for cases that may be slow.
            self.send();
            match self.evaluate(&mut executor, batch) {
                Ok(()) => self.queue.release(),
                Err(ExecError::Cancelled) => return,
                Err(error) => return drop(self.results.send(Err(error))),
            }
            most = if can_grow && started.elapsed() < TARGET_TIME {
                (most * 2).min(MOST_CASES)
            } else {
                most.div_ceil(2)
            };
        }
    }

    fn evaluate(
        &mut self,
        executor: &mut Executor,
        batch: VecDeque<(Waiting, PreparedCase)>,
    ) -> Result<(), ExecError> {
        if batch.len() > 1 && batch[0].1.can_be_batched() {
            return executor.evaluate_batch(batch, |update| self.take_update(update));
        }
        for ((position, planned), mut case) in batch {
            let evaluation = self.plan.evaluate(position.part, executor, &mut case)?;
            let evaluated = vec![((position, planned), case, evaluation)];
            self.take_update(BatchUpdate { evaluated, left_over: Vec::new() });
        }
        Ok(())
    }

    /// Makes a batch of registered solvers' cases, of one transcript's or of one other case, and gives back the rest.
    fn gather(
        &mut self,
        mut work: VecDeque<(Position, Work)>,
        most: usize,
    ) -> VecDeque<(Waiting, PreparedCase)> {
        let mut batch = VecDeque::with_capacity(work.len());
        let mut bytes = 0;
        while batch.len() < most
            && let Some((position, next)) = work.pop_front()
        {
            let waiting = match next {
                Work::Run(waiting) => waiting,
                Work::Load => {
                    self.load(position.part, &mut work);
                    continue;
                }
                Work::RunInOrder(steps) if batch.is_empty() => {
                    batch.extend(steps.into_iter().filter_map(|step| self.prepare(step)));
                    break;
                }
                steps => {
                    work.push_front((position, steps));
                    break;
                }
            };
            bytes += waiting.case.size();
            if bytes > MOST_BYTES && !batch.is_empty() {
                work.push_front((position, Work::Run(waiting)));
                break;
            }
            let Some(((position, waiting), case)) = self.prepare((position, waiting)) else {
                continue;
            };
            if case.can_be_batched() {
                batch.push_back(((position, waiting), case));
                continue;
            }
            if batch.is_empty() {
                batch.push_back(((position, waiting), case));
            } else {
                work.push_front((position, Work::Run(waiting)));
            }
            break;
        }
        self.queue.give_back(work.into_iter());
        batch
    }

    /// A case that cannot run after all is finished at once.
    fn prepare(&mut self, (position, planned): Waiting) -> Option<(Waiting, PreparedCase)> {
        match planned.prepare(self.options) {
            Ok(prepared) => Some(((position, planned), prepared)),
            Err(outcome) => {
                self.finish(position, planned.end_with(outcome));
                None
            }
        }
    }

    /// Puts the part's cases at the front of the work.
    fn load(&mut self, part: usize, work: &mut VecDeque<(Position, Work)>) {
        let LoadedPart { cases, warnings } = self.plan.load(part);
        self.unsent.push((Position::start_of(part), Done::Part { cases: cases.len(), warnings }));
        let mut steps = Vec::new();
        for (at, case) in cases.into_iter().enumerate().rev() {
            let position = Position { part, index: at + 1 };
            match case {
                Ok(planned) if planned.case.step().is_some() => steps.push((position, planned)),
                Ok(planned) => work.push_front((position, Work::Run(planned))),
                Err(result) => self.finish(position, (*result).into()),
            }
        }
        steps.reverse();
        if let Some((first, _)) = steps.first() {
            work.push_front((*first, Work::RunInOrder(steps)));
        }
    }

    fn take_update(&mut self, update: BatchUpdate<Waiting>) {
        let left_over = update.left_over.into_iter();
        self.queue.give_back(left_over.map(|(position, planned)| (position, Work::Run(planned))));
        for ((position, planned), prepared, evaluation) in update.evaluated {
            self.finish(position, planned.conclude(&prepared, evaluation, self.options));
        }
        self.send();
    }

    fn finish(&mut self, position: Position, finished: Finished) {
        // A failure that may yet be blessed stops nothing.
        if finished.result.verdict().is_bad() && finished.produced.is_none() {
            self.queue.note_failure(position);
        }
        self.unsent.push((position, Done::Case(finished)));
    }

    fn send(&mut self) {
        if !self.unsent.is_empty() {
            // Nobody listens once the run has stopped.
            let _ = self.results.send(Ok(std::mem::take(&mut self.unsent)));
        }
    }
}

/// A job ends only when there is no more to do or it has failed, so the others must not wait for it.
impl Drop for Job<'_> {
    fn drop(&mut self) {
        self.queue.close();
    }
}

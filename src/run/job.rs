//! One of the `--jobs` threads. It loads parts, and hands their cases to its executor in batches.
//!
//! A batch grows while cases are quick, which spreads the cost of talking to a worker. When one
//! turns out slow, the cases behind it go back to the queue for other jobs.

use std::collections::VecDeque;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use super::executor::BatchUpdate;
use super::queue::{Done, Loaded, Queue, Work};
use super::{
    CaseResult, Executor, LoadedPart, Plan, Position, PreparedCase, RunOptions, SelectedCase,
};
use crate::exec::{Cancel, ExecError};

const MOST_CASES: usize = 512;
const MOST_BYTES: usize = 256 << 10;
/// A batch that takes longer than this gains nothing by growing.
const TARGET_TIME: Duration = Duration::from_millis(4);

type Waiting = (Position, Box<Loaded>);

pub(super) struct Job<'a> {
    pub plan: &'a dyn Plan,
    pub options: &'a RunOptions,
    pub queue: &'a Queue,
    pub cancel: &'a Cancel,
    pub results: Sender<Result<Vec<Done>, ExecError>>,
    pub unsent: Vec<Done>,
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
        for (waiting, mut case) in batch {
            let evaluation = self.plan.evaluate(executor, &mut case)?;
            let evaluated = vec![(waiting, case, evaluation)];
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
    fn prepare(&mut self, (position, mut waiting): Waiting) -> Option<(Waiting, PreparedCase)> {
        let Some(case) = waiting.case.prepare(self.options) else {
            self.finish(position, waiting.case.result, waiting.warnings);
            return None;
        };
        Some(((position, waiting), case))
    }

    fn load(&mut self, part: usize, work: &mut VecDeque<(Position, Work)>) {
        let LoadedPart { cases, mut warnings } = self.plan.load(part);
        let count = cases.len();
        if count == 0 {
            let position = Position::start_of(part);
            return self.unsent.push(Done { position, result: None, warnings });
        }
        let is_transcript = cases.iter().any(SelectedCase::is_step);
        let cases = cases.into_iter().enumerate().map(|(index, case)| {
            let warnings = if index == 0 { std::mem::take(&mut warnings) } else { Vec::new() };
            (Position { part, index, count }, Box::new(Loaded { case, warnings }))
        });
        if is_transcript {
            work.push_front((Position::start_of(part), Work::RunInOrder(cases.collect())));
        } else {
            cases
                .rev()
                .for_each(|(position, loaded)| work.push_front((position, Work::Run(loaded))));
        }
    }

    fn take_update(&mut self, update: BatchUpdate<Waiting>) {
        self.queue.give_back(
            update.left_over.into_iter().map(|(position, waiting)| (position, Work::Run(waiting))),
        );
        for ((position, waiting), case, evaluation) in update.evaluated {
            let Loaded { case: selected, warnings } = *waiting;
            self.finish(position, selected.conclude(&case, evaluation, self.options), warnings);
        }
        self.send();
    }

    fn finish(&mut self, position: Position, result: CaseResult, warnings: Vec<String>) {
        // A failure that may yet be blessed stops nothing.
        if result.verdict.is_bad() && result.produced.is_none() {
            self.queue.note_failure(position);
        }
        self.unsent.push(Done { position, result: Some(result), warnings });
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

//! An input on which the solution fails.

use crate::model::{Ending, Verdict};
use crate::run::{Evaluation, Executor, PreparedCase};
use crate::solver::Trace;

pub(super) struct Find {
    /// The number of the run that failed, from 1.
    pub run: usize,
    /// The tokens of that run's input.
    pub first_tokens: usize,
    /// The smallest input that the generator made or a validator accepted.
    pub valid: Counterexample,
    /// A smaller input that casebook made itself, with no validator to check it.
    pub unchecked: Option<Counterexample>,
    /// The shrinking was stopped before it had tried everything.
    pub was_cut_short: bool,
}

impl Find {
    pub fn best(&self) -> &Counterexample {
        self.unchecked.as_ref().unwrap_or(&self.valid)
    }

    pub fn best_mut(&mut self) -> &mut Counterexample {
        self.unchecked.as_mut().unwrap_or(&mut self.valid)
    }
}

#[derive(Clone)]
pub(super) struct Input {
    pub text: String,
    pub tokens: usize,
    pub size: usize,
    /// Only a registered generator's choices are recorded. For any other input this is empty.
    pub trace: Trace,
}

impl Input {
    pub fn of_text(text: String) -> Self {
        Self { tokens: text.split_whitespace().count(), text, size: 0, trace: Trace::default() }
    }

    /// The lower its rank, the simpler an input is.
    pub fn rank(&self) -> (usize, usize, usize, &[u64], &str) {
        (self.tokens, self.text.len(), self.trace.values.len(), &self.trace.values, &self.text)
    }
}

pub(super) struct Counterexample {
    pub input: Input,
    pub expected: String,
    pub case: PreparedCase,
    pub evaluation: Evaluation,
}

impl Counterexample {
    /// The way in which it fails: the verdict, and for a program that crashes its signal or exit code.
    pub fn failure(&self) -> (Verdict, Option<Ending>) {
        let Evaluation { judgement, execution, .. } = &self.evaluation;
        let is_crash = judgement.verdict == Verdict::Crash && self.case.setup.is_program();
        (judgement.verdict, is_crash.then(|| execution.ending.clone()))
    }

    pub fn record_dialogue(&mut self) {
        let mut executor = Executor::default();
        executor.records_dialogue = true;
        if let Ok(again) = executor.evaluate(&self.case) {
            self.evaluation.dialogue = again.dialogue;
        }
    }
}

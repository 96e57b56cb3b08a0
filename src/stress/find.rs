//! An input on which the solution fails.

use super::growth::Growth;
use super::setup::StressTest;
use crate::model::{Ending, Tolerance, Verdict};
use crate::run::{Evaluation, Executor, PreparedCase};
use crate::solver::Trace;

/// A longer run of digits is taken for a word.
const LONGEST_NUMBER: usize = 30;

pub(super) struct Find {
    /// The number of the run that failed, from 1. `None` if the input was given.
    pub run: Option<usize>,
    /// The items of that run's input.
    pub first_items: usize,
    /// The smallest input that the source made, or that a validator or the user's spec accepted.
    pub valid: Counterexample,
    /// A smaller input that casebook made itself, with nothing to check it.
    pub unchecked: Option<Counterexample>,
    /// The shrinking was stopped before it had tried everything.
    pub was_cut_short: bool,
    /// What the search has left out on its way, in sentences.
    pub remarks: Vec<String>,
    pub growth: Option<Growth>,
}

impl Find {
    pub fn new(valid: Counterexample, run: Option<usize>) -> Self {
        let (unchecked, was_cut_short, remarks, growth) = Default::default();
        Self {
            run,
            first_items: valid.input.items,
            valid,
            unchecked,
            was_cut_short,
            remarks,
            growth,
        }
    }

    /// Whether anything but a guess says that the best input obeys the problem's rules.
    pub fn is_checked(&self, test: &StressTest) -> bool {
        self.unchecked.is_none() && !(test.is_spec_inferred && test.validators.is_empty())
    }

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
    /// Its numbers, and the letters of its other tokens.
    pub items: usize,
    pub size: usize,
    /// Only a registered generator's choices are recorded. For any other input this is empty.
    pub trace: Trace,
}

impl Input {
    pub fn of_text(text: String) -> Self {
        let items_in = |token: &str| {
            let is_number = token.len() <= LONGEST_NUMBER
                && token.bytes().all(|it| it.is_ascii_digit() || b"-.".contains(&it));
            if is_number && token.ends_with(|it: char| it.is_ascii_digit()) {
                1
            } else {
                token.len()
            }
        };
        Self {
            items: text.split_ascii_whitespace().map(items_in).sum(),
            text,
            size: 0,
            trace: Trace::default(),
        }
    }

    /// The lower its rank, the simpler an input is.
    pub fn rank(&self) -> (usize, usize, usize, &[u64], &str) {
        (self.items, self.text.len(), self.trace.values.len(), &self.trace.values, &self.text)
    }
}

pub(super) struct Counterexample {
    pub input: Input,
    /// The reference's, if there is one.
    pub answer: Option<String>,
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

    /// The tolerance with which it would pass, if it fails only for its decimals.
    pub fn missing_tolerance(&self) -> Option<Tolerance> {
        self.evaluation.judgement.differences.first()?.missing_tolerance()
    }

    pub fn record_dialogue(&mut self) {
        let mut executor = Executor::default();
        executor.records_dialogue = true;
        if let Ok(again) = executor.evaluate(&self.case) {
            self.evaluation.dialogue = again.dialogue;
        }
    }
}

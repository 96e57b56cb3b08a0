//! An input on which the solution fails.

use super::growth::Growth;
use super::schedule::Stage;
use super::setup::{Source, StressTest};
use crate::model::{Ending, Tolerance, Verdict};
use crate::run::{Evaluation, Executor, PreparedCase};
use crate::solver::Trace;
use crate::stress::spec::{Draw, GenerateError, Spec};

/// A longer run of digits is taken for a word.
const LONGEST_NUMBER: usize = 30;

/// Where the input that failed first has come from.
pub(super) enum Origin {
    /// The run of this number, from 1.
    Run(usize),
    Given,
    /// The sample of this name. Its answer is the sample's own.
    Sample(String),
}

pub(super) struct Find {
    pub stage: Stage,
    pub origin: Origin,
    /// The items of the input that failed first.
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
    pub fn new(valid: Counterexample, stage: Stage, origin: Origin) -> Self {
        let (unchecked, was_cut_short, remarks, growth) = Default::default();
        Self {
            stage,
            origin,
            first_items: valid.input.items,
            valid,
            unchecked,
            was_cut_short,
            remarks,
            growth,
        }
    }

    /// Whether only a guessed spec says that its input obeys the problem's rules.
    pub fn is_guess(&self, test: &StressTest) -> bool {
        matches!((&test.source, &self.origin), (Source::Guess(_), Origin::Run(_)))
            && test.validators.is_empty()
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
    /// The greatest magnitude of its integers.
    pub largest_number: u128,
    pub size: usize,
    /// Only a registered generator's choices are recorded. For any other input this is empty.
    pub trace: Trace,
}

impl Input {
    pub fn of_text(text: String) -> Self {
        let (mut items, mut largest_number) = (0, 0);
        for token in text.split_ascii_whitespace() {
            let is_number = token.len() <= LONGEST_NUMBER
                && token.bytes().all(|it| it.is_ascii_digit() || b"-.".contains(&it))
                && token.ends_with(|it: char| it.is_ascii_digit());
            if is_number {
                items += 1;
                largest_number = token.parse().map_or(0, i128::unsigned_abs).max(largest_number);
            } else {
                items += token.len();
            }
        }
        Self { text, items, largest_number, size: 0, trace: Trace::default() }
    }

    pub fn of_spec(spec: &Spec, draw: Draw) -> Result<Self, GenerateError> {
        Ok(Self { size: draw.size, ..Self::of_text(spec.generate(draw)?) })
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

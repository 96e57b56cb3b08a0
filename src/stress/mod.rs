//! Generates inputs, judges a solution on them, and shrinks the first on which it fails.

mod choice_edits;
mod generator;
mod pool;
mod search;
mod shape;
mod shrink;
mod tester;

use std::sync::Arc;
use std::time::Duration;

#[cfg(any(test, fuzzing))]
pub(crate) use shape::exercise;
pub(crate) use tester::{Counterexample, Reference};

use crate::exec::{Cancel, ExecError, Program};
use crate::model::PackageDetails;
use crate::project::{Setup, Validator};
use crate::sys::interruption;
use pool::Pool;

pub(crate) struct StressTest {
    /// The solution under test, and how it is judged.
    pub setup: Arc<Setup>,
    pub package: Option<Arc<PackageDetails>>,
    /// `None` stands for the registered solver's generator.
    pub generator: Option<Program>,
    pub reference: Reference,
    /// Each has the flags that it is given.
    pub validators: Vec<(Validator, Vec<String>)>,
    pub seed: u64,
    pub runs: Option<usize>,
    pub duration: Option<Duration>,
    /// Without this, only a count of runs ends the shrinking, which makes it repeatable.
    pub shrink_time: Option<Duration>,
    pub jobs: usize,
}

/// Progress is reported several times a second.
#[derive(Clone, Copy)]
pub(crate) enum StressEvent {
    Searching { runs: usize },
    Shrinking { share_done: f64, tokens: usize },
    Warning(&'static str),
}

pub(crate) enum Conclusion {
    NoFailure {
        runs: usize,
        /// The runs on inputs that the reference could not afford.
        unanswered: usize,
    },
    Found(Box<Find>),
}

pub(crate) struct Find {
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

/// Something other than the solution under test has failed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StressError {
    #[error(transparent)]
    Exec(#[from] ExecError),
    #[error("this problem has no generator; give one with `--generator`")]
    NoGenerator,
    #[error("the {role} failed: {cause}{context}")]
    Helper { role: &'static str, cause: String, context: String },
}

pub(crate) fn stress(
    test: &mut StressTest,
    emit: &mut dyn FnMut(StressEvent),
) -> Result<Conclusion, StressError> {
    let constant = generator::check(test, emit)?;
    let cancel = Cancel::default();
    let mut pool = Pool::new(test, &cancel);
    let runs = if constant.is_some() { Some(1) } else { test.runs };
    let mut find = match (search::search(test, runs, &mut pool, emit)?, constant) {
        (Conclusion::Found(find), _) => find,
        (_, Some(error)) => return Err(error),
        (no_failure, None) => return Ok(no_failure),
    };
    if interruption().is_none() {
        shrink::shrink(&mut find, test, &mut pool, emit);
    }
    if test.setup.judging.interactor.is_some() {
        find.unchecked.as_mut().unwrap_or(&mut find.valid).record_dialogue();
    }
    Ok(Conclusion::Found(find))
}

//! What `judge`, `verify` and `stress` find out about whole solutions and packages.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::contest::score::{CaseOutcome, GroupScore};
use crate::model::Verdict;
use crate::run::CaseResult;

#[derive(Clone, Debug, Default)]
pub(crate) struct SolutionResult {
    pub name: String,
    pub problem: String,
    /// Of a student's files, the one that it starts from.
    pub file: Option<String>,
    /// `Pass`, or the verdict of its first case that could not be judged, or else that failed.
    pub verdict: Verdict,
    /// Its `verdict` is the one that the package's own rules give.
    pub score: GroupScore,
    /// It is not accepted on a problem in which a lower score is better, so it has no score.
    pub is_unranked: bool,
    /// The name and the message of its first case that failed.
    pub first_failure: Option<(String, String)>,
    /// Why it has no mark, if it could not be judged.
    pub withheld: Option<String>,
    /// It has printed some output, or has passed a case without any.
    pub has_answered: bool,
    pub slowest: Duration,
    /// For each of the package's tests.
    pub outcomes: Vec<CaseOutcome>,
    /// The places, among its label's rules, of those whose `message` a case has been given.
    pub messages_seen: BTreeSet<usize>,
    /// The label that its package gives it, and how it has missed that if it has.
    pub label: Option<String>,
    pub miss: Option<String>,
}

impl SolutionResult {
    pub fn not_run(name: &str, problem: &str) -> Self {
        Self {
            name: name.to_owned(),
            problem: problem.to_owned(),
            verdict: Verdict::Skipped,
            withheld: Some("the run was stopped before it".to_owned()),
            ..Self::default()
        }
    }

    /// A solution that is skipped, or that could not be judged, must not be taken to have earned 0.
    pub fn has_mark(&self) -> bool {
        !self.is_unranked
            && !matches!(self.verdict, Verdict::Skipped | Verdict::CheckerError | Verdict::Invalid)
    }
}

/// What a package's validators have said of its inputs.
#[derive(Default)]
pub(crate) struct Validation {
    pub problem: String,
    pub tests: usize,
    pub validators: usize,
    pub has_spec: bool,
    pub invalid: Vec<InvalidInput>,
    /// How many tests of the validators and the checkers themselves have run, and how many have not.
    pub self_tests: usize,
    pub self_tests_left_out: usize,
    pub misjudged: Vec<InvalidInput>,
}

pub(crate) struct InvalidInput {
    pub test: String,
    pub message: String,
}

/// The time limit that a package has been verified under, in words.
pub(crate) struct TimeLimitFinding {
    pub package: String,
    pub is_stated: bool,
    pub limit: String,
    /// How far apart the accepted solutions and the too-slow ones are.
    pub margin: Option<String>,
}

/// A stress test on which the solution has never failed.
pub(crate) struct SearchTotals {
    /// `None` if the one input was given.
    pub seed: Option<u64>,
    pub tried: usize,
    /// If not, only a crash or a limit would have been a failure.
    pub checks_answers: bool,
    /// What was left out and how far the search has reached, in sentences.
    pub remarks: Vec<String>,
    pub growth: Option<Growth>,
    pub elapsed: Duration,
}

/// How a solution's time has grown with the size of its input.
#[derive(Clone)]
pub(crate) struct Growth {
    /// What the sizes count.
    pub measure: &'static str,
    /// From the smallest size to the largest.
    pub runs: Vec<SlowestRun>,
    /// The power of the size that the time follows, if the times are long enough to tell.
    pub exponent: Option<f64>,
}

/// The slowest of the runs on inputs of about one size.
#[derive(Clone, Copy)]
pub(crate) struct SlowestRun {
    pub size: u128,
    pub time: Duration,
    /// It was stopped at the limit, so it would have taken longer.
    pub was_stopped: bool,
}

/// The smallest input on which a stress test has seen the solution fail.
pub(crate) struct FoundFailure {
    pub result: CaseResult,
    /// How it was found and how far it can be trusted, in sentences.
    pub remarks: Vec<String>,
    pub growth: Option<Growth>,
    /// Where the generator's own input is, if the shrunk one is unchecked.
    pub original_file: Option<String>,
    pub kept: Kept,
    /// The command that repeats the search, if running the scenario cannot repeat the verdict.
    pub repeat_search: Option<String>,
}

/// What has become of a find's scenario.
pub(crate) enum Kept {
    WhereAsked(String),
    InCache(String),
    Nowhere { scenario: String },
}

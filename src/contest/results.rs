//! What `judge` and `verify` find out about whole solutions and packages.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::contest::score::{CaseMark, GroupScore};
use crate::model::{Tally, Verdict};
use crate::run::Counts;

#[derive(Clone, Debug)]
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
    /// Its points are the teacher's, and none of its cases has run.
    pub is_decided: bool,
    /// It has printed some output, or has passed a case without any.
    pub has_answered: bool,
    /// Its compiler or one of its failures has said that a library cannot be found.
    pub lacks_library: bool,
    /// The name of the first case in which it has failed on something that the sandbox refused.
    pub first_denial: Option<String>,
    pub slowest: Duration,
    /// For each of the package's tests.
    pub outcomes: Vec<CaseMark>,
    /// The places, among its label's rules, of those whose `message` a case has been given.
    pub messages_seen: BTreeSet<usize>,
    /// The label that its package gives it, and how it has missed that if it has.
    pub label: Option<String>,
    pub miss: Option<String>,
}

impl SolutionResult {
    /// The result of a solution before any of its cases has run.
    pub fn new(name: &str, problem: &str) -> Self {
        Self {
            name: name.to_owned(),
            problem: problem.to_owned(),
            file: None,
            verdict: Verdict::Skipped,
            score: GroupScore::NOT_RUN,
            is_unranked: false,
            first_failure: None,
            withheld: None,
            is_decided: false,
            has_answered: false,
            lacks_library: false,
            first_denial: None,
            slowest: Duration::ZERO,
            outcomes: Vec::new(),
            messages_seen: BTreeSet::new(),
            label: None,
            miss: None,
        }
    }

    /// The note quotes nothing that the program has printed, as a student's feedback shows it too.
    pub fn note_on_denial(&self) -> Option<String> {
        self.first_denial.as_ref().map(|case| format!("the sandbox refused it something on {case}"))
    }

    /// A solution that is skipped, or that could not be judged, must not be taken to have earned 0.
    pub fn has_mark(&self) -> bool {
        let is_unjudged =
            matches!(self.verdict, Verdict::Skipped | Verdict::CheckerError | Verdict::Invalid);
        self.is_decided || !(self.is_unranked || is_unjudged)
    }

    pub fn verdict_name(&self) -> &'static str {
        if self.is_decided { "decided" } else { self.verdict.name() }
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

/// What `judge` or `verify` has found over all its problems.
#[derive(Default)]
pub(crate) struct Totals {
    pub solutions: Counts,
    /// The cases that were run again alone, as they came near the time limit.
    pub run_alone: usize,
    pub missed_labels: usize,
    /// Some package has no accepted solution.
    pub lacks_accepted: bool,
    pub invalid_inputs: usize,
    /// The scenarios and loose tests whose inputs have met their spec.
    pub valid_loose_inputs: usize,
    /// The tests of packages' own validators and checkers that those have failed.
    pub misjudged: usize,
    pub unusable_packages: usize,
    /// What is wrong with packages that could be judged all the same.
    pub defects: usize,
}

impl Totals {
    pub fn add_solution(&mut self, result: &SolutionResult) {
        let is_unjudged = result.verdict == Verdict::CheckerError;
        self.solutions.add(if is_unjudged { Tally::Invalid } else { result.verdict.tally() });
        self.missed_labels += usize::from(result.miss.is_some());
    }

    /// Whether `verify` has found inputs that have a spec, and no solution.
    pub fn has_only_checked_inputs(&self) -> bool {
        self.solutions.total() == 0 && self.valid_loose_inputs + self.invalid_inputs > 0
    }
}

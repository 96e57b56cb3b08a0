//! The totals of a run.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::{CaseResult, GroupScore};
use crate::model::{Tally, Verdict};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub invalid: usize,
}

impl Counts {
    pub fn add(&mut self, tally: Tally) {
        match tally {
            Tally::Passed => self.passed += 1,
            Tally::Failed => self.failed += 1,
            Tally::Skipped => self.skipped += 1,
            Tally::Invalid => self.invalid += 1,
        }
    }

    pub fn total(&self) -> usize {
        self.passed + self.failed + self.skipped + self.invalid
    }
}

#[derive(Debug, Default)]
pub(crate) struct ProblemSummary {
    pub counts: Counts,
    /// The marks that its cases earned, at one for each.
    pub marks: f64,
    pub marked_cases: usize,
    /// Its points, if it has groups.
    pub points: Option<GroupScore>,
}

#[derive(Debug, Default)]
pub(crate) struct Summary {
    pub counts: Counts,
    /// The skipped cases that did run, and failed as they were expected to.
    pub xfailed: usize,
    pub checker_errors: usize,
    pub blessed: usize,
    /// The cases that a dry run would bless.
    pub to_bless: usize,
    /// Some selected cases that are not skipped belong to other shards.
    pub has_other_shards: bool,
    pub problems: BTreeMap<Arc<str>, ProblemSummary>,
    pub elapsed: Duration,
    /// What stopped the run before its end, in words.
    pub stopped_by: Option<&'static str>,
    pub is_interrupted: bool,
}

impl Summary {
    pub fn count(&mut self, result: &CaseResult) {
        self.counts.add(result.verdict.tally());
        self.xfailed += usize::from(result.verdict == Verdict::Xfail);
        self.checker_errors += usize::from(result.verdict == Verdict::CheckerError);
        if let Some(blessed) = &result.blessed {
            if blessed.is_preview { self.to_bless += 1 } else { self.blessed += 1 }
        }
        if let Some(problem) = &result.problem {
            let problem = self.problems.entry(Arc::clone(problem)).or_default();
            problem.counts.add(result.verdict.tally());
            problem.marks += result.score().unwrap_or(0.0);
            problem.marked_cases += usize::from(result.score().is_some());
        }
    }

    pub fn ran(&self) -> usize {
        self.counts.passed + self.counts.failed + self.xfailed
    }

    /// Whether something other than a solution has failed, so that the run cannot be trusted.
    pub fn has_faults(&self) -> bool {
        self.counts.invalid + self.checker_errors > 0
    }
}

//! The totals of a run.

use std::collections::BTreeMap;
use std::time::Duration;

use super::CaseResult;
use crate::exec::Signal;
use crate::judge::{Tally, Verdict};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Marks {
    pub earned: f64,
    pub cases: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Summary {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub invalid: usize,
    /// The skipped cases that did run, and failed as they were expected to.
    pub xfailed: usize,
    pub checker_errors: usize,
    pub blessed: usize,
    /// Some selected cases that are not skipped belong to other shards.
    pub has_other_shards: bool,
    pub marks: BTreeMap<String, Marks>,
    pub elapsed: Duration,
    pub stopped_early: bool,
    pub interrupted: Option<Signal>,
}

impl Summary {
    pub(super) fn count(&mut self, result: &CaseResult) {
        *match result.verdict.tally() {
            Tally::Passed => &mut self.passed,
            Tally::Failed => &mut self.failed,
            Tally::Skipped => &mut self.skipped,
            Tally::Invalid => &mut self.invalid,
        } += 1;
        self.xfailed += usize::from(result.verdict == Verdict::Xfail);
        self.checker_errors += usize::from(result.verdict == Verdict::CheckerError);
        self.blessed += usize::from(result.blessed.is_some());
        if let (Some(problem), Some(score)) = (&result.problem, result.score()) {
            let marks = match self.marks.get_mut(problem) {
                Some(marks) => marks,
                None => self.marks.entry(problem.clone()).or_default(),
            };
            *marks = Marks { earned: marks.earned + score, cases: marks.cases + 1 };
        }
    }

    pub fn total(&self) -> usize {
        self.passed + self.failed + self.skipped + self.invalid
    }

    pub fn ran(&self) -> usize {
        self.passed + self.failed + self.xfailed
    }
}

//! The totals of a run.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::CaseResult;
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

    /// Those that keep a run from succeeding.
    pub fn bad(&self) -> usize {
        self.failed + self.invalid
    }

    pub fn total(&self) -> usize {
        self.passed + self.skipped + self.bad()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Success,
    Failed,
    /// Something other than a solution has failed.
    Untrusted,
}

#[derive(Debug, Default)]
pub(crate) struct Summary {
    pub counts: Counts,
    pub by_problem: BTreeMap<Arc<str>, Counts>,
    /// The skipped cases that did run, and failed as they were expected to.
    xfailed: usize,
    checker_errors: usize,
    pub blessed: usize,
    /// The cases that a dry run would bless.
    pub to_bless: usize,
    pub elapsed: Duration,
    /// What stopped the run before its end, in words.
    pub stopped_by: Option<&'static str>,
    pub is_interrupted: bool,
    /// Some selected cases that are not skipped belong to other shards.
    pub has_other_shards: bool,
}

impl Summary {
    pub fn count(&mut self, result: &CaseResult) {
        self.counts.add(result.verdict().tally());
        self.xfailed += usize::from(result.verdict() == Verdict::Xfail);
        self.checker_errors += usize::from(result.verdict() == Verdict::CheckerError);
        if let Some(blessed) = result.blessing() {
            if blessed.is_preview { self.to_bless += 1 } else { self.blessed += 1 }
        }
        if let Some(problem) = &result.id.problem {
            self.by_problem.entry(Arc::clone(problem)).or_default().add(result.verdict().tally());
        }
    }

    /// Whether nothing has stopped the run before its last case.
    pub fn is_complete(&self) -> bool {
        !self.is_interrupted && self.stopped_by.is_none()
    }

    pub fn outcome(&self) -> Outcome {
        if self.counts.invalid + self.checker_errors > 0 {
            Outcome::Untrusted
        } else if self.counts.failed > 0 {
            Outcome::Failed
        } else {
            Outcome::Success
        }
    }

    /// Whether a run that has come to its end has checked nothing, which must not look like a success.
    pub fn has_checked_nothing(&self) -> bool {
        self.counts.passed + self.counts.bad() + self.xfailed == 0 && !self.is_interrupted
    }
}

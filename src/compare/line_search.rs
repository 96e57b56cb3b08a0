//! Matches the lines of a pattern, among which some stand for any number of lines, against a text's.

use std::ops::{Range, RangeInclusive};

/// The search has used up the work that it was allowed.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct TooCostly;

/// Lines are known by their numbers. The text is taken to go on with empty lines past its end.
pub(super) struct LineSearch<F> {
    /// Given a line of the pattern and one of the text, it tells whether they match and what finding
    /// that out has cost.
    pub compare: F,
    pub text_lines: usize,
    /// The cost that the comparisons may yet have.
    pub allowance: usize,
}

impl<F: Fn(usize, usize) -> (bool, usize)> LineSearch<F> {
    /// `runs` are the stretches of the pattern between its `...` lines, of which the first and the
    /// last may be empty. Taking the first place for each is never worse than a later one.
    pub fn matches(&mut self, runs: &[Range<usize>]) -> Result<bool, TooCostly> {
        let mut taken = 0;
        for (number, run) in runs.iter().enumerate() {
            let must_reach_end = number + 1 == runs.len();
            let least = if must_reach_end { self.text_lines.saturating_sub(run.len()) } else { 0 };
            let latest = if number == 0 { 0 } else { self.text_lines.max(taken) };
            let Some(start) = self.first_place(run, taken.max(least)..=latest)? else {
                return Ok(false);
            };
            taken = start + run.len();
        }
        Ok(true)
    }

    /// The line that has failed at one place is tried first at the next, where it is likely to fail
    /// again. That makes the search linear for all but patterns that are made to defeat it.
    fn first_place(
        &mut self,
        run: &Range<usize>,
        starts: RangeInclusive<usize>,
    ) -> Result<Option<usize>, TooCostly> {
        let mut last_failed = None;
        for start in starts {
            let mut failed = None;
            for line in last_failed.into_iter().chain(run.clone()) {
                let (is_match, cost) = (self.compare)(line, start + line - run.start);
                self.allowance = self.allowance.checked_sub(cost).ok_or(TooCostly)?;
                if !is_match {
                    failed = Some(line);
                    break;
                }
            }
            if failed.is_none() {
                return Ok(Some(start));
            }
            last_failed = failed;
        }
        Ok(None)
    }
}

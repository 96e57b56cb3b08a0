//! Notes how a solution's time grows with the size of its input.

use std::collections::BTreeMap;
use std::time::Duration;

use super::find::Input;
use crate::model::Verdict;

/// Less time than this above that of the smallest input is mostly noise.
const MEASURABLE: Duration = Duration::from_millis(20);
/// An input with no more items than this is as large as its numbers are.
const FEW_ITEMS: u128 = 8;

/// How a solution's time has grown with the size of its input.
pub(super) struct Growth {
    /// What the sizes count.
    pub measure: &'static str,
    /// From the smallest size to the largest.
    pub runs: Vec<SlowestRun>,
    /// The power of the size that the time follows, if the times are long enough to tell.
    pub exponent: Option<f64>,
}

/// The slowest of the runs on inputs of about one size.
#[derive(Clone, Copy)]
pub(super) struct SlowestRun {
    pub size: u128,
    pub time: Duration,
    /// The run was stopped at the limit, so it would have taken longer.
    pub was_stopped: bool,
}

/// The slowest run for each number of digits that a size has.
#[derive(Default)]
pub(super) struct Timings {
    by_items: BTreeMap<u32, SlowestRun>,
    by_number: BTreeMap<u32, SlowestRun>,
}

impl Timings {
    pub fn add(&mut self, input: &Input, time: Duration, verdict: Verdict) {
        let add = |runs: &mut BTreeMap<u32, SlowestRun>, size: u128| {
            let run = SlowestRun { size, time, was_stopped: verdict == Verdict::TimeLimit };
            let slowest = runs.entry(size.max(1).ilog10()).or_insert(run);
            // Runs that were stopped all have the same time, so the smallest of them tells the most.
            let tells_more = if slowest.was_stopped {
                run.was_stopped && size < slowest.size
            } else {
                time > slowest.time
            };
            if tells_more {
                *slowest = run;
            }
        };
        add(&mut self.by_items, input.items as u128);
        if input.items as u128 <= FEW_ITEMS {
            add(&mut self.by_number, input.largest_number);
        }
    }

    pub fn slowest(&self) -> Duration {
        self.by_items.values().map(|it| it.time).max().unwrap_or_default()
    }

    /// `None` unless inputs of several sizes have been run.
    pub fn growth(&self) -> Option<Growth> {
        let has_few_items = self.by_items.values().all(|it| it.size <= FEW_ITEMS);
        let (measure, runs) = if has_few_items {
            ("largest number", &self.by_number)
        } else {
            ("items", &self.by_items)
        };
        let mut runs = Vec::from_iter(runs.values().copied());
        if let Some(first_stopped) = runs.iter().position(|it| it.was_stopped) {
            runs.truncate(first_stopped + 1);
        }
        (runs.len() > 1).then(|| Growth { measure, exponent: exponent(&runs), runs })
    }
}

/// The power of the size that the time follows, from the slowest run and one that is much smaller.
fn exponent(runs: &[SlowestRun]) -> Option<f64> {
    let start_up = runs.iter().map(|it| it.time).min()?;
    let own_time = |run: &SlowestRun| run.time - start_up;
    let slow = runs.iter().max_by_key(|it| it.time).filter(|it| own_time(it) >= 2 * MEASURABLE)?;
    let is_comparable =
        |it: &&SlowestRun| it.size <= slow.size / 3 && own_time(it) >= MEASURABLE / 4;
    let quick = runs.iter().rfind(is_comparable).filter(|it| it.size > 0)?;
    Some(own_time(slow).div_duration_f64(own_time(quick)).log(slow.size as f64 / quick.size as f64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponent_leaves_out_the_time_to_start_and_needs_measurable_times() {
        let runs = |millis: [u64; 3]| {
            let run = |(size, millis)| SlowestRun {
                size,
                time: Duration::from_millis(millis),
                was_stopped: false,
            };
            Vec::from_iter([1, 1000, 10_000].into_iter().zip(millis).map(run))
        };
        assert_eq!(exponent(&runs([30, 40, 1030])).map(f64::round), Some(2.0));
        assert_eq!(exponent(&runs([30, 40, 130])).map(f64::round), Some(1.0));
        assert_eq!(exponent(&runs([30, 31, 39])), None);
    }

    #[test]
    fn of_the_runs_that_were_stopped_only_the_smallest_counts() {
        let mut timings = Timings::default();
        for (items, millis) in [(10, 0), (100, 10), (9000, 1002), (1000, 1000), (50_000, 1003)] {
            let verdict = if millis < 1000 { Verdict::Pass } else { Verdict::TimeLimit };
            timings.add(
                &Input::of_text("1 ".repeat(items)),
                Duration::from_millis(millis),
                verdict,
            );
        }
        assert_eq!(timings.growth().unwrap().exponent.map(|it| (it * 10.0).round()), Some(20.0));
    }
}

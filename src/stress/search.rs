//! Looks for a first failing input, from small to large.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Instant;

use super::error::StressError;
use super::find::{Find, Input};
use super::growth::{Growth, Timings};
use super::pool::Pool;
use super::report::SearchTotals;
use super::schedule::Schedule;
use super::setup::{Source, StressTest};
use super::tester::{Dropped, Tester, Trial};
use crate::exec::Cancel;
use crate::model::Verdict;
use crate::report::formats::Console;
use crate::solver::Recipe;
use crate::stress::spec::{Draw, GenerateError, SMALL_SIZE};
use crate::sys::locked;
use crate::text::counted;

pub(super) enum Conclusion {
    NoFailure(SearchTotals),
    Found(Box<Find>),
}

/// What has become of the inputs so far.
#[derive(Default)]
struct SearchRecord {
    passed: usize,
    skipped: usize,
    most_items: usize,
    dropped: BTreeMap<Dropped, usize>,
    timings: Timings,
}

/// The seed of one input. It fits a 32-bit `int`, as generators are often written with one.
pub(super) fn seed_for(seed: u64, number: usize) -> u64 {
    let start = fastrand::Rng::with_seed(seed).u64(..);
    fastrand::Rng::with_seed(start.wrapping_add(number as u64)).u64(..1 << 31)
}

pub(super) fn search(
    test: &StressTest,
    runs: Option<usize>,
    pool: &mut Pool,
    console: &mut Console,
) -> Result<Conclusion, StressError> {
    let (started, schedule) = (Instant::now(), Schedule::new(test, runs));
    let record = Mutex::new(SearchRecord::default());
    let is_due = |run| {
        runs.is_none_or(|runs| run < runs)
            && (run == 0 || test.duration.is_none_or(|limit| started.elapsed() < limit))
    };
    let run = |tester: &mut Tester, run: usize| {
        let draw = Draw { seed: seed_for(test.seed, run), size: schedule.size(run) };
        if schedule.skips(draw) {
            locked(&record).skipped += 1;
            return Ok(None);
        }
        let run_started = Instant::now();
        let (input, trial) =
            match tester.generate(&Recipe::Random { seed: draw.seed, size: draw.size }) {
                Err(StressError::Spec(GenerateError::TooLarge(_))) if draw.size > SMALL_SIZE => {
                    (Input::of_text(String::new()), Trial::Dropped(Dropped::PastSizeLimit))
                }
                generated => {
                    let input = generated?;
                    let trial = tester.try_input(&input)?;
                    (input, trial)
                }
            };
        schedule.record_time(draw, run_started.elapsed());
        if let Trial::Dropped(Dropped::PastSizeLimit | Dropped::TooLargeForReference) = trial {
            schedule.record_too_large(draw);
        }
        locked(&record).add(&input, &trial);
        Ok(if let Trial::Failed(counterexample) = trial { Some(*counterexample) } else { None })
    };
    let show_progress = |done: usize| {
        let by_runs = runs.map_or(0.0, |most| done as f64 / most as f64);
        let by_time = test.duration.map_or(0.0, |most| started.elapsed().div_duration_f64(most));
        let tried = counted(locked(&record).passed, "input");
        let activity = &format!("searching: {tried}, seed {}", test.seed);
        console.show_progress(by_runs.max(by_time), activity);
    };
    let found = pool.first(is_due, run, show_progress);
    let record = std::mem::take(&mut *locked(&record));
    let Some((run, found)) = found else {
        return Ok(Conclusion::NoFailure(record.totals(test, started)));
    };
    let mut find = Find::new(found?, Some(run + 1));
    find.remarks = record.dropped_inputs();
    if find.valid.failure().0 == Verdict::TimeLimit {
        find.growth = record.growth(test);
    }
    Ok(Conclusion::Found(Box::new(find)))
}

/// Judges the one input that the user has given.
pub(super) fn try_given(test: &StressTest, text: String) -> Result<Conclusion, StressError> {
    let (started, input) = (Instant::now(), Input::of_text(text));
    match Tester::new(test, &Cancel::default()).try_input(&input)? {
        Trial::Failed(found) => Ok(Conclusion::Found(Box::new(Find::new(*found, None)))),
        trial => {
            let mut record = SearchRecord::default();
            record.add(&input, &trial);
            Ok(Conclusion::NoFailure(record.totals(test, started)))
        }
    }
}

impl SearchRecord {
    fn add(&mut self, input: &Input, trial: &Trial) {
        match trial {
            Trial::Passed { time } => {
                self.passed += 1;
                self.most_items = self.most_items.max(input.items);
                self.timings.add(input, *time, Verdict::Pass);
            }
            Trial::Dropped(reason) => *self.dropped.entry(*reason).or_default() += 1,
            Trial::Failed(found) => {
                self.timings.add(input, found.evaluation.execution.usage.time, found.failure().0);
            }
        }
    }

    /// Only a search that checks no answers reports how the time grows.
    fn growth(&self, test: &StressTest) -> Option<Growth> {
        if test.checks_answers() { None } else { self.timings.growth() }
    }

    fn dropped_inputs(&self) -> Vec<String> {
        let sentence = |(reason, &count): (&Dropped, &usize)| {
            let why = match reason {
                Dropped::PastSizeLimit => "past the size limit",
                Dropped::Invalid => "that the validator refused",
                Dropped::TooLargeForReference => "that the reference could not finish",
                Dropped::ReferenceCrashed => "on which the reference crashed",
            };
            format!("Dropped {} {why}", counted(count, "input"))
        };
        self.dropped.iter().map(sentence).collect()
    }

    fn totals(&self, test: &StressTest, started: Instant) -> SearchTotals {
        let mut remarks = self.dropped_inputs();
        // A search that ends by the clock has tried other inputs in their place.
        if test.runs.is_some() && self.skipped > 0 {
            let count = counted(self.skipped, "input");
            remarks.push(format!("Skipped {count} of about the size of a dropped one, or larger"));
        }
        if matches!(test.source, Source::Spec) && self.passed > 0 {
            remarks.push(format!("The largest input had {}", counted(self.most_items, "item")));
        }
        if test.is_spec_inferred {
            let advice = "The spec is a guess, and its bounds are those of the tests. With `--spec`, give the statement's own.";
            remarks.push(advice.to_owned());
        }
        SearchTotals {
            seed: (!matches!(test.source, Source::Given)).then_some(test.seed),
            tried: self.passed,
            checks_answers: test.checks_answers(),
            remarks,
            growth: self.growth(test),
            elapsed: started.elapsed(),
        }
    }
}

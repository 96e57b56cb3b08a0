//! Looks for a first failing input, stage by stage.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use xxhash_rust::xxh3::xxh3_64;

use super::error::StressError;
use super::find::{Counterexample, Find, Input, Origin};
use super::pool::Pool;
use super::record::SearchRecord;
use super::schedule::{Ceilings, Stage};
use super::setup::StressTest;
use super::tester::{Dropped, Tester, Trial};
use crate::exec::Cancel;
use crate::report::formats::Console;
use crate::solver::Recipe;
use crate::stress::spec::{Draw, GenerateError, SMALL_SIZE};
use crate::sys::locked;
use crate::text::counted;

/// A stage has run out of inputs once it has drawn this many in a row that had been tried. A draw that
/// fails altogether is slow, and counts as many.
const MOST_REPEATS: usize = 2000;

pub(super) enum Conclusion {
    NoFailure(Box<SearchRecord>),
    Found(Box<Find>),
}

struct Search<'a> {
    test: &'a StressTest,
    record: Mutex<SearchRecord>,
    ceilings: Mutex<Ceilings>,
    /// The first run that has drawn each guessed input, by its hash. The samples' ranges may hold very few.
    first_runs: Mutex<HashMap<u64, usize>>,
    repeats_in_a_row: AtomicUsize,
    runs_started: AtomicUsize,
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
    let (record, ceilings) = (SearchRecord::new().into(), Ceilings::NONE.into());
    let (first_runs, repeats_in_a_row, runs_started) = Default::default();
    let search = Search { test, record, ceilings, first_runs, repeats_in_a_row, runs_started };
    let (started, stages) = (Instant::now(), Stage::all(test));
    let (all_shares, mut shares) = (stages.iter().map(|(_, share)| share).sum::<u32>(), 0);
    let mut earlier_runs = 0;
    for (number, (stage, share)) in (0..).zip(stages) {
        shares += share;
        let until = f64::from(shares) / f64::from(all_shares);
        let own_runs = runs.map(|all| (all as f64 * until).ceil() as usize - earlier_runs);
        let has_time = || test.duration.is_none_or(|all| started.elapsed() < all.mul_f64(until));
        let is_due = |run| {
            own_runs.is_none_or(|runs| run < runs)
                && (run < stage.least_runs() || (has_time() && search.is_worth_going_on(stage)))
        };
        let run = |tester: &mut Tester, run: usize| {
            let seed = seed_for(test.seed ^ (number << 32), run);
            let draw = Draw { seed, size: stage.size(test, run, own_runs) };
            search.run(tester, stage, draw, earlier_runs + run)
        };
        let show_progress = |done: usize| {
            let by_runs = runs.map_or(0.0, |all| (earlier_runs + done) as f64 / all as f64);
            let by_time = test.duration.map_or(0.0, |all| started.elapsed().div_duration_f64(all));
            let tried = counted(locked(&search.record).passed(), "input");
            let activity = &format!("searching: {tried}, seed {}", test.seed);
            console.show_progress(by_runs.max(by_time), activity);
        };
        if let Some((run, found)) = pool.first(is_due, run, show_progress) {
            let mut find = Find::new(found?, stage, Origin::Run(earlier_runs + run + 1));
            locked(&search.record).add_remarks(&mut find);
            return Ok(Conclusion::Found(Box::new(find)));
        }
        earlier_runs += own_runs.unwrap_or(search.runs_started.swap(0, Relaxed));
        search.repeats_in_a_row.store(0, Relaxed);
        locked(&search.record).start_stage();
    }
    let record = std::mem::replace(&mut *locked(&search.record), SearchRecord::new());
    Ok(Conclusion::NoFailure(record.into()))
}

/// Judges the one input that the user has given.
pub(super) fn try_given(test: &StressTest, text: String) -> Result<Conclusion, StressError> {
    let (mut record, input) = (SearchRecord::new(), Input::of_text(text));
    let trial = Tester::new(test, &Cancel::default()).try_input(&input)?;
    record.add(Stage::Generated, &input, &trial);
    Ok(match trial {
        Trial::Failed(found) => {
            Conclusion::Found(Find::new(*found, Stage::Generated, Origin::Given).into())
        }
        _ => Conclusion::NoFailure(record.into()),
    })
}

impl Search<'_> {
    /// Beyond the samples' ranges, many dropped inputs show that the problem's own end nearer.
    fn is_worth_going_on(&self, stage: Stage) -> bool {
        self.repeats_in_a_row.load(Relaxed) < MOST_REPEATS
            && !(stage.leaves_samples() && locked(&self.record).is_stage_mostly_dropped())
    }

    /// Whether no earlier run has drawn this input. A later one may have been quicker.
    fn is_new(&self, input: &Input, run: usize) -> bool {
        let mut first_runs = locked(&self.first_runs);
        let first = first_runs.entry(xxh3_64(input.text.as_bytes())).or_insert(run);
        if *first < run {
            self.repeats_in_a_row.fetch_add(1, Relaxed);
            return false;
        }
        self.repeats_in_a_row.store(0, Relaxed);
        true
    }

    fn run(
        &self,
        tester: &mut Tester,
        stage: Stage,
        mut draw: Draw,
        run: usize,
    ) -> Result<Option<Counterexample>, StressError> {
        self.runs_started.fetch_add(1, Relaxed);
        if matches!(stage, Stage::Small | Stage::Guessed(_)) {
            draw = locked(&self.ceilings).lowered(draw);
        }
        let input = match self.test.spec_of(stage).filter(|_| stage != Stage::Generated) {
            None => tester.generate(&Recipe::Random { seed: draw.seed, size: draw.size })?,
            Some(spec) => match Input::of_spec(spec, draw) {
                Ok(input) if matches!(stage, Stage::Guessed(_)) && !self.is_new(&input, run) => {
                    return Ok(None);
                }
                Ok(input) => input,
                // A smaller size may be within the limit on an input's size.
                Err(GenerateError::TooLarge(_)) if draw.size > SMALL_SIZE => {
                    return self.run(tester, stage, Draw { size: draw.size - 5, ..draw }, run);
                }
                // The samples meet a guess's conditions, but few other inputs may.
                Err(GenerateError::Unmet(_)) if matches!(stage, Stage::Guessed(_)) => {
                    self.repeats_in_a_row.fetch_add(MOST_REPEATS / 4, Relaxed);
                    return Ok(None);
                }
                Err(error) => return Err(error.into()),
            },
        };
        let trial = self.try_input(tester, stage, draw, &input)?;
        locked(&self.record).add(stage, &input, &trial);
        Ok(if let Trial::Failed(found) = trial { Some(*found) } else { None })
    }

    /// Where the reference gives no answer, the solution can still be held to its limits.
    fn try_input(
        &self,
        tester: &mut Tester,
        stage: Stage,
        draw: Draw,
        input: &Input,
    ) -> Result<Trial, StressError> {
        if stage == Stage::Large && !locked(&self.ceilings).allow(draw) {
            return tester.try_alone(input);
        }
        let trial = tester.try_input(input)?;
        let is_too_large = match trial {
            Trial::Dropped(Dropped::TooLargeForReference) => true,
            Trial::Dropped(Dropped::ReferenceCrashed) => stage == Stage::Large,
            _ => false,
        };
        if !is_too_large {
            return Ok(trial);
        }
        locked(&self.ceilings).keep_below(draw);
        match stage {
            // A guessed input that stalls the reference may well break the problem's rules.
            Stage::Guessed(_) => return Ok(trial),
            Stage::Generated | Stage::Small => locked(&self.record).add_unanswered(input),
            Stage::Large => {}
        }
        tester.try_alone(input)
    }
}

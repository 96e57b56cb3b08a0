//! Looks for a first failing input, from small to large.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use super::error::StressError;
use super::find::Find;
use super::pool::Pool;
use super::setup::StressTest;
use super::tester::{Tester, Trial};
use crate::run::{Event, Sink};
use crate::solver::Recipe;

pub(super) enum Conclusion {
    /// `unanswered` counts the inputs that the reference could not afford.
    NoFailure {
        compared: usize,
        unanswered: usize,
    },
    Found(Box<Find>),
}

/// The runs in which the size climbs from 1 to 100, before it starts again.
const RAMP: usize = 200;

/// The seed of one input. It fits a 32-bit `int`, as generators are often written with one.
pub(super) fn seed_for(seed: u64, number: usize) -> u64 {
    let start = fastrand::Rng::with_seed(seed).u64(..);
    fastrand::Rng::with_seed(start.wrapping_add(number as u64)).u64(..1 << 31)
}

pub(super) fn search(
    test: &StressTest,
    runs: Option<usize>,
    pool: &mut Pool,
    sink: &mut dyn Sink,
) -> Result<Conclusion, StressError> {
    let started = Instant::now();
    let ramp = runs.map_or(RAMP, |runs| runs.clamp(2, RAMP));
    let (passed, unanswered) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let is_due = |run| {
        runs.is_none_or(|runs| run < runs)
            && (run == 0 || test.duration.is_none_or(|limit| started.elapsed() < limit))
    };
    let run = |tester: &mut Tester, run: usize| {
        let size = 1 + run % ramp * 99 / (ramp - 1);
        let input = tester.generate(&Recipe::Random { seed: seed_for(test.seed, run), size })?;
        match tester.try_input(&input)? {
            Trial::Passed => passed.fetch_add(1, Relaxed),
            Trial::Unanswered => unanswered.fetch_add(1, Relaxed),
            Trial::Failed(counterexample) => return Ok(Some(*counterexample)),
        };
        Ok(None)
    };
    let show_progress = |done: usize| {
        let by_runs = runs.map_or(0.0, |most| done as f64 / most as f64);
        let by_time = test.duration.map_or(0.0, |most| started.elapsed().div_duration_f64(most));
        let activity = &format!("searching: {done} inputs, seed {}", test.seed);
        let _ = sink.event(&Event::Working { share_done: by_runs.max(by_time), activity });
    };
    let Some((run, found)) = pool.first(is_due, run, show_progress) else {
        let (compared, unanswered) = (passed.into_inner(), unanswered.into_inner());
        return Ok(Conclusion::NoFailure { compared, unanswered });
    };
    let valid = found?;
    let first_tokens = valid.input.tokens;
    let find = Find { run: run + 1, first_tokens, valid, unchecked: None, was_cut_short: false };
    Ok(Conclusion::Found(Box::new(find)))
}

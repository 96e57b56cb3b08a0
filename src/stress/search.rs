//! Looks for a first failing input, from small to large.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use super::pool::Pool;
use super::tester::{Tester, Trial};
use super::{Conclusion, Find, StressError, StressEvent, StressTest};
use crate::solver::Recipe;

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
    emit: &mut dyn FnMut(StressEvent),
) -> Result<Conclusion, StressError> {
    let started = Instant::now();
    let ramp = runs.map_or(RAMP, |runs| runs.clamp(2, RAMP));
    let (finished, unanswered) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let is_due = |run| {
        runs.is_none_or(|runs| run < runs)
            && (run == 0 || test.duration.is_none_or(|limit| started.elapsed() < limit))
    };
    let run = |tester: &mut Tester, run: usize| {
        let recipe = Recipe::Random {
            seed: seed_for(test.seed, run),
            size: 1 + run % ramp * 99 / (ramp - 1),
        };
        let input = tester.generate(&recipe)?;
        let trial = tester.try_input(&input)?;
        finished.fetch_add(1, Relaxed);
        unanswered.fetch_add(usize::from(matches!(trial, Trial::Unanswered)), Relaxed);
        Ok(if let Trial::Failed(counterexample) = trial { Some(*counterexample) } else { None })
    };
    Ok(match pool.first(is_due, run, |runs| emit(StressEvent::Searching { runs })) {
        Some((run, found)) => {
            let valid = found?;
            Conclusion::Found(Box::new(Find {
                run: run + 1,
                first_tokens: valid.input.tokens,
                valid,
                unchecked: None,
                was_cut_short: false,
            }))
        }
        None => Conclusion::NoFailure {
            runs: finished.into_inner(),
            unanswered: unanswered.into_inner(),
        },
    })
}

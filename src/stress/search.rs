//! Looks for a first failing input, from small to large.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use super::crew::Crew;
use super::rig::{Rig, Trial};
use super::{Conclusion, Event, Plan, StressError};
use crate::solver::Recipe;

/// The runs in which the size climbs from 1 to 100, before it starts again.
const RAMP: usize = 200;

/// The seed of one input. It fits a 32-bit `int`, as generators are often written with one.
pub(super) fn seed_for(seed: u64, number: usize) -> u64 {
    let start = fastrand::Rng::with_seed(seed).u64(..);
    fastrand::Rng::with_seed(start.wrapping_add(number as u64)).u64(..1 << 31)
}

pub(super) fn search(
    plan: &Plan,
    crew: &mut Crew,
    emit: &mut dyn FnMut(Event),
) -> Result<Conclusion, StressError> {
    let started = Instant::now();
    let ramp = plan.runs.map_or(RAMP, |runs| runs.clamp(2, RAMP));
    let (finished, unchecked) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let is_due = |run| {
        plan.runs.is_none_or(|runs| run < runs)
            && (run == 0 || plan.duration.is_none_or(|limit| started.elapsed() < limit))
    };
    let run = |rig: &mut Rig, run: usize| {
        let recipe = Recipe::Random {
            seed: seed_for(plan.seed, run),
            size: 1 + run % ramp * 99 / (ramp - 1),
        };
        let input = rig.generate(&recipe)?;
        let trial = rig.try_input(&input)?;
        finished.fetch_add(1, Relaxed);
        unchecked.fetch_add(usize::from(matches!(trial, Trial::Unchecked)), Relaxed);
        Ok(if let Trial::Failed(find) = trial { Some(*find) } else { None })
    };
    Ok(match crew.first(is_due, run, |runs| emit(Event::Searching { runs })) {
        Some((run, find)) => {
            let find = find?;
            Conclusion {
                runs: run + 1,
                unchecked: 0,
                first_tokens: find.input.tokens,
                find: Some(find),
            }
        }
        None => Conclusion {
            runs: finished.into_inner(),
            unchecked: unchecked.into_inner(),
            find: None,
            first_tokens: 0,
        },
    })
}

//! Divides a search into stages, and chooses the size of each input.
//!
//! A run's number decides its input, so a seed leads to the same find, unless the reference is too
//! slow for some inputs.

use super::samples::LONGEST_SAMPLE;
use super::setup::{Source, StressTest};
use crate::stress::spec::{Draw, FIRST_WIDE_SIZE, Fit, LARGEST_SIZE, SMALL_SIZE};

/// The runs in which a generator's size climbs.
const RAMP: usize = 200;
/// The sizes that the large inputs of a spec go through, again and again.
const LARGE_SIZES: [usize; 12] = [60, 70, 80, 90, 100, 100, 55, 65, 75, 85, 95, 100];
/// A stage that seeks limits or wide numbers has so many runs even if the time is up, which reach those.
const LEAST_RUNS: usize = 6;
/// A reference that cannot finish an input of this size is stuck, so smaller ones would not help.
const LOWEST_CEILING: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// A generator's inputs, or the one that was given.
    Generated,
    /// A spec's small inputs. A third of them have numbers from all of their ranges, for overflows.
    Small,
    /// A spec's large inputs. The solution runs alone on those that the reference cannot finish.
    Large,
    Guessed(Fit),
}

impl Stage {
    /// The stages of a search, each with its share of the time or of the runs.
    pub fn all(test: &StressTest) -> Vec<(Self, u32)> {
        match &test.source {
            Source::Spec if test.largest_size <= SMALL_SIZE => vec![(Self::Small, 1)],
            Source::Spec if test.checks_answers() => vec![(Self::Small, 3), (Self::Large, 1)],
            Source::Spec => vec![(Self::Small, 1), (Self::Large, 3)],
            Source::Guess(specs) => {
                let mut stages =
                    Vec::from_iter(specs.iter().map(|(fit, _)| (Self::Guessed(*fit), 1)));
                // A package's tests show the problem's limits, which its samples do not.
                let largest = specs[0].1.generate(Draw { seed: 0, size: LARGEST_SIZE });
                if !largest.is_ok_and(|input| input.len() < LONGEST_SAMPLE) {
                    stages.insert(1, (Self::Large, 1));
                }
                stages
            }
            _ => vec![(Self::Generated, 1)],
        }
    }

    pub fn leaves_samples(self) -> bool {
        matches!(self, Self::Guessed(fit) if fit != Fit::Exact)
    }

    pub fn least_runs(self) -> usize {
        if matches!(self, Self::Large | Self::Guessed(_)) { LEAST_RUNS } else { 1 }
    }

    /// The size for one of its runs. `runs` is how many it gets, if the clock does not decide that.
    pub fn size(self, test: &StressTest, run: usize, runs: Option<usize>) -> usize {
        let climbing = |top: usize, longest_ramp: usize| {
            let ramp = runs.unwrap_or(RAMP).clamp(2, longest_ramp);
            1 + run % ramp * (top.min(test.largest_size) - 1) / (ramp - 1)
        };
        let large = |turn: usize| LARGE_SIZES[turn % LARGE_SIZES.len()].min(test.largest_size);
        match self {
            Self::Generated => climbing(LARGEST_SIZE, RAMP),
            // With only a few runs, the first sizes are left out, and not the largest.
            Self::Large => large(run + runs.map_or(0, |it| LEAST_RUNS.saturating_sub(it))),
            Self::Guessed(_) if run >= SMALL_SIZE && run.is_multiple_of(8) => large(run / 8),
            Self::Guessed(Fit::Wide) => {
                climbing(SMALL_SIZE, SMALL_SIZE).max(FIRST_WIDE_SIZE.min(test.largest_size))
            }
            Self::Small | Self::Guessed(_) => climbing(SMALL_SIZE, SMALL_SIZE),
        }
    }
}

/// The largest sizes that the reference is still given, for inputs with small numbers and with wide ones.
pub(super) struct Ceilings {
    narrow: usize,
    wide: usize,
}

impl Ceilings {
    pub const NONE: Self = Self { narrow: LARGEST_SIZE, wide: LARGEST_SIZE };

    pub fn allow(&self, draw: Draw) -> bool {
        draw.size <= if draw.has_wide_numbers() { self.wide } else { self.narrow }
    }

    /// This draw, or a smaller one if the reference could not finish it.
    pub fn lowered(&self, mut draw: Draw) -> Draw {
        while !self.allow(draw) {
            draw.size /= 2;
        }
        draw
    }

    pub fn keep_below(&mut self, draw: Draw) {
        let lower = draw.size * 9 / 10;
        // What is too large with small numbers is too large with wide ones.
        self.wide = self.wide.min(lower);
        if !draw.has_wide_numbers() {
            self.narrow = self.narrow.min(lower).max(LOWEST_CEILING);
        }
    }
}

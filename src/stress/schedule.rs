//! Chooses the size of each input of a search.
//!
//! A run's number alone decides its input, so a seed always leads to the same find. The clock only
//! decides which runs are skipped.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::setup::{Source, StressTest};
use crate::stress::spec::{Draw, LARGEST_SIZE, SMALL_SIZE};
use crate::sys::locked;

/// The runs in which the size first climbs.
const RAMP: usize = 200;
/// The sizes that the large inputs of a spec go through, again and again.
const LARGE_SIZES: [usize; 12] = [55, 60, 65, 70, 75, 80, 85, 90, 95, 100, 100, 100];

/// A reference that cannot finish an input of this size is stuck, so smaller ones would not help.
const LOWEST_CEILING: usize = 16;

pub(super) struct Schedule<'a> {
    test: &'a StressTest,
    ramp: usize,
    started: Instant,
    learnt: Mutex<Learnt>,
}

struct Learnt {
    /// The largest size that is still tried, for inputs with small numbers and with wide ones.
    narrow_ceiling: usize,
    wide_ceiling: usize,
    spent_on_large: Duration,
}

impl Learnt {
    fn ceiling(&self, draw: Draw) -> usize {
        if draw.has_wide_numbers() { self.wide_ceiling } else { self.narrow_ceiling }
    }
}

impl<'a> Schedule<'a> {
    pub fn new(test: &'a StressTest, runs: Option<usize>) -> Self {
        let ramp = match test.source {
            Source::Spec if test.checks_answers() => runs.map_or(RAMP, |runs| runs * 3 / 4),
            _ if test.checks_answers() => runs.unwrap_or(RAMP),
            _ => runs.map_or(RAMP, |runs| runs / 4).min(RAMP / 4),
        };
        let (narrow_ceiling, wide_ceiling) = (LARGEST_SIZE, LARGEST_SIZE);
        let learnt = Learnt { narrow_ceiling, wide_ceiling, spent_on_large: Duration::ZERO };
        Self { test, ramp: ramp.clamp(2, RAMP), started: Instant::now(), learnt: learnt.into() }
    }

    /// A generator's sizes climb all the way. A spec's large inputs are far larger, so most stay small.
    pub fn size(&self, run: usize) -> usize {
        let largest = self.test.largest_size;
        let climbing = |top: usize| 1 + run % self.ramp * (top - 1) / (self.ramp - 1);
        let one_in = if self.test.checks_answers() { 8 } else { 2 };
        match run.checked_sub(self.ramp) {
            _ if !matches!(self.test.source, Source::Spec) => climbing(largest),
            None => climbing(SMALL_SIZE.min(largest)),
            Some(later) if later % one_in == 0 => {
                LARGE_SIZES[later / one_in % LARGE_SIZES.len()].min(largest)
            }
            Some(later) => 1 + later * 7 % SMALL_SIZE.min(largest),
        }
    }

    /// Where answers are checked, large inputs get a third of the time, as few bugs need them.
    pub fn skips(&self, draw: Draw) -> bool {
        let (test, learnt) = (self.test, locked(&self.learnt));
        let is_rationed = draw.size > SMALL_SIZE && test.runs.is_none() && test.checks_answers();
        let share = self.started.elapsed() * test.jobs as u32 / 3;
        matches!(test.source, Source::Spec)
            && (draw.size > learnt.ceiling(draw) || (is_rationed && learnt.spent_on_large > share))
    }

    pub fn record_time(&self, draw: Draw, spent: Duration) {
        if draw.size > SMALL_SIZE {
            locked(&self.learnt).spent_on_large += spent;
        }
    }

    /// Keeps later inputs of this kind smaller than this one.
    pub fn record_too_large(&self, draw: Draw) {
        let lower = draw.size * 9 / 10;
        let mut learnt = locked(&self.learnt);
        // What is too large with small numbers is too large with wide ones.
        learnt.wide_ceiling = learnt.wide_ceiling.min(lower);
        if !draw.has_wide_numbers() {
            learnt.narrow_ceiling = learnt.narrow_ceiling.min(lower).max(LOWEST_CEILING);
        }
    }
}

//! Random choices that are the same on every system.
//!
//! fastrand draws a `usize`, and shuffles, in another way where that has 32 bits.

use crate::stress::spec::expression::Interval;

pub(super) struct Random(fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        // Seeds such as 1, 2 and 3 are far apart after one draw.
        Self(fastrand::Rng::with_seed(fastrand::Rng::with_seed(seed).u64(..)))
    }

    pub fn seed(&mut self) -> u64 {
        self.0.u64(..)
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.u64(..count.max(1) as u64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    pub fn within(&mut self, interval: Interval) -> i128 {
        match u64::try_from(interval.width()) {
            Ok(width) => interval.low + i128::from(self.0.u64(..=width)),
            Err(_) => self.0.i128(interval.low..=interval.high),
        }
    }

    /// A number from 0 to `most`, where each count of binary digits is as likely as any other.
    pub fn of_any_magnitude(&mut self, most: i128) -> i128 {
        let Some(top_bit) = most.checked_ilog2() else { return 0 };
        let least = 1 << self.below(top_bit as usize + 1);
        self.within(Interval::new(if least == 1 { 0 } else { least }, most.min(2 * least - 1)))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for at in 1..items.len() {
            items.swap(at, self.below(at + 1));
        }
    }
}

//! What decides an input on every system alike: its size, and the random choices of its seed.

use crate::stress::spec::expression::Interval;

/// Sizes go from 1 to this, at which an input reaches its spec's limits.
pub(crate) const LARGEST_SIZE: usize = 100;
/// Up to this size, a count is at most 13 above its least.
pub(crate) const SMALL_SIZE: usize = 50;
/// Below this size, numbers stay small too.
pub(crate) const FIRST_WIDE_SIZE: usize = 8;

/// What decides one input of a spec.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Draw {
    pub seed: u64,
    pub size: usize,
}

impl Draw {
    /// Whether its numbers may be anywhere in their ranges. If not, they grow with the size.
    pub fn has_wide_numbers(self) -> bool {
        let remainder = fastrand::Rng::with_seed(self.seed).u64(..6);
        match self.size {
            ..FIRST_WIDE_SIZE => false,
            FIRST_WIDE_SIZE..=SMALL_SIZE => remainder < 2,
            LARGEST_SIZE.. => true,
            _ => remainder < 4,
        }
    }

    /// How far above its least a count may be, if its range is this wide.
    pub(super) fn count_reach(self, width: i128) -> i128 {
        self.grown(self.size.min(SMALL_SIZE).div_ceil(4) as i128, width)
    }

    /// How far from its simplest value a number that is not wide may be.
    pub(super) fn number_reach(self, width: i128) -> i128 {
        self.grown(4 << (self.size.min(SMALL_SIZE) / 6), width)
    }

    /// Beyond the small sizes, each step multiplies the reach by the same factor.
    fn grown(self, small: i128, width: i128) -> i128 {
        if self.size >= LARGEST_SIZE || width <= small {
            return width;
        } else if self.size <= SMALL_SIZE {
            return small;
        }
        let (from, to) = (logarithm(small), logarithm(width));
        let steps = (self.size - SMALL_SIZE) as i128;
        power(from + (to - from) * steps / (LARGEST_SIZE - SMALL_SIZE) as i128).min(width)
    }
}

/// About 256 times the logarithm to base 2. Systems round that of a float differently.
fn logarithm(number: i128) -> i128 {
    let whole = number.ilog2();
    256 * i128::from(whole) + ((number - (1 << whole)) << 8 >> whole)
}

fn power(logarithm: i128) -> i128 {
    (256 + logarithm % 256) << (logarithm / 256) >> 8
}

/// Random choices that are the same on every system. fastrand draws a `usize`, and shuffles, in
/// another way where that has 32 bits.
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

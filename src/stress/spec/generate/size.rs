//! How large an input is asked to be.

/// Sizes go from 1 to this, at which an input reaches its spec's limits.
pub(crate) const LARGEST_SIZE: usize = 100;
/// Up to this size, a count is at most 13 above its least.
pub(crate) const SMALL_SIZE: usize = 50;
/// Below this size, numbers stay small too.
const FIRST_WIDE_SIZE: usize = 8;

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

    /// The same for a number that is not wide.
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

//! How the values of one variable are spread in one input.
//!
//! Uniformly random numbers hardly ever meet a bound, repeat or come in order, and that is where
//! solutions go wrong. So each variable gets a pool of values, and an order in which to take them.

use super::draw::{Draw, LARGEST_SIZE, Random};
use crate::stress::spec::expression::Interval;

/// GCC's `unordered_map` has this many buckets at some point, depending on its version, and
/// multiples of the number then all collide.
const BUCKET_COUNTS: [i128; 4] = [85_229, 107_897, 126_271, 172_933];

#[derive(Clone, Copy)]
pub(super) struct Style {
    pool: Pool,
    order: Order,
    /// The values that recur are drawn from this.
    seed: u64,
}

#[derive(Clone, Copy)]
enum Pool {
    Whole,
    /// At most this far from the number of the range that is nearest to zero.
    NearZero(i128),
    NearLow(i128),
    NearHigh(i128),
    /// Each bound, and its neighbour.
    Ends,
    AnyMagnitude,
    /// Powers of two and of ten, squares, and their neighbours.
    Round,
    Multiples(i128),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    Random,
    Rising,
    Falling,
    /// Rising and then falling.
    Peak,
    /// Any of so many values.
    Few(usize),
    /// So many values in turn.
    Periodic(usize),
    /// One value, with rare exceptions.
    Mostly,
}

/// A row of the innermost sequence.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub row: usize,
    pub rows: usize,
}

/// What a variable stands for, as far as a spec tells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Number,
    /// A position or a vertex, whose range grows with the input anyway.
    Index,
    Letter,
}

impl Style {
    pub fn new(random: &mut Random, draw: Draw, meaning: Meaning, range: Interval) -> Self {
        use Order::{Falling, Few, Mostly, Peak, Periodic, Rising};
        let (width, tiny) = (range.width(), 1 + random.below(3) as i128);
        let (whole, ends) = (Pool::Whole, Pool::Ends);
        let pool = match meaning {
            Meaning::Index => random.pick(&[whole, whole, whole, whole, ends, Pool::NearLow(tiny)]),
            Meaning::Letter if width < 4 => whole,
            Meaning::Letter => {
                random.pick(&[whole, whole, Pool::NearLow(tiny), Pool::NearLow(1), ends])
            }
            Meaning::Number if width <= 4 => whole,
            Meaning::Number if draw.has_wide_numbers() => wide_pool(random, draw, width),
            Meaning::Number => {
                let reach = draw.number_reach(width);
                let any = 1 + random.of_any_magnitude(reach);
                Pool::NearZero(random.pick(&[reach, reach.min(10), any, any]))
            }
        };
        let order = if random.below(5) < 3 {
            Order::Random
        } else {
            let period = 2 + random.below(2);
            random.pick(&[Rising, Falling, Peak, Few(1), Few(period), Periodic(period), Mostly])
        };
        Self { pool, order, seed: random.seed() }
    }

    /// The style that most readily gives something new, once a row has failed a few times.
    pub fn varied(random: &mut Random, reach: i128) -> Self {
        Self { pool: Pool::NearZero(reach), order: Order::Random, seed: random.seed() }
    }

    /// This style within a range, which serves for any number of values.
    pub fn within(self, range: Interval) -> Spread {
        let (window, step) = self.window(range);
        Spread { style: self, range, window, step }
    }

    /// So many different values, which the range must have.
    pub fn distinct_values(&self, random: &mut Random, range: Interval, count: usize) -> Vec<i128> {
        let needed = count as i128 - 1;
        let (mut window, mut step) = self.window(range);
        if window.width() < needed {
            let width = (needed + random.pick(&[0, 1, needed])).min(range.width());
            let low = Interval::new(range.low, range.high - width).nearest(window.low * step);
            (window, step) = (Interval::new(low, low + width), 1);
        }
        // Sorted values with gaps of at least 0 become distinct when each is raised by its rank.
        let lower = Interval::new(window.low, window.high - needed);
        let mut values: Vec<i128> = (0..count).map(|_| random.within(lower)).collect();
        values.sort_unstable();
        values.iter_mut().zip(0..).for_each(|(value, rank)| *value = (*value + rank) * step);
        match self.order {
            Order::Rising => {}
            Order::Falling => values.reverse(),
            Order::Peak => values[count / 2..].reverse(),
            Order::Periodic(_) => values.rotate_left(count.min(1)),
            Order::Mostly if count > 0 => values.swap(random.below(count), random.below(count)),
            _ => random.shuffle(&mut values),
        }
        values
    }

    /// The stretch that the pool lies in, in multiples of a step.
    fn window(&self, range: Interval) -> (Interval, i128) {
        let around = |middle: i128, reach: i128| {
            (range.overlap(Interval::new(middle - reach, middle + reach)), 1)
        };
        match self.pool {
            Pool::NearZero(reach) => around(range.nearest(0), reach),
            Pool::NearLow(reach) => around(range.low, reach),
            Pool::NearHigh(reach) => around(range.high, reach),
            Pool::Multiples(step) if range.width() >= step => {
                (Interval::new(-(-range.low).div_euclid(step), range.high.div_euclid(step)), step)
            }
            _ => (range, 1),
        }
    }
}

/// A style's values within one range.
pub(super) struct Spread {
    style: Style,
    range: Interval,
    /// The stretch that the pool lies in, in multiples of the step.
    window: Interval,
    step: i128,
}

impl Spread {
    pub fn value(&self, random: &mut Random, Position { row, rows }: Position) -> i128 {
        let recurring = |number: usize| {
            self.any_value(&mut Random::new(self.style.seed.wrapping_add(number as u64)))
        };
        match self.style.order {
            Order::Rising if rows > 1 => self.share(random, row, rows),
            Order::Falling if rows > 1 => self.share(random, rows - 1 - row, rows),
            Order::Peak if rows > 2 => {
                self.share(random, row.min(rows - 1 - row), rows.div_ceil(2))
            }
            Order::Few(count) => recurring(random.below(count)),
            Order::Periodic(count) => recurring(row % count),
            Order::Mostly if !random.one_in(rows.clamp(4, 1000) / 2) => recurring(0),
            _ => self.any_value(random),
        }
    }

    /// A value from one of so many equal parts of the window.
    fn share(&self, random: &mut Random, part: usize, parts: usize) -> i128 {
        let Self { window, step, .. } = self;
        let start = |part: usize| window.low + (window.width() + 1) * part as i128 / parts as i128;
        random.within(Interval::new(start(part), (start(part + 1) - 1).max(start(part)))) * step
    }

    fn any_value(&self, random: &mut Random) -> i128 {
        let range @ Interval { low, high } = self.range;
        let magnitude = match self.style.pool {
            Pool::Ends => {
                return range.nearest(random.pick(&[low, low, low + 1, high - 1, high, high]));
            }
            Pool::AnyMagnitude => random.of_any_magnitude(high.max(-low)),
            Pool::Round => {
                let near = random.of_any_magnitude(high.max(-low)).max(1);
                let rounds = [1 << near.ilog2(), 10_i128.pow(near.ilog10()), near.isqrt().pow(2)];
                random.pick(&rounds) + random.pick(&[-1, 0, 0, 1])
            }
            _ => return random.within(self.window) * self.step,
        };
        let is_negative = high <= 0 || (low < 0 && random.one_in(2));
        range.nearest(if is_negative { -magnitude } else { magnitude })
    }
}

fn wide_pool(random: &mut Random, draw: Draw, width: i128) -> Pool {
    use Pool::{AnyMagnitude, Ends, Multiples, NearHigh, NearLow, NearZero, Round, Whole};
    let (near, any) = (random.pick(&[0, 1, 3, 10]), random.of_any_magnitude(width));
    if draw.size < LARGEST_SIZE {
        let pools = [Whole, Whole, Ends, AnyMagnitude, Round, NearZero(any), NearZero(3)];
        let rare = random.pick(&[NearHigh(near), NearHigh(near), NearLow(near)]);
        return if random.one_in(5) { rare } else { random.pick(&pools) };
    }
    let colliding = Multiples(random.pick(&BUCKET_COUNTS));
    random.pick(&[Whole, Whole, Whole, Ends, NearHigh(near), NearZero(any), colliding])
}

//! A generator's randomness, recorded so that it can be replayed with simpler values.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

/// Everything that decides which input a generator makes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Recipe {
    Random { seed: u64, size: usize },
    Replay { values: Vec<u64>, size: usize },
}

/// The choices that a generator made. Zero is always the simplest.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Trace {
    pub values: Vec<u64>,
    /// The values behind each item of each list, in the order in which the items ended.
    pub items: Vec<Range<usize>>,
}

#[derive(Debug)]
enum ValueSource {
    Random(fastrand::Rng),
    Replay(Vec<u64>),
}

/// The source of randomness for [`Solver::generate`](crate::Solver::generate).
///
/// `casebook stress` shrinks a failing input by running the generator again with fewer and
/// smaller choices. So arrange that small numbers, early options and short lists give simple inputs.
///
/// ```
/// let mut choices = casebook::Choices::new(7, 20);
/// let numbers = choices.list(1..=choices.size(), |choices| choices.signed(-50..=50));
/// assert!((1..=20).contains(&numbers.len()));
/// ```
#[derive(Debug)]
pub struct Choices {
    source: ValueSource,
    size: usize,
    pub(crate) trace: Trace,
}

impl Choices {
    /// Random choices, the same for the same seed. `size` is brought within 1 to 100.
    pub fn new(seed: u64, size: usize) -> Self {
        Self::following(Recipe::Random { seed, size })
    }

    pub(crate) fn following(recipe: Recipe) -> Self {
        let (source, size) = match recipe {
            Recipe::Random { seed, size } => {
                (ValueSource::Random(fastrand::Rng::with_seed(seed)), size)
            }
            Recipe::Replay { values, size } => (ValueSource::Replay(values), size),
        };
        Self { source, size: size.clamp(1, 100), trace: Trace::default() }
    }

    /// How large an input is wanted, from 1 to 100.
    pub fn size(&self) -> usize {
        self.size
    }

    /// A number that shrinks towards the start of the range. An empty range gives its start.
    pub fn number(&mut self, range: RangeInclusive<usize>) -> usize {
        range.start() + self.uniform(range.end().saturating_sub(*range.start()) as u64) as usize
    }

    /// A number that shrinks towards zero. An empty range gives its start.
    pub fn signed(&mut self, range: RangeInclusive<i64>) -> i64 {
        let (low, high) = (*range.start(), *range.end().max(range.start()));
        let simplest = 0.clamp(low, high);
        let (below, above) = (simplest.abs_diff(low), high.abs_diff(simplest));
        let downwards =
            self.choose(u64::from(below > 0), |rng| u64::from(rng.u64(0..=below + above) < below));
        if downwards == 1 {
            simplest.wrapping_sub_unsigned(1 + self.uniform(below - 1))
        } else {
            simplest.wrapping_add_unsigned(self.uniform(above))
        }
    }

    /// True one time in `times`. It shrinks to false.
    pub fn one_in(&mut self, times: usize) -> bool {
        self.choose(1, |rng| u64::from(rng.usize(..times.max(1)) == 0)) == 1
    }

    /// One of the options. It shrinks towards the first.
    ///
    /// # Panics
    ///
    /// If there is no option.
    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.number(0..=options.len().saturating_sub(1))].clone()
    }

    /// One of these numbers, or `None` if there is none. It shrinks towards the smallest.
    ///
    /// Use it where the options depend on earlier choices, as legal moves do. When shrinking has
    /// changed those, this keeps to the same number while it is on offer, which `pick` would not.
    pub fn among(&mut self, options: &[usize]) -> Option<usize> {
        let wanted = self.next(|rng| rng.choice(options).map_or(0, |&option| option as u64));
        let nearest = options.iter().copied().min_by_key(|&option| wanted.abs_diff(option as u64));
        self.trace.values.push(nearest.unwrap_or(0) as u64);
        nearest
    }

    /// A list whose length is in the range. It shrinks by losing any of its items.
    pub fn list<T>(
        &mut self,
        length: RangeInclusive<usize>,
        mut item: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        let (least, most) = (*length.start(), *length.end().max(length.start()));
        let planned = match &mut self.source {
            ValueSource::Random(rng) => rng.usize(least..=most),
            ValueSource::Replay(_) => 0,
        };
        // A flag before each item stands in for the length, so that an item's values can be
        // cut out of the trace without touching any others.
        let mut items = Vec::new();
        loop {
            let start = self.trace.values.len();
            let wanted = self.next(|_| u64::from(items.len() < planned)) > 0;
            let more = items.len() < least || (wanted && items.len() < most);
            self.trace.values.push(u64::from(more));
            if !more {
                return items;
            }
            items.push(item(self));
            self.trace.items.push(start..self.trace.values.len());
        }
    }

    fn uniform(&mut self, most: u64) -> u64 {
        self.choose(most, |rng| rng.u64(0..=most))
    }

    fn choose(&mut self, most: u64, random: impl FnOnce(&mut fastrand::Rng) -> u64) -> u64 {
        let value = self.next(random).min(most);
        self.trace.values.push(value);
        value
    }

    fn next(&mut self, random: impl FnOnce(&mut fastrand::Rng) -> u64) -> u64 {
        match &mut self.source {
            ValueSource::Random(rng) => random(rng),
            ValueSource::Replay(values) => {
                values.get(self.trace.values.len()).copied().unwrap_or(0)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(choices: &mut Choices) -> Vec<i64> {
        choices.list(1..=9, |choices| choices.signed(-3..=i64::MAX))
    }

    fn replay(values: Vec<u64>) -> Choices {
        Choices::following(Recipe::Replay { values, size: 1 })
    }

    #[test]
    fn cutting_an_item_from_the_trace_removes_just_that_item() {
        for seed in 0..50 {
            let mut choices = Choices::new(seed, 1);
            let mut made = numbers(&mut choices);
            let Trace { mut values, items } = choices.trace;
            assert_eq!(numbers(&mut replay(values.clone())), made);
            if made.len() > 1 {
                values.drain(items[0].clone());
                made.remove(0);
                assert_eq!(numbers(&mut replay(values)), made);
            }
        }
    }

    #[test]
    fn any_replayed_values_stay_in_range() {
        let extremes = || replay(vec![u64::MAX; 4]);
        assert_eq!(extremes().signed(i64::MIN..=i64::MAX), i64::MIN);
        assert_eq!(extremes().signed(2..=5), 5);
        assert_eq!(extremes().signed(-5..=-2), -5);
        assert_eq!(extremes().number(3..=4), 4);
        assert_eq!(numbers(&mut replay(Vec::new())), [0]);
    }
}

//! The members of a multiset, part of the way through an input.
//!
//! A member is known by a key, which follows from the values of the item that added it. So an edit
//! that removes other rows leaves each `from` and `take` with its own member.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::Xxh3;

use super::expression::Interval;

/// Every key lies in this.
pub(super) const KEYS: Interval = Interval::new(-(1 << 64), 1 << 65);
/// The integers that are their own keys. The keys above these are hashes.
pub(super) const INTEGER_KEYS: Interval = Interval::new(-(1 << 64), 1 << 64);

/// How the items of one `add` get their keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keys {
    Integers,
    /// The same values may stand for another text in another `add`, so each has its own seed.
    Hashed {
        seed: u64,
    },
}

impl Keys {
    pub fn of(self, values: impl IntoIterator<Item = i128>) -> i128 {
        let mut values = values.into_iter();
        let Self::Hashed { seed } = self else { return values.next().unwrap_or_default() };
        let mut hasher = Xxh3::with_seed(seed);
        values.for_each(|value| hasher.update(&value.to_le_bytes()));
        INTEGER_KEYS.high + 1 + i128::from(hasher.digest())
    }
}

#[derive(Clone, Default)]
pub(super) struct Multiset {
    /// How often each key is in it.
    copies: BTreeMap<i128, usize>,
    size: usize,
}

impl Multiset {
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn contains(&self, key: i128) -> bool {
        self.copies.contains_key(&key)
    }

    /// From the least key to the greatest. `None` if it is empty.
    pub fn span(&self) -> Option<Interval> {
        let (low, high) = (self.copies.keys().next()?, self.copies.keys().next_back()?);
        Some(Interval::new(*low, *high))
    }

    /// This key if it is a member, or else the next one, or else the greatest.
    pub fn nearest(&self, key: i128) -> Option<i128> {
        let next = self.copies.range(key..).next();
        next.or(self.copies.last_key_value()).map(|(key, _)| *key)
    }

    pub fn add(&mut self, key: i128) {
        *self.copies.entry(key).or_default() += 1;
        self.size += 1;
    }

    pub fn remove(&mut self, key: i128) {
        let Some(copies) = self.copies.get_mut(&key) else { return };
        *copies -= 1;
        self.size -= 1;
        if *copies == 0 {
            self.copies.remove(&key);
        }
    }
}

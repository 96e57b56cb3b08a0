//! What all the tokens at one place of a layout have in common.

use std::collections::BTreeSet;

use crate::stress::spec::expression::{Decimal, Interval, is_prime};
use crate::stress::spec::shape::bracket_partners;

/// Beyond this many, different tokens are not told apart.
pub(super) const MOST_WORDS: usize = 9;

#[derive(Clone, Default)]
pub(super) struct Column<'a> {
    pub seen: usize,
    /// The least and the greatest number, without their points.
    pub numbers: Option<Interval>,
    pub places: u32,
    /// How often the least number has occurred.
    pub at_least: usize,
    pub has_text: bool,
    pub has_composite: bool,
    pub has_unbalanced: bool,
    pub lengths: Option<Interval>,
    pub letters: BTreeSet<char>,
    pub words: BTreeSet<&'a str>,
    /// For each field that is in reach.
    pub relations: Vec<Relation>,
    /// The sum in this input, and the greatest in any.
    pub total: i128,
    pub greatest_total: i128,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Relation {
    /// The column's number less the field's.
    differences: Option<Interval>,
    is_unknown: bool,
    pub has_equal: bool,
    pub has_other_length: bool,
}

impl Relation {
    pub fn differences(self) -> Option<Interval> {
        self.differences.filter(|_| !self.is_unknown)
    }
}

pub(super) fn widen(interval: &mut Option<Interval>, value: i128) {
    *interval = Some(interval.unwrap_or(Interval::point(value)).including(value));
}

impl<'a> Column<'a> {
    pub fn add(&mut self, token: &'a str, fields: &[Option<i128>]) {
        let (number, length) = (Decimal::parse(token), token.chars().count() as i128);
        self.seen += 1;
        self.has_text |= number.and_then(|it| self.add_number(it)).is_none();
        widen(&mut self.lengths, length);
        // A long list of numbers shows all its letters early on.
        if number.is_none()
            || self.has_text
            || self.letters.len() < 10
            || token.contains(['-', '.'])
        {
            self.letters.extend(token.chars());
        }
        if self.words.len() < MOST_WORDS {
            self.words.insert(token);
        }
        self.has_unbalanced = self.has_unbalanced
            || token.contains(|letter| letter != '(' && letter != ')')
            || bracket_partners(token.chars().map(|letter| letter == '(')).is_err();
        let integer = number.and_then(|it| it.scaled(0));
        self.relations.resize(fields.len(), Relation::default());
        for (relation, &field) in self.relations.iter_mut().zip(fields) {
            relation.has_other_length |= field != Some(length);
            relation.has_equal |= field == integer;
            match integer.zip(field) {
                Some((own, other)) => widen(&mut relation.differences, own - other),
                None => relation.is_unknown = true,
            }
        }
    }

    fn add_number(&mut self, number: Decimal) -> Option<()> {
        let places = self.places.max(number.places);
        let scaled = |digits| Decimal { digits, places: self.places }.scaled(places);
        if let Some(Interval { low, high }) = self.numbers {
            self.numbers = Some(Interval::new(scaled(low)?, scaled(high)?));
        }
        let value = number.scaled(places)?;
        self.places = places;
        if self.numbers.is_none_or(|it| value < it.low) {
            self.at_least = 0;
        }
        widen(&mut self.numbers, value);
        self.at_least += usize::from(self.numbers.is_some_and(|it| it.low == value));
        self.has_composite = self.has_composite || !is_prime(value);
        self.total = self.total.saturating_add(value);
        self.greatest_total = self.greatest_total.max(self.total);
        Some(())
    }

    /// The least and the greatest, if all its tokens are integers.
    pub fn integers(&self) -> Option<Interval> {
        self.numbers.filter(|_| !self.has_text && self.places == 0)
    }

    /// Whether no number of it is above this field's.
    pub fn is_within(&self, field: usize) -> bool {
        self.excess_over(field).is_some_and(|it| it <= 0)
            && self.numbers.is_some_and(|it| it.low >= 0)
    }

    /// The most by which a number of it has been above this field's.
    pub fn excess_over(&self, field: usize) -> Option<i128> {
        Some(self.relations.get(field)?.differences()?.high)
    }
}

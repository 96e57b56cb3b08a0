//! What all the tokens at one place of a layout have in common.

use std::collections::BTreeSet;

use super::layout::Field;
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

/// How a column's tokens have differed from one field.
#[derive(Clone, Copy, Default)]
pub(super) struct Relation {
    pub to_number: Differences,
    to_length: Differences,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Differences {
    /// The column's number less the field's. It means nothing unless both are always integers.
    pub of_numbers: Option<Interval>,
    pub has_equal: bool,
    pub has_other_length: bool,
}

impl Relation {
    /// Those from the field's length if it is a word, and else from its value.
    pub fn differences(self, is_to_word: bool) -> Differences {
        if is_to_word { self.to_length } else { self.to_number }
    }
}

impl Differences {
    fn add(&mut self, own: Field, other: Option<i128>) {
        self.has_other_length |= other != Some(own.length);
        self.has_equal |= other == own.integer;
        if let Some((own, other)) = own.integer.zip(other) {
            widen(&mut self.of_numbers, own - other);
        }
    }
}

pub(super) fn widen(interval: &mut Option<Interval>, value: i128) {
    *interval = Some(interval.unwrap_or(Interval::point(value)).including(value));
}

impl<'a> Column<'a> {
    pub fn add(&mut self, token: &'a str, fields: &[Field]) {
        let number = Decimal::parse(token);
        let own = Field {
            integer: number.and_then(|it| it.scaled(0)),
            length: token.chars().count() as i128,
        };
        self.seen += 1;
        self.has_text |= number.and_then(|it| self.add_number(it)).is_none();
        widen(&mut self.lengths, own.length);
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
        self.relations.resize(fields.len(), Relation::default());
        for (relation, field) in self.relations.iter_mut().zip(fields) {
            relation.to_number.add(own, field.integer);
            relation.to_length.add(own, Some(field.length));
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
}

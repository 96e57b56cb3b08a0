//! Tells how an input of a wider guess departs from the samples.

use super::bounds::shown_range;
use crate::stress::spec::expression::{Decimal, Interval};
use crate::stress::spec::grammar::{Form, Spec};
use crate::stress::spec::read::Outline;

impl Spec {
    /// A phrase for each of this guess's ranges that the input leaves. If it keeps to them all, and is
    /// refused all the same, that is the only phrase. Both guesses must have the same layout.
    pub(crate) fn departures(&self, wider: &Self, input: &str) -> Vec<String> {
        let Err(breach) = self.check(input) else { return Vec::new() };
        let document = wider.read(input, Outline::Kept).unwrap_or_default();
        let mut phrases = Vec::new();
        let mut add = |what: &str, values: Vec<i128>, range: Interval, places| {
            let outside = values.into_iter().find(|value| !range.contains(*value));
            phrases.extend(outside.map(|digits| {
                let (value, range) = (Decimal { digits, places }, shown_range(range, places));
                format!("{what}{value} where they have {range}")
            }));
        };
        for (own, other) in self.single_values().zip(wider.single_values()) {
            let numbers = document.numbers.iter().filter(|it| it.variable == other);
            let values = numbers.map(|it| document.values[it.place]).collect();
            match self.variables[own].form {
                Form::Integer => add("", values, self.variables[own].limits, 0),
                Form::Decimal { places } => add("", values, self.variables[own].limits, places),
                Form::Letter { .. } => {}
            }
        }
        for (id, (own, other)) in self.sequences.iter().zip(&wider.sequences).enumerate() {
            if other.open_count.is_some() {
                let occurrences = document.sequences.iter().filter(|it| it.sequence == id);
                let lengths = occurrences.map(|it| document.values[it.place]).collect();
                add("a length of ", lengths, self.limits(&own.count), 0);
            }
        }
        if phrases.is_empty() {
            phrases.push(format!("at line {}, {}", breach.0.place.line, breach.0.message));
        }
        phrases
    }

    /// The variables but the open counts, of which one guess may have more than another.
    fn single_values(&self) -> impl Iterator<Item = usize> {
        let is_count = |id: usize| self.sequences.iter().any(|it| it.open_count == Some(id));
        (0..self.variables.len()).filter(move |&id| !is_count(id))
    }
}

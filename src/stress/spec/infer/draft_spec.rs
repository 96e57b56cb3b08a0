//! The text of an inferred spec, while it is being put together.
//!
//! A field's bounds depend on what later lines use it for, so numbers are written last.

use super::bounds::{Fit, count_bounds, number_bounds, open_count, rounded_up, shown, shown_range};
use super::column::Column;
use super::relations::Limiting;
use crate::stress::spec::expression::Interval;

const NAMES: [&str; 12] = ["n", "m", "k", "q", "p", "s", "a", "b", "c", "d", "x", "y"];

/// What a field stands for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum FieldRole {
    Number,
    /// It counts blocks of lines.
    Tests,
    /// It counts a list, some lines or a word's letters.
    Items,
    /// The same, for something that needs two of them, such as the gaps between them.
    Several,
    Vertices,
}

pub(super) struct Number<'o, 'a> {
    pub column: &'o Column<'a>,
    pub role: FieldRole,
    /// The numbers whose fields are in reach here, each as its place among all numbers.
    pub in_reach: Vec<usize>,
    /// Those of them that have counted something which has ended before this.
    pub finished: Vec<usize>,
    /// The number that counts its list or its rows.
    pub counted_by: Option<usize>,
    /// The field before it on its line.
    pub neighbour: Option<usize>,
    /// It is on a line that is repeated, or in a list.
    pub is_in_row: bool,
    /// It follows the ends of an edge, so it is likely a weight.
    pub is_weight: bool,
    /// Its column holds words, and it is their length.
    pub is_length: bool,
    /// The spec has a definition of it, which others can name. An edge's ends have none.
    pub is_defined: bool,
}

pub(super) enum Piece {
    Text(String),
    /// A number's definition.
    Number(usize),
    /// A use of its name.
    Name(usize),
}

pub(super) struct DraftSpec<'o, 'a> {
    pub fit: Fit,
    pub numbers: Vec<Number<'o, 'a>>,
    pub pieces: Vec<Piece>,
    /// Some vertices are numbered from 0.
    pub counts_from_zero: bool,
}

impl DraftSpec<'_, '_> {
    pub fn text(&mut self, text: impl Into<String>) {
        self.pieces.push(Piece::Text(text.into()));
    }

    pub fn define(&mut self, number: usize) {
        self.numbers[number].is_defined = true;
        self.pieces.push(Piece::Number(number));
    }

    pub fn count(&mut self, number: usize, times: i128, plus: i128, role: FieldRole) {
        let role = if plus < 0 { role.max(FieldRole::Several) } else { role };
        self.numbers[number].role = self.numbers[number].role.max(role);
        self.text(if times == 1 { String::new() } else { format!("{times}*") });
        self.pieces.push(Piece::Name(number));
        self.text(if plus == 0 { String::new() } else { format!("{plus:+}") });
    }

    pub fn finish(mut self) -> String {
        let all = 0..self.numbers.len();
        let limiting = Vec::from_iter(all.clone().map(|number| self.limiting(number)));
        self.counts_from_zero |= all.clone().any(|number| {
            let has_zero = self.numbers[number].column.numbers.is_some_and(|it| it.low == 0);
            has_zero && limiting[number].above.iter().any(|&it| self.is_below_outer(number, it))
        });
        let mut text = String::new();
        for piece in &self.pieces {
            match piece {
                Piece::Text(own) => text += own,
                Piece::Number(number) => text += &self.definition(*number, &limiting),
                Piece::Name(number) => text += &self.name(*number),
            }
        }
        text.extend(all.filter_map(|number| self.limit_on_sum(number)));
        text
    }

    fn name(&self, number: usize) -> String {
        let Number { role, is_in_row, in_reach, .. } = &self.numbers[number];
        let is_tests = |it: &Number| it.role == FieldRole::Tests && it.in_reach.is_empty();
        let is_named =
            |it: &&Number| !is_tests(it) && (!it.is_in_row || it.role != FieldRole::Number);
        if *is_in_row && *role == FieldRole::Number {
            // Only the numbers of one line need to differ.
            let on_line = in_reach.iter().filter(|&&it| self.numbers[it].is_in_row).count();
            return ["l", "r", "u", "v", "w"]
                .get(on_line)
                .map_or(format!("w{on_line}"), |it| it.to_string());
        } else if is_tests(&self.numbers[number]) {
            return "t".to_owned();
        }
        let earlier = self.numbers[..number].iter().filter(is_named).count();
        NAMES.get(earlier).map_or(format!("x{earlier}"), |name| name.to_string())
    }

    fn definition(&self, number: usize, limiting: &[Limiting]) -> String {
        let (own, name) = (&self.numbers[number], self.name(number));
        let is_used_by = |other: usize| {
            let Limiting { below, above } = &limiting[other];
            below.iter().chain(above).any(|&field| self.numbers[other].in_reach[field] == number)
                || self.unequal_neighbour(other, limiting) == Some(number)
        };
        let condition = match self.unequal_neighbour(number, limiting) {
            Some(left) => format!(" require {} != {name}", self.name(left)),
            None if self.seems_prime(number) && limiting[number].above.is_empty() => {
                format!(" require prime({name})")
            }
            None => String::new(),
        };
        let is_named = !(own.is_in_row || own.is_length || own.column.places > 0)
            || own.role != FieldRole::Number
            || !condition.is_empty()
            || (number + 1..self.numbers.len()).any(is_used_by);
        let range = self.range(number, &limiting[number]);
        if is_named { format!("{name}={range}{condition}") } else { range }
    }

    fn bounds(&self, number: usize) -> Interval {
        let Number { column, role, is_length, .. } = self.numbers[number];
        let seen = column.numbers.unwrap_or(Interval::new(1, 10));
        match role {
            _ if is_length => open_count(column.lengths, column.seen, self.fit),
            FieldRole::Number => number_bounds(column, self.fit),
            // Among many tests, one is of the least size.
            _ if column.seen >= 12 && column.at_least >= 2 && seen.low <= 4 => {
                count_bounds(seen, seen.low, self.fit)
            }
            FieldRole::Tests | FieldRole::Items => count_bounds(seen, 1, self.fit),
            FieldRole::Several | FieldRole::Vertices => count_bounds(seen, 2, self.fit),
        }
    }

    fn range(&self, number: usize, Limiting { below, above }: &Limiting) -> String {
        let (own, mut bounds) = (&self.numbers[number], self.bounds(number));
        if below.is_empty() && above.is_empty() {
            return shown_range(bounds, if own.is_length { 0 } else { own.column.places });
        }
        let is_from_zero =
            |field: usize| self.counts_from_zero && self.is_below_outer(number, field);
        if self.fit != Fit::Exact
            && own.role == FieldRole::Number
            && above.iter().any(|&field| is_from_zero(field))
        {
            bounds.low = bounds.low.min(0);
        }
        // A count that was never reached is still the likely limit, but two numbers side by side that
        // always differ may have to.
        let limit = |field: usize, step: i128| {
            let other = own.in_reach[field];
            let are_alike = own.neighbour == Some(other)
                && [number, other].iter().all(|&it| self.numbers[it].role == FieldRole::Number);
            let is_strict = !self.differences(number, field).has_equal
                && (self.fit == Fit::Exact || are_alike || is_from_zero(field));
            (other, if is_strict { step } else { 0 })
        };
        let lows = Vec::from_iter(below.iter().map(|&field| limit(field, 1)));
        let highs = Vec::from_iter(above.iter().map(|&field| limit(field, -1)));
        let has_own_low = lows.iter().all(|&(it, step)| self.bounds(it).low + step < bounds.low);
        // A count must stay small, however large the number that limits it may be.
        let keeps_own_high = self.fit == Fit::Exact || own.role != FieldRole::Number;
        let has_own_high = highs
            .iter()
            .all(|&(it, step)| keeps_own_high && self.bounds(it).high + step > bounds.high);
        let low = self.extreme("max", &lows, has_own_low.then_some(bounds.low));
        format!("{low}..{}", self.extreme("min", &highs, has_own_high.then_some(bounds.high)))
    }

    /// The `min` or the `max` of a constant and of some numbers, each with what is added to it.
    fn extreme(&self, function: &str, numbers: &[(usize, i128)], constant: Option<i128>) -> String {
        let named = numbers.iter().map(|&(number, step)| match step {
            0 => self.name(number),
            _ => format!("{}{step:+}", self.name(number)),
        });
        let all = named.chain(constant.map(|it| shown(it, 0)));
        all.reduce(|first, next| format!("{function}({first}, {next})")).unwrap_or_default()
    }

    fn seems_prime(&self, number: usize) -> bool {
        let Number { column, role, is_length, .. } = self.numbers[number];
        // A number is prime by a chance of about one in its logarithm.
        let odds = |seen: Interval| f64::from(seen.high.max(1).ilog2()) * std::f64::consts::LN_2;
        let is_telling =
            column.integers().is_some_and(|it| odds(it).powi(column.seen.min(99) as i32) >= 15.0);
        role == FieldRole::Number
            && !is_length
            && !column.has_composite
            && is_telling
            && self.fit != Fit::Loose
    }

    /// A count inside test cases has a limit on its sum, if the tests could not all be at its bound.
    fn limit_on_sum(&self, number: usize) -> Option<String> {
        let own = &self.numbers[number];
        let tests =
            *own.in_reach.first().filter(|&&it| self.numbers[it].role == FieldRole::Tests)?;
        let limit = rounded_up(own.column.greatest_total);
        let without = self.bounds(tests).high.saturating_mul(self.bounds(number).high);
        let is_needed =
            own.role != FieldRole::Number && !own.is_length && without > limit.max(100_000);
        is_needed.then(|| format!("require sum({}) <= {}\n", self.name(number), shown(limit, 0)))
    }
}

//! The text of an inferred spec, while it is being put together.
//!
//! A field's bounds depend on what later lines use it for, so numbers are written last.

use std::cmp::Reverse;

use super::bounds::{
    Fit, count_bounds, is_complete, number_bounds, rounded_up, shown, shown_range,
};
use super::column::Column;
use super::layout::Count;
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
    /// The field before it on its line.
    pub neighbour: Option<usize>,
    /// It is on a line that is repeated, or in a list.
    pub is_in_row: bool,
    /// It follows the ends of an edge, so it is likely a weight.
    pub is_weight: bool,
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

    pub fn count(&mut self, number: usize, Count { times, plus, .. }: Count, role: FieldRole) {
        let role = if plus < 0 { role.max(FieldRole::Several) } else { role };
        self.numbers[number].role = self.numbers[number].role.max(role);
        self.text(if times == 1 { String::new() } else { format!("{times}*") });
        self.pieces.push(Piece::Name(number));
        self.text(if plus == 0 { String::new() } else { format!("{plus:+}") });
    }

    pub fn finish(mut self) -> String {
        let all = 0..self.numbers.len();
        self.counts_from_zero |= all.clone().any(|number| {
            let column = self.numbers[number].column;
            let is_below = |field| column.excess_over(field) < Some(0);
            column.numbers.is_some_and(|it| it.low == 0)
                && self.bounding_field(number).is_some_and(is_below)
        });
        let mut text = String::new();
        for piece in &self.pieces {
            match piece {
                Piece::Text(own) => text += own,
                Piece::Number(number) => text += &self.definition(*number),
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

    fn definition(&self, number: usize) -> String {
        let own = &self.numbers[number];
        let is_left = |other: &usize| self.numbers[*other].neighbour == Some(number);
        let right = (number + 1..self.numbers.len()).find(is_left);
        let must_differ = self.must_differ_from_neighbour(number);
        let is_used =
            right.is_some_and(|it| self.order(it).is_some() || self.must_differ_from_neighbour(it));
        let is_named = !own.is_in_row
            || own.role != FieldRole::Number
            || is_used
            || must_differ
            || self.seems_prime(number);
        let name = self.name(number);
        let mut text = self.range(number);
        if is_named && own.column.places == 0 {
            text = format!("{name}={text}");
        }
        if let Some(left) = own.neighbour.filter(|_| must_differ) {
            text += &format!(" require {} != {name}", self.name(left));
        } else if self.seems_prime(number) {
            text += &format!(" require prime({name})");
        }
        text
    }

    fn bounds(&self, number: usize) -> Interval {
        let Number { column, role, .. } = self.numbers[number];
        match role {
            FieldRole::Number => number_bounds(column, self.fit),
            FieldRole::Tests | FieldRole::Items => count_bounds(column, 1, self.fit),
            FieldRole::Several | FieldRole::Vertices => count_bounds(column, 2, self.fit),
        }
    }

    fn range(&self, number: usize) -> String {
        let (own, bounds) = (&self.numbers[number], self.bounds(number));
        let (field, order) = (self.bounding_field(number), self.order(number));
        if field.is_none() && order.is_none() {
            return shown_range(bounds, own.column.places);
        }
        let has_zero = own.column.numbers.is_some_and(|it| it.low == 0);
        let (mut low, mut high) = (shown(bounds.low, 0), shown(bounds.high, 0));
        if let Some(field) = field {
            let is_below = own.column.excess_over(field) < Some(0) && self.counts_from_zero;
            // A right end from 0 may well be one past the last item, but not every sample shows that.
            high = self.name(own.in_reach[field]) + if is_below { "-1" } else { "" };
            let starts_at_zero = has_zero || (is_below && own.role == FieldRole::Number);
            low = if starts_at_zero { "0" } else { "1" }.into();
        }
        if let Some((left, gap)) = own.neighbour.zip(order) {
            low = self.name(left) + if gap > 0 { "+1" } else { "" };
        }
        format!("{low}..{high}")
    }

    /// The field that a number seems never to exceed. The likelier such a bound is in a statement,
    /// the fewer values it takes to believe it.
    fn bounding_field(&self, number: usize) -> Option<usize> {
        let own = &self.numbers[number];
        let needed = |field: usize| {
            let other = &self.numbers[own.in_reach[field]];
            let is_finished = own.finished.contains(&own.in_reach[field]);
            match other.role {
                _ if other.is_in_row && other.role == FieldRole::Number => None,
                FieldRole::Tests => None,
                _ if own.role != FieldRole::Number || own.is_weight => Some(12),
                FieldRole::Vertices => Some(1),
                FieldRole::Items | FieldRole::Several if is_finished || !own.is_in_row => Some(1),
                FieldRole::Number if own.is_in_row => Some(2),
                _ if is_complete(own.column) => None,
                _ => Some(6),
            }
        };
        let is_believed = |field: &usize| {
            own.column.is_within(*field) && needed(*field).is_some_and(|it| own.column.seen >= it)
        };
        let role = |field: usize| self.numbers[own.in_reach[field]].role;
        let fields = (0..own.in_reach.len()).filter(is_believed);
        fields.min_by_key(|&field| (needed(field), Reverse(role(field)), field))
    }

    /// Whether a number and its neighbour are both indices into the same items.
    fn is_second_index(&self, number: usize) -> bool {
        let field = self.bounding_field(number);
        let left = self.numbers[number].neighbour;
        field.is_some() && left.is_some_and(|left| self.bounding_field(left) == field)
    }

    /// The least by which a number is above its neighbour, if they seem to be the ends of a range.
    fn order(&self, number: usize) -> Option<i128> {
        let Number { column, role, neighbour, in_reach, .. } = &self.numbers[number];
        let left =
            neighbour.filter(|&it| *role == FieldRole::Number && self.numbers[it].role == *role)?;
        let gap = column.relations.get(in_reach.len() - 1)?.differences()?.low;
        let are_alike = [number, left].iter().all(|&it| self.bounding_field(it).is_none());
        let is_believed = self.is_second_index(number) || (are_alike && column.seen >= 4);
        let is_strict = self.has_half_open_ranges() || column.seen >= 5;
        (gap >= 0 && is_believed && self.fit == Fit::Close).then_some(if is_strict {
            gap.min(1)
        } else {
            0
        })
    }

    /// Whether indices start from 0, and some range has ended one past the last item.
    fn has_half_open_ranges(&self) -> bool {
        let reaches_end = |number: usize| {
            let excess = self
                .bounding_field(number)
                .and_then(|it| self.numbers[number].column.excess_over(it));
            self.is_second_index(number) && excess == Some(0)
        };
        self.counts_from_zero && (0..self.numbers.len()).any(reaches_end)
    }

    fn must_differ_from_neighbour(&self, number: usize) -> bool {
        let Number { column, is_in_row, .. } = self.numbers[number];
        self.is_second_index(number)
            && self.order(number).is_none()
            && self.fit == Fit::Close
            && column.relations.last().is_some_and(|it| !it.has_equal)
            && (column.seen >= 3 || !is_in_row)
    }

    fn seems_prime(&self, number: usize) -> bool {
        let Number { column, role, .. } = self.numbers[number];
        let is_telling = column.seen >= 5 && column.integers().is_some_and(|it| it.high > 3);
        role == FieldRole::Number
            && self.bounding_field(number).is_none()
            && !column.has_composite
            && is_telling
            && self.fit == Fit::Close
    }

    /// A count inside test cases has a limit on its sum, if the tests could not all be at its bound.
    fn limit_on_sum(&self, number: usize) -> Option<String> {
        let own = &self.numbers[number];
        let tests =
            *own.in_reach.first().filter(|&&it| self.numbers[it].role == FieldRole::Tests)?;
        let limit = rounded_up(own.column.greatest_total);
        let without = self.bounds(tests).high.saturating_mul(self.bounds(number).high);
        let is_needed = own.role != FieldRole::Number && without > limit.max(100_000);
        is_needed.then(|| format!("require sum({}) <= {}\n", self.name(number), shown(limit, 0)))
    }
}

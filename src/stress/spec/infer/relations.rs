//! Decides which of the relations between the samples' numbers a guess keeps.

use super::bounds::{Fit, is_complete};
use super::column::Differences;
use super::draft_spec::{DraftSpec, FieldRole};
use crate::stress::spec::expression::Interval;

/// More fields than this in one bound would only make the spec hard to read.
const MOST_LIMITS: usize = 4;

/// The fields that a number has never been below, and never above, each as a place in its reach.
pub(super) struct Limiting {
    pub below: Vec<usize>,
    pub above: Vec<usize>,
}

impl DraftSpec<'_, '_> {
    pub fn differences(&self, number: usize, field: usize) -> Differences {
        let own = &self.numbers[number];
        let relation = own.column.relations.get(field).copied().unwrap_or_default();
        relation.differences(self.numbers[own.in_reach[field]].is_length)
    }

    /// A number less a field, if a statement could compare the two.
    fn gaps(&self, number: usize, field: usize) -> Option<Interval> {
        let own = &self.numbers[number];
        let other = &self.numbers[own.in_reach[field]];
        let are_integers = own.column.integers().is_some()
            && !own.is_length
            && (other.is_length || other.column.integers().is_some());
        let has_tests = [own, other].iter().any(|it| it.role == FieldRole::Tests);
        let gaps = self.differences(number, field).of_numbers;
        gaps.filter(|_| are_integers && other.is_defined && !has_tests)
    }

    /// Whether a number has always been below a field that is not of its own row.
    pub fn is_below_outer(&self, number: usize, field: usize) -> bool {
        let other = &self.numbers[self.numbers[number].in_reach[field]];
        (!other.is_in_row || other.role != FieldRole::Number)
            && self.gaps(number, field).is_some_and(|it| it.high < 0)
    }

    fn is_at_most(&self, number: usize, field: usize) -> bool {
        let own = &self.numbers[number];
        let other = own.in_reach[field];
        // A sample's values are small, and so are the counts of its rows. That bound is a range of the
        // samples, which the wider fits leave unless many values have kept to it.
        let counts_later_rows =
            matches!(self.numbers[other].role, FieldRole::Items | FieldRole::Several)
                && !own.finished.contains(&other);
        let may_be_chance =
            own.is_weight || own.counted_by == Some(other) || (own.is_in_row && counts_later_rows);
        let is_kept = match self.fit {
            Fit::Exact => true,
            _ if may_be_chance => own.column.seen >= 12 && !is_complete(own.column),
            // An index must follow the items that it points at.
            Fit::Loose => own.finished.contains(&other),
            Fit::Close | Fit::Wide => true,
        };
        is_kept && self.gaps(number, field).is_some_and(|it| it.high <= 0)
    }

    /// No statement bounds the items of a list from below by a count.
    fn is_at_least(&self, number: usize, field: usize) -> bool {
        let own = &self.numbers[number];
        let other = &self.numbers[own.in_reach[field]];
        let is_plausible = (other.role == FieldRole::Number || !own.is_in_row) && !other.is_length;
        // One value that two numbers have shared does not show that they are always equal.
        let has_varied = own.column.numbers.is_some_and(|it| it.width() > 0);
        let holds = |gaps: Interval| gaps.low >= 0 && (gaps.high > 0 || has_varied);
        is_plausible && self.fit != Fit::Loose && self.gaps(number, field).is_some_and(holds)
    }

    /// Leaves out the fields that follow from the others.
    pub fn limiting(&self, number: usize) -> Limiting {
        let in_reach = &self.numbers[number].in_reach;
        let is_ordered = |low: usize, high: usize| {
            if low > high {
                self.is_at_most(in_reach[low], high)
            } else {
                self.is_at_least(in_reach[high], low)
            }
        };
        let tightest = |fields: Vec<usize>, is_tighter: &dyn Fn(usize, usize) -> bool| {
            let mut kept: Vec<usize> = Vec::new();
            for field in fields {
                if !kept.iter().any(|&other| is_tighter(other, field)) {
                    kept.retain(|&other| !is_tighter(field, other));
                    kept.push(field);
                }
            }
            kept.truncate(MOST_LIMITS);
            kept
        };
        let below = (0..in_reach.len()).filter(|&it| self.is_at_least(number, it)).collect();
        let above = (0..in_reach.len()).filter(|&it| self.is_at_most(number, it)).collect();
        Limiting {
            below: tightest(below, &|a, b| is_ordered(b, a)),
            above: tightest(above, &is_ordered),
        }
    }

    /// The number before this one, if both have the same limit, are in no order, and have always differed.
    pub fn unequal_neighbour(&self, number: usize, limiting: &[Limiting]) -> Option<usize> {
        let own = &self.numbers[number];
        let (left, field) = (own.neighbour?, own.in_reach.len() - 1);
        let above = &limiting[number].above;
        let is_unequal = !above.is_empty()
            && *above == limiting[left].above
            && self.gaps(number, field).is_some_and(|it| it.low < 0 && it.high > 0)
            && !self.differences(number, field).has_equal;
        (is_unequal && self.fit != Fit::Loose).then_some(left)
    }
}

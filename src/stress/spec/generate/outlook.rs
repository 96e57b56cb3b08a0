//! Tells which values of a variable leave its requirements within reach.
//!
//! Drawing and starting again would never meet `sum(n) <= 2e5` with ten thousand tests. So each
//! condition is worked out over intervals: the values so far are known, and the later ones can be
//! anything that their bounds allow.

use crate::stress::spec::expression::{Expression, Interval, Name, Operator};
use crate::stress::spec::grammar::Sum;
use crate::stress::spec::scope::Scope;

/// What is assumed of a sum's terms that are still to come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LaterRows {
    /// They can be anything, so this row may take all that is left.
    Free,
    /// They are like this row's, so each takes a fair share.
    Alike,
}

#[derive(Clone, Copy)]
pub(super) struct Outlook<'a> {
    pub scope: &'a Scope<'a>,
    /// The count of each sequence that has started.
    pub counts: &'a [usize],
    /// The variable that is being drawn.
    pub variable: usize,
    pub later_rows: LaterRows,
}

impl Outlook<'_> {
    /// A requirement that no value in this range can meet.
    pub fn obstacle(&self, range: Interval) -> Option<usize> {
        self.requirements().find(|&id| self.truth(id, range).high == 0)
    }

    /// Whether a `require` would keep another count from part of its range, given this value.
    pub fn restricts_later_counts(&self, value: i128) -> bool {
        let spec = self.scope.spec;
        self.requirements().any(|id| {
            let mut later = spec.variables[self.variable + 1..].iter();
            spec.requirements[id].cause.is_none()
                && later.any(|it| it.is_count && it.requirements.contains(&id))
                && self.truth(id, Interval::point(value)) == Interval::new(0, 1)
        })
    }

    /// The range without those of its ends that are sure to fail. `None` if all of it is.
    pub fn narrowed(&self, range: Interval) -> Option<Interval> {
        let is_hopeless = |low, high| self.obstacle(Interval::new(low, high)).is_some();
        if is_hopeless(range.low, range.high) {
            return None;
        }
        let from_low =
            hopeless_steps(range.width(), |steps| is_hopeless(range.low, range.low + steps));
        let low = range.low + from_low;
        let from_high =
            hopeless_steps(range.high - low, |it| is_hopeless(range.high - it, range.high));
        Some(Interval::new(low, range.high - from_high))
    }

    fn requirements(&self) -> impl Iterator<Item = usize> {
        self.scope.spec.variables[self.variable].requirements.iter().copied()
    }

    fn truth(&self, requirement: usize, range: Interval) -> Interval {
        self.interval(&self.scope.spec.requirements[requirement].condition, range)
    }

    fn interval(&self, expression: &Expression, range: Interval) -> Interval {
        expression.interval(&|name| match name {
            Name::Variable(id) if id > self.variable => {
                let later = &self.scope.spec.variables[id];
                let bound =
                    |it: &Expression| it.interval(&|name| self.as_far_as_known(name, range));
                let (low, high) = (bound(&later.low).low, bound(&later.high).high);
                Interval::new(low, high.max(low))
            }
            Name::Sum(id) => self.sum(id, range),
            _ => self.as_far_as_known(name, range),
        })
    }

    fn as_far_as_known(&self, name: Name, range: Interval) -> Interval {
        let is_known = match name {
            Name::Variable(id) if id == self.variable => return range,
            Name::Variable(id) => id < self.variable,
            Name::Index(id) => self.scope.spec.sequences[id].variables.contains(&self.variable),
            Name::Sum(_) | Name::Size(_) => false,
        };
        if is_known {
            Interval::point(self.scope.value_of(name))
        } else {
            self.scope.spec.limits_of(name)
        }
    }

    fn sum(&self, id: usize, range: Interval) -> Interval {
        let (spec, sum) = (self.scope.spec, &self.scope.spec.sums[id]);
        let has_started = spec.sequences[sum.over[0]].variables.start <= self.variable;
        let so_far = if has_started { self.scope.value_of(Name::Sum(id)) } else { 0 };
        Operator::Add.over(Interval::point(so_far), self.rest_of_sum(sum, &sum.over, range))
    }

    /// What a sum has yet to gain from these sequences, the first of which holds the others.
    fn rest_of_sum(&self, sum: &Sum, over: &[usize], range: Interval) -> Interval {
        let Some((&id, inner)) = over.split_first() else {
            let is_to_come = sum.last_variable >= self.variable;
            return if is_to_come { self.term(sum, range) } else { Interval::point(0) };
        };
        let sequence = &self.scope.spec.sequences[id];
        if self.variable >= sequence.variables.end {
            return Interval::point(0);
        } else if self.variable < sequence.variables.start {
            let rows = at_least_none(self.interval(&sequence.count, range));
            return Operator::Multiply.over(rows, self.whole_row(inner, self.term(sum, range)));
        }
        let term = match self.later_rows {
            LaterRows::Alike => self.term(sum, range),
            LaterRows::Free if sum.is_optional => self.scope.spec.limits(&sum.term).including(0),
            LaterRows::Free => self.scope.spec.limits(&sum.term),
        };
        let rows = Interval::point((self.counts[id] - self.scope.rows[id] - 1) as i128);
        let later = Operator::Multiply.over(rows, self.whole_row(inner, term));
        Operator::Add.over(self.rest_of_sum(sum, inner, range), later)
    }

    fn term(&self, sum: &Sum, range: Interval) -> Interval {
        let term = self.interval(&sum.term, range);
        if sum.is_optional && sum.last_variable != self.variable { term.including(0) } else { term }
    }

    /// What a sum gains from a row that has not started.
    fn whole_row(&self, inner: &[usize], term: Interval) -> Interval {
        let spec = self.scope.spec;
        let counts = inner.iter().map(|&id| at_least_none(spec.limits(&spec.sequences[id].count)));
        counts.fold(term, |total, count| Operator::Multiply.over(total, count))
    }
}

fn at_least_none(count: Interval) -> Interval {
    Interval::new(count.low.max(0), count.high.max(0))
}

/// How many values at one end of a range of this width fail. `fails` is asked about all those up
/// to some distance from that end.
fn hopeless_steps(width: i128, fails: impl Fn(i128) -> bool) -> i128 {
    if !fails(0) {
        return 0;
    }
    let (mut failing, mut hopeful) = (0, width);
    while hopeful - failing > 1 {
        let middle = failing + (hopeful - failing) / 2;
        if fails(middle) { failing = middle } else { hopeful = middle }
    }
    hopeful
}

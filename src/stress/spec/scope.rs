//! The values of a spec's names, part of the way through an input.

use super::expression::{Expression, Interval, LARGEST, Name};
use super::grammar::Spec;

pub(super) struct Scope<'a> {
    pub spec: &'a Spec,
    /// The latest value of each variable.
    values: Vec<i128>,
    /// The current row of each sequence, from 0.
    pub rows: Vec<usize>,
    /// Each sum so far. Whoever takes a row back must put these back too.
    pub totals: Vec<i128>,
}

impl<'a> Scope<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        Self {
            spec,
            values: spec.variables.iter().map(|it| it.limits.low).collect(),
            rows: vec![0; spec.sequences.len()],
            totals: vec![0; spec.sums.len()],
        }
    }

    pub fn value_of(&self, name: Name) -> i128 {
        match name {
            Name::Variable(id) => self.values[id],
            Name::Index(id) => self.rows[id] as i128 + 1,
            Name::Sum(id) => self.totals[id],
        }
    }

    pub fn value(&self, expression: &Expression) -> i128 {
        expression.value(&|name| self.value_of(name))
    }

    pub fn bounds(&self, variable: usize) -> Interval {
        let variable = &self.spec.variables[variable];
        Interval::new(self.value(&variable.low), self.value(&variable.high))
    }

    pub fn meets(&self, requirement: usize) -> bool {
        self.value(&self.spec.requirements[requirement].condition) != 0
    }

    pub fn set(&mut self, variable: usize, value: i128) {
        self.values[variable] = value;
        for &sum in &self.spec.variables[variable].sums {
            let total = self.totals[sum] + self.value(&self.spec.sums[sum].term);
            self.totals[sum] = total.clamp(-LARGEST, LARGEST);
        }
    }

    pub fn start_sequence(&mut self, sequence: usize) {
        for &sum in &self.spec.sequences[sequence].sums {
            self.totals[sum] = 0;
        }
    }
}

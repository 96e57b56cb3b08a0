//! The values of a spec's names, part of the way through an input.

use super::expression::{Expression, Interval, LARGEST, Name};
use super::grammar::{Member, Spec};
use super::multiset::Multiset;

pub(super) struct Scope<'a> {
    pub spec: &'a Spec,
    /// The latest value of each variable.
    values: Vec<i128>,
    /// The current row of each sequence, from 0.
    pub rows: Vec<usize>,
    /// Each sum so far.
    totals: Vec<i128>,
    multisets: Vec<Multiset>,
    /// What has been done to the multisets, so that it can be undone.
    changes: Vec<Change>,
}

enum Change {
    Added { multiset: usize, key: i128 },
    Removed { multiset: usize, key: i128 },
}

/// What is needed to put the sums and the multisets back, when a row or an alternative is taken back.
pub(super) struct SavedState {
    totals: Vec<i128>,
    changes: usize,
}

impl<'a> Scope<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        Self {
            spec,
            values: spec.variables.iter().map(|it| it.limits.low).collect(),
            rows: vec![0; spec.sequences.len()],
            totals: vec![0; spec.sums.len()],
            multisets: vec![Multiset::default(); spec.multiset_names.len()],
            changes: Vec::new(),
        }
    }

    pub fn value_of(&self, name: Name) -> i128 {
        match name {
            Name::Variable(id) => self.values[id],
            Name::Index(id) => self.rows[id] as i128 + 1,
            Name::Sum(id) => self.totals[id],
            Name::Size(id) => self.multisets[id].size() as i128,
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

    /// Nothing outside a row uses the multisets that start empty in it, so this is never undone.
    pub fn start_row(&mut self, sequence: usize, row: usize) {
        self.rows[sequence] = row;
        for &multiset in &self.spec.sequences[sequence].multisets {
            self.multisets[multiset] = Multiset::default();
        }
    }

    pub fn multiset(&self, id: usize) -> &Multiset {
        &self.multisets[id]
    }

    pub fn add_member(&mut self, multiset: usize, key: i128) {
        self.multisets[multiset].add(key);
        self.changes.push(Change::Added { multiset, key });
    }

    /// Gives a `from` or a `take` the member with this key.
    pub fn use_member(&mut self, member: Member, key: i128) {
        self.set(member.variable, key);
        if member.is_taken {
            self.remove_member(member.multiset, key);
        }
    }

    fn remove_member(&mut self, multiset: usize, key: i128) {
        self.multisets[multiset].remove(key);
        self.changes.push(Change::Removed { multiset, key });
    }

    /// `None` if the multiset is empty. Nothing tells its members apart, so any of them may go.
    pub fn drop_member(&mut self, multiset: usize) -> Option<()> {
        self.remove_member(multiset, self.multisets[multiset].span()?.low);
        Some(())
    }

    pub fn save(&self) -> SavedState {
        SavedState { totals: self.totals.clone(), changes: self.changes.len() }
    }

    pub fn restore(&mut self, saved: &SavedState) {
        self.totals.clone_from(&saved.totals);
        for change in self.changes.drain(saved.changes..).rev() {
            match change {
                Change::Added { multiset, key } => self.multisets[multiset].remove(key),
                Change::Removed { multiset, key } => self.multisets[multiset].add(key),
            }
        }
    }
}

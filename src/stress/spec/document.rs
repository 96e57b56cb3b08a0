//! An input that has been read by its spec.

use super::expression::Interval;
use super::shape::Rows;

/// A place is an index into `values`.
#[derive(Default)]
pub(super) struct Document {
    pub values: Vec<i128>,
    pub numbers: Vec<NumberAt>,
    /// An inner sequence comes before the one around it.
    pub sequences: Vec<SequenceAt>,
}

/// One value of a variable.
pub(super) struct NumberAt {
    pub place: usize,
    pub variable: usize,
    pub bounds: Interval,
    /// The place of the count that it is an index into.
    pub indexes: Option<usize>,
}

/// One occurrence of a sequence.
pub(super) struct SequenceAt {
    /// Where its count of rows is.
    pub place: usize,
    pub sequence: usize,
    /// Where each row starts, and then where the last one ends.
    pub starts: Vec<usize>,
    /// The places of the variables in its count. For a range, that is its own place.
    pub counted_by: Vec<usize>,
    /// The place of the variable that counts its vertices.
    pub vertices_by: Option<usize>,
}

impl Document {
    pub fn rows<'a>(&'a self, sequence: &'a SequenceAt) -> Rows<'a> {
        Rows { values: &self.values, starts: &sequence.starts }
    }
}

//! A case's place in the report.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, Default, Eq)]
pub(crate) struct Position {
    pub part: usize,
    /// Among the selected cases of its part.
    pub index: usize,
    /// How many those are, once that is known. It plays no part in the order.
    pub count: usize,
}

impl Position {
    pub(super) fn start_of(part: usize) -> Self {
        Self { part, index: 0, count: 1 }
    }

    pub fn is_last_of_part(self) -> bool {
        self.index + 1 >= self.count
    }

    pub(super) fn next(self) -> Self {
        if self.is_last_of_part() {
            Self::start_of(self.part + 1)
        } else {
            Self { index: self.index + 1, ..self }
        }
    }
}

impl Ord for Position {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.part, self.index).cmp(&(other.part, other.index))
    }
}

impl PartialOrd for Position {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

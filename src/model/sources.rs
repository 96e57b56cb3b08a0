//! The expectations that a case keeps outside its scenario: in its outcome file, or in its input's comments.

use std::ops::Range;
use std::sync::Arc;

use super::{ExpectationKey, SideFile};
use crate::text::Place;

/// Where one expectation of a case is written, or would be.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub key: ExpectationKey,
    pub file: Arc<SideFile>,
    pub form: SourceForm,
    /// The file's line for each line of the expectation. There are none if the file leaves it out.
    pub lines: Vec<Range<usize>>,
}

#[derive(Clone, Debug)]
pub(crate) enum SourceForm {
    Outcome,
    Comments(Arc<Markers>),
}

/// The value of `inline`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Markers(pub Vec<Marker>);

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Marker {
    pub meaning: Meaning,
    pub text: String,
}

/// What follows a marker on its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Meaning {
    Expectation(ExpectationKey),
    Args,
}

impl Markers {
    pub fn have_expectation(&self) -> bool {
        self.0.iter().any(|marker| marker.meaning != Meaning::Args)
    }

    pub fn of(&self, key: ExpectationKey) -> Option<&Marker> {
        self.0.iter().find(|marker| marker.meaning == Meaning::Expectation(key))
    }
}

impl Source {
    pub fn exists(&self) -> bool {
        self.file.metadata.is_some()
    }

    /// The place of a line of the expectation, counted from 0, or of its last if it has fewer.
    pub fn place_of(&self, index: usize) -> Option<Place> {
        let last = self.lines.last().map_or(1, |lines| lines.end - 1);
        let line = self.lines.iter().cloned().flatten().nth(index).unwrap_or(last);
        self.exists().then(|| Place::in_side_file(&self.file.path, line))
    }
}

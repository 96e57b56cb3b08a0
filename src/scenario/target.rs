//! Where a case's expectations are written, for blessing.

use std::ops::Range;
use std::sync::Arc;

use super::quote::{newline_of, text_value, word_value};
use crate::model::SideFile;
use crate::text::line_end;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExpectationKey {
    /// `expected`, `expected_file` or `expected_error`, whichever the case has.
    Main,
    Stderr,
}

/// Where an expectation is kept.
#[derive(Clone, Debug)]
pub(crate) enum Target {
    Inline(Place),
    SideFile(Arc<SideFile>),
    /// In a default that other cases inherit too.
    Shared,
}

/// A case's targets, and whether each is at the top level of its file.
#[derive(Debug)]
pub(super) struct Targets {
    pub main: Target,
    pub main_is_default: bool,
    pub stderr: Option<Target>,
    pub stderr_is_default: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Place {
    Value(Range<usize>),
    /// On a new line after the one that holds this offset.
    BelowLine(usize),
    /// At this offset within `{ … }`, between these separators.
    InBraces(usize, [&'static str; 2]),
}

impl Place {
    /// Just after the table's own input, or else at its start.
    pub(super) fn for_new_key(
        text: &str,
        table: Option<Range<usize>>,
        input: Option<Range<usize>>,
    ) -> Self {
        match (table, input) {
            (Some(table), input) if text[table.start..].starts_with('{') => match input {
                Some(input) => Self::InBraces(input.end, [", ", ""]),
                None if text[table.start + 1..].trim_start().starts_with('}') => {
                    Self::InBraces(table.start + 1, [" ", " "])
                }
                None => Self::InBraces(table.start + 1, [" ", ","]),
            },
            (_, Some(input)) => Self::BelowLine(input.end),
            (table, None) => Self::BelowLine(table.map_or(0, |header| header.start)),
        }
    }

    /// The bytes to replace, and what with.
    pub(super) fn splice(&self, text: &str, output: &str) -> (Range<usize>, String) {
        let newline = newline_of(text);
        match *self {
            Self::Value(ref span) => (span.clone(), text_value(output, newline)),
            Self::BelowLine(offset) => {
                let end = line_end(text.as_bytes(), offset);
                let end = end - usize::from(text[..end].ends_with('\r'));
                (end..end, format!("{newline}expected = {}", text_value(output, newline)))
            }
            Self::InBraces(at, [before, after]) => {
                let value = word_value(output);
                (at..at, format!("{before}expected = {value}{after}"))
            }
        }
    }
}

//! Where a case's expectations are written, for blessing.

use std::ops::Range;
use std::sync::Arc;

use super::quote::{newline_of, text_value, word_value};
use crate::model::SideFile;
use crate::text::line_end;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExpectationKey {
    /// `expected` or `expected_file`.
    Output,
    /// `expected_error`. A case has either this or an output, and one takes the other's place.
    Rejection,
    Stderr,
    ExitCode,
}

impl ExpectationKey {
    pub fn name(self) -> &'static str {
        match self {
            Self::Output => "expected",
            Self::Rejection => "expected_error",
            Self::Stderr => "expected_stderr",
            Self::ExitCode => "exit_code",
        }
    }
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
    pub exit_code: Target,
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
    pub(super) fn splice(
        &self,
        text: &str,
        key: ExpectationKey,
        value: &str,
    ) -> (Range<usize>, String) {
        let (newline, name) = (newline_of(text), key.name());
        let value = match (key, self) {
            (ExpectationKey::ExitCode, _) => value.to_owned(),
            (_, Self::InBraces(..)) => word_value(value),
            _ => text_value(value, newline),
        };
        match *self {
            Self::Value(ref span) => {
                let written = key_before(text, span.start);
                if text[written.clone()].eq_ignore_ascii_case(name) {
                    return (span.clone(), value);
                }
                (
                    written.start..span.end,
                    format!("{name}{}{value}", &text[written.end..span.start]),
                )
            }
            Self::BelowLine(offset) => {
                let end = line_end(text.as_bytes(), offset);
                let end = end - usize::from(text[..end].ends_with('\r'));
                (end..end, format!("{newline}{name} = {value}"))
            }
            Self::InBraces(at, [before, after]) => {
                (at..at, format!("{before}{name} = {value}{after}"))
            }
        }
    }
}

/// The place of the name of the key whose value starts at this offset, within any quotes.
fn key_before(text: &str, value: usize) -> Range<usize> {
    let is_in_name = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let to_end = text[..value].trim_end_matches(|c| !is_in_name(c));
    to_end.trim_end_matches(is_in_name).len()..to_end.len()
}

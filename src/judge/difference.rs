//! Compares two texts under a case's settings, and keeps what a report needs if they differ.

use super::compare::{Comparison, Mismatch, Mode};
use super::pattern;
use crate::model::{Compare, Settings};
use crate::text::{SharedBytes, count_newlines, line_end, line_start, quoted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stream {
    Output,
    Errors,
}

impl Stream {
    pub fn name(self) -> &'static str {
        match self {
            Self::Output => "output",
            Self::Errors => "standard error",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Difference {
    pub stream: Stream,
    pub(super) comparison: Comparison,
    pub(super) expected: SharedBytes,
    /// Against a pattern, the parts of the output that match are replaced by their wildcards.
    pub(super) actual: SharedBytes,
    pub(super) first: Mismatch,
    pub(super) is_pattern: bool,
}

impl Difference {
    pub(super) fn between(
        stream: Stream,
        settings: &Settings,
        expected: &SharedBytes,
        actual: &SharedBytes,
    ) -> Option<Self> {
        let letter_case = settings.letter_case.unwrap_or_default();
        let actual = settings.line_ends().apply(actual);
        if **expected == *actual {
            return None;
        }
        let by_default =
            if settings.tolerance.is_some() { Compare::Tokens } else { Compare::Lines };
        let compare = settings.compare.unwrap_or(by_default);
        let (expected, actual) = match compare {
            Compare::TrimmedLines => (trim_lines(expected), trim_lines(&actual)),
            Compare::Pattern if pattern::matches(expected, &actual, letter_case) => return None,
            Compare::Pattern => {
                (expected.clone(), pattern::updated_pattern(expected, &actual, letter_case).into())
            }
            _ => (expected.clone(), actual),
        };
        let mode = match compare {
            Compare::Lines | Compare::TrimmedLines | Compare::Pattern => Mode::Lines,
            Compare::Exact | Compare::Bytes => Mode::Exact,
            Compare::Tokens => Mode::Tokens(settings.tolerance),
            Compare::SpacedTokens => Mode::SpacedTokens(settings.tolerance),
        };
        let comparison = Comparison { mode, letter_case };
        let is_pattern = compare == Compare::Pattern;
        // A pattern that does not match must fail, whatever its updated form looks like.
        let at_start = is_pattern.then_some(Mismatch { expected: Some(0), actual: Some(0) });
        let first = comparison.first_mismatch(&expected, &actual).or(at_start)?;
        Some(Self { stream, comparison, expected, actual, first, is_pattern })
    }

    /// The words that only say that the answer is wrong, and the rest of the message.
    pub(super) fn headline(&self) -> (&'static str, String) {
        let Self { expected, actual, first, .. } = self;
        let stream = self.stream.name();
        let line_of = |text: &[u8], offset: usize| count_newlines(&text[..offset]) + 1;
        let detail = match (first.expected, first.actual) {
            _ if actual.is_empty() => return ("wrong answer: ", format!("there is no {stream}")),
            (Some(_), None) => format!(": the {stream} ends too soon"),
            (None, _) => format!(": the {stream} goes on too long"),
            (Some(wanted), Some(found)) => {
                let [wanted, found] = [(expected, wanted), (actual, found)]
                    .map(|(text, offset)| &text[line_start(text, offset)..line_end(text, offset)]);
                // Long lines, and lines that look alike, are left to the diff.
                if wanted.len() + found.len() <= 24 && wanted.trim_ascii() != found.trim_ascii() {
                    format!(": expected {}, got {}", quoted(wanted), quoted(found))
                } else {
                    String::new()
                }
            }
        };
        let line = match first.actual {
            Some(offset) => line_of(actual, offset),
            None => line_of(expected, first.expected.unwrap_or(0)),
        };
        if self.is_pattern {
            ("wrong answer in ", format!("the {stream}, at line {line} of the pattern{detail}"))
        } else if self.stream == Stream::Output {
            ("wrong answer at output ", format!("line {line}{detail}"))
        } else {
            ("wrong answer at ", format!("{stream} line {line}{detail}"))
        }
    }
}

fn trim_lines(text: &[u8]) -> SharedBytes {
    let mut trimmed = Vec::with_capacity(text.len());
    for line in text.trim_ascii().split_inclusive(|&byte| byte == b'\n') {
        trimmed.extend(line.trim_ascii());
        trimmed.push(b'\n');
    }
    trimmed.into()
}

//! Compares two texts under a case's settings, and keeps what a report needs if they differ.

use std::collections::HashMap;

use super::PatternRules;
use super::json::{self, Json, JsonMismatch};
use super::line_search::TooCostly;
use super::spelling::has_literal;
use super::texts::{Comparison, Mismatch, Mode, fold, words};
use crate::model::{Compare, CustomComparison, Placeholder, Settings, Tolerance};
use crate::text::{SharedBytes, count_newlines, line_end, line_start, quoted};

const AT_START: Mismatch = Mismatch { expected: Some(0), actual: Some(0) };

/// What a text is to its case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Stream {
    Output,
    Errors,
    Rejection,
    /// A file in its folder, by its path.
    File(String),
}

impl Stream {
    pub fn name(&self) -> &str {
        match self {
            Self::Output => "output",
            Self::Errors => "standard error",
            Self::Rejection => "rejection",
            Self::File(path) => path,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Difference {
    pub stream: Stream,
    pub(super) comparison: Comparison,
    pub(super) expected: SharedBytes,
    pub(super) actual: SharedBytes,
    pub(super) first: Mismatch,
    pub(super) form: Form,
}

/// How the two texts have been rewritten, so that a diff of their lines shows what counts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Form {
    AsGiven,
    /// The parts of the output that match are replaced by their wildcards.
    Pattern,
    /// A pattern that the user thinks of as the output itself.
    Transcript,
    /// The pattern was too costly to match, so the texts may not differ at all.
    Undecided,
    /// Redacting the actual text was too costly, so the same holds.
    Unredacted,
    /// Their lines are not the user's, so `why` says what differs and `note` what the diff shows.
    Rearranged {
        why: String,
        note: Option<&'static str>,
    },
}

impl Difference {
    pub(super) fn between(
        stream: Stream,
        settings: &Settings,
        placeholders: impl FnOnce() -> Vec<Placeholder>,
        expected: &SharedBytes,
        actual: &SharedBytes,
    ) -> Option<Self> {
        if let Some(Compare::Custom(custom)) = settings.compare {
            return Self::by_custom(custom, stream, settings, expected, actual);
        }
        let letter_case = settings.letter_case.unwrap_or_default();
        let mut actual = settings.line_ends().apply(actual);
        let is_pattern = settings.compare.is_some_and(Compare::is_pattern);
        if **expected == *actual && !(is_pattern && has_literal(expected)) {
            return None;
        }
        let by_default =
            if settings.tolerance.is_some() { Compare::Tokens } else { Compare::Lines };
        let compare = settings.compare.unwrap_or(by_default);
        let mode = match compare {
            Compare::Exact | Compare::Bytes | Compare::Trycmd => Mode::Exact,
            Compare::Tokens => Mode::Tokens(settings.tolerance),
            Compare::SpacedTokens | Compare::LineTokens | Compare::FilledLineTokens => {
                Mode::SpacedTokens(settings.tolerance)
            }
            _ => Mode::Lines,
        };
        let comparison = Comparison { mode, letter_case };
        let (mut expected, mut form) = (expected.clone(), Form::AsGiven);
        match compare {
            Compare::TrimmedLines => {
                (expected, actual) = (trim_lines(&expected), trim_lines(&actual))
            }
            Compare::LineTokens | Compare::FilledLineTokens => {
                expected = singly_spaced(&expected, compare);
                actual = singly_spaced(&actual, compare);
            }
            _ if is_pattern => {
                let rules = PatternRules::new(settings, placeholders());
                form = match rules.matches(&expected, &actual) {
                    Ok(true) => return None,
                    Ok(false) if compare == Compare::Transcript => Form::Transcript,
                    Ok(false) => Form::Pattern,
                    Err(TooCostly) => Form::Undecided,
                };
                actual = rules.updated(&expected, &actual).into();
            }
            Compare::UnorderedLines => {
                (actual, form) = as_unordered(comparison, &expected, &actual)?
            }
            Compare::Json => (expected, actual, form) = as_json(expected, actual, settings)?,
            _ => {}
        }
        // What does not match must fail, whatever its rewritten form looks like.
        let at_start = (form != Form::AsGiven).then_some(AT_START);
        let first = comparison.first_mismatch(&expected, &actual).or(at_start)?;
        Some(Self { stream, comparison, expected, actual, first, form })
    }

    fn by_custom(
        custom: &CustomComparison,
        stream: Stream,
        settings: &Settings,
        expected: &SharedBytes,
        actual: &SharedBytes,
    ) -> Option<Self> {
        let letter_case = settings.letter_case.unwrap_or_default();
        let [wanted, found] = [expected, actual].map(|text| fold(letter_case, text));
        if (custom.accepts)(&wanted, &found, settings.tolerance) {
            return None;
        }
        let explained = custom.resembles.and_then(|compare| {
            let settings = Settings { compare: Some(compare), ..*settings };
            Self::between(stream.clone(), &settings, Vec::new, expected, actual)
        });
        explained.or_else(|| {
            let comparison = Comparison { mode: Mode::Exact, letter_case };
            let first = comparison.first_mismatch(expected, actual).unwrap_or(AT_START);
            let form = Form::Rearranged { why: custom.fault.to_owned(), note: None };
            let (expected, actual) = (expected.clone(), actual.clone());
            Some(Self { stream, comparison, expected, actual, first, form })
        })
    }

    pub(super) fn unredacted(stream: Stream, expected: &SharedBytes, actual: &SharedBytes) -> Self {
        Self {
            stream,
            comparison: Comparison { mode: Mode::Lines, letter_case: Default::default() },
            expected: expected.clone(),
            actual: actual.clone(),
            first: AT_START,
            form: Form::Unredacted,
        }
    }

    /// The first line of the expected text that is not met, counted from 0.
    pub fn expected_line(&self) -> usize {
        match (self.explanation(), self.first.expected) {
            (Some(_), _) => 0,
            (None, offset) => {
                count_newlines(&self.expected[..offset.unwrap_or(self.expected.len())])
            }
        }
    }

    /// The tolerance within which the texts would match, if they are compared with none.
    pub fn missing_tolerance(&self) -> Option<Tolerance> {
        let looser = self.comparison.looser_that_accepts(&self.expected, &self.actual)?;
        match (self.comparison.mode, looser.mode) {
            (Mode::Lines | Mode::Tokens(None), Mode::Tokens(tolerance)) => tolerance,
            _ => None,
        }
    }

    /// Why the two texts could not be compared, if they could not.
    pub(super) fn why_undecided(&self) -> Option<String> {
        let stream = self.stream.name();
        match self.form {
            Form::Undecided => Some(format!(
                "the pattern is too costly to match against the {stream}, as it nearly matches at too many places; start each part after `...` with a line that is rare"
            )),
            Form::Unredacted => Some(format!(
                "`redact` is too costly on the {stream}, as an expression reads far past its matches; replace its `.*` by something narrower"
            )),
            _ => None,
        }
    }

    /// What differs, if the lines of the diff are not the user's own.
    pub(super) fn explanation(&self) -> Option<&str> {
        if let Form::Rearranged { why, .. } = &self.form { Some(why) } else { None }
    }

    /// The words that only say that the answer is wrong, and the rest of the message.
    pub(super) fn headline(&self) -> (&'static str, String) {
        let Self { expected, actual, first, .. } = self;
        let stream = self.stream.name();
        let line_of = |text: &[u8], offset: usize| count_newlines(&text[..offset]) + 1;
        if let Some(why) = self.explanation()
            && !actual.is_empty()
        {
            return ("wrong answer in ", format!("the {stream}: {why}"));
        }
        let detail = match (first.expected, first.actual) {
            _ if actual.is_empty() => return ("wrong answer: ", format!("there is no {stream}")),
            (None, _) if expected.is_empty() && self.stream == Stream::Errors => {
                return ("wrong answer: ", "standard error should be empty".to_owned());
            }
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
        if self.form == Form::Pattern {
            ("wrong answer in ", format!("the {stream}, at line {line} of the pattern{detail}"))
        } else if self.stream == Stream::Output {
            ("wrong answer at output ", format!("line {line}{detail}"))
        } else {
            ("wrong answer at ", format!("{stream} line {line}{detail}"))
        }
    }
}

/// `None` if they are equal as JSON. An expectation that is not JSON, as standard error seldom is,
/// is left to be compared by its lines.
fn as_json(
    expected: SharedBytes,
    actual: SharedBytes,
    settings: &Settings,
) -> Option<(SharedBytes, SharedBytes, Form)> {
    let Ok(wanted) = Json::parse(&expected) else { return Some((expected, actual, Form::AsGiven)) };
    let mut found = match Json::parse(&actual) {
        Ok(found) => found,
        Err(error) => {
            let form = Form::Rearranged { why: format!("it is not JSON: {error}"), note: None };
            return Some((expected.clone(), actual.clone(), form));
        }
    };
    let JsonMismatch { path, why } = json::first_mismatch(&wanted, &mut found, settings)?;
    let why = if path.is_empty() { why } else { format!("at {path}, {why}") };
    let note = Some("the diff has both values with sorted keys, and an item on each line");
    Some((wanted.laid_out().into(), found.laid_out().into(), Form::Rearranged { why, note }))
}

/// Says why an expected output cannot be used under these settings, if it cannot.
pub(crate) fn check_expected_output(expected: &[u8], settings: &Settings) -> Result<(), String> {
    if settings.compare != Some(Compare::Json) || expected.trim_ascii().is_empty() {
        return Ok(());
    }
    Json::parse(expected)
        .map(drop)
        .map_err(|error| format!("the expected output is not JSON: {error}"))
}

fn trim_lines(text: &[u8]) -> SharedBytes {
    let mut trimmed = Vec::with_capacity(text.len());
    for line in text.trim_ascii().split_inclusive(|&byte| byte == b'\n') {
        trimmed.extend(line.trim_ascii());
        trimmed.push(b'\n');
    }
    trimmed.into()
}

/// The text with one space between the words of a line, and without the blank lines that do not count.
fn singly_spaced(text: &[u8], compare: Compare) -> SharedBytes {
    let mut spaced = Vec::with_capacity(text.len() + 1);
    let mut blank_lines = 0;
    // A lone carriage return ends a line for DMOJ, and is a space for CMS.
    let ends_line =
        |&byte: &u8| byte == b'\n' || (byte == b'\r' && compare == Compare::FilledLineTokens);
    for line in text.split(ends_line) {
        let mut words = words(line);
        let Some(first) = words.next() else {
            blank_lines += usize::from(compare == Compare::LineTokens);
            continue;
        };
        spaced.extend(std::iter::repeat_n(b'\n', std::mem::take(&mut blank_lines)));
        spaced.extend_from_slice(first);
        for word in words {
            spaced.push(b' ');
            spaced.extend_from_slice(word);
        }
        spaced.push(b'\n');
    }
    spaced.into()
}

/// `None` if both have the same lines, as often. Otherwise the actual lines, of which those that were
/// expected come first, in the expected order, so that a diff shows the rest.
fn as_unordered(
    comparison: Comparison,
    expected: &[u8],
    actual: &[u8],
) -> Option<(SharedBytes, Form)> {
    let key = |line| fold(comparison.letter_case, line);
    let mut unused: HashMap<_, usize> = HashMap::new();
    comparison.lines(actual).for_each(|line| *unused.entry(key(line)).or_default() += 1);
    let mut take = |line| {
        unused.get_mut(&key(line)).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    };
    let (mut lines, missing): (Vec<_>, Vec<_>) =
        comparison.lines(expected).partition(|line| take(line));
    let extra: Vec<_> = comparison.lines(actual).filter(|line| take(line)).collect();
    let why = match (missing.first(), extra.first()) {
        (Some(line), _) => format!("the line {} is missing", quoted(line)),
        (None, Some(line)) => format!("the line {} is one too many", quoted(line)),
        (None, None) => return None,
    };
    // A blank line would not count at the end.
    let (blank, filled): (Vec<_>, Vec<_>) = extra.into_iter().partition(|line| line.is_empty());
    lines.splice(..0, blank);
    lines.extend(filled);
    let note = Some("the diff has the actual lines in the expected order");
    Some((lines.join(&b'\n').into(), Form::Rearranged { why, note }))
}

//! Reads the keys and values of a scenario or of `casebook.toml`, and collects every error.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;

use super::document::{self, Field, Item, Value};
use super::slips::likely_cause;
use crate::model::{LetterCase, Settings, Tolerance};
use crate::text::{
    Diagnostic, LineIndex, clipped, did_you_mean, nearest, parse_size, parse_time, quoted,
};

/// The keys that [`Reader::setting`] reads.
pub(crate) const SETTING_KEYS: [&str; 5] =
    ["compare", "ignore_case", "tolerance", "time_limit", "memory_limit"];

/// More errors than this are a sign that the file is not what it was taken for.
const MOST_ERRORS: usize = 20;

/// What people write in place of a key, and the key.
const OTHER_WORDS: [(&str, &str); 14] = [
    ("output", "expected"),
    ("answer", "expected"),
    ("out", "expected"),
    ("result", "expected"),
    ("stdout", "expected"),
    ("expected_output", "expected"),
    ("output_file", "expected_file"),
    ("answer_file", "expected_file"),
    ("stdin", "input"),
    ("in", "input"),
    ("stderr", "expected_stderr"),
    ("error", "expected_error"),
    ("timeout", "time_limit"),
    ("solver", "problem"),
];

pub(crate) struct Reader<'a> {
    pub(super) text: &'a str,
    pub(super) lines: LineIndex<'a>,
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    /// Also gives the top-level fields, as far as any syntax error.
    pub fn parse(text: &'a str) -> (Self, Vec<Field<'a>>) {
        let mut reader =
            Self { text, lines: LineIndex::new(text), errors: Vec::new(), warnings: Vec::new() };
        let (fields, error) = document::parse(text);
        if let Some(error) = error {
            let message = likely_cause(text, &error).unwrap_or(error.message);
            reader.fail::<()>(&error.span, message);
        }
        (reader, fields)
    }

    /// Records an error.
    pub fn fail<T>(&mut self, span: &Range<usize>, message: impl Display) -> Option<T> {
        if self.errors.len() < MOST_ERRORS {
            self.errors.push(self.lines.error(span.clone(), clipped(&message.to_string(), 400)));
        }
        None
    }

    pub fn check<T>(&mut self, item: &Item, result: Result<T, String>) -> Option<T> {
        result.map_or_else(|message| self.fail(&item.span, message), Some)
    }

    /// The errors, in the order of the file.
    pub fn take_errors(&mut self) -> Vec<Diagnostic> {
        self.errors.sort_by_key(|error| error.line);
        self.errors.dedup_by(|a, b| a.line == b.line && a.message == b.message);
        std::mem::take(&mut self.errors)
    }

    /// Visits each field whose key is known. A key may be in any letter case, and have `-` for `_`.
    pub fn for_each_key(
        &mut self,
        fields: Vec<Field<'a>>,
        known: &[&'static str],
        mut visit: impl FnMut(&mut Self, &'static str, Item<'a>),
    ) {
        let mut seen = 0_u64;
        for Field { key, key_span, item } in fields {
            let plain = || key.trim().to_lowercase().replace(['-', ' '], "_");
            let position = |key: &str| known.iter().position(|&name| name == key);
            match position(&key).or_else(|| position(&plain())) {
                Some(at) if seen & 1 << at == 0 => {
                    seen |= 1 << at;
                    visit(self, known[at], item);
                }
                Some(at) => {
                    self.fail::<()>(&key_span, format_args!("duplicate key `{}`", known[at]));
                }
                None => {
                    let other = OTHER_WORDS
                        .iter()
                        .find(|(word, meant)| *word == plain() && known.contains(meant));
                    let advice = match other
                        .map(|(_, meant)| *meant)
                        .or_else(|| nearest(&key, known.iter().copied()))
                    {
                        Some(meant) => format!("did you mean `{meant}`?"),
                        None if known.contains(&"input") => {
                            "`casebook schema` lists the keys".to_owned()
                        }
                        None => did_you_mean(&key, known.iter().copied()),
                    };
                    self.fail::<()>(
                        &key_span,
                        format_args!("unknown key {}; {advice}", quoted(&*key)),
                    );
                }
            }
        }
    }

    fn expected<T>(&mut self, item: &Item, wanted: &str) -> Option<T> {
        let found = match item.value {
            Value::Array(_) => "an array".to_owned(),
            Value::Table(_) => "a table".to_owned(),
            _ => quoted(&self.text[item.span.clone()]),
        };
        self.fail(&item.span, format_args!("expected {wanted}, found {found}"))
    }

    /// A text. A number or the like stands for itself, exactly as it is typed.
    pub fn text(&mut self, item: Item<'a>) -> Option<Cow<'a, str>> {
        match item.value {
            Value::Text(text) => Some(text),
            Value::Array(_) | Value::Table(_) => self.expected(&item, "text in quotes"),
            _ => Some(self.text[item.span].into()),
        }
    }

    /// A text that stands for something else.
    pub fn parsed<T>(
        &mut self,
        item: &Item,
        wanted: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Option<T> {
        match &item.value {
            Value::Text(text) => self.check(item, parse(text)),
            _ => self.expected(item, wanted),
        }
    }

    pub fn number(
        &mut self,
        item: &Item,
        wanted: &str,
        is_allowed: impl FnOnce(f64) -> bool,
    ) -> Option<f64> {
        match item.value {
            Value::Number(number) if is_allowed(number) => Some(number),
            _ => self.expected(item, wanted),
        }
    }

    pub fn texts(&mut self, item: Item<'a>) -> Option<Vec<String>> {
        let Value::Array(items) = item.value else {
            return self.expected(&item, "an array, in [brackets]");
        };
        Some(items.into_iter().filter_map(|item| self.text(item)).map(String::from).collect())
    }

    pub fn table(&mut self, item: Item<'a>, wanted: &str) -> Option<Vec<Field<'a>>> {
        let Value::Table(fields) = item.value else { return self.expected(&item, wanted) };
        Some(fields)
    }

    pub fn tables(&mut self, item: Item<'a>) -> Option<Vec<Item<'a>>> {
        let Value::Array(items) = item.value else {
            return self.expected(&item, "tables under `[[double brackets]]`");
        };
        Some(items)
    }

    /// Reads one of [`SETTING_KEYS`].
    pub fn setting(&mut self, settings: &mut Settings, key: &str, item: Item<'a>) {
        match key {
            "compare" => {
                settings.compare = self.parsed(&item, "a comparison in quotes", str::parse)
            }
            "ignore_case" => {
                settings.letter_case = match &item.value {
                    Value::Boolean(true) => Some(LetterCase::Ignored),
                    Value::Boolean(false) => Some(LetterCase::Counts),
                    Value::Text(text) if text.trim().eq_ignore_ascii_case("ascii") => {
                        Some(LetterCase::IgnoredInAscii)
                    }
                    _ => self.expected(&item, "`true`, `false` or \"ascii\""),
                }
            }
            "tolerance" => settings.tolerance = self.tolerance(item),
            "time_limit" => {
                let wanted = "a time with its unit, in quotes, such as \"2s\"";
                settings.time_limit = self.parsed(&item, wanted, parse_time);
            }
            _ => {
                let wanted = "a size with its unit, in quotes, such as \"256MiB\"";
                settings.memory_limit = self.parsed(&item, wanted, parse_size);
            }
        }
    }

    fn tolerance(&mut self, item: Item<'a>) -> Option<Tolerance> {
        let span = item.span.clone();
        let bounds = match item.value {
            Value::Number(bound) => [Some(bound); 2],
            Value::Table(fields) => {
                let (mut bounds, errors) = ([None; 2], self.errors.len());
                self.for_each_key(fields, &["absolute", "relative"], |reader, key, item| {
                    bounds[usize::from(key == "relative")] =
                        reader.number(&item, "a number such as 1e-6", |_| true);
                });
                Some(bounds).filter(|_| self.errors.len() == errors)?
            }
            Value::Text(ref text) if text.contains(',') => {
                return self.fail(
                    &span,
                    "this has a decimal comma; write a number with a point, and no quotes",
                );
            }
            _ => {
                return self
                    .expected(&item, "a number such as 1e-6, or { absolute = …, relative = … }");
            }
        };
        if bounds == [None; 2] {
            return self.fail(&span, "a tolerance needs `absolute`, `relative` or both");
        }
        let Some(tolerance) = Tolerance::new(bounds[0].unwrap_or(0.0), bounds[1].unwrap_or(0.0))
        else {
            return self.fail(&span, "a tolerance must be finite and not negative");
        };
        if self.warnings.len() < MOST_ERRORS {
            self.warnings
                .extend(tolerance.warning().map(|warning| self.lines.error(span, warning)));
        }
        Some(tolerance)
    }
}

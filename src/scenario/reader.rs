//! Reads the values of a scenario or of `casebook.toml`, and collects every error.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::document::{self, Item, likely_cause};
use crate::text::{Diagnostic, LineIndex, clipped, line_start, quoted};

/// More errors than this are a sign that the file is not what it was taken for.
pub(super) const MOST_ERRORS: usize = 20;

/// A value, and its place in the file.
#[derive(Clone, Debug)]
pub(crate) struct Placed<T> {
    pub value: T,
    pub span: Range<usize>,
}

impl<T> Placed<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Placed<U> {
        Placed { value: change(self.value), span: self.span }
    }
}

pub(crate) struct Reader<'a> {
    pub(super) text: &'a str,
    pub lines: LineIndex<'a>,
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    /// Also gives the top-level table, as far as any syntax error.
    pub fn parse(text: &'a str) -> (Self, DeTable<'a>) {
        let lines = LineIndex::new(text);
        let mut reader = Self { text, lines, errors: Vec::new(), warnings: Vec::new() };
        let table = document::parse(text).unwrap_or_else(|error| {
            reader.error(&error.span, likely_cause(text, &error).unwrap_or(error.message));
            let above = &text[..line_start(text.as_bytes(), error.span.start.min(text.len()))];
            // The lines above may have errors of their own, which a user wants to see at once.
            DeTable::parse(clipped(above, 64 << 10)).map(Spanned::into_inner).unwrap_or_default()
        });
        (reader, table)
    }

    pub fn error(&mut self, span: &Range<usize>, message: impl Display) {
        if self.errors.len() < MOST_ERRORS {
            self.errors.push(self.lines.error(span.clone(), clipped(&message.to_string(), 400)));
        }
    }

    pub fn warn(&mut self, span: &Range<usize>, message: String) {
        if self.warnings.len() < MOST_ERRORS {
            self.warnings.push(self.lines.error(span.clone(), message));
        }
    }

    /// The result's value. Its error is recorded.
    pub fn check<T>(&mut self, span: &Range<usize>, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|message| self.error(span, message)).ok()
    }

    /// The errors, in the order of the file.
    pub fn take_errors(&mut self) -> Vec<Diagnostic> {
        self.errors.sort_by_key(|error| error.place.line);
        self.errors.dedup_by(|a, b| a.place.line == b.place.line && a.message == b.message);
        std::mem::take(&mut self.errors)
    }

    /// Records that the item is of the wrong type.
    pub(super) fn expected<T>(&mut self, item: &Item, wanted: &str) -> Option<T> {
        let found = match item.get_ref() {
            DeValue::Array(_) => "an array".to_owned(),
            DeValue::Table(_) => "a table".to_owned(),
            _ => quoted(&self.text[item.span()]),
        };
        self.error(&item.span(), format_args!("expected {wanted}, found {found}"));
        None
    }

    /// A text. A number or the like stands for itself, exactly as it is typed.
    pub(super) fn text(&mut self, item: Item<'a>) -> Option<Cow<'a, str>> {
        let typed = &self.text[item.span()];
        match item.get_ref() {
            DeValue::Array(_) | DeValue::Table(_) => self.expected(&item, "text in quotes"),
            // The parser leaves it to whoever reads an integer to refuse one such as `0x`.
            DeValue::Integer(digits) if digits.as_str().is_empty() || !typed.is_ascii() => {
                self.expected(&item, "text in quotes")
            }
            // The file's own CRLF is read as LF. Only before decoding can it be told from `\r\n`.
            DeValue::String(_) if typed.contains('\r') => {
                let with_lf = typed.replace("\r\n", "\n");
                Some(DeValue::parse(&with_lf).ok()?.get_ref().as_str()?.to_owned().into())
            }
            _ => match item.into_inner() {
                DeValue::String(text) => Some(text),
                _ => Some(typed.into()),
            },
        }
    }

    /// A text in quotes that stands for something else.
    pub fn parsed<T>(
        &mut self,
        item: Item<'a>,
        wanted: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Option<T> {
        if !item.get_ref().is_str() {
            return self.expected(&item, wanted);
        }
        let span = item.span();
        let text = self.text(item)?;
        self.check(&span, parse(&text))
    }

    pub fn number(
        &mut self,
        item: &Item,
        wanted: &str,
        is_allowed: impl FnOnce(f64) -> bool,
    ) -> Option<f64> {
        let number = match item.get_ref() {
            DeValue::Integer(digits) => {
                i128::from_str_radix(digits.as_str(), digits.radix()).ok().map(|it| it as f64)
            }
            DeValue::Float(digits) => digits.as_str().parse().ok(),
            _ => None,
        };
        match number {
            Some(number) if is_allowed(number) => Some(number),
            _ => self.expected(item, wanted),
        }
    }

    pub fn table(&mut self, item: Item<'a>, wanted: &str) -> Option<DeTable<'a>> {
        let span = item.span();
        match item.into_inner() {
            DeValue::Table(table) => Some(table),
            other => self.expected(&Spanned::new(span, other), wanted),
        }
    }

    pub(super) fn array(&mut self, item: Item<'a>, wanted: &str) -> Option<Vec<Item<'a>>> {
        let span = item.span();
        match item.into_inner() {
            DeValue::Array(items) => Some(items.into_iter().collect()),
            other => self.expected(&Spanned::new(span, other), wanted),
        }
    }
}

/// A table's keys and values, in the order of the file.
pub(crate) fn in_order(table: DeTable) -> Vec<(Spanned<Cow<str>>, Item)> {
    let mut entries: Vec<_> = table.into_iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    entries
}

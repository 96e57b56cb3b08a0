//! Writes a key's new value into a scenario's text.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use super::Placed;
use super::lists::{ItemChange, below_header, end_of_line, in_brackets};
use super::quote::{list_value, newline_of, text_value, word_value};
use crate::model::{ExpectationKey, Text, WantedExit};
use crate::text::{Splice, spliced};

/// What a scenario itself holds under one of those keys.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum InlineValue {
    Text(String),
    Exit(WantedExit),
    Paths(BTreeSet<String>),
    Files(FileTable),
}

pub(crate) type FileTable = BTreeMap<String, RowValue>;

/// What the table of `expected_files` holds for one path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum RowValue {
    Text(String),
    Folder,
    /// `{ from = "PATH" }`, which blessing keeps or removes but never writes.
    SideFile,
}

/// `None` for a text that lies in a side file.
pub(super) fn inline_text(text: &Text) -> Option<String> {
    let Text::Inline(text, _) = text else { return None };
    Some(String::from_utf8_lossy(text).into_owned())
}

impl RowValue {
    pub(super) fn of(text: &Text) -> Self {
        inline_text(text).map_or(Self::SideFile, Self::Text)
    }

    /// As TOML, on one line unless a `newline` is given.
    fn written(&self, newline: Option<&str>) -> String {
        match self {
            Self::Text(text) => newline.map_or_else(|| word_value(text), |it| text_value(text, it)),
            Self::Folder | Self::SideFile => "{}".to_owned(),
        }
    }
}

impl InlineValue {
    /// As TOML, on one line unless a `newline` is given.
    pub(super) fn written(&self, newline: Option<&str>) -> String {
        match (self, newline) {
            (Self::Text(text), Some(newline)) => text_value(text, newline),
            (Self::Text(text), None) => word_value(text),
            (Self::Exit(WantedExit::Code(code)), _) => code.to_string(),
            (Self::Exit(other), _) => word_value(&other.to_string()),
            (Self::Paths(paths), _) => list_value(paths),
            (Self::Files(_), _) => "{}".to_owned(),
        }
    }
}

/// A file in the table of `expected_files`.
#[derive(Clone, Debug)]
pub(crate) struct TableRow {
    pub path: String,
    /// The offset of its key.
    pub start: usize,
    pub value: Range<usize>,
    pub content: RowValue,
}

#[derive(Clone, Debug)]
pub(crate) enum KeyPlace {
    Value(Range<usize>),
    /// On a new line after the one that holds this offset.
    BelowLine(usize),
    /// At this offset within `{ … }`, between these separators.
    InBraces(usize, [&'static str; 2]),
    /// At this offset within `{}`.
    InEmptyBraces(usize),
    /// The table of `expected_files`, by its braces or its header.
    Table(Range<usize>, Vec<TableRow>),
    /// The array of `expected_removed`, and the path that each of its items stands for.
    Array(Range<usize>, Vec<Placed<String>>),
}

/// A new value for a key, and where it goes.
#[derive(Clone)]
pub(crate) struct KeyChange {
    pub key: ExpectationKey,
    pub place: KeyPlace,
    pub value: InlineValue,
}

/// The text with these changes made. New keys that go in one place keep their order.
pub(super) fn with_changes<'c>(text: &str, changes: impl Iterator<Item = &'c KeyChange>) -> String {
    let (mut splices, mut filled_braces) = (Vec::new(), HashSet::new());
    for KeyChange { key, place, value } in changes {
        splices.push(match *place {
            KeyPlace::InEmptyBraces(at) if !filled_braces.insert(at) => {
                KeyPlace::InBraces(at, [", ", ""]).splice(text, *key, value)
            }
            _ => place.splice(text, *key, value),
        });
    }
    splices.extend(filled_braces.into_iter().map(|at| (at..at, " ".to_owned())));
    spliced(text, splices)
}

impl KeyPlace {
    /// Whether the key has yet to be written.
    pub fn is_new(&self) -> bool {
        !matches!(self, Self::Value(_) | Self::Table(..) | Self::Array(..))
    }

    /// The part of the text that a change here may touch, unless it only adds a key.
    pub(super) fn extent(&self, text: &str) -> Option<Range<usize>> {
        match self {
            Self::Value(span) | Self::Array(span, _) => {
                Some(key_before(text, span.start).start..span.end)
            }
            Self::Table(span, _) if text[span.start..].starts_with('{') => Some(span.clone()),
            Self::Table(header, rows) => {
                Some(end_of_line(text, header.end)..end_of_line(text, rows.last()?.value.end))
            }
            Self::BelowLine(_) | Self::InBraces(..) | Self::InEmptyBraces(_) => None,
        }
    }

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
                    Self::InEmptyBraces(table.start + 1)
                }
                None => Self::InBraces(table.start + 1, [" ", ","]),
            },
            (_, Some(input)) => Self::BelowLine(input.end),
            (table, None) => Self::BelowLine(table.map_or(0, |header| header.start)),
        }
    }

    fn splice(&self, text: &str, key: ExpectationKey, new: &InlineValue) -> Splice {
        let (newline, name) = (newline_of(text), key.name());
        let is_in_braces = matches!(self, Self::InBraces(..) | Self::InEmptyBraces(_));
        let value = new.written((!is_in_braces).then_some(newline));
        match (self, new) {
            (Self::Table(span, rows), InlineValue::Files(files)) => {
                rewritten_table(text, span, rows, files)
            }
            (Self::Array(span, items), InlineValue::Paths(paths)) => {
                rewritten_array(text, span, items, paths)
            }
            (Self::Value(span) | Self::Table(span, _) | Self::Array(span, _), _) => {
                let written = key_before(text, span.start);
                if text[written.clone()].eq_ignore_ascii_case(name) {
                    return (span.clone(), value);
                }
                (
                    written.start..span.end,
                    format!("{name}{}{value}", &text[written.end..span.start]),
                )
            }
            (&Self::BelowLine(offset), _) => {
                let end = end_of_line(text, offset);
                (end..end, format!("{newline}{name} = {value}"))
            }
            (&Self::InEmptyBraces(at), _) => (at..at, format!(" {name} = {value}")),
            (&Self::InBraces(at, [before, after]), _) => {
                (at..at, format!("{before}{name} = {value}{after}"))
            }
        }
    }
}

/// The place of the name of the key whose value starts at this offset, within any quotes.
pub(super) fn key_before(text: &str, value: usize) -> Range<usize> {
    let is_in_name = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let to_end = text[..value].trim_end_matches(|c| !is_in_name(c));
    to_end.trim_end_matches(is_in_name).len()..to_end.len()
}

/// The table with these files. Each one that stays keeps its layout.
fn rewritten_table(
    text: &str,
    span: &Range<usize>,
    rows: &[TableRow],
    files: &FileTable,
) -> Splice {
    let (newline, is_in_braces) = (newline_of(text), text[span.start..].starts_with('{'));
    let change = |TableRow { path, start, value, content: old }: &TableRow| {
        let written = |new: &RowValue| {
            if new == old {
                text[*start..value.end].to_owned()
            } else {
                text[*start..value.start].to_owned() + &new.written(Some(newline))
            }
        };
        ItemChange { span: *start..value.end, new: files.get(path).map(written) }
    };
    let old_paths: HashSet<&String> = rows.iter().map(|row| &row.path).collect();
    let added = files.iter().filter(|(path, _)| !old_paths.contains(path)).map(|(path, new)| {
        format!("{} = {}", word_value(path), new.written((!is_in_braces).then_some(newline)))
    });
    let rewrite = if is_in_braces { in_brackets } else { below_header };
    rewrite(text, span, rows.iter().map(change).collect(), added.collect())
}

/// The array with these paths. Each one that stays keeps its place and its spelling.
fn rewritten_array(
    text: &str,
    span: &Range<usize>,
    items: &[Placed<String>],
    paths: &BTreeSet<String>,
) -> Splice {
    let change = |item: &Placed<String>| ItemChange {
        span: item.span.clone(),
        new: paths.contains(&item.value).then(|| text[item.span.clone()].to_owned()),
    };
    let old_paths: HashSet<&String> = items.iter().map(|item| &item.value).collect();
    let added = paths.iter().filter(|path| !old_paths.contains(path)).map(|path| word_value(path));
    in_brackets(text, span, items.iter().map(change).collect(), added.collect())
}

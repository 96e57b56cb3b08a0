//! The keys of one table of a scenario file: the top level, or a `[[case]]`.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::document::{Field, Item, Value};
use super::values::Reader;
use crate::model::Settings;
use crate::text::folded;

pub(super) const KEYS: [&str; 20] = [
    "problem",
    "input",
    "expected",
    "input_file",
    "expected_file",
    "expected_error",
    "expected_stderr",
    "args",
    "exit_code",
    "description",
    "tags",
    "compare",
    "ignore_case",
    "tolerance",
    "time_limit",
    "memory_limit",
    "skip",
    "xfail",
    "name",
    "case",
];

/// A value, and its place in the file.
pub(super) type Placed<T> = Option<(T, Range<usize>)>;

#[derive(Default)]
pub(super) struct Keys<'a> {
    pub problem: Placed<Arc<str>>,
    pub input: Placed<Cow<'a, str>>,
    pub input_file: Placed<Cow<'a, str>>,
    pub args: Placed<Arc<[String]>>,
    pub expected: Placed<Cow<'a, str>>,
    pub expected_file: Placed<Cow<'a, str>>,
    pub expected_error: Placed<Cow<'a, str>>,
    pub expected_stderr: Placed<Cow<'a, str>>,
    pub exit_code: Option<i32>,
    pub description: Option<Arc<str>>,
    /// In lower case.
    pub tags: Option<Arc<[String]>>,
    pub settings: Settings,
    /// The place of `compare`, where a conflict with `tolerance` is reported.
    pub compare_span: Range<usize>,
    /// The inner `None` is `false`, which overrides a default.
    pub skip: Option<Option<Arc<str>>>,
    pub xfail: Option<Option<Arc<str>>>,
    pub name: Placed<Cow<'a, str>>,
    pub cases: Placed<Vec<Item<'a>>>,
}

impl<'a> Keys<'a> {
    pub fn read(reader: &mut Reader<'a>, fields: Vec<Field<'a>>) -> Self {
        let mut keys = Self::default();
        reader.for_each_key(fields, &KEYS, |reader, key, item| keys.set(reader, key, item));
        keys
    }

    fn set(&mut self, reader: &mut Reader<'a>, key: &str, item: Item<'a>) {
        let span = Some(item.span.clone());
        match key {
            "problem" => self.problem = reader.text(item).map(Arc::from).zip(span),
            "input" => self.input = reader.text(item).zip(span),
            "input_file" => self.input_file = reader.text(item).zip(span),
            "args" => self.args = reader.texts(item).map(Arc::from).zip(span),
            "expected" => self.expected = reader.text(item).zip(span),
            "expected_file" => self.expected_file = reader.text(item).zip(span),
            "expected_error" => self.expected_error = reader.text(item).zip(span),
            "expected_stderr" => self.expected_stderr = reader.text(item).zip(span),
            "exit_code" => {
                let is_code = |number: f64| f64::from(number as i32) == number;
                self.exit_code =
                    reader.number(&item, "a whole number", is_code).map(|code| code as i32);
            }
            "description" => self.description = reader.text(item).map(Arc::from),
            "tags" => {
                self.tags =
                    reader.texts(item).map(|tags| tags.iter().map(|tag| folded(tag)).collect())
            }
            "skip" => self.skip = reason(reader, item),
            "xfail" => self.xfail = reason(reader, item),
            "name" => self.name = reader.text(item).zip(span),
            "case" => self.cases = reader.tables(item).zip(span),
            _ => {
                if key == "compare" {
                    self.compare_span = item.span.clone();
                }
                reader.setting(&mut self.settings, key, item);
            }
        }
    }
}

fn reason<'a>(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Option<Arc<str>>> {
    match item.value {
        Value::Boolean(is_set) => Some(is_set.then(|| "no reason is given".into())),
        _ => reader.text(item).map(|reason| Some(reason.into())),
    }
}

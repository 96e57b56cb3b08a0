//! The types that keys have, and the settings that scenarios and `casebook.toml` share.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use toml::de::DeValue;

use super::declaration::{Keys, Shape, Value, keys};
use super::document::Item;
use super::reader::{Placed, Reader, in_order};
use crate::model::{Compare, LetterCase, Placeholders, Redaction, Redactions, Settings, Tolerance};
use crate::text::{Diagnostic, folded, parse_size, parse_time};

keys! {
    pub(crate) struct SettingKeys {
        /// What counts when texts are compared.
        compare: Compare,
        /// Whether letter case does not count.
        ignore_case: LetterCase,
        /// How far a number may be from the expected one.
        tolerance: Tolerance,
        /// Whether the input keeps its line ends and any BOM, and need not be UTF-8.
        raw_input: bool,
        /// CPU time, such as "2s" or "500ms".
        #[mistakes("timeout")]
        time_limit: Duration,
        /// Peak memory, such as "256MiB".
        memory_limit: Size,
    }
}

impl SettingKeys {
    pub fn settings(&self) -> Settings {
        Settings {
            compare: self.compare.as_ref().map(|it| it.value),
            tolerance: self.tolerance.as_ref().map(|it| it.value),
            letter_case: self.ignore_case.as_ref().map(|it| it.value),
            raw_input: self.raw_input.as_ref().map(|it| it.value),
            time_limit: self.time_limit.as_ref().map(|it| it.value),
            memory_limit: self.memory_limit.as_ref().map(|it| it.value.0),
        }
    }

    /// Why these cannot stand together in one table, if they cannot.
    pub fn conflict(&self, reader: &Reader) -> Option<Diagnostic> {
        let Placed { value: compare, span } = self.compare.as_ref()?;
        if self.tolerance.is_none() || compare.takes_tolerance() {
            return None;
        }
        let name = compare.name();
        let message =
            format!("`tolerance` compares tokens, which conflicts with `compare = \"{name}\"`");
        Some(reader.lines.error(span.clone(), message))
    }
}

/// Any value at all, for a key whose owner reads it later.
impl<'a> Value<'a> for Item<'a> {
    fn read(_: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        Some(item)
    }
}

impl<'a> Value<'a> for Cow<'a, str> {
    const SHAPE: Shape = Shape::Text;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        reader.text(item)
    }
}

impl<'a> Value<'a> for Arc<str> {
    const SHAPE: Shape = Shape::Text;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        reader.text(item).map(Arc::from)
    }
}

impl<'a> Value<'a> for Arc<[String]> {
    const SHAPE: Shape = Shape::Texts;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        let items = reader.array(item, "an array, in [brackets]")?;
        Some(items.into_iter().filter_map(|item| reader.text(item)).map(String::from).collect())
    }
}

/// A text, or an array of them.
#[derive(Default)]
pub(crate) struct OneOrMore(pub Vec<String>);

impl<'a> Value<'a> for OneOrMore {
    const SHAPE: Shape = Shape::OneOrMore;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        if item.get_ref().is_array() {
            Some(Self(<Arc<[String]>>::read(reader, item)?.to_vec()))
        } else {
            Some(Self(vec![reader.text(item)?.into_owned()]))
        }
    }
}

/// The tables under `[[double brackets]]`, which are read one at a time.
pub(crate) struct Tables<'a>(pub Vec<Item<'a>>);

impl<'a> Value<'a> for Tables<'a> {
    const SHAPE: Shape = Shape::Tables;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        reader.array(item, "tables under `[[double brackets]]`").map(Self)
    }

    /// `[[case]]` and `[[Case]]` in one file are meant as one array.
    fn merge(&mut self, second: Self) -> bool {
        self.0.extend(second.0);
        self.0.sort_by_key(|table| table.span().start);
        true
    }
}

impl<'a> Value<'a> for Redactions {
    const SHAPE: Shape = Shape::TextsByName;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        let mut redactions = Vec::new();
        for (key, item) in in_order(reader.table(item, "a table from names to expressions")?) {
            let name = reader.check(&key.span(), Placeholders::name_for(key.get_ref()));
            redactions.extend(reader.parsed(
                item,
                "an expression in single quotes",
                |expression| {
                    Redaction::new(name.unwrap_or_default(), expression).map_err(|why| {
                        format!("this is not a regular expression that casebook takes: {why}")
                    })
                },
            ));
        }
        Some(redactions.into_iter().map(Arc::new).collect())
    }
}

impl<'a> Value<'a> for bool {
    const SHAPE: Shape = Shape::Boolean;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        item.get_ref().as_bool().or_else(|| reader.expected(&item, "`true` or `false`"))
    }
}

impl<'a> Value<'a> for Compare {
    const SHAPE: Shape = Shape::Comparison;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        reader.parsed(item, "a comparison in quotes", str::parse)
    }
}

impl<'a> Value<'a> for LetterCase {
    const SHAPE: Shape = Shape::LetterCase;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        match item.get_ref() {
            DeValue::Boolean(true) => Some(Self::Ignored),
            DeValue::Boolean(false) => Some(Self::Counts),
            DeValue::String(text) if folded(text) == "ascii" => Some(Self::IgnoredInAscii),
            _ => reader.expected(&item, "`true`, `false` or \"ascii\""),
        }
    }
}

impl<'a> Value<'a> for Duration {
    const SHAPE: Shape = Shape::Quoted;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        reader.parsed(item, "a time with its unit, in quotes, such as \"2s\"", parse_time)
    }
}

pub(crate) struct Size(u64);

impl<'a> Value<'a> for Size {
    const SHAPE: Shape = Shape::Quoted;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        let wanted = "a size with its unit, in quotes, such as \"256MiB\"";
        reader.parsed(item, wanted, parse_size).map(Self)
    }
}

keys! {
    pub(super) struct BoundKeys<'a> {
        absolute: Item<'a>,
        relative: Item<'a>,
    }
}

impl<'a> Value<'a> for Tolerance {
    const SHAPE: Shape = Shape::Tolerance;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        let span = item.span();
        let wanted = "a number such as 1e-6, or { absolute = …, relative = … }";
        let tolerance = match item.get_ref() {
            DeValue::Table(table) if table.is_empty() => {
                Err("a tolerance needs `absolute`, `relative` or both")
            }
            DeValue::Table(table) => {
                let bounds = BoundKeys::read(reader, table.clone());
                let mut number = |bound: Option<Placed<Item>>| match bound {
                    Some(bound) => reader.number(&bound.value, "a number such as 1e-6", |_| true),
                    None => Some(0.0),
                };
                Ok(Self::new(number(bounds.absolute)?, number(bounds.relative)?))
            }
            DeValue::String(text) if text.contains(',') => {
                Err("this has a decimal comma; write a number with a point, and no quotes")
            }
            value => {
                let bound = reader.number(&item, wanted, |_| true)?;
                let has_exponent =
                    value.as_float().is_some_and(|it| it.as_str().contains(['e', 'E']));
                if has_exponent && bound > 1.0 {
                    let slip = "did you mean a negative exponent?";
                    reader.warn(&span, format!("a number may be wrong by {bound}; {slip}"));
                }
                Ok(Self::of_number(bound))
            }
        };
        let tolerance = reader.check(&span, tolerance)?;
        let tolerance =
            reader.check(&span, tolerance.ok_or("a tolerance must be finite and not negative"))?;
        if let Some(warning) = tolerance.warning() {
            reader.warn(&span, warning);
        }
        Some(tolerance)
    }
}

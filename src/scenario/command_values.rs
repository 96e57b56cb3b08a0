//! The types of the keys that set a program up, and that say what it must leave.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use toml::de::DeValue;

use super::declaration::{Keys, Shape, Value, keys};
use super::document::Item;
use super::filling::has_field;
use super::reader::{Placed, Reader, in_order};
use super::values::OneOrMore;
use crate::files::{Glob, IgnoreRule, IgnoreRules};
use crate::model::{Variable, WantedExit};
use crate::text::quoted;

impl<'a> Value<'a> for WantedExit {
    const SHAPE: Shape = Shape::ExitCode;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        if item.get_ref().is_str() {
            return reader.parsed(item, "a whole number", str::parse);
        }
        let is_whole = |number: f64| f64::from(number as i32) == number;
        reader.number(&item, "a whole number", is_whole).map(|number| Self::Code(number as i32))
    }
}

/// The value of `exit_code` in a scenario.
pub(super) enum WrittenExit {
    Known(WantedExit),
    /// A text with a row's field in it.
    Template(String),
}

impl<'a> Value<'a> for WrittenExit {
    const SHAPE: Shape = Shape::ExitCode;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        match item.get_ref().as_str() {
            Some(text) if has_field(text) => Some(Self::Template(text.to_owned())),
            _ => WantedExit::read(reader, item).map(Self::Known),
        }
    }
}

impl<'a> Value<'a> for Glob {
    const SHAPE: Shape = Shape::Quoted;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        reader.parsed(item, "a glob in quotes", str::parse)
    }
}

impl<'a> Value<'a> for IgnoreRules {
    const SHAPE: Shape = Shape::OneOrMore;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        let span = item.span();
        let texts = OneOrMore::read(reader, item)?.0;
        reader.check(&span, texts.iter().map(|text| text.parse::<IgnoreRule>()).collect())
    }
}

/// A path, or an array of them.
pub(super) struct WrittenPaths<'a>(pub Vec<Placed<Cow<'a, str>>>);

impl<'a> Value<'a> for WrittenPaths<'a> {
    const SHAPE: Shape = Shape::OneOrMore;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        let items =
            if item.get_ref().is_array() { reader.array(item, "an array")? } else { vec![item] };
        let placed = |item: Item<'a>| Some(Placed { span: item.span(), value: reader.text(item)? });
        Some(Self(items.into_iter().filter_map(placed).collect()))
    }
}

impl<'a> Value<'a> for Arc<[Variable]> {
    const SHAPE: Shape = Shape::TextsByName;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        let mut variables = Vec::new();
        for (key, item) in in_order(reader.table(item, "a table from names to values")?) {
            let is_removed = item.get_ref().as_bool() == Some(false);
            let value = if is_removed { None } else { Some(reader.text(item)?.into_owned()) };
            let name = key.get_ref().trim().to_owned();
            if name.is_empty()
                || name.contains(['=', '\0'])
                || value.iter().any(|it| it.contains('\0'))
            {
                reader.error(
                    &key.span(),
                    "a variable needs a name without `=`, and cannot hold a NUL",
                );
            }
            variables.push(Variable { name, value });
        }
        Some(variables.into())
    }
}

/// The value of `files` or `expected_files`.
pub(super) enum WrittenFiles<'a> {
    Folder(Cow<'a, str>),
    Table(Vec<WrittenFile<'a>>),
}

pub(super) struct WrittenFile<'a> {
    pub name: Placed<Cow<'a, str>>,
    pub value_span: Range<usize>,
    pub source: FileSource<'a>,
}

pub(super) enum FileSource<'a> {
    Text(Cow<'a, str>),
    From(Placed<Cow<'a, str>>),
    /// A folder, which may be empty.
    Folder,
}

keys! {
    pub(super) struct FromKeys<'a> {
        from: Cow<'a, str>,
    }
}

impl<'a> Value<'a> for WrittenFiles<'a> {
    const SHAPE: Shape = Shape::Files;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        if item.get_ref().is_str() {
            return reader.text(item).map(Self::Folder);
        }
        let mut files = Vec::new();
        for (key, item) in
            in_order(reader.table(item, "a folder in quotes, or a table from paths to texts")?)
        {
            let (name, value_span) =
                (Placed { span: key.span(), value: key.into_inner() }, item.span());
            let source = match item.get_ref() {
                DeValue::Table(table)
                    if table.keys().any(|key| key.get_ref().eq_ignore_ascii_case("from")) =>
                {
                    FromKeys::read(reader, table.clone()).from.map(FileSource::From)
                }
                DeValue::Table(table) if table.is_empty() => Some(FileSource::Folder),
                DeValue::Table(table) => {
                    let rest = table.keys().next().map_or("txt", |key| key.get_ref());
                    let example = quoted(format!("\"{}.{rest}\"", name.value));
                    let why = "expected a text, `{}` for a folder, or `{ from = \"PATH\" }`; a name with a dot needs quotes, as in";
                    reader.error(&name.span, format_args!("{why} {example}"));
                    None
                }
                value if name.value.ends_with('/') => {
                    if value.as_str() != Some("") {
                        reader.error(
                            &name.span,
                            "a name that ends in `/` is a folder, and has no text",
                        );
                    }
                    Some(FileSource::Folder)
                }
                _ => reader.text(item).map(FileSource::Text),
            };
            files.extend(source.map(|source| WrittenFile { name, value_span, source }));
        }
        Some(Self::Table(files))
    }
}

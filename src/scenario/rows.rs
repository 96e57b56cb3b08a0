//! Reads the data file of `for_each_row`, which is JSON or JSON Lines.
//!
//! `serde_json::Value` would round a long number, drop a repeated key, and lose each row's line.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::files;
use crate::text::{Diagnostic, LineIndex, Place, did_you_mean, json_pieces, quoted};

const MOST_ROWS: usize = 1_000_000;
const TOO_MANY: &str = "a data file holds at most a million rows";

pub(super) struct DataFile {
    path: Arc<Path>,
    text: String,
}

pub(super) enum RowsError {
    /// Why `rows_at` leads to no array.
    Pointer(String),
    File(Diagnostic),
}

impl DataFile {
    pub fn read(path: &Arc<Path>) -> Result<Self, Diagnostic> {
        let text = files::read_text(path).map_err(|why| why.diagnostic().in_side_file(path))?;
        Ok(Self { path: Arc::clone(path), text })
    }

    /// There is at least one row. `pointer` is the value of `rows_at`.
    pub fn rows(&self, pointer: Option<&str>) -> Result<impl Iterator<Item = Row<'_>>, RowsError> {
        let error_at = |line, why: &str| {
            RowsError::File(Diagnostic::at(Place::in_side_file(&self.path, line), why))
        };
        let not_json = |line, error| error_at(line, &format!("this is not JSON: {error}"));
        let lines = LineIndex::new(&self.text);
        let items: Vec<&RawValue> = if pointer.is_some() || self.text.trim_start().starts_with('[')
        {
            let whole = serde_json::from_str(&self.text)
                .map_err(|it: serde_json::Error| not_json(it.line().max(1), it))?;
            let array = array_at(whole, pointer.unwrap_or_default()).map_err(RowsError::Pointer)?;
            let items = array.deserialize_seq(Items);
            items.map_err(|_| error_at(1, TOO_MANY))?
        } else {
            let mut stream = serde_json::Deserializer::from_str(&self.text).into_iter();
            let items: Result<_, _> = stream.by_ref().take(MOST_ROWS + 1).collect();
            // A row that is cut short shows only in the line below, so the error is put at its start.
            items.map_err(|error| not_json(lines.line_of(stream.byte_offset()), error))?
        };
        if items.is_empty() {
            return Err(error_at(1, "the data file has no row"));
        } else if items.len() > MOST_ROWS {
            return Err(error_at(1, TOO_MANY));
        }
        let is_only_row = items.len() == 1;
        Ok(items.into_iter().map(move |item| {
            let offset = item.get().as_ptr().addr() - self.text.as_ptr().addr();
            let place = Place::in_side_file(&self.path, lines.line_of(offset));
            Row { fields: members_of(item), place, may_hold_rows: is_only_row && pointer.is_none() }
        }))
    }
}

/// Follows a JSON Pointer, as RFC 6901 defines that.
fn array_at<'d>(mut value: &'d RawValue, pointer: &str) -> Result<&'d RawValue, String> {
    let pointer = pointer.trim();
    if !pointer.is_empty() && !pointer.starts_with('/') {
        return Err(format!(
            "`rows_at` starts with a slash, as in {}",
            quoted(format!("/{pointer}"))
        ));
    }
    for step in pointer.split('/').skip(1) {
        let name = step.replace("~1", "/").replace("~0", "~");
        value =
            child(value, &name).map_err(|why| format!("`rows_at` leads to a value that {why}"))?;
    }
    if !value.get().starts_with('[') {
        return Err("`rows_at` leads to a value that is no array".to_owned());
    }
    Ok(value)
}

/// An object's field or an array's item. The error goes on from a sentence's subject.
fn child<'d>(parent: &'d RawValue, name: &str) -> Result<&'d RawValue, String> {
    if let Some(members) = members_of(parent) {
        return member(&members, name);
    }
    let item = || parent.deserialize_seq(Items).ok()?.get(name.parse::<usize>().ok()?).copied();
    item().ok_or_else(|| format!("has no field {}", quoted(name)))
}

type Member<'d> = (String, &'d RawValue);

fn member<'d>(members: &[Member<'d>], name: &str) -> Result<&'d RawValue, String> {
    let mut named = members.iter().filter(|(key, _)| key == name);
    match (named.next(), named.next()) {
        (Some((_, value)), None) => Ok(value),
        (Some(_), Some(_)) => Err(format!("has the field {} twice", quoted(name))),
        (None, _) => {
            let advice = did_you_mean(name, members.iter().map(|(key, _)| key.as_str()));
            Err(format!("has no field {}; {advice}", quoted(name)))
        }
    }
}

/// `None` for a value that is no object.
fn members_of(value: &RawValue) -> Option<Vec<Member<'_>>> {
    value.deserialize_map(Members).ok()
}

pub(super) struct Row<'d> {
    /// `None` if the row is no object.
    fields: Option<Vec<Member<'d>>>,
    pub place: Place,
    /// The row is the whole file, so `rows_at` may have been forgotten.
    may_hold_rows: bool,
}

impl Row<'_> {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(self.place.clone(), message)
    }

    /// A string's text, or any other value as JSON without spaces. In `a.b`, `b` is a field of `a`.
    pub fn field(&self, name: &str) -> Result<String, Diagnostic> {
        let fields = self.fields.as_ref().ok_or_else(|| self.error("the row is no JSON object"))?;
        let nested =
            |(outer, inner): (&str, &str)| inner.split('.').try_fold(member(fields, outer)?, child);
        let value =
            member(fields, name).or_else(|why| name.split_once('.').map_or(Err(why), nested));
        let json = value.map_err(|why| self.lacking(&why))?.get();
        if !json.starts_with('"') {
            return Ok(json_pieces(json).filter(|piece| !piece.trim_ascii().is_empty()).collect());
        }
        let not_text = |_| self.error(format!("the field {} is not Unicode text", quoted(name)));
        serde_json::from_str(json).map_err(not_text)
    }

    fn lacking(&self, why: &str) -> Diagnostic {
        let holds_objects =
            |json: &str| json.strip_prefix('[').is_some_and(|it| it.trim_start().starts_with('{'));
        let mut arrays = self.fields.iter().flatten().filter(|(_, it)| holds_objects(it.get()));
        match arrays.next().filter(|_| self.may_hold_rows) {
            Some((key, _)) => self.error(format!(
                "the file is one object; if the rows lie within it, add {}, or else mend the row, which {why}",
                quoted(format!("rows_at = \"/{key}\""))
            )),
            None => self.error(format!("the row {why}")),
        }
    }
}

/// Reads an array's items, and fails as soon as they are too many.
struct Items;

impl<'d> Visitor<'d> for Items {
    type Value = Vec<&'d RawValue>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'d>>(self, mut array: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = array.next_element()? {
            if items.len() == MOST_ROWS {
                return Err(Error::custom(TOO_MANY));
            }
            items.push(item);
        }
        Ok(items)
    }
}

/// Reads an object's members, each as often as it is written.
struct Members;

impl<'d> Visitor<'d> for Members {
    type Value = Vec<Member<'d>>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'d>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| object.next_entry().transpose()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::filling::Filling;

    fn data(text: &str) -> DataFile {
        DataFile { path: Path::new("data.json").into(), text: text.to_owned() }
    }

    #[test]
    fn a_field_is_put_in_once_and_other_braces_are_text() {
        let data = data(
            r#"{"a": "{b}\n", "b": [1.50, {"z": "x y", "a": 1e999}], "c d": null, "e": 1, "e": 2}"#,
        );
        let row = &data.rows(None).ok().unwrap().next().unwrap();
        let fill = |template| Filling::Row(row).fill(template).map_err(|error| error.message);
        assert_eq!(fill("{a}{b}").unwrap(), "{b}\n[1.50,{\"z\":\"x y\",\"a\":1e999}]");
        assert_eq!(
            fill(r#"{"k":{c d}} {b.1.z} {{a}} { a } {1} {"#).unwrap(),
            r#"{"k":null} x y {a} { a } {1} {"#
        );
        assert_eq!(fill("{e}").unwrap_err(), "the row has the field `e` twice");
    }

    #[test]
    fn more_than_a_million_rows_are_refused() {
        for text in ["1\n".repeat(MOST_ROWS + 1), format!("[{}1]", "1,".repeat(MOST_ROWS))] {
            let error = data(&text).rows(None).err();
            assert!(matches!(error, Some(RowsError::File(why)) if why.message == TOO_MANY));
        }
    }
}

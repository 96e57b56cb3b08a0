//! Compares two texts as JSON values.
//!
//! `serde_json::Value` would round a long number and drop a repeated key, and either could hide a
//! difference. So serde_json only splits the text here, and numbers stay as they are written.

use std::fmt::{self, Write};

use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::compare::fold;
use crate::model::{Settings, Tolerance};
use crate::text::{clipped, counted, quoted};

const DEEPEST: usize = 500;

pub(super) enum Json<'a> {
    /// A number, `true`, `false` or `null`.
    Word(&'a str),
    Text(String),
    List(Vec<Json<'a>>),
    /// In the order of the keys.
    Object(Vec<(String, Json<'a>)>),
}

impl<'a> Json<'a> {
    pub fn parse(text: &'a [u8]) -> serde_json::Result<Self> {
        Self::of(serde_json::from_slice(text)?, 0)
    }

    fn of(raw: &'a RawValue, depth: usize) -> serde_json::Result<Self> {
        let (text, inner) = (raw.get(), |raw| Self::of(raw, depth + 1));
        if depth > DEEPEST {
            return Err(Error::custom(format_args!("it is nested more than {DEEPEST} deep")));
        }
        Ok(match text.as_bytes().first() {
            Some(b'"') => Self::Text(serde_json::from_str(text)?),
            Some(b'[') => {
                let items: Vec<&RawValue> = serde_json::from_str(text)?;
                Self::List(items.into_iter().map(inner).collect::<Result<_, _>>()?)
            }
            Some(b'{') => {
                let Members(mut members) = serde_json::from_str(text)?;
                members.sort_by(|a, b| a.0.cmp(&b.0));
                let member = |(key, raw)| Ok((key, inner(raw)?));
                Self::Object(members.into_iter().map(member).collect::<serde_json::Result<_>>()?)
            }
            _ => Self::Word(text),
        })
    }

    /// The value with one item on each line, for a diff.
    pub fn laid_out(&self) -> String {
        let mut text = String::new();
        self.lay_out(&mut text, 0);
        text + "\n"
    }

    fn lay_out(&self, out: &mut String, depth: usize) {
        let (items, brackets): (Vec<_>, _) = match self {
            Self::Word(word) => return out.push_str(word),
            Self::Text(text) => return out.push_str(&in_quotes(text)),
            Self::List(items) => (items.iter().map(|item| (None, item)).collect(), ['[', ']']),
            Self::Object(members) => {
                (members.iter().map(|(key, item)| (Some(key), item)).collect(), ['{', '}'])
            }
        };
        out.push(brackets[0]);
        // Commas are left out, as a new last item would otherwise change the line above it too.
        for (key, item) in &items {
            let key = key.map(|key| in_quotes(key) + ": ").unwrap_or_default();
            let _ = write!(out, "\n{}{key}", "  ".repeat(depth + 1));
            item.lay_out(out, depth + 1);
        }
        if !items.is_empty() {
            let _ = write!(out, "\n{}", "  ".repeat(depth));
        }
        out.push(brackets[1]);
    }

    fn in_short(&self) -> String {
        match self {
            Self::Word(word) => quoted(word),
            Self::Text(text) => quoted(in_quotes(text)),
            Self::List(items) => format!("a list of {}", counted(items.len(), "item")),
            Self::Object(_) => "an object".to_owned(),
        }
    }
}

fn in_quotes(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub(super) struct JsonMismatch {
    /// As jq writes it, such as `.items[2].name`. It is empty for the whole value.
    pub path: String,
    pub why: String,
}

impl JsonMismatch {
    fn new(why: String) -> Self {
        Self { path: String::new(), why }
    }

    fn under_key(self, key: &str) -> Self {
        let is_plain = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || c == '_');
        let key = if is_plain { key.to_owned() } else { in_quotes(key) };
        Self { path: format!(".{}{}", clipped(&key, 60), self.path), ..self }
    }
}

/// The first difference. Each value that is near enough is made the expected one, so that a diff of
/// the two shows only what counts.
pub(super) fn first_mismatch<'a>(
    expected: &Json<'a>,
    actual: &mut Json<'a>,
    settings: &Settings,
) -> Option<JsonMismatch> {
    let tolerance = settings.tolerance.unwrap_or(Tolerance { absolute: 0.0, relative: 0.0 });
    let letter_case = settings.letter_case.unwrap_or_default();
    let mut first = None;
    match (expected, &mut *actual) {
        (Json::Word(wanted), Json::Word(found))
            if wanted == found || tolerance.accepts(wanted.as_bytes(), found.as_bytes()) =>
        {
            *found = wanted
        }
        (Json::Text(wanted), Json::Text(found))
            if fold(letter_case, wanted.as_bytes()) == fold(letter_case, found.as_bytes()) =>
        {
            found.clone_from(wanted)
        }
        (Json::List(wanted), Json::List(found)) => {
            for (index, (wanted, found)) in wanted.iter().zip(&mut *found).enumerate() {
                let placed =
                    |it: JsonMismatch| JsonMismatch { path: format!("[{index}]{}", it.path), ..it };
                first = first.or(first_mismatch(wanted, found, settings).map(placed));
            }
            if first.is_none() && wanted.len() != found.len() {
                let why =
                    format!("expected {}, got {}", counted(wanted.len(), "item"), found.len());
                first = Some(JsonMismatch::new(why));
            }
        }
        (Json::Object(wanted), Json::Object(found)) => {
            let mut found = found.iter_mut().peekable();
            let about = |key: &str, why: &str| JsonMismatch::new(why.to_owned()).under_key(key);
            let extra = |key: &str| about(key, "this key is not expected, or is repeated");
            for (key, wanted) in wanted {
                while let Some((other, _)) = found.next_if(|(other, _)| other < key) {
                    first.get_or_insert_with(|| extra(other));
                }
                first = first.or(match found.next_if(|(other, _)| other == key) {
                    Some((_, found)) => {
                        first_mismatch(wanted, found, settings).map(|it| it.under_key(key))
                    }
                    None => Some(about(key, "this key is missing")),
                });
            }
            first = first.or(found.next().map(|(other, _)| extra(other)));
        }
        _ => {
            let why = format!("expected {}, got {}", expected.in_short(), actual.in_short());
            first = Some(JsonMismatch::new(why));
        }
    }
    first
}

/// An object's keys and values, with any key that is repeated.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path_of_mismatch(expected: &str, actual: &str, tolerance: f64) -> Option<String> {
        let [expected, mut actual] =
            [expected, actual].map(|it| Json::parse(it.as_bytes()).unwrap());
        let settings =
            Settings { tolerance: Tolerance::new(tolerance, 0.0), ..Settings::default() };
        first_mismatch(&expected, &mut actual, &settings).map(|it| it.path)
    }

    #[test]
    fn only_the_values_count() {
        for (expected, actual, path) in [
            (r#"{"a": [1, "é"], "b": null}"#, r#" {"b":null,"a":[1.0e0,"\u00e9"]}"#, None),
            (r#"{"a": [1, {"b c": 2}]}"#, r#"{"a": [1, {"b c": 3}]}"#, Some(r#".a[1]."b c""#)),
            ("[1, 2]", "[2, 1]", Some("[0]")),
            ("[1]", "[1, 1]", Some("")),
            ("1", r#""1""#, Some("")),
            ("{}", "[]", Some("")),
            (r#"{"b": 1}"#, r#"{"a": 1, "b": 1}"#, Some(".a")),
            (r#"{"b": null}"#, "{}", Some(".b")),
            (r#"{"a": 1}"#, r#"{"a": 1, "a": 1}"#, Some(".a")),
            ("100000000000000000000000", "100000000000000000000001", Some("")),
        ] {
            assert_eq!(path_of_mismatch(expected, actual, 0.0).as_deref(), path, "{actual}");
        }
        assert_eq!(path_of_mismatch("[1.0, 2]", "[1.1, 2.2]", 0.1).as_deref(), Some("[1]"));
    }

    #[test]
    fn endless_nesting_is_refused() {
        assert!(Json::parse(("[".repeat(100_000) + &"]".repeat(100_000)).as_bytes()).is_err());
    }
}

//! Compares two texts as JSON values.
//!
//! `serde_json::Value` would round a long number and drop a repeated key, and either could hide a
//! difference. So serde_json only checks the text and reads its scalars here, and numbers stay as
//! they are written.

use serde::de::{Deserialize, Error};
use serde_json::value::RawValue;

use super::texts::fold;
use crate::model::{LetterCase, Settings, Tolerance};
use crate::text::{clipped, counted, json_string, quoted};

const DEEPEST: usize = 500;

/// Deeper items are indented no further, or a laid-out value would grow with its depth times its size.
const DEEPEST_INDENT: usize = 16;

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
        let checked: &RawValue = serde_json::from_slice(text)?;
        Reader { rest: checked.get() }.value(0)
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
            Self::Text(text) => return out.push_str(&json_string(text)),
            Self::List(items) => (items.iter().map(|item| (None, item)).collect(), ['[', ']']),
            Self::Object(members) => {
                (members.iter().map(|(key, item)| (Some(key), item)).collect(), ['{', '}'])
            }
        };
        out.push(brackets[0]);
        // Commas are left out, as a new last item would otherwise change the line above it too.
        for (key, item) in &items {
            start_line(out, depth + 1);
            if let Some(key) = key {
                out.push_str(&json_string(key));
                out.push_str(": ");
            }
            item.lay_out(out, depth + 1);
        }
        if !items.is_empty() {
            start_line(out, depth);
        }
        out.push(brackets[1]);
    }

    fn in_short(&self) -> String {
        match self {
            Self::Word(word) => quoted(word),
            Self::Text(text) => quoted(json_string(text)),
            Self::List(items) => format!("a list of {}", counted(items.len(), "item")),
            Self::Object(_) => "an object".to_owned(),
        }
    }
}

fn start_line(out: &mut String, depth: usize) {
    out.push('\n');
    out.extend(std::iter::repeat_n("  ", depth.min(DEEPEST_INDENT)));
}

/// Goes once through a text that is known to be JSON. Asking serde_json for the raw items of each list
/// would read every item again for each list that it is in.
struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn value(&mut self, depth: usize) -> serde_json::Result<Json<'a>> {
        if depth > DEEPEST {
            return Err(Error::custom(format_args!("it is nested more than {DEEPEST} deep")));
        }
        if self.take('[') {
            let mut items = Vec::new();
            while !self.take(']') {
                items.push(self.value(depth + 1)?);
                self.take(',');
            }
            Ok(Json::List(items))
        } else if self.take('{') {
            let mut members: Vec<(String, Json)> = Vec::new();
            while !self.take('}') {
                let key = self.scalar()?;
                self.take(':');
                members.push((key, self.value(depth + 1)?));
                self.take(',');
            }
            members.sort_by(|a, b| a.0.cmp(&b.0));
            Ok(Json::Object(members))
        } else if self.rest.starts_with('"') {
            self.scalar().map(Json::Text)
        } else {
            self.scalar().map(|word: &RawValue| Json::Word(word.get()))
        }
    }

    /// Skips any spaces, and then the sign if that comes next.
    fn take(&mut self, sign: char) -> bool {
        self.rest = self.rest.trim_ascii_start();
        let Some(rest) = self.rest.strip_prefix(sign) else { return false };
        self.rest = rest;
        true
    }

    fn scalar<T: Deserialize<'a>>(&mut self) -> serde_json::Result<T> {
        let mut values = serde_json::Deserializer::from_str(self.rest).into_iter();
        let value = values.next().unwrap_or_else(|| Err(Error::custom("a value is missing")))?;
        self.rest = &self.rest[values.byte_offset()..];
        Ok(value)
    }
}

pub(super) struct JsonMismatch {
    /// As jq writes it, such as `.items[2].name`. It is empty for the whole value.
    pub path: String,
    pub why: String,
}

/// The first difference. Each value that is near enough is made the expected one, so that a diff of
/// the two shows only what counts.
pub(super) fn first_mismatch<'a>(
    expected: &Json<'a>,
    actual: &mut Json<'a>,
    settings: &Settings,
) -> Option<JsonMismatch> {
    let mut comparison = Comparison {
        tolerance: settings.tolerance.unwrap_or(Tolerance { absolute: 0.0, relative: 0.0 }),
        letter_case: settings.letter_case.unwrap_or_default(),
        path: Vec::new(),
        first: None,
    };
    comparison.compare(expected, actual);
    comparison.first
}

enum Segment<'e> {
    Index(usize),
    Key(&'e str),
}

impl Segment<'_> {
    fn text(&self) -> String {
        match *self {
            Self::Index(index) => format!("[{index}]"),
            Self::Key(key) => {
                let is_plain =
                    !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || c == '_');
                let key = if is_plain { key.to_owned() } else { json_string(key) };
                format!(".{}", clipped(&key, 60))
            }
        }
    }
}

struct Comparison<'e> {
    tolerance: Tolerance,
    letter_case: LetterCase,
    /// The way to the values that are being compared.
    path: Vec<Segment<'e>>,
    first: Option<JsonMismatch>,
}

impl<'e> Comparison<'e> {
    fn compare<'a>(&mut self, expected: &'e Json<'a>, actual: &mut Json<'a>) {
        let Self { tolerance, letter_case, .. } = *self;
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
                    self.compare_at(Segment::Index(index), wanted, found);
                }
                if wanted.len() != found.len() {
                    self.note(None, || {
                        format!("expected {}, got {}", counted(wanted.len(), "item"), found.len())
                    });
                }
            }
            (Json::Object(wanted), Json::Object(found)) => self.compare_members(wanted, found),
            _ => self.note(None, || {
                format!("expected {}, got {}", expected.in_short(), actual.in_short())
            }),
        }
    }

    fn compare_at<'a>(
        &mut self,
        segment: Segment<'e>,
        expected: &'e Json<'a>,
        actual: &mut Json<'a>,
    ) {
        self.path.push(segment);
        self.compare(expected, actual);
        self.path.pop();
    }

    fn compare_members<'a>(
        &mut self,
        wanted: &'e [(String, Json<'a>)],
        found: &mut [(String, Json<'a>)],
    ) {
        let extra = || "this key is not expected, or is repeated".to_owned();
        let mut found = found.iter_mut().peekable();
        for (key, wanted) in wanted {
            while let Some((other, _)) = found.next_if(|(other, _)| other < key) {
                self.note(Some(other), extra);
            }
            match found.next_if(|(other, _)| other == key) {
                Some((_, found)) => self.compare_at(Segment::Key(key), wanted, found),
                None => self.note(Some(key), || "this key is missing".to_owned()),
            }
        }
        if let Some((other, _)) = found.next() {
            self.note(Some(other), extra);
        }
    }

    /// Keeps a difference in the current value, or at one of its keys, if it is the first.
    fn note(&mut self, key: Option<&str>, why: impl FnOnce() -> String) {
        if self.first.is_none() {
            let last = key.map(Segment::Key);
            let path = self.path.iter().chain(&last).map(Segment::text).collect();
            self.first = Some(JsonMismatch { path, why: why() });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path_of_mismatch(expected: &str, actual: &str, tolerance: f64) -> Option<String> {
        let [expected, mut actual] =
            [expected, actual].map(|text| Json::parse(text.as_bytes()).unwrap());
        let settings =
            Settings { tolerance: Tolerance::new(tolerance, 0.0), ..Settings::default() };
        first_mismatch(&expected, &mut actual, &settings).map(|found| found.path)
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
    fn punctuation_counts_only_outside_strings() {
        let text = " {\t\"]\" :\r\n[ ] , \"\\\",\":[-1e999,true ,{ },\"}\",null\n] } ";
        let laid_out = "{\n  \"\\\",\": [\n    -1e999\n    true\n    {}\n    \"}\"\n    null\n  ]\n  \"]\": []\n}\n";
        assert_eq!(Json::parse(text.as_bytes()).unwrap().laid_out(), laid_out);
        for wrong in ["", "[1,]", "[1 2]", r#"{"a" 1}"#, "[1]]", r#"["\ud800"]"#] {
            assert!(Json::parse(wrong.as_bytes()).is_err(), "{wrong}");
        }
    }

    #[test]
    fn a_laid_out_value_does_not_grow_with_its_depth() {
        let length = |depth: usize| {
            let text = "[".repeat(depth) + &"1,".repeat(10_000) + "1" + &"]".repeat(depth);
            Json::parse(text.as_bytes()).unwrap().laid_out().len()
        };
        assert!(length(DEEPEST) < 2 * length(20));
    }

    #[test]
    fn endless_nesting_is_refused() {
        assert!(Json::parse(("[".repeat(100_000) + &"]".repeat(100_000)).as_bytes()).is_err());
    }
}

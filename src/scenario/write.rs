//! Writes a new scenario of one case.

use std::fmt::Write;

use super::Settings;
use super::quote::{text_value, word_value};
use crate::units::{write_size, write_time};

pub(crate) enum DraftText<'a> {
    /// With CRLF already read as LF.
    Inline(&'a str),
    /// The name of a side file.
    File(&'a str),
}

pub(crate) struct Draft<'a> {
    pub problem: &'a str,
    pub description: Option<&'a str>,
    pub settings: Settings,
    pub input: DraftText<'a>,
    pub expected: DraftText<'a>,
}

impl Draft<'_> {
    pub fn to_toml(&self) -> String {
        let Settings { compare, tolerance, ignore_case, time_limit, memory_limit } = self.settings;
        let text = |key: &str, text: &DraftText| match text {
            DraftText::Inline(text) => format!("{key} = {}\n", text_value(text, "\n")),
            DraftText::File(name) => format!("{key}_file = {}\n", word_value(name)),
        };
        let mut toml = String::new();
        for (key, value) in [
            ("problem", Some(word_value(self.problem))),
            ("description", self.description.map(word_value)),
            ("compare", compare.map(|compare| word_value(compare.name()))),
            ("ignore_case", ignore_case.map(|ignore| ignore.to_string())),
            ("tolerance", tolerance.map(|tolerance| tolerance.to_string())),
            ("time_limit", time_limit.map(|time| word_value(&write_time(time)))),
            ("memory_limit", memory_limit.map(|bytes| word_value(&write_size(bytes)))),
        ] {
            if let Some(value) = value {
                let _ = writeln!(toml, "{key} = {value}");
            }
        }
        toml + &text("input", &self.input) + &text("expected", &self.expected)
    }
}

/// A name that is safe as part of a file's name, and not hidden.
pub(crate) fn file_stem(name: &str) -> String {
    let words =
        name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let stem: String =
        words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(60).collect();
    if stem.is_empty() { "case".to_owned() } else { stem }
}

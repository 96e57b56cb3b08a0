//! Writes a new scenario of one case.

use super::quote::{list_value, stored_form, text_value, word_value};
use super::{Keys, Reader, SettingKeys};
use crate::model::{LetterCase, Settings};
use crate::text::{write_size, write_time};

pub(crate) enum DraftText<'a> {
    /// The text as a solver should get it.
    Inline(&'a str),
    /// The name of a side file.
    File(&'a str),
    /// This whole rejection is expected in place of an output. The settings must have no comparison.
    Rejection(&'a str),
}

pub(crate) struct Draft<'a> {
    pub problem: &'a str,
    pub description: Option<&'a str>,
    pub settings: Settings,
    pub args: &'a [String],
    pub input: DraftText<'a>,
    pub expected: DraftText<'a>,
}

impl<'a> Draft<'a> {
    pub fn new(problem: &'a str, input: DraftText<'a>, expected: DraftText<'a>) -> Self {
        let (description, settings, args) = Default::default();
        Self { problem, description, settings, args, input, expected }
    }

    pub fn to_toml(&self) -> String {
        let text = |key: &str, text: &DraftText| match text {
            DraftText::Inline(text) => {
                let stored = stored_form(text, self.settings.line_ends());
                format!("{key} = {}\n", text_value(&stored, "\n"))
            }
            DraftText::File(name) => format!("{key}_file = {}\n", word_value(name)),
            DraftText::Rejection(message) => {
                format!("{key}_error = {}\ncompare = \"lines\"\n", word_value(message))
            }
        };
        [
            line("problem", Some(word_value(self.problem))),
            line("description", self.description.map(word_value)),
            settings_lines(&self.settings),
            line("args", (!self.args.is_empty()).then(|| list_value(self.args))),
            text("input", &self.input),
            text("expected", &self.expected),
        ]
        .concat()
    }
}

/// Whether a scenario holds nothing that a draft of its case would leave out, such as a comment.
pub(crate) fn is_plain_draft(text: &str) -> bool {
    let (reader, table) = Reader::parse(text);
    let is_written = |key: &str| {
        let key = key.trim_end_matches("_file");
        ["problem", "description", "args", "input", "expected"].contains(&key)
            || SettingKeys::default().slot(key).is_some()
    };
    let is_in_value = |at: usize| table.values().any(|value| value.span().contains(&at));
    reader.errors.is_empty()
        && !table.is_empty()
        && table.keys().all(|key| is_written(key.get_ref()))
        && text.match_indices('#').all(|(at, _)| is_in_value(at))
}

fn settings_lines(settings: &Settings) -> String {
    let ignore_case = settings.letter_case.map(|letter_case| match letter_case {
        LetterCase::Counts => "false",
        LetterCase::Ignored => "true",
        LetterCase::IgnoredInAscii => "\"ascii\"",
    });
    [
        line("compare", settings.compare.map(|compare| word_value(compare.name()))),
        line("ignore_case", ignore_case),
        line("tolerance", settings.tolerance),
        line("time_limit", settings.time_limit.map(|time| word_value(&write_time(time)))),
        line("memory_limit", settings.memory_limit.map(|bytes| word_value(&write_size(bytes)))),
    ]
    .concat()
}

fn line(key: &str, value: Option<impl std::fmt::Display>) -> String {
    value.map_or(String::new(), |value| format!("{key} = {value}\n"))
}

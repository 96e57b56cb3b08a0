//! Reads and rewrites an outcome file, which holds what one case prints and how it ends.

use std::borrow::Cow;
use std::ops::Range;

use super::declaration::{Keys, keys};
use super::place::{InlineValue, key_before};
use super::quote::newline_of;
use super::reader::{Placed, Reader};
use super::stated::{NewValue, Statement};
use super::table::quoting_of;
use crate::model::{ExpectationKey, WantedExit};
use crate::text::{BOM, Diagnostic, count_lines, line_end, line_start, spliced};

keys! {
    struct OutcomeKeys<'a> {
        #[mistakes("output", "stdout", "expected_output")]
        expected: Cow<'a, str>,
        #[mistakes("error")]
        expected_error: Cow<'a, str>,
        #[mistakes("stderr")]
        expected_stderr: Cow<'a, str>,
        #[mistakes("status")]
        exit_code: WantedExit,
    }
}

/// The keys that the file has, each with the place of its value.
fn values_in<'a>(text: &'a str) -> (Reader<'a>, Vec<(ExpectationKey, Placed<InlineValue>)>) {
    let (mut reader, table) = Reader::parse(text);
    let keys = OutcomeKeys::read(&mut reader, table);
    let of_text = |it: Placed<Cow<str>>| it.map(|text| InlineValue::Text(text.into_owned()));
    let values = [
        (ExpectationKey::Output, keys.expected.map(of_text)),
        (ExpectationKey::Rejection, keys.expected_error.map(of_text)),
        (ExpectationKey::Stderr, keys.expected_stderr.map(of_text)),
        (ExpectationKey::ExitCode, keys.exit_code.map(|it| it.map(InlineValue::Exit))),
    ];
    (reader, values.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
}

pub(super) fn read(text: &str) -> Result<Vec<Statement>, Vec<Diagnostic>> {
    let (mut reader, values) = values_in(text);
    if !reader.errors.is_empty() {
        return Err(reader.take_errors());
    }
    let statement = |(key, Placed { value, span }): (_, Placed<InlineValue>)| {
        let stated = if let InlineValue::Text(text) = &value { text } else { "" };
        let quoting = quoting_of(&reader, &span, stated);
        let count = if quoting.keeps_lines { count_lines(stated.as_bytes()).max(1) } else { 1 };
        let lines = quoting.line..quoting.line + count;
        Statement { key, value, lines: vec![lines] }
    };
    Ok(values.into_iter().map(statement).collect())
}

/// The file with these values. Its comments and its other keys stay as they are.
pub(super) fn rewritten(
    text: &str,
    new_values: &[NewValue],
    usual_newline: &'static str,
) -> String {
    let newline = if text.contains('\n') { newline_of(text) } else { usual_newline };
    let (old_values, mut splices, mut added) = (values_in(text).1, Vec::new(), String::new());
    for NewValue { key, value } in new_values {
        let old = old_values.iter().find(|(old_key, _)| old_key == key).map(|(_, old)| old);
        match (old, value) {
            (Some(old), Some(new)) => splices.push((old.span.clone(), new.written(Some(newline)))),
            (Some(old), None) => splices.push((extent_of_key(text, &old.span), String::new())),
            (None, Some(new)) => {
                added += &format!("{} = {}{newline}", key.name(), new.written(Some(newline)))
            }
            (None, None) => {}
        }
    }
    let mut text = spliced(text, splices);
    if !added.is_empty() && !text.trim_start_matches(BOM).is_empty() && !text.ends_with('\n') {
        text += newline;
    }
    text + &added
}

/// A key with its value, and with its line end unless a comment comes first.
fn extent_of_key(text: &str, value: &Range<usize>) -> Range<usize> {
    let line = line_start(text.as_bytes(), key_before(text, value.start).start);
    let start = text.len() - text[line..].trim_start_matches(BOM).len();
    let end = line_end(text.as_bytes(), value.end);
    match text[value.end..end].find('#') {
        Some(comment) => start..value.end + comment,
        None => start..text.len().min(end + 1),
    }
}

#[cfg(test)]
#[test]
fn rewriting_keeps_comments_line_ends_and_a_bom() {
    let new = |key, text: Option<&str>| NewValue {
        key,
        value: text.map(|text| InlineValue::Text(text.to_owned())),
    };
    let old = "\u{feff}\"Exit-Code\" = 3 # why\r\nexpected_error = '''\r\nno\r\n'''\r\nexpected = 1 # kept";
    let values = [
        new(ExpectationKey::ExitCode, None),
        new(ExpectationKey::Rejection, None),
        new(ExpectationKey::Output, Some("2")),
        new(ExpectationKey::Stderr, Some("a\n")),
    ];
    let wanted =
        "\u{feff}# why\r\nexpected = \"2\" # kept\r\nexpected_stderr = '''\r\na\r\n'''\r\n";
    assert_eq!(rewritten(old, &values, "\n"), wanted);
}

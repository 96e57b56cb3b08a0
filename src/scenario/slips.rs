//! Names the slips behind a syntax error, which the parser notices only by their effects.

use toml::de::DeTable;

use super::document::SyntaxError;
use crate::text::{BOM, line_end, line_start};

pub(super) fn likely_cause(text: &str, error: &SyntaxError) -> Option<String> {
    let bytes = text.as_bytes();
    let offset = error.span.start.min(text.len());
    let line = &text[line_start(bytes, offset)..line_end(bytes, offset)];
    let line = line.trim_start_matches(BOM).trim_matches([' ', '\t', '\r']);
    let outside_strings = line.split(['"', '\'']).next().unwrap_or_default();
    let value = line.split_once('=').map(|(_, value)| value.trim());
    let is_header = line.starts_with('[') && DeTable::parse(line).is_ok();
    let is_value = |value: &str| DeTable::parse(&format!("key = {value}")).is_ok();
    let has_decimal_comma = |window: &[u8]| matches!(window, [b'0'..=b'9', b',', b'0'..=b'9']);
    let is_open = |quotes: &&str| text.matches(quotes).count() % 2 == 1;
    let opens_one_line = |value: &str| {
        ["\"", "'"]
            .iter()
            .any(|quote| value.starts_with(quote) && value.matches(quote).count() == 1)
    };
    let cause = if line.starts_with("```") || line.starts_with("~~~") {
        "this is a Markdown fence; delete the line, and keep only what is inside the fences"
    } else if value.is_some_and(|value| value.starts_with('`')) {
        "these are Markdown's backticks; write the text between '''"
    } else if outside_strings.contains('\u{a0}') {
        "the line has a no-break space"
    } else if line.contains(['“', '”', '‘', '’']) {
        "these are curly quotes, and TOML needs straight quotes"
    } else if value.is_some_and(opens_one_line) {
        "the quote is not closed on its line; a text of several lines goes between '''"
    } else if outside_strings.contains('=')
        && outside_strings.as_bytes().windows(3).any(has_decimal_comma)
    {
        "this looks like a decimal comma; write a point, or put text in quotes"
    } else if let Some(quotes) = ["'''", "\"\"\""].into_iter().find(is_open) {
        return Some(format!("is a {quotes} missing? ({})", error.message));
    } else if is_header && line.starts_with("[[") {
        "this list is written above in another way; give each of its items such a header"
    } else if is_header {
        "this table is defined above already; put all its keys under one header"
    } else if value.is_some_and(|it| !it.starts_with(['"', '\'', '[', '{']) && !is_value(it)) {
        "text needs quotes around it, or ''' if it has several lines"
    } else {
        return None;
    };
    Some(cause.to_owned())
}

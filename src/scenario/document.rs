//! Parses a file that is within the limits with the `toml` crate, and explains a syntax error.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use crate::text::{BOM, line_end, line_start};

/// A case takes about 2 KiB while its file is run, so these two bound the memory of any file.
const MOST_TABLES: usize = 1_000_000;
const MOST_TOKENS: usize = 40_000_000;
/// Parsing takes up to fifty times a file's size in memory. So in a larger file than this the tokens
/// are counted first, and the start is tried alone in case the file is not TOML at all.
const SMALL_FILE: usize = 64 << 10;

/// A value with its place. For a table that has a header, the place is the header.
pub(crate) type Item<'a> = Spanned<DeValue<'a>>;

pub(super) struct SyntaxError {
    pub span: Range<usize>,
    pub message: String,
}

pub(super) fn parse(text: &str) -> Result<DeTable<'_>, SyntaxError> {
    if text.len() > SMALL_FILE {
        check_large_file(text)?;
    }
    parse_whole(text)
}

fn parse_whole(text: &str) -> Result<DeTable<'_>, SyntaxError> {
    // The parser works in passes, so the first error that it meets need not be the file's first.
    let (table, errors) = DeTable::parse_recoverable(text);
    let start = |error: &&toml::de::Error| error.span().map_or(text.len(), |span| span.start);
    match errors.iter().min_by_key(start) {
        None => Ok(table.into_inner()),
        Some(error) => {
            let span = error.span().unwrap_or_default();
            Err(SyntaxError { span, message: error.message().to_owned() })
        }
    }
}

fn check_large_file(text: &str) -> Result<(), SyntaxError> {
    const TOKENS_TRIED_ALONE: usize = 1000;
    let mut tables = 0;
    let mut depth = 0_usize;
    let mut is_line_start = true;
    let mut has_tried_start = false;
    for (number, token) in Source::new(text).lex().enumerate() {
        let span = token.span().start()..token.span().end();
        let kind = token.kind();
        match kind {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => {
                tables += usize::from(is_line_start || kind == TokenKind::LeftCurlyBracket);
                depth += 1;
            }
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                depth = depth.saturating_sub(1);
            }
            _ => {}
        }
        is_line_start = kind == TokenKind::Newline && depth == 0;
        if is_line_start && number > TOKENS_TRIED_ALONE && !has_tried_start {
            parse_whole(&text[..span.end])?;
            has_tried_start = true;
        }
        if tables > MOST_TABLES || number > MOST_TOKENS {
            let message = "a file holds at most a million cases, and 40 million TOML tokens";
            return Err(SyntaxError { span, message: message.to_owned() });
        }
    }
    Ok(())
}

/// Names the slip behind a syntax error, which the parser notices only by its effects.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_than_a_million_cases_are_refused() {
        let text = format!("case = [{}]", "{},".repeat(MOST_TABLES + 1));
        assert!(parse(&text).err().unwrap().message.contains("at most a million cases"));
    }

    #[test]
    fn a_large_file_is_refused_by_its_start_only_if_that_is_wrong() {
        assert!(check_large_file(&"1 2\n".repeat(100_000)).is_err_and(|it| it.span.start < 4));
        let case = "[[case]]\nargs = [\n'[',\n# ]\n]\ninput = '''\n[\n'''\n";
        assert!(parse(&case.repeat(5000)).is_ok());
    }
}

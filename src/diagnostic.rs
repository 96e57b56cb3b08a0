//! An error in one of the user's TOML files, with its place.

use std::fmt;
use std::ops::Range;

use crate::files::ReadError;
use crate::text::{Snippet, count_newlines, did_you_mean, line_end, line_start, quoted, visible};

#[derive(Clone, Debug)]
pub(crate) struct Diagnostic {
    pub message: String,
    pub line: usize,
    pub snippet: Option<Box<Snippet>>,
}

impl Diagnostic {
    /// About a file as a whole.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), line: 1, snippet: None }
    }

    pub fn unreadable(error: &ReadError) -> Self {
        let line = if let ReadError::NotUtf8 { line } = error { *line } else { 1 };
        Self { line, ..Self::new(format!("cannot read the file: {error}")) }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.line, visible(&self.message))?;
        self.snippet
            .iter()
            .flat_map(|snippet| snippet.lines())
            .try_for_each(|line| write!(f, "\n  {line}"))
    }
}

/// A TOML file's text, indexed so that a file of many cases finds all their lines in linear time.
pub(crate) struct Source<'a> {
    text: &'a str,
    /// The line ends before each block but the first.
    newlines_before: Vec<usize>,
}

const BLOCK: usize = 4096;

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Self {
        let running_total = |total: &mut usize, block| {
            *total += count_newlines(block);
            Some(*total)
        };
        Self {
            text,
            newlines_before: text.as_bytes().chunks_exact(BLOCK).scan(0, running_total).collect(),
        }
    }

    pub fn line_of(&self, offset: usize) -> usize {
        let block = offset / BLOCK;
        let before = block.checked_sub(1).map_or(0, |previous| self.newlines_before[previous]);
        1 + before + count_newlines(&self.text.as_bytes()[block * BLOCK..offset])
    }

    pub fn error(&self, span: Range<usize>, message: impl Into<String>) -> Diagnostic {
        // An error at the very end belongs to the last line that has something on it.
        let offset = span.start.min(self.text.trim_end().len());
        let line = self.line_of(offset);
        let snippet = Snippet::at_offset(self.text.as_bytes(), line, offset, span.len());
        Diagnostic { message: message.into(), line, snippet: Some(Box::new(snippet)) }
    }

    pub fn parse<T: serde::Deserialize<'a>>(&self) -> Result<T, Diagnostic> {
        toml::from_str(self.text).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            let hint = self.likely_cause(span.start).map(|cause| format!("; {cause}"));
            self.error(span, reword(error.message()) + &hint.unwrap_or_default())
        })
    }

    /// Slips that the parser notices only by their effects.
    fn likely_cause(&self, offset: usize) -> Option<String> {
        let (bytes, offset) = (self.text.as_bytes(), offset.min(self.text.len()));
        let line = &self.text[line_start(bytes, offset)..line_end(bytes, offset)];
        let outside_strings = line.split(['"', '\'']).next().unwrap_or_default();
        if outside_strings.contains('\u{a0}') {
            return Some("the line has a no-break space".to_owned());
        }
        if outside_strings.contains(['“', '”', '‘', '’']) {
            return Some("TOML needs straight quotes".to_owned());
        }
        let is_open = |quotes: &&str| self.text.matches(quotes).count() % 2 == 1;
        ["'''", "\"\"\""].into_iter().find(is_open).map(|quotes| format!("is a {quotes} missing?"))
    }
}

/// Puts serde's messages in TOML's terms, and makes a suggestion of a list of known keys.
fn reword(message: &str) -> String {
    const LONGEST: usize = 300;
    if let Some(rest) = message.strip_prefix("unknown field `")
        && let Some((key, known)) = rest.rsplit_once("`, expected ")
    {
        let suggestion = did_you_mean(key, known.split('`').skip(1).step_by(2));
        return format!("unknown key {}; {suggestion}", quoted(key));
    }
    let message = message
        .replace("missing field", "missing key")
        .replace("map, expected a sequence", "map, expected an array, or `[[double brackets]]`")
        .replace("a sequence", "an array, in [brackets]")
        .replace("sequence", "array")
        .replace("type: map", "type: table");
    match message.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("{}…", &message[..cut]),
        None => message,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_found_across_blocks() {
        let text = "1234567\n".repeat(BLOCK);
        let source = Source::new(&text);
        for offset in [0, 7, 8, BLOCK - 1, BLOCK, 3 * BLOCK + 9, text.len()] {
            assert_eq!(source.line_of(offset), offset / 8 + 1);
        }
    }
}

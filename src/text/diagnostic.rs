//! An error in one of the user's files, with its place.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::{Snippet, count_newlines, visible};

/// A line to look at.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    /// `None` for the scenario or the transcript itself. A side file's path is absolute.
    pub side_file: Option<Arc<Path>>,
    pub line: usize,
}

impl Place {
    pub fn in_own_file(line: usize) -> Self {
        Self { side_file: None, line }
    }

    pub fn in_side_file(path: &Arc<Path>, line: usize) -> Self {
        Self { side_file: Some(Arc::clone(path)), line }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Diagnostic {
    pub message: String,
    pub place: Place,
    pub snippet: Option<Arc<Snippet>>,
    /// It follows from any misspelling of that key, and is then not worth showing.
    pub is_about_missing_key: bool,
}

impl Diagnostic {
    /// About a file as a whole.
    pub fn new(message: impl Into<String>) -> Self {
        Self::at_line(None, message)
    }

    pub fn at(place: Place, message: impl Into<String>) -> Self {
        Self { message: message.into(), place, snippet: None, is_about_missing_key: false }
    }

    /// About a line, or about the file as a whole if there is none.
    pub fn at_line(line: Option<usize>, message: impl Into<String>) -> Self {
        Self::at(Place::in_own_file(line.unwrap_or(1)), message)
    }

    /// This error, as one at the same line of a side file.
    pub fn in_side_file(self, path: &Arc<Path>) -> Self {
        Self { place: Place::in_side_file(path, self.place.line), ..self }
    }

    /// This error, with a reason added to its message.
    pub fn because(&self, reason: impl fmt::Display) -> Self {
        Self { message: format!("{}: {reason}", self.message), ..self.clone() }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place.line, visible(&self.message))?;
        self.snippet
            .iter()
            .flat_map(|snippet| snippet.lines())
            .try_for_each(|line| write!(f, "\n  {line}"))
    }
}

/// A file's text, indexed so that a file of many cases finds all their lines in linear time.
pub(crate) struct LineIndex<'a> {
    text: &'a str,
    /// The line ends before each block but the first.
    newlines_before: Vec<usize>,
}

const BLOCK: usize = 4096;

impl<'a> LineIndex<'a> {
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
        let snippet = Snippet::at_offset(self.text.as_bytes(), line, offset, span.len(), 60);
        Diagnostic { snippet: Some(Arc::new(snippet)), ..Diagnostic::at_line(Some(line), message) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_found_across_blocks() {
        let text = "1234567\n".repeat(BLOCK);
        let source = LineIndex::new(&text);
        for offset in [0, 7, 8, BLOCK - 1, BLOCK, 3 * BLOCK + 9, text.len()] {
            assert_eq!(source.line_of(offset), offset / 8 + 1);
        }
    }
}

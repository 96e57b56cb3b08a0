//! Errors that point into a spec or into an input.

use std::ops::Range;

use crate::files::ReadError;
use crate::model::SpecSource;
use crate::run::RunError;
use crate::text::{Diagnostic, LineIndex, visible};

/// The most rows, and the most numbers and letters, that an input may have.
pub(super) const MOST_ITEMS: usize = 10_000_000;

/// What is wrong at some place of a text.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub span: Range<usize>,
    pub message: String,
}

impl Fault {
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }

    pub fn in_text(self, text: &str) -> Diagnostic {
        LineIndex::new(text).error(self.span, self.message)
    }

    pub fn in_spec(self, source: &SpecSource) -> SpecError {
        // Blank lines in place of the file's own give the error its true line number.
        let SpecSource { text, origin, lines_before, .. } = source;
        let span = self.span.start + lines_before..self.span.end + lines_before;
        let diagnostic = Self { span, ..self }.in_text(&("\n".repeat(*lines_before) + text));
        SpecError::Wrong { origin: origin.clone(), diagnostic }
    }
}

/// Where and how an input differs from what its spec allows.
#[derive(Debug, thiserror::Error)]
#[error("it breaks the spec at line {0}")]
pub(crate) struct Breach(pub(super) Diagnostic);

#[derive(Debug, thiserror::Error)]
pub(crate) enum SpecError {
    #[error("cannot read the spec {}: {error}", visible(file))]
    Unreadable { file: String, error: ReadError },
    #[error("{}:{diagnostic}", visible(origin))]
    Wrong { origin: String, diagnostic: Diagnostic },
}

impl From<SpecError> for RunError {
    fn from(error: SpecError) -> Self {
        Self::Unusable(error.to_string())
    }
}

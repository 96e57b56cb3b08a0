//! A solver's rejection of its input.

use std::fmt;

/// Why an input is not valid, and where.
///
/// It displays as `line 2, column 5: message`, which is the text that a scenario's
/// `expected_error` is looked for in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputError {
    message: String,
    position: Option<(usize, usize)>,
}

impl InputError {
    /// An error with no position. [`Tokens`](crate::Tokens) makes errors that have one.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), position: None }
    }

    /// Places the error at a line and column, both counted from 1.
    #[must_use]
    pub fn at(self, line: usize, column: usize) -> Self {
        Self { position: Some((line, column)), ..self }
    }

    /// The cause, without the position.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The line and column, if the error has a place.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.position
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((line, column)) = self.position {
            write!(f, "line {line}, column {column}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for InputError {}

//! A solver's rejection of its input.

use std::fmt;

/// Why an input is not valid, and where.
///
/// It displays as `line 2, column 5: message`, or as the message alone if it has no position. A
/// scenario's `expected_error` is looked for in that text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputError {
    message: String,
    position: Option<(usize, usize)>,
    /// The solver never looked at the input, so this must not count as a rejection of it.
    pub(crate) is_about_args: bool,
}

impl InputError {
    /// An error with no position. [`Tokens`](crate::Tokens) makes errors that have one.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), position: None, is_about_args: false }
    }

    pub(crate) fn args_not_taken() -> Self {
        let message = "this solver takes no `args`; register it with `with_args_fn`, or give it `solve_with_args`";
        Self { is_about_args: true, ..Self::new(message) }
    }

    /// An error that displays as this text. A position at its start is taken as the error's own.
    pub(crate) fn displaying_as(text: String) -> Self {
        let placed = || {
            let (line, rest) = text.strip_prefix("line ")?.split_once(", column ")?;
            let (column, message) = rest.split_once(": ")?;
            let error = Self::new(message).at(line.parse().ok()?, column.parse().ok()?);
            (error.to_string() == text).then_some(error)
        };
        placed().unwrap_or_else(|| Self::new(text))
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

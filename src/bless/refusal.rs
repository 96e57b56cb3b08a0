//! Why a case is not blessed.

use crate::files::ChangeError;
use crate::scenario::EditError;

#[derive(Clone)]
pub(super) enum Refusal {
    /// Blessing does not do this. The case keeps its verdict.
    Rule(String),
    /// A file changed or cannot be written, so the run cannot be trusted.
    Fault(String),
    /// Nothing is written after Ctrl-C, and the case counts as not run.
    Interrupted,
}

impl From<EditError> for Refusal {
    fn from(error: EditError) -> Self {
        match error {
            EditError::Write(error) => error.into(),
            EditError::Changed => Self::Fault(error.to_string()),
            EditError::Garbled | EditError::TooLarge => Self::Rule(error.to_string()),
        }
    }
}

impl From<ChangeError> for Refusal {
    fn from(error: ChangeError) -> Self {
        match error {
            ChangeError::HardLinked(_) => Self::Rule(error.to_string()),
            _ => Self::Fault(error.to_string()),
        }
    }
}

impl From<&str> for Refusal {
    fn from(rule: &str) -> Self {
        Self::Rule(rule.to_owned())
    }
}

pub(super) fn as_text(content: &[u8]) -> Result<&str, Refusal> {
    str::from_utf8(content).map_err(|_| "the output is not UTF-8".into())
}

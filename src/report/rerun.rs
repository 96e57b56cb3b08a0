//! Commands that the user can paste.

use crate::exec::shell_word;

/// The command that runs one case again, around the case's name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rerun {
    pub before: String,
    /// Empty, or starting with a space.
    pub after: String,
}

impl Rerun {
    pub fn of(&self, case: &str) -> String {
        let guard = if case.starts_with('-') { "./" } else { "" };
        format!("{} {}{}", self.before, shell_word(format!("{guard}{case}")), self.after)
    }
}

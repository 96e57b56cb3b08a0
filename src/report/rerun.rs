//! Commands that the user can paste.

use crate::sys;
use crate::text::is_printable;

/// The text as one word of a command, for the system's shell.
pub(crate) fn shell_word(word: impl AsRef<[u8]>) -> String {
    sys::quote_word(word.as_ref(), is_printable(word.as_ref()))
}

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

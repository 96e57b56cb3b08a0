//! Writes to the two standard streams.

use std::io::{self, Write};

use super::Colour;
use crate::run::Label;
use crate::text::{visible_lines, wrapped};

/// Writes to standard output. Unlike `print!`, it does not panic on a closed pipe.
pub(crate) fn print(text: impl AsRef<[u8]>) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_ref())?;
    stdout.flush()
}

/// Writes to standard error, where a failure has nowhere left to be reported.
pub(crate) fn eprint(text: impl AsRef<[u8]>) {
    let _ = io::stderr().write_all(text.as_ref());
}

/// Tells the user things on standard error.
#[derive(Clone, Copy, Default)]
pub(crate) struct Notifier {
    pub colour: Colour,
    /// GitHub Actions reads the log, so no text may look like one of its commands.
    pub is_for_github: bool,
}

impl Notifier {
    /// Writes `label: message`, with the message made safe.
    pub fn notify(self, label: Label, message: &str) {
        let palette = self.colour.for_stderr();
        let (word, style) = match label {
            Label::Error => ("error", palette.bad),
            Label::Warning => ("warning", palette.notice),
            Label::Note => ("note", palette.notice),
            Label::Status(word) => (word, palette.notice),
        };
        let mut text = format!("{style}{word}:{style:#} {}\n", visible_lines(message.as_bytes()));
        // Further lines are snippets and commands, which breaking would spoil.
        if let Some((width, _)) = terminal_size::terminal_size_of(io::stderr())
            && let Some((first, rest)) = text.split_once('\n')
        {
            text = format!("{}\n{rest}", wrapped(first, width.0.into(), 2));
        }
        eprint(self.guarded(text));
    }

    /// Breaks anything that GitHub would take for a command: `::` at the start of a line, after any
    /// whitespace, and the older `##[` anywhere.
    pub fn guarded(self, text: String) -> String {
        if !self.is_for_github {
            return text;
        }
        let guard = |line: &str| {
            let is_command = line.trim_start().starts_with("::");
            if is_command { line.replacen("::", r"\::", 1) } else { line.to_owned() }
        };
        text.replace("##[", r"##\[").split_inclusive('\n').map(guard).collect()
    }
}

//! Writes to the two standard streams.

use std::io::{self, Write};

use super::{Colour, Palette};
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
    pub fn notify(self, label: Label, message: &str) {
        let mut text = notice(label, message, &self.colour.for_stderr());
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

/// `label: message`, with the message made safe.
fn notice(label: Label, message: &str, palette: &Palette) -> String {
    let (word, style) = match label {
        Label::Error => ("error", palette.bad),
        Label::Warning => ("warning", palette.notice),
        Label::Note => ("note", palette.notice),
        Label::Status(word) => (word, palette.notice),
    };
    format!("{style}{word}:{style:#} {}\n", visible_lines(message.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_notice_gives_no_command_to_a_terminal_or_to_github() {
        let text = notice(Label::Note, "\x1b[2J a::b\n  ::error::x ##[y]", &Palette::default());
        assert_eq!(text, "note: ␛[2J a::b\n  ::error::x ##[y]\n");
        assert_eq!(Notifier::default().guarded(text.clone()), text);
        let for_github = Notifier { is_for_github: true, ..Notifier::default() };
        assert_eq!(for_github.guarded(text), "note: ␛[2J a::b\n  \\::error::x ##\\[y]\n");
    }
}

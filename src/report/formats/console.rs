//! The two standard streams: a report on one, and progress and notices on the other.

use std::fmt;
use std::io::{self, IsTerminal};

use super::progress::{Progress, takes_escape_codes};
use crate::report::{Notifier, eprint, print};
use crate::run::{Event, RunError, Sink};
use crate::text::{SharedBytes, visible_lines};

/// Writes standard output in large pieces, and around the progress bar.
pub(crate) struct Console {
    unwritten: String,
    progress: Progress,
    notifier: Notifier,
    error: Option<io::Error>,
}

impl Console {
    pub fn new(notifier: Notifier) -> Self {
        Self { unwritten: String::new(), progress: Progress::new(), notifier, error: None }
    }

    pub fn without_progress(notifier: Notifier) -> Self {
        Self { progress: Progress::default(), ..Self::new(notifier) }
    }

    /// Adds to standard output. The text may wait for the next flush.
    pub fn add(&mut self, text: &str) {
        self.unwritten += text;
        if self.unwritten.len() > 64 << 10 && text.ends_with('\n') {
            self.write_out("");
        }
    }

    /// Writes to standard output at once.
    pub fn show(&mut self, text: &str) -> io::Result<()> {
        self.add(text);
        self.progress.hide();
        self.flush()
    }

    /// Writes a solution's output as it is, or made safe if that is to a terminal.
    pub fn show_answer(text: &SharedBytes) -> io::Result<()> {
        if !io::stdout().is_terminal() {
            return print(text);
        }
        let line_end = if text.is_empty() || text.ends_with(b"\n") { "" } else { "\n" };
        print(visible_lines(&text.with_lf()) + line_end)
    }

    pub fn show_progress(&mut self, share_done: f64, activity: &str) {
        self.progress.show(share_done, activity);
    }

    /// Makes room for the next round of `--watch`. A report that goes to a file or a pipe is a log,
    /// and keeps every round.
    pub fn clear_screen() {
        /// This leaves the lines that have scrolled away, as they are the user's own.
        const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";
        eprint(if io::stdout().is_terminal() && takes_escape_codes() {
            CLEAR_SCREEN
        } else {
            "\n"
        });
    }

    /// Writes what has been added, and then a line that is meant as a command for GitHub.
    pub(super) fn write_out(&mut self, command: &str) {
        let text = self.notifier.guarded(std::mem::take(&mut self.unwritten)) + command;
        if !text.is_empty() && self.error.is_none() {
            self.progress.hide();
            self.error = print(text).err();
        }
    }

    pub(super) fn flush(&mut self) -> io::Result<()> {
        self.write_out("");
        self.error.take().map_or(Ok(()), Err)
    }
}

impl fmt::Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.add(text);
        Ok(())
    }
}

/// By itself the console shows only notices, which is all that work without cases needs.
impl Sink for Console {
    fn event(&mut self, event: &Event) -> Result<(), RunError> {
        match *event {
            Event::Notice(label, message) => {
                self.write_out("");
                self.progress.hide();
                self.notifier.notify(label, message);
            }
            // An error must not be written onto the progress bar.
            Event::Ended { .. } => self.progress.hide(),
            _ => {}
        }
        Ok(())
    }
}

//! The two standard streams: a report on one, and progress and notices on the other.

use std::fmt;
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use crate::report::{Notifier, eprint, print};
use crate::run::{Event, RunError, Sink};
use crate::sys;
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

const DELAY: Duration = Duration::from_millis(400);
const INTERVAL: Duration = Duration::from_millis(80);
const ERASE_LINE: &str = "\r\x1b[K";

/// Whether standard error is a terminal that can move its cursor.
fn takes_escape_codes() -> bool {
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    io::stderr().is_terminal() && !is_dumb && sys::enable_escape_codes()
}

/// A progress bar, on a terminal, once the work has proved long. The default is never drawn.
///
/// indicatif pads its line to the terminal's full width. The `^C` of an interruption then starts a
/// new line, and the bar is left on the screen above the report. This one leaves room for that.
#[derive(Default)]
struct Progress {
    /// When to draw it next.
    due: Option<Instant>,
    is_drawn: bool,
}

impl Progress {
    fn new() -> Self {
        Self { due: takes_escape_codes().then(|| Instant::now() + DELAY), is_drawn: false }
    }

    fn show(&mut self, share_done: f64, message: &str) {
        if self.due.is_none_or(|due| Instant::now() < due) {
            return;
        }
        let bar = "=".repeat((20.0 * share_done.min(1.0)) as usize);
        let columns =
            terminal_size::terminal_size_of(io::stderr()).map_or(80, |(width, _)| width.0);
        let line = format!("[{bar:<20}] {message}");
        let line: String = line.chars().take(columns.saturating_sub(6).into()).collect();
        eprint(format!("{ERASE_LINE}{line}"));
        self.due = Some(Instant::now() + INTERVAL);
        self.is_drawn = true;
    }

    /// Takes the bar down until it is next shown, so that something else can be written.
    fn hide(&mut self) {
        if std::mem::take(&mut self.is_drawn) {
            eprint(ERASE_LINE);
        }
    }
}

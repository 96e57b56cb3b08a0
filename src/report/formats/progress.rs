//! A progress bar, on a terminal, once the work has proved long.
//!
//! indicatif pads its line to the terminal's full width. The `^C` of an interruption then starts a
//! new line, and the bar is left on the screen above the report. This one leaves room for that.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use crate::report::notifier::eprint;
use crate::sys;

const DELAY: Duration = Duration::from_millis(400);
const INTERVAL: Duration = Duration::from_millis(80);
const ERASE_LINE: &str = "\r\x1b[K";

/// Whether standard error is a terminal that can move its cursor.
pub(crate) fn takes_escape_codes() -> bool {
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    io::stderr().is_terminal() && !is_dumb && sys::enable_escape_codes()
}

/// The default is never drawn.
#[derive(Default)]
pub(crate) struct Progress {
    /// When to draw it next.
    due: Option<Instant>,
    is_drawn: bool,
}

impl Progress {
    pub fn new() -> Self {
        Self { due: takes_escape_codes().then(|| Instant::now() + DELAY), is_drawn: false }
    }

    pub fn show(&mut self, share_done: f64, message: &str) {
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
    pub fn hide(&mut self) {
        if std::mem::take(&mut self.is_drawn) {
            eprint(ERASE_LINE);
        }
    }
}

//! A progress bar, on a terminal, once the work has proved long.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use super::eprint;
use crate::sys;

const DELAY: Duration = Duration::from_millis(400);
const INTERVAL: Duration = Duration::from_millis(80);
const ERASE_LINE: &str = "\r\x1b[K";

pub(crate) struct Progress {
    /// When to draw it next. `None` if there is to be no bar.
    due: Option<Instant>,
    is_drawn: bool,
}

impl Progress {
    pub fn new(wanted: bool) -> Self {
        let can_erase = || {
            std::env::var_os("TERM").is_none_or(|term| term != "dumb") && sys::enable_escape_codes()
        };
        let is_shown = wanted && io::stderr().is_terminal() && can_erase();
        Self { due: is_shown.then(|| Instant::now() + DELAY), is_drawn: false }
    }

    pub fn show(&mut self, done: usize, total: usize, message: impl FnOnce() -> String) {
        if self.due.is_none_or(|due| Instant::now() < due) {
            return;
        }
        let bar = "=".repeat((20 * done / total.max(1)).min(20));
        // The terminal's `^C` must fit on the line too, or the line could not be erased after it.
        let columns = terminal_size::terminal_size_of(io::stderr())
            .map_or(80, |(width, _)| usize::from(width.0));
        let line: String =
            format!("[{bar:<20}] {}", message()).chars().take(columns.saturating_sub(6)).collect();
        eprint(format!("{ERASE_LINE}{line}"));
        (self.due, self.is_drawn) = (Some(Instant::now() + INTERVAL), true);
    }

    /// Takes the bar down until it is next shown, so that something else can be written.
    pub fn hide(&mut self) {
        if std::mem::take(&mut self.is_drawn) {
            eprint(ERASE_LINE);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.hide();
    }
}

//! A progress bar, on a terminal, once the work has proved long.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const DELAY: Duration = Duration::from_millis(400);

pub(crate) struct Progress {
    /// `None` if there is to be no bar.
    due: Option<Instant>,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(wanted: bool) -> Self {
        Self {
            due: (wanted && std::io::stderr().is_terminal()).then(|| Instant::now() + DELAY),
            bar: None,
        }
    }

    pub fn show(&mut self, done: usize, total: usize, message: impl FnOnce() -> String) {
        if self.due.is_none_or(|due| Instant::now() < due) {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("[{bar:30}] {wide_msg}");
            let style =
                style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
            let bar = ProgressBar::new(total as u64).with_style(style);
            bar.with_position(done as u64).with_finish(ProgressFinish::AndClear)
        });
        bar.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64);
        });
        bar.set_message(message());
    }

    /// Takes the bar down while something else is written.
    pub fn aside<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    pub fn clear(&mut self) {
        (self.due, self.bar) = (None, None);
    }
}

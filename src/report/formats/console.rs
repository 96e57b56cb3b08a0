//! The sink for the two standard streams: a report on one, and progress and notices on the other.

use std::collections::HashSet;
use std::fmt;
use std::io::{self, IsTerminal};

use super::progress::{Progress, takes_escape_codes};
use crate::cli::solve::explanation::draw_explanation;
use crate::report::notifier::{Notifier, eprint, print};
use crate::run::{Event, Label, RunError, Sink};
use crate::text::visible_lines;

/// This leaves the lines that have scrolled away, as they are the user's own.
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// One of the forms that `--format` chooses among.
pub(crate) trait Report {
    fn write(&mut self, event: &Event, out: &mut Output);

    /// What to add to the progress bar's count of cases.
    fn progress_remark(&self) -> String {
        String::new()
    }
}

/// Standard output, written in large pieces and around the progress bar.
pub(crate) struct Output {
    unwritten: String,
    progress: Progress,
    notifier: Notifier,
    error: Option<io::Error>,
}

impl Output {
    pub fn add(&mut self, text: &str) {
        self.unwritten += text;
        if self.unwritten.len() > 64 << 10 && text.ends_with('\n') {
            self.write_out("");
        }
    }

    /// Writes what has been added, and then a line that is meant as a command for GitHub.
    pub fn write_out(&mut self, command: &str) {
        let text = self.notifier.guarded(std::mem::take(&mut self.unwritten)) + command;
        if !text.is_empty() && self.error.is_none() {
            self.progress.hide();
            self.error = print(text).err();
        }
    }

    pub fn notify(&mut self, label: Label, message: &str) {
        self.write_out("");
        self.progress.hide();
        self.notifier.notify(label, message);
    }

    fn flush(&mut self) -> io::Result<()> {
        self.write_out("");
        self.error.take().map_or(Ok(()), Err)
    }
}

impl fmt::Write for Output {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.add(text);
        Ok(())
    }
}

pub(crate) struct Console {
    /// A subcommand that runs no cases has none.
    pub report: Option<Box<dyn Report>>,
    out: Output,
    faults_told: HashSet<String>,
    /// A class has too many faults to tell as they come, and its report has them all.
    is_class: bool,
}

impl Console {
    pub fn new(notifier: Notifier) -> Self {
        let out =
            Output { unwritten: String::new(), progress: Progress::new(), notifier, error: None };
        Self { report: None, out, faults_told: HashSet::new(), is_class: false }
    }

    pub fn show_no_progress(&mut self) {
        self.out.progress = Progress::default();
    }
}

impl Sink for Console {
    fn event(&mut self, event: &Event) -> Result<(), RunError> {
        let out = &mut self.out;
        self.is_class |= matches!(event, Event::ClassStarted);
        // Such a fault is the same for all of a problem's cases, so it is told only once.
        if let Event::Case(result) = event
            && result.is_setup_fault
            && !self.is_class
            && self.faults_told.insert(result.message.clone())
        {
            let label = if result.verdict.is_bad() { Label::Error } else { Label::Warning };
            out.notify(label, &result.message);
        }
        if let Some(report) = &mut self.report {
            report.write(event, out);
        }
        match *event {
            // A second Ctrl-C ends the process at once, so what has been blessed is listed now.
            Event::Case(result) if result.blessed.is_none() => {}
            Event::Notice(label, message) => out.notify(label, message),
            Event::Printed(text) => eprint(visible_lines(&text.with_lf())),
            // A report that goes to a file or a pipe is a log, and keeps every round.
            Event::NextRound if io::stdout().is_terminal() && takes_escape_codes() => {
                eprint(CLEAR_SCREEN)
            }
            Event::NextRound => eprint("\n"),
            Event::Answer(text) if io::stdout().is_terminal() => {
                let line_end = if text.is_empty() || text.ends_with(b"\n") { "" } else { "\n" };
                print(visible_lines(&text.with_lf()) + line_end)?;
            }
            Event::Answer(text) => print(text)?,
            Event::Explained(it) => eprint(draw_explanation(it, &out.notifier.colour.for_stderr())),
            Event::Imported(text) => print(visible_lines(text.as_bytes()))?,
            Event::Working { share_done, activity } => out.progress.show(share_done, activity),
            Event::Progress { done, total } => {
                out.flush()?;
                let remark =
                    self.report.as_ref().map(|it| it.progress_remark()).unwrap_or_default();
                let share = done as f64 / total.max(1) as f64;
                out.progress.show(share, &format!("{done}/{total} cases{remark}"));
            }
            _ => {
                out.progress.hide();
                out.flush()?;
            }
        }
        Ok(())
    }
}

//! Events in, text out.

mod diff;
mod explanation;
mod failure;
mod github;
mod human;
mod json;
mod junit;
mod palette;
mod progress;

use std::collections::HashSet;
use std::io::{self, Write};

pub(crate) use explanation::draw_explanation;
pub(crate) use failure::{Rerun, draw_failure};
pub(crate) use human::Verbosity;
pub(crate) use junit::Junit;
pub(crate) use palette::{Colour, Palette};
pub(crate) use progress::Progress;

use crate::runner::{CaseResult, Event, Summary};
use crate::text::visible_lines;
use human::Human;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Human,
    Json,
    Github,
}

#[derive(Clone)]
pub(crate) struct Style {
    pub format: Format,
    pub colour: Colour,
    pub verbosity: Verbosity,
    pub dry_run: bool,
    pub score: bool,
    pub rerun: Rerun,
}

/// Writes a run's results to standard output, and its progress and faults to standard error.
pub(crate) struct Reporter<'a> {
    style: &'a Style,
    human: Human<'a>,
    progress: Progress,
    pub junit: Option<Junit>,
    unwritten: String,
    faults_told: HashSet<String>,
}

impl<'a> Reporter<'a> {
    pub fn new(style: &'a Style, junit: Option<Junit>) -> Self {
        Self {
            style,
            human: Human::new(style),
            progress: Progress::new(style.verbosity != Verbosity::Quiet),
            junit,
            unwritten: String::new(),
            faults_told: HashSet::new(),
        }
    }

    pub fn take(&mut self, event: Event) -> io::Result<()> {
        match event {
            Event::Case(result) => self.case(result),
            Event::Progress { done, total } => {
                self.progress.show(done, total, || {
                    format!("{done}/{total} cases{}", self.human.failures_so_far())
                });
                self.flush()
            }
        }
    }

    fn case(&mut self, result: &CaseResult) -> io::Result<()> {
        if let Some(junit) = &mut self.junit {
            junit.case(result, &self.style.rerun);
        }
        let is_new_fault = result.is_setup_fault && self.faults_told.insert(result.message.clone());
        if is_new_fault {
            self.flush()?;
            self.progress
                .aside(|| tell("error", &result.message, self.style.colour, self.style.format));
        }
        match self.style.format {
            Format::Json => json::case(&mut self.unwritten, result, self.style),
            Format::Human => self.human.case(&mut self.unwritten, result),
            Format::Github => {
                let mut text = String::new();
                self.human.case(&mut text, result);
                self.unwritten += &github::inert(&text);
                if result.verdict.is_bad() && result.is_setup_fault == is_new_fault {
                    self.unwritten += &github::annotation(result, &self.style.rerun);
                }
            }
        }
        Ok(())
    }

    pub fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        self.progress.clear();
        self.unwritten += &match self.style.format {
            Format::Json => json::summary(summary, self.style),
            Format::Human => self.human.summary(summary),
            Format::Github => github::inert(&self.human.summary(summary)),
        };
        self.flush()
    }

    fn flush(&mut self) -> io::Result<()> {
        match std::mem::take(&mut self.unwritten) {
            text if text.is_empty() => Ok(()),
            text => self.progress.aside(|| print(&text)),
        }
    }
}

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

/// Writes `label: message` to standard error, with the message made safe.
pub(crate) fn tell(label: &str, message: &str, colour: Colour, format: Format) {
    let palette = colour.for_stderr();
    let style = if label == "error" { palette.bad } else { palette.notice };
    let text = format!("{style}{label}:{style:#} {}\n", visible_lines(message.as_bytes()));
    eprint(if format == Format::Github { github::inert(&text) } else { text });
}

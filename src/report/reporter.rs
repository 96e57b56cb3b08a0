//! Writes a run's results to standard output, and its progress and faults to standard error.

use std::collections::HashSet;
use std::{fmt, io};

use super::human::Human;
use super::{Format, Junit, Progress, Style, Verbosity, github, json, print, tell};
use crate::run::{CaseResult, Summary};

pub(crate) struct Reporter<'a> {
    style: &'a Style,
    human: Human<'a>,
    output: Output,
    pub junit: Option<Junit>,
    /// The solution that the next cases belong to, under `judge` and `verify`.
    pub solution: Option<String>,
    faults_told: HashSet<String>,
}

/// Standard output, written in large pieces and around the progress bar.
struct Output {
    unwritten: String,
    progress: Progress,
    /// Text must not read as a workflow command.
    is_for_github: bool,
    error: Option<io::Error>,
}

impl fmt::Write for Output {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.unwritten += text;
        if self.unwritten.len() > 64 << 10 && text.ends_with('\n') {
            self.write_out();
        }
        Ok(())
    }
}

impl Output {
    fn write_out(&mut self) {
        let text = std::mem::take(&mut self.unwritten);
        self.write_as_it_is(
            &super::Notifier { is_for_github: self.is_for_github, ..Default::default() }
                .guarded(text),
        );
    }

    fn write_as_it_is(&mut self, text: &str) {
        if !text.is_empty() && self.error.is_none() {
            self.progress.hide();
            self.error = print(text).err();
        }
    }
}

impl<'a> Reporter<'a> {
    pub fn new(style: &'a Style, junit: Option<Junit>) -> Self {
        let progress = Progress::new(style.verbosity != Verbosity::Quiet);
        let output = Output {
            unwritten: String::new(),
            progress,
            is_for_github: style.format == Format::Github,
            error: None,
        };
        Self {
            style,
            human: Human::new(style),
            output,
            junit,
            solution: None,
            faults_told: HashSet::new(),
        }
    }

    pub fn progress(&mut self, done: usize, total: usize) -> io::Result<()> {
        self.flush()?;
        self.output
            .progress
            .show(done, total, || format!("{done}/{total} cases{}", self.human.failures_so_far()));
        Ok(())
    }

    pub fn tell(&mut self, label: &str, message: &str) {
        self.output.write_out();
        self.output.progress.hide();
        tell(label, message, self.style.colour, self.style.format);
    }

    /// Shows a case in full before it has its final result, so that the user can decide on it.
    pub fn show_for_review(&mut self, result: &CaseResult) -> io::Result<()> {
        self.human.show_in_full(&mut self.output, result, false);
        self.flush()
    }

    pub fn case(&mut self, result: &CaseResult, was_shown: bool) {
        let is_new_fault = self.record(result);
        match self.style.format {
            Format::Json | Format::Csv => {}
            Format::Human | Format::Github => self.human.case(&mut self.output, result, was_shown),
        }
        if self.style.format == Format::Github
            && result.verdict.is_bad()
            && result.is_setup_fault == is_new_fault
        {
            self.output.write_out();
            self.output.write_as_it_is(&github::annotation(result, self.style));
        }
    }

    /// Puts a case into the JSON and the JUnit report, and tells of any fault in its setup that is
    /// new. It gives whether there was one.
    pub fn record(&mut self, result: &CaseResult) -> bool {
        if let Some(junit) = &mut self.junit {
            junit.case(result, self.solution.as_deref(), self.style);
        }
        let is_new_fault = result.is_setup_fault && !self.faults_told.contains(&result.message);
        if is_new_fault {
            self.faults_told.insert(result.message.clone());
            self.tell(if result.verdict.is_bad() { "error" } else { "warning" }, &result.message);
        }
        if self.style.format == Format::Json {
            self.write(&json::case(result, self.solution.as_deref(), self.style));
        }
        is_new_fault
    }

    /// Adds whole lines to the report.
    pub fn write(&mut self, lines: &str) {
        let _ = fmt::Write::write_str(&mut self.output, lines);
    }

    pub fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        match self.style.format {
            Format::Json => self.write(&json::summary(summary, self.style)),
            Format::Human | Format::Github => self.write(&self.human.summary(summary)),
            Format::Csv => {}
        }
        self.output.progress.hide();
        self.flush()
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.output.write_out();
        self.output.error.take().map_or(Ok(()), Err)
    }
}

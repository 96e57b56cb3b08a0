//! The reports of `judge` and `verify`: that of their cases, and around it that of whole solutions.

mod class;
mod csv;
mod feedback;
mod json;
mod own_file;
mod scores;
mod solutions;
mod to_decide;

use std::path::Path;

pub(crate) use feedback::{Feedback, Secrets};
pub(crate) use scores::Scoreboard;

use super::ClassResult;
use super::results::{SolutionResult, TimeLimitFinding, Totals, Validation};
use super::score::ProblemScore;
use crate::report::formats::{Format, Reporter, Style, Verbosity};
use crate::report::{Notifier, paint};
use crate::run::{Event, Label, RunError, Sink, Summary};
use crate::text::visible;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MarksFormat {
    /// A format that cases have too.
    Usual(Format),
    Csv,
}

/// What the readable report lists and counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Listed {
    Cases,
    Solutions,
    Students,
    Labels,
}

pub(crate) struct ContestReport {
    reporter: Reporter,
    format: MarksFormat,
    style: Style,
    listed: Listed,
    pub feedback: Option<Feedback>,
    pub(super) totals: Totals,
    /// The scores to show with the totals of one solution's cases.
    pub(super) scores: Vec<ProblemScore>,
    /// A CSV file's header depends on all its rows, so they wait for the end.
    csv_rows: Vec<SolutionResult>,
    last_line_of_class: Option<String>,
}

impl ContestReport {
    pub fn new(
        notifier: Notifier,
        format: MarksFormat,
        style: Style,
        junit: Option<&Path>,
        listed: Listed,
    ) -> Result<Self, RunError> {
        let of_cases = if let MarksFormat::Usual(format) = format { format } else { Format::Human };
        let mut report = Self {
            reporter: Reporter::new(notifier, of_cases, &style, junit)?,
            format,
            style,
            listed,
            feedback: None,
            totals: Totals::default(),
            scores: Vec::new(),
            csv_rows: Vec::new(),
            last_line_of_class: None,
        };
        report.list(listed);
        Ok(report)
    }

    /// Whether a readable report would show each case.
    pub fn shows_cases(&self) -> bool {
        match self.style.verbosity {
            Verbosity::Verbose => true,
            // The flags that ask for more of a failure are otherwise meant for the students' files.
            Verbosity::Thorough if self.feedback.is_none() => true,
            _ => self.listed == Listed::Cases,
        }
    }

    fn is_json(&self) -> bool {
        self.format == MarksFormat::Usual(Format::Json)
    }

    fn is_readable(&self) -> bool {
        matches!(self.format, MarksFormat::Usual(Format::Human | Format::Github))
    }

    fn list(&mut self, listed: Listed) {
        self.listed = listed;
        if self.format == MarksFormat::Csv || (self.is_readable() && !self.shows_cases()) {
            self.reporter.stop_report();
        }
    }

    fn show(&mut self, text: &str) -> Result<(), RunError> {
        Ok(self.reporter.console.show(text)?)
    }

    /// Shows a text that only the readable report has.
    fn show_readable(&mut self, text: &str) -> Result<(), RunError> {
        self.show(if self.is_readable() { text } else { "" })
    }

    pub(super) fn show_progress(&mut self, share_done: f64, activity: &str) {
        self.reporter.console.show_progress(share_done, activity);
    }

    /// This follows the last of the solution's cases.
    pub(super) fn solution(&mut self, result: &SolutionResult) -> Result<(), RunError> {
        self.totals.add_solution(result);
        if self.format == MarksFormat::Csv && self.listed != Listed::Students {
            self.csv_rows.push(result.clone());
        }
        self.show(&if self.is_json() { json::solution(result) } else { String::new() })
    }

    /// Shows all the solutions of one problem. Their names are shown without `folder`.
    pub(super) fn problem(
        &mut self,
        results: &[SolutionResult],
        folder: &str,
    ) -> Result<(), RunError> {
        if self.listed == Listed::Cases || results.is_empty() {
            return Ok(());
        }
        let mut text = solutions::table(results, folder, &self.style.layout) + "\n";
        let failures = solutions::failures(results, folder, &self.style.layout);
        if self.style.verbosity != Verbosity::Quiet && !failures.is_empty() {
            text += &(failures + "\n");
        }
        self.show_readable(&text)
    }

    /// The solutions that follow are students', and are reported together at the end.
    pub(super) fn begin_class(&mut self) -> Result<(), RunError> {
        self.list(Listed::Students);
        // A class has too many faults to tell as they come, and its report has them all.
        self.reporter.tells_setup_faults = false;
        self.feedback.as_ref().map_or(Ok(()), Feedback::make_folder)
    }

    pub(super) fn class(&mut self, class: &ClassResult) -> Result<(), RunError> {
        // The files are written even if standard output has been closed, and the reverse.
        let saved = class
            .sheet
            .as_ref()
            .map(|it| own_file::save(&it.path, &it.content, &mut self.reporter));
        let sheet =
            class.sheet.as_ref().zip(saved.as_ref().and_then(|saved| saved.as_deref().ok()));
        let text = match self.format {
            MarksFormat::Csv => {
                let lines = sheet.map(|(sheet, path)| class::lines_on_sheet(sheet, path));
                lines.iter().flatten().for_each(|line| self.tell(Label::Note, line));
                csv::class_table(class)
            }
            MarksFormat::Usual(Format::Json) => {
                let of_sheet = sheet.map(|(sheet, path)| json::gradebook(sheet, path));
                class.students.iter().map(json::student).chain(of_sheet).collect()
            }
            MarksFormat::Usual(_) => {
                let of_sheet = sheet
                    .map(|(sheet, path)| class::sheet_section(sheet, path, &self.style.layout));
                class::report(class, &self.style.layout, self.style.verbosity)
                    + &of_sheet.unwrap_or_default()
            }
        };
        self.last_line_of_class = Some(class::last_line(class));
        let shown = self.show(&text);
        let feedback = self.feedback.as_ref();
        let written =
            feedback.map_or(Ok(()), |feedback| feedback.write_all(class, &mut self.reporter));
        saved.transpose().and(written).and(shown)
    }

    pub(super) fn begin_package(&mut self, name: &str) -> Result<(), RunError> {
        self.show_readable(&(paint(self.style.layout.palette.strong, visible(name)) + "\n"))
    }

    pub(super) fn inputs(&mut self, validation: &Validation) -> Result<(), RunError> {
        self.totals.invalid_inputs += validation.invalid.len();
        self.totals.misjudged += validation.misjudged.len();
        if self.is_json() {
            self.show(&json::invalid_inputs(validation))
        } else {
            self.show_readable(&solutions::inputs(validation, &self.style.layout))
        }
    }

    pub(super) fn time_limit(&mut self, finding: &TimeLimitFinding) -> Result<(), RunError> {
        if self.is_json() && !finding.is_stated {
            let note = format!("the time limit of {} is {}", finding.package, finding.limit);
            self.tell(Label::Note, &note);
        }
        let layout = &self.style.layout;
        let mut text = layout.labelled("time limit", &finding.limit);
        text.extend(finding.margin.iter().map(|margin| layout.labelled("margin", margin)));
        self.show_readable(&(text + "\n"))
    }

    /// Adds to the totals of the cases, or takes their place.
    fn show_totals(&mut self, summary: &Summary) -> Result<(), RunError> {
        if self.style.layout.shows_marks {
            self.reporter.add_totals(scores::as_totals(&self.scores, &self.style.layout));
        }
        let of_solutions = || solutions::totals_of_solutions(&self.totals, summary);
        let text = match (self.format, self.listed) {
            (MarksFormat::Csv, Listed::Students) => return Ok(()),
            (MarksFormat::Csv, _) => csv::table(&self.csv_rows),
            (MarksFormat::Usual(Format::Json), _) | (_, Listed::Cases) => return Ok(()),
            (_, Listed::Solutions) => of_solutions(),
            (_, Listed::Students) => self.last_line_of_class.take().unwrap_or_else(of_solutions),
            (_, Listed::Labels) => solutions::totals_of_labels(&self.totals),
        };
        self.reporter.stop_report();
        self.show(&text)
    }
}

impl Sink for ContestReport {
    fn event(&mut self, event: &Event) -> Result<(), RunError> {
        match event {
            Event::Case { result, .. } => {
                self.totals.run_alone +=
                    usize::from(result.judged().is_some_and(|judged| judged.was_run_alone))
            }
            Event::Finished(summary) => self.show_totals(summary)?,
            _ => {}
        }
        self.reporter.event(event)
    }
}

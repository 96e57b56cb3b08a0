//! The reports of the command: for people, as JSON, for GitHub and as JUnit XML.

mod console;
mod github;
mod human;
mod json;
mod junit;

use std::collections::HashSet;
use std::path::Path;

pub(crate) use console::Console;
use human::Human;
pub(crate) use human::show_counts;
pub(crate) use json::json_line;
use junit::Junit;
use serde_json::value::RawValue;

use super::{Layout, Notifier, Rerun, failure_text};
use crate::run::{CaseResult, Event, Label, RunError, Sink};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Format {
    #[default]
    Human,
    Json,
    Github,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Verbosity {
    /// A line for each failure.
    Quiet,
    /// The first few failures in full, and a line for each of the rest.
    #[default]
    Normal,
    /// Every failure in full.
    Thorough,
    /// Every failure in full, and a line for every other case.
    Verbose,
}

/// How a subcommand's report is to look.
#[derive(Clone, Default)]
pub(crate) struct Style {
    pub layout: Layout,
    pub verbosity: Verbosity,
    /// The cases are only listed.
    pub dry_run: bool,
    pub rerun: Rerun,
}

impl Style {
    /// A failure's readable report, for a file or another program.
    fn plain_failure(&self, result: &CaseResult) -> String {
        failure_text(result, Some(&self.rerun.of(&result.id.name)), &self.layout.plain())
    }
}

/// What a subcommand adds to the totals of a report.
#[derive(Default)]
pub(crate) struct ExtraTotals {
    /// The readable report shows this above its last line.
    pub text: String,
    /// The JSON summary gets these fields.
    pub fields: Vec<(&'static str, Box<RawValue>)>,
}

/// What standard output gets. GitHub's is the readable report, with an annotation for each failure.
enum Report {
    Human(Human),
    Github(Human),
    Json,
    None,
}

/// The sink for a subcommand that runs cases: a report on the console, and any JUnit file.
pub(crate) struct Reporter {
    pub console: Console,
    report: Report,
    style: Style,
    extra_totals: ExtraTotals,
    junit: Option<Junit>,
    /// Whether a fault that keeps all the cases of a problem from running is told as a notice.
    pub tells_setup_faults: bool,
    setup_faults: HashSet<String>,
}

impl Reporter {
    pub fn new(
        notifier: Notifier,
        format: Format,
        style: &Style,
        junit: Option<&Path>,
    ) -> Result<Self, RunError> {
        let report = match format {
            Format::Human => Report::Human(Human::new(style.clone())),
            Format::Github => Report::Github(Human::new(style.clone())),
            Format::Json => Report::Json,
        };
        let console = if style.verbosity == Verbosity::Quiet {
            Console::without_progress(notifier)
        } else {
            Console::new(notifier)
        };
        Ok(Self {
            console,
            report,
            style: style.clone(),
            extra_totals: ExtraTotals::default(),
            junit: junit.map(|path| Junit::new(path, style.clone())).transpose()?,
            tells_setup_faults: true,
            setup_faults: HashSet::new(),
        })
    }

    /// Leaves standard output to the caller from now on. Notices, progress and the JUnit file go on.
    pub fn stop_report(&mut self) {
        self.report = Report::None;
    }

    pub fn add_totals(&mut self, extra: ExtraTotals) {
        self.extra_totals = extra;
    }

    fn show(&mut self, event: &Event) -> Result<(), RunError> {
        let Self { console, report, style, extra_totals, .. } = self;
        // A setup fault is the same for all of a problem's cases, so it is told only once.
        let mut is_repeat = false;
        if let Event::Case { result, .. } = event
            && result.is_setup_fault()
        {
            is_repeat = !self.setup_faults.insert(result.message().to_owned());
            if self.tells_setup_faults && !is_repeat {
                let label = if result.verdict().is_bad() { Label::Error } else { Label::Warning };
                console.tell(label, result.message());
            }
        }
        match report {
            Report::Human(human) | Report::Github(human) => {
                human.write(event, extra_totals, console)
            }
            Report::Json => json::write(event, style, extra_totals, console),
            Report::None => {}
        }
        if let (Report::Github(_), Event::Case { result, .. }) = (&report, event)
            && result.verdict().is_bad()
            && !is_repeat
        {
            console.write_out(&github::annotation(result, style));
        }
        match *event {
            Event::Notice(..) => console.event(event)?,
            Event::Progress { done, total } => {
                console.flush()?;
                let mut activity = format!("{done}/{total} cases");
                if let Report::Human(human) | Report::Github(human) = report
                    && !human.failures.is_empty()
                {
                    activity += &format!(", {} failed", human.failures.len());
                }
                console.show_progress(done as f64 / total.max(1) as f64, &activity);
            }
            // A second Ctrl-C ends the process at once, so only what has been blessed is listed now.
            Event::Case { result, .. } if result.blessing().is_none() => {}
            _ => console.show("")?,
        }
        Ok(())
    }
}

impl Sink for Reporter {
    /// The JUnit file is written even if standard output has been closed.
    fn event(&mut self, event: &Event) -> Result<(), RunError> {
        let shown = self.show(event);
        let recorded = self.junit.as_mut().map_or(Ok(()), |junit| junit.event(event));
        shown.and(recorded)
    }
}

//! Takes a run's results through review and blessing to the report.

use std::path::Path;
use std::time::Instant;

use super::flags::ReportFlags;
use super::{Error, Status, review};
use crate::bless::{Blesser, Reviewer};
use crate::files;
use crate::project::{Builder, Project};
use crate::report::{Junit, Reporter, Style, check_report_file};
use crate::run::{CaseResult, Event, Plan, RunError, RunOptions, Runner, Sink, Summary};

struct Observed<'a, 'r> {
    reporter: &'a mut Reporter<'r>,
    observe: &'a mut dyn FnMut(&CaseResult, &mut Reporter) -> bool,
}

impl Sink for Observed<'_, '_> {
    fn event(&mut self, event: &Event) -> Result<(), RunError> {
        match event {
            Event::Notice(_, warning) => self.reporter.tell("warning", warning),
            Event::Progress { done, total } => self.reporter.progress(*done, *total)?,
            Event::Review(result) => self.reporter.show_for_review(result)?,
            Event::Case(result) => {
                if !(self.observe)(result, self.reporter) {
                    self.reporter.case(result, result.was_reviewed);
                }
                if result.blessed.is_some() {
                    self.reporter.flush()?;
                }
            }
            Event::Finished(_) => {}
        }
        Ok(())
    }
}

pub(super) struct Pipeline<'a> {
    pub reporter: Reporter<'a>,
    pub summary: Summary,
    style: &'a Style,
    flags: &'a ReportFlags,
    started: Instant,
}

/// What is done with results besides reporting them.
pub(super) struct Stages<'a> {
    pub blesser: Option<Blesser<'a>>,
    /// The user decides what is blessed.
    pub asks: bool,
    /// This sees each final result, and reports it itself if it gives `true`.
    pub observe: &'a mut dyn FnMut(&CaseResult, &mut Reporter) -> bool,
}

impl<'a> Pipeline<'a> {
    /// Refuses at once a JUnit file that must not be replaced.
    pub fn new(style: &'a Style, flags: &'a ReportFlags) -> Result<Self, Error> {
        flags.junit.as_deref().map_or(Ok(()), check_report_file).map_err(Error::Usage)?;
        let reporter = Reporter::new(style, flags.junit.as_ref().map(|_| Junit::default()));
        Ok(Self { reporter, summary: Summary::default(), style, flags, started: Instant::now() })
    }

    pub fn run(
        &mut self,
        project: &Project,
        builder: &Builder,
        plan: &dyn Plan,
        options: RunOptions,
        stages: Stages,
    ) -> Result<(), Error> {
        let mut sink = Observed { reporter: &mut self.reporter, observe: stages.observe };
        let mut runner = Runner::new(project, builder, &mut sink);
        runner.options = options;
        runner.summary = std::mem::take(&mut self.summary);
        runner.reviser = match stages.blesser {
            Some(blesser) if stages.asks => {
                let colour = self.style.colour;
                Some(Box::new(Reviewer::new(blesser, move || review::ask(colour))))
            }
            Some(blesser) => Some(Box::new(blesser)),
            None => None,
        };
        let outcome = runner.run(plan);
        self.summary = Summary { elapsed: self.started.elapsed(), ..runner.summary };
        Ok(outcome?)
    }

    /// Any JUnit file is rewritten even if the run failed, as a stale one would lie.
    pub fn conclude(mut self, outcome: Result<(), Error>) -> Result<Status, Error> {
        if let (Some(path), Some(mut junit)) = (&self.flags.junit, self.reporter.junit.take()) {
            match &outcome {
                Err(error) => junit.run_error(&error.to_string()),
                Ok(()) if self.summary.is_interrupted => junit.run_error("the run was interrupted"),
                Ok(()) => {}
            }
            write_junit(path, &junit.finish(&self.summary))?;
        }
        outcome.map(|()| match &self.summary {
            summary if summary.has_faults() => Status::Untrusted,
            summary if summary.counts.failed > 0 => Status::Failed,
            _ => Status::Success,
        })
    }
}

fn write_junit(path: &Path, xml: &str) -> Result<(), Error> {
    check_report_file(path).map_err(Error::Usage)?;
    std::fs::create_dir_all(files::folder_of(path))
        .and_then(|()| files::replace(path, xml.as_bytes()))
        .map_err(Error::writing(path))
}

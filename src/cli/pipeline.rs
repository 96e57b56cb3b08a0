//! Takes a run's results through review and blessing to the report.

use std::path::Path;
use std::time::Instant;

use super::flags::ReportFlags;
use super::review::{self, Decision};
use super::{Error, Status};
use crate::bless::Blesser;
use crate::files;
use crate::report::{Junit, Reporter, Style, check_report_file};
use crate::run::{self, CaseResult, Flow, Plan, RunEvent, RunOptions, Summary};
use crate::sys::interruption;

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
        source: &dyn Plan,
        options: &RunOptions,
        mut stages: Stages,
    ) -> Result<(), Error> {
        let outcome = run::run(source, options, &mut |event| {
            match event {
                RunEvent::Case(result) => self.take(result, &mut stages)?,
                RunEvent::Warning(warning) => self.reporter.tell("warning", &warning),
                RunEvent::Progress { done, total } => self.reporter.progress(done, total)?,
            }
            Ok::<_, Error>(if self.summary.stopped_by.is_some() {
                Flow::Stop
            } else {
                Flow::Continue
            })
        });
        let held = stages.blesser.as_mut().map(Blesser::flush).unwrap_or_default();
        self.report(held, false, &mut stages)?;
        (self.summary.elapsed, self.summary.is_interrupted) =
            (self.started.elapsed(), interruption().is_some());
        outcome
    }

    fn take(&mut self, mut result: CaseResult, stages: &mut Stages) -> Result<(), Error> {
        let Some(blesser) = &mut stages.blesser else {
            return self.report([result], false, stages);
        };
        let is_reviewed = stages.asks && blesser.would_bless(&result) && interruption().is_none();
        if is_reviewed {
            self.reporter.show_for_review(&result)?;
            let decision = review::ask(self.style.colour)?;
            if decision != Decision::Accept {
                result.produced = None;
            }
            if decision == Decision::Quit {
                self.summary.stopped_by = Some("quitting".to_owned());
            }
        }
        let mut done = blesser.accept(result);
        if stages.asks {
            // What has been accepted is written at once, so that nothing later can lose it.
            done.extend(blesser.flush());
        }
        self.report(done, is_reviewed, stages)
    }

    fn report(
        &mut self,
        results: impl IntoIterator<Item = CaseResult>,
        was_shown: bool,
        stages: &mut Stages,
    ) -> Result<(), Error> {
        let mut has_blessed = false;
        for result in results {
            // What has been blessed is always listed.
            if self.summary.stopped_by.is_some() && result.blessed.is_none() && !was_shown {
                continue;
            }
            self.summary.count(&result);
            if !(stages.observe)(&result, &mut self.reporter) {
                // A case that was accepted and then refused is shown again, with the reason.
                self.reporter.case(&result, was_shown && !result.message.contains("not blessed"));
            }
            has_blessed |= result.blessed.is_some();
            let failures = self.summary.counts.failed + self.summary.counts.invalid;
            if let Some((_, flag)) = self.flags.stop().filter(|(most, _)| failures >= *most) {
                self.summary.stopped_by = Some(flag.to_owned());
            }
        }
        // A second Ctrl-C ends the process at once, and no change may then be left unlisted.
        Ok(if has_blessed { self.reporter.flush() } else { Ok(()) }?)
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

//! The one way through a run, for every subcommand and for the test harness.

use std::time::Instant;

use super::schedule::{self, Flow, Step};
use super::{CaseResult, Event, Label, Outcome, Plan, RunError, RunOptions, Sink, Summary};
use crate::project::{Builder, Project};
use crate::scenario::ScenarioFile;
use crate::sys::{exit_after_interruption, interruption};

/// A step that may hold results back and change them before any sink sees them, as blessing does.
pub(crate) trait Reviser {
    /// `files` are the scenarios of the plan that is about to run.
    fn begin(&mut self, files: &[ScenarioFile]);

    /// Takes the next result, and gives those that are now final.
    fn accept(
        &mut self,
        result: CaseResult,
        sink: &mut dyn Sink,
    ) -> Result<Vec<CaseResult>, RunError>;

    /// Gives all that is still held back.
    fn flush(&mut self) -> Vec<CaseResult>;

    /// Whether the user has asked to stop.
    fn has_quit(&self) -> bool;
}

/// Runs plans, sends their results to a sink, and keeps the totals of them all.
pub(crate) struct Runner<'a> {
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "a test has its suite"))]
    pub project: &'a Project,
    pub builder: &'a Builder<'a>,
    pub options: RunOptions,
    pub sink: &'a mut dyn Sink,
    pub reviser: Option<Box<dyn Reviser + 'a>>,
    pub summary: Summary,
    started: Instant,
}

impl<'a> Runner<'a> {
    pub fn new(project: &'a Project, builder: &'a Builder<'a>, sink: &'a mut dyn Sink) -> Self {
        let (options, summary) = Default::default();
        Self { project, builder, options, sink, reviser: None, summary, started: Instant::now() }
    }

    pub fn run(&mut self, plan: &dyn Plan) -> Result<(), RunError> {
        self.sink.event(&Event::PlanStarted(plan.scenario_files()))?;
        if let Some(reviser) = &mut self.reviser {
            reviser.begin(plan.scenario_files());
        }
        let options = RunOptions { for_blessing: self.reviser.is_some(), ..self.options };
        let outcome = schedule::run(plan, &options, self.builder.jobs, &mut |step| {
            match step {
                Step::Case(result) => self.take(plan, plan.settle(result))?,
                Step::Warning(warning) => self.sink.tell(Label::Warning, &warning),
                Step::Progress { done, total } => {
                    self.sink.event(&Event::Progress { done, total })?;
                }
                Step::Stuck => self.finish_and_exit(plan),
            }
            Ok(if self.summary.stopped_by.is_some() { Flow::Stop } else { Flow::Continue })
        });
        self.report_held_back(plan)?;
        self.summary.is_interrupted = interruption().is_some();
        outcome
    }

    /// Sends the totals, after the last plan.
    pub fn finish(&mut self) -> Result<Outcome, RunError> {
        self.summary.elapsed = self.started.elapsed();
        self.summary.is_interrupted = interruption().is_some();
        self.sink.event(&Event::Finished(&self.summary))?;
        Ok(self.summary.outcome())
    }

    /// A thread cannot be stopped from outside, so this reports what is known and ends the process.
    fn finish_and_exit(&mut self, plan: &dyn Plan) -> ! {
        let outcome = self.report_held_back(plan).and_then(|()| self.finish());
        if let Err(error) = self.sink.event(&Event::Ended { error: outcome.as_ref().err() }) {
            self.sink.tell(Label::Error, &error.to_string());
        }
        exit_after_interruption()
    }

    fn report_held_back(&mut self, plan: &dyn Plan) -> Result<(), RunError> {
        for result in self.reviser.as_mut().map(|reviser| reviser.flush()).unwrap_or_default() {
            self.report(plan, &result)?;
        }
        Ok(())
    }

    fn take(&mut self, plan: &dyn Plan, result: CaseResult) -> Result<(), RunError> {
        let Some(reviser) = &mut self.reviser else { return self.report(plan, &result) };
        let final_results = reviser.accept(result, self.sink)?;
        let has_quit = reviser.has_quit();
        for result in final_results {
            self.report(plan, &result)?;
        }
        if has_quit {
            self.summary.stopped_by.get_or_insert("quitting");
        }
        Ok(())
    }

    fn report(&mut self, plan: &dyn Plan, result: &CaseResult) -> Result<(), RunError> {
        // What has been blessed is always listed, even after the run has been stopped.
        if self.summary.stopped_by.is_some() && result.blessed.is_none() {
            return Ok(());
        }
        self.summary.count(result);
        if let Some(limit) = self.options.failure_limit
            && self.summary.counts.bad() >= limit.failures
        {
            self.summary.stopped_by = Some(limit.flag);
        }
        self.sink.event(&Event::Case(result))?;
        plan.record(result, self.sink)
    }
}

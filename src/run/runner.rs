//! The one way through a run, for every subcommand and for the test harness.

use std::time::Instant;

use super::schedule::{self, Flow, Step};
use super::{CaseResult, Event, Label, Outcome, Plan, RunError, RunOptions, Sink, Summary};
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
    jobs: usize,
    options: RunOptions,
    reviser: Option<Box<dyn Reviser + 'a>>,
    summary: Summary,
    started: Instant,
}

impl<'a> Runner<'a> {
    pub fn new(jobs: usize, options: RunOptions, reviser: Option<Box<dyn Reviser + 'a>>) -> Self {
        let options = RunOptions { for_blessing: reviser.is_some(), ..options };
        Self { jobs, options, reviser, summary: Summary::default(), started: Instant::now() }
    }

    pub fn options(&self) -> &RunOptions {
        &self.options
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    pub fn run(&mut self, plan: &dyn Plan, sink: &mut dyn Sink) -> Result<(), RunError> {
        sink.event(&Event::PlanStarted(plan.scenario_files()))?;
        if let Some(reviser) = &mut self.reviser {
            reviser.begin(plan.scenario_files());
        }
        let options = self.options;
        let outcome = schedule::run(plan, &options, self.jobs, &mut |step| {
            match step {
                Step::Case(result) => match plan.late_skip(result.position.part) {
                    Some(reason) => self.take(result.skipped(reason), sink)?,
                    None => self.take(result, sink)?,
                },
                Step::Warning(warning) => sink.tell(Label::Warning, &warning),
                Step::Progress { done, total } => sink.event(&Event::Progress { done, total })?,
                Step::Stuck => self.finish_and_exit(sink),
            }
            Ok(if self.summary.stopped_by.is_some() { Flow::Stop } else { Flow::Continue })
        });
        self.report_held_back(sink)?;
        self.summary.is_interrupted = interruption().is_some();
        self.summary.has_other_shards |= plan.has_other_shards();
        outcome
    }

    /// Sends the totals, after the last plan.
    pub fn finish(&mut self, sink: &mut dyn Sink) -> Result<Outcome, RunError> {
        self.summary.elapsed = self.started.elapsed();
        self.summary.is_interrupted = interruption().is_some();
        sink.event(&Event::Finished(&self.summary))?;
        Ok(self.summary.outcome())
    }

    /// A thread cannot be stopped from outside, so this reports what is known and ends the process.
    fn finish_and_exit(&mut self, sink: &mut dyn Sink) -> ! {
        let outcome = self.report_held_back(sink).and_then(|()| self.finish(sink));
        if let Err(error) = sink.end(outcome) {
            sink.tell(Label::Error, &error.to_string());
        }
        exit_after_interruption()
    }

    fn report_held_back(&mut self, sink: &mut dyn Sink) -> Result<(), RunError> {
        for result in self.reviser.as_mut().map(|reviser| reviser.flush()).unwrap_or_default() {
            self.report(&result, sink)?;
        }
        Ok(())
    }

    fn take(&mut self, result: CaseResult, sink: &mut dyn Sink) -> Result<(), RunError> {
        let Some(reviser) = &mut self.reviser else { return self.report(&result, sink) };
        let final_results = reviser.accept(result, sink)?;
        let has_quit = reviser.has_quit();
        for result in final_results {
            self.report(&result, sink)?;
        }
        if has_quit {
            self.summary.stopped_by.get_or_insert("quitting");
        }
        Ok(())
    }

    fn report(&mut self, result: &CaseResult, sink: &mut dyn Sink) -> Result<(), RunError> {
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
        sink.event(&Event::Case { part: result.position.part, result })
    }
}

//! The one way through a run, for every subcommand and for the test harness.

use std::time::Instant;

use super::job::Done;
use super::queue::Position;
use super::schedule::{Jobs, with_jobs};
use super::{
    CaseOutcome, CaseResult, Event, Finished, Label, Outcome, Plan, RunError, Sink, Summary,
};
use crate::compare::Detail;
use crate::scenario::ScenarioFile;
use crate::sys::{exit_after_interruption, interruption};

#[derive(Clone, Copy, Default)]
pub(crate) struct RunOptions {
    pub failure_limit: Option<FailureLimit>,
    /// Cases are checked, but not run.
    pub dry_run: bool,
    /// A case with no expectation is run, and one that fails keeps what it produced.
    pub for_blessing: bool,
    /// An interactive case that fails is run again, to record its dialogue.
    pub records_dialogue: bool,
    pub detail: Detail,
}

/// No case is started that comes after this many failures.
#[derive(Clone, Copy)]
pub(crate) struct FailureLimit {
    pub failures: usize,
    /// The flag that has asked for this.
    pub flag: &'static str,
}

/// May hold the results of one part back and replace them before any sink sees them, as blessing does.
pub(crate) trait Reviser {
    /// `files` are the scenarios of the plan that is about to run.
    fn begin(&mut self, files: &[ScenarioFile], options: &RunOptions);

    /// Takes the next result of a part, and gives those that are now final.
    fn accept(
        &mut self,
        finished: Finished,
        sink: &mut dyn Sink,
    ) -> Result<Vec<CaseResult>, RunError>;

    /// Gives all that is still held back, as no more of the part will come.
    fn end_part(&mut self) -> Vec<CaseResult>;

    /// Whether the user has asked to stop.
    fn has_quit(&self) -> bool;
}

/// Runs plans, sends their results to a sink, and keeps the totals of them all.
pub(crate) struct Runner<'a> {
    jobs: usize,
    options: RunOptions,
    reviser: Option<Box<dyn Reviser + 'a>>,
    /// The part whose results are being reported.
    part: usize,
    summary: Summary,
    started: Instant,
}

impl<'a> Runner<'a> {
    pub fn new(jobs: usize, options: RunOptions, reviser: Option<Box<dyn Reviser + 'a>>) -> Self {
        let options = RunOptions { for_blessing: reviser.is_some(), ..options };
        Self {
            jobs,
            options,
            reviser,
            part: 0,
            summary: Summary::default(),
            started: Instant::now(),
        }
    }

    /// The same runner with its totals so far, for the plans of another project.
    pub fn with_reviser<'b>(self, reviser: Option<Box<dyn Reviser + 'b>>) -> Runner<'b> {
        let Self { jobs, options, summary, started, .. } = self;
        Runner { summary, started, ..Runner::new(jobs, options, reviser) }
    }

    pub fn options(&self) -> &RunOptions {
        &self.options
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    pub fn run(&mut self, plan: &dyn Plan, sink: &mut dyn Sink) -> Result<(), RunError> {
        if let Some(reviser) = &mut self.reviser {
            reviser.begin(plan.scenario_files(), &self.options);
        }
        let options = self.options;
        let outcome = with_jobs(plan, &options, self.jobs, |jobs| {
            let outcome = self.follow(plan, jobs, sink);
            jobs.stop();
            let outcome = outcome.and(self.end_part(sink));
            if !jobs.wait_for_end() {
                self.finish_and_exit(sink);
            }
            outcome
        });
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

    fn follow(
        &mut self,
        plan: &dyn Plan,
        jobs: &mut Jobs,
        sink: &mut dyn Sink,
    ) -> Result<(), RunError> {
        while !self.is_stopped() && jobs.wait()? {
            while let Some((position, done)) = jobs.next_in_order().filter(|_| !self.is_stopped()) {
                self.take(plan, position, done, sink)?;
                if jobs.is_between_parts() {
                    self.end_part(sink)?;
                }
            }
            sink.event(&Event::Progress { done: jobs.done, total: jobs.total.max(jobs.done) })?;
        }
        while let Some((position, done)) = jobs.next_known().filter(|_| !self.is_stopped()) {
            self.take(plan, position, done, sink)?;
        }
        Ok(())
    }

    fn is_stopped(&self) -> bool {
        self.summary.stopped_by.is_some()
    }

    /// A thread cannot be stopped from outside, so this reports what is known and ends the process.
    fn finish_and_exit(&mut self, sink: &mut dyn Sink) -> ! {
        let outcome = self.finish(sink);
        if let Err(error) = sink.end(outcome) {
            sink.tell(Label::Error, &error.to_string());
        }
        exit_after_interruption()
    }

    fn take(
        &mut self,
        plan: &dyn Plan,
        Position { part, .. }: Position,
        done: Done,
        sink: &mut dyn Sink,
    ) -> Result<(), RunError> {
        // After an interruption, the last results of the part before may never have come.
        if part != self.part {
            self.end_part(sink)?;
            self.part = part;
        }
        let mut finished = match done {
            Done::Case(finished) => finished,
            Done::Part { warnings, .. } => {
                warnings.iter().for_each(|warning| sink.tell(Label::Warning, warning));
                return Ok(());
            }
        };
        if let Some(reason) = plan.late_skip(part) {
            finished =
                CaseResult { outcome: CaseOutcome::skipped(reason), ..finished.result }.into();
        }
        let Some(reviser) = &mut self.reviser else { return self.report(&finished.result, sink) };
        let final_results = reviser.accept(finished, sink)?;
        let has_quit = reviser.has_quit();
        final_results.iter().try_for_each(|result| self.report(result, sink))?;
        if has_quit {
            self.summary.stopped_by.get_or_insert("quitting");
        }
        Ok(())
    }

    fn end_part(&mut self, sink: &mut dyn Sink) -> Result<(), RunError> {
        let Some(reviser) = &mut self.reviser else { return Ok(()) };
        reviser.end_part().iter().try_for_each(|result| self.report(result, sink))
    }

    fn report(&mut self, result: &CaseResult, sink: &mut dyn Sink) -> Result<(), RunError> {
        // What has been blessed is always listed, even after the run has been stopped.
        if self.is_stopped() && result.blessing().is_none() {
            return Ok(());
        }
        self.summary.count(result);
        if let Some(limit) = self.options.failure_limit
            && self.summary.counts.bad() >= limit.failures
        {
            self.summary.stopped_by = Some(limit.flag);
        }
        sink.event(&Event::Case { part: self.part, result })
    }
}

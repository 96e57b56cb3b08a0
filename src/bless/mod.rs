//! Writes what solutions have produced into the scenarios, as their new expectations.

mod change;
mod check;
mod expected_files;
mod page;
mod plan;
mod proposal;
mod refusal;
mod side_files;

use std::io;
use std::path::Path;

use change::{Outcome, Request, Writer};
use page::Page;
pub(crate) use proposal::BlessMode;
use proposal::{Proposal, propose};
use refusal::Refusal;

use crate::model::Verdict;
use crate::project::Project;
use crate::run::{Blessed, CaseResult, Event, Label, Reviser, RunError, Sink};
use crate::scenario::{Loader, ScenarioFile, SideFileUsers, is_transcript};
use crate::sys::interruption;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Decision {
    Accept,
    /// The expectation stays as it is.
    Decline,
    Quit,
}

/// Holds a file's results until its last, so that the file is rewritten once.
pub(crate) struct Blesser<'a> {
    mode: BlessMode,
    /// Under `--review`, this asks the user about each case.
    pub ask: Option<Box<dyn Fn() -> io::Result<Decision>>>,
    has_quit: bool,
    /// A run in CI is expected to check its cases, so the user must hear that it rewrites them.
    owes_warning: bool,
    writer: Writer<'a>,
    page: Page,
    held: Vec<(CaseResult, Option<Proposal>)>,
}

impl<'a> Blesser<'a> {
    pub fn new(project: &'a Project, mode: BlessMode) -> Self {
        let loader = Loader::for_any_problem(&project.shared_folders);
        let users = SideFileUsers::new(project.users_folder(), loader);
        let loader = Loader { defaults: &project.file_defaults, ..loader };
        Self {
            mode,
            ask: None,
            has_quit: false,
            owes_warning: std::env::var("CI")
                .is_ok_and(|it| !["", "0", "false"].contains(&&*it.to_lowercase())),
            writer: Writer { loader, users, is_preview: false },
            page: Page::default(),
            held: Vec::new(),
        }
    }

    /// In a preview, nothing is written.
    #[cfg(feature = "cli")]
    pub fn set_preview(&mut self, is_preview: bool) {
        self.writer.is_preview = is_preview;
    }

    fn propose(&self, result: &CaseResult) -> Result<Option<Proposal>, &'static str> {
        let Some(proposal) = propose(result, self.mode)? else { return Ok(None) };
        self.page.check_is_valid(&proposal)?;
        self.page.check_output_is_earned(&proposal, self.mode)?;
        self.page.check_folder_is_earned(&proposal)?;
        Ok(Some(proposal))
    }

    /// An outcome for each result that is held with a proposal.
    fn write_held(&mut self) -> Vec<Outcome> {
        let requests = Vec::from_iter(self.held.iter().filter_map(|(result, proposal)| {
            let (produced, proposal) = (result.produced.as_deref()?, proposal.as_ref()?);
            Some(Request { label: result.label().map(String::from), produced, proposal })
        }));
        let (Some((result, _)), Some(request)) = (self.held.first(), requests.first()) else {
            return Vec::new();
        };
        // A later command may have turned out to be invalid since these were proposed.
        match self.page.check_is_valid(request.proposal) {
            Ok(()) => self.writer.bless(Path::new(result.file()), &requests),
            Err(why) => vec![Err(why.into()); requests.len()],
        }
    }
}

impl Reviser for Blesser<'_> {
    fn begin(&mut self, files: &[ScenarioFile]) {
        self.writer.users.add_scenarios(files);
    }

    fn accept(
        &mut self,
        mut result: CaseResult,
        sink: &mut dyn Sink,
    ) -> Result<Vec<CaseResult>, RunError> {
        let is_same_file =
            self.held.last().is_none_or(|(last, _)| last.position.part == result.position.part);
        let mut done = if is_same_file { Vec::new() } else { self.flush() };
        if result.position.index == 0 {
            self.page = Page::default();
        }
        self.page.has_invalid |= result.verdict == Verdict::Invalid;
        let mut proposal = self.propose(&result).unwrap_or_else(|why| {
            refuse(&mut result, &why.into());
            None
        });
        if let Some(ask) = &self.ask
            && proposal.is_some()
            && interruption().is_none()
        {
            sink.event(&Event::Review(&result))?;
            result.was_reviewed = true;
            let decision = ask()?;
            self.has_quit = decision == Decision::Quit;
            if decision != Decision::Accept {
                proposal = None;
            }
        }
        if proposal.is_some() && !self.writer.is_preview && std::mem::take(&mut self.owes_warning) {
            let warning =
                "`CI` is set, and blessing is rewriting expectations in place of checking them";
            sink.tell(Label::Warning, warning);
        }
        let stays_failed = proposal.is_none() && result.verdict.is_bad();
        self.page.has_failure |= stays_failed;
        self.page.accepted += usize::from(proposal.is_some() || result.verdict == Verdict::Pass);
        // What the user has accepted is written at once, so that nothing later can lose it. A failure
        // that stays one may be about to stop the run, so it is not kept waiting either, except in a
        // transcript, which has to be seen whole.
        let is_due = self.ask.is_some()
            || result.position.is_last_of_part()
            || (proposal.is_none() && self.held.is_empty())
            || (stays_failed && !is_transcript(result.file().as_ref()));
        self.held.push((result, proposal));
        if is_due {
            done.extend(self.flush());
        }
        Ok(done)
    }

    fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// Writes what is being held. After Ctrl-C nothing more is written, and the cases that were
    /// waiting for that count as not run.
    fn flush(&mut self) -> Vec<CaseResult> {
        let mut outcomes = self.write_held().into_iter();
        let mut results = Vec::new();
        for (mut result, proposal) in std::mem::take(&mut self.held) {
            if let Some(Proposal { was_missing, .. }) = proposal {
                match outcomes.next() {
                    Some(Ok(targets)) => {
                        let is_preview = self.writer.is_preview;
                        mark(&mut result, Blessed { was_missing, targets, is_preview });
                    }
                    Some(Err(Refusal::Interrupted)) | None => continue,
                    Some(Err(refusal)) => {
                        self.page.has_failure = true;
                        refuse(&mut result, &refusal);
                    }
                }
            }
            results.push(CaseResult { produced: None, ..result });
        }
        results
    }
}

fn mark(result: &mut CaseResult, blessed: Blessed) {
    if blessed.is_preview {
        result.verdict = Verdict::WrongAnswer;
    } else {
        result.verdict = Verdict::Pass;
        result.credit = None;
        result.message.clear();
    }
    result.blessed = Some(Box::new(blessed));
}

fn refuse(result: &mut CaseResult, refusal: &Refusal) {
    let (Refusal::Rule(reason) | Refusal::Fault(reason)) = refusal else { return };
    // A case that was accepted in a review is shown again, with the reason.
    result.was_reviewed = false;
    result.message = match result.verdict {
        Verdict::Invalid => format!("the expectation is missing; not blessed: {reason}"),
        _ => format!("{}; not blessed: {reason}", result.message),
    };
    if let Refusal::Fault(_) = refusal {
        result.verdict = Verdict::Invalid;
    }
}

//! Writes what solutions have produced into the scenarios, as their new expectations.

mod change;
mod check;
mod expected_files;
mod plan;
mod proposal;
mod side_files;
#[cfg(test)]
mod tests;

use std::io;
use std::path::Path;

use change::{WriteResult, Writer};
pub(crate) use proposal::BlessMode;
use proposal::{Page, Proposal, propose};

use crate::files::ChangeError;
use crate::model::Verdict;
use crate::project::Project;
use crate::run::{
    Blessing, CaseOutcome, CaseResult, Event, Finished, Label, Produced, Reviser, RunError,
    RunOptions, Sink,
};
use crate::scenario::{EditError, Loader, ScenarioFile, SideFileUsers, is_transcript};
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
    may_stop_at_failure: bool,
    /// A run in CI is expected to check its cases, so the user must hear that it rewrites them.
    owes_warning: bool,
    has_told_of_followers: bool,
    writer: Writer<'a>,
    page: Page,
    held: Vec<Held>,
}

struct Held {
    result: CaseResult,
    /// What is to be written for the case, if anything.
    change: Option<Proposal>,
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
            may_stop_at_failure: false,
            owes_warning: std::env::var("CI")
                .is_ok_and(|value| !["", "0", "false"].contains(&&*value.to_lowercase())),
            has_told_of_followers: false,
            writer: Writer { loader, users, is_preview: false },
            page: Page::default(),
            held: Vec::new(),
        }
    }

    /// In a preview, nothing is written.
    pub fn set_preview(&mut self, is_preview: bool) {
        self.writer.is_preview = is_preview;
    }

    fn propose(
        &self,
        result: &CaseResult,
        produced: Box<Produced>,
    ) -> Result<Option<Proposal>, Refusal> {
        let label = result.id.label().map(String::from);
        let Some(proposal) = propose(label, produced, self.mode)? else { return Ok(None) };
        self.page.check_allows(&proposal, self.mode)?;
        Ok(Some(proposal))
    }

    /// An outcome for each result that is held with a proposal.
    fn write_held(&mut self) -> Vec<WriteResult> {
        let proposals = Vec::from_iter(self.held.iter().flat_map(|held| &held.change));
        let Some(first) = proposals.first() else { return Vec::new() };
        // A later command may have turned out to be invalid since these were proposed.
        match self.page.check_is_valid(first) {
            Ok(()) => self.writer.bless(Path::new(self.held[0].result.id.file()), &proposals),
            Err(why) => vec![Err(why.into()); proposals.len()],
        }
    }

    /// Writes what is being held. After Ctrl-C nothing more is written, and the cases that were
    /// waiting for that count as not run.
    fn flush(&mut self) -> Vec<CaseResult> {
        let mut outcomes = self.write_held().into_iter();
        let mut results = Vec::new();
        for Held { result, change } in std::mem::take(&mut self.held) {
            let Some(Proposal { was_missing, .. }) = change else {
                results.push(result);
                continue;
            };
            match outcomes.next() {
                Some(Ok(targets)) => {
                    let is_preview = self.writer.is_preview;
                    results.push(blessed(result, Blessing { was_missing, targets, is_preview }));
                }
                Some(Err(Refusal::Interrupted)) | None => {}
                Some(Err(refusal)) => {
                    self.page.has_failure = true;
                    results.push(refused(result, &refusal));
                }
            }
        }
        results
    }

    /// Under `--review`, shows the case and asks. Otherwise every proposal is wanted.
    fn is_wanted(&mut self, result: &CaseResult, sink: &mut dyn Sink) -> Result<bool, RunError> {
        let Some(ask) = self.ask.as_ref().filter(|_| interruption().is_none()) else {
            return Ok(true);
        };
        sink.event(&Event::Review(result))?;
        let decision = ask()?;
        self.has_quit = decision == Decision::Quit;
        Ok(decision == Decision::Accept)
    }
}

impl Reviser for Blesser<'_> {
    fn begin(&mut self, files: &[ScenarioFile], options: &RunOptions) {
        self.may_stop_at_failure = options.failure_limit.is_some();
        self.writer.users.add_scenarios(files);
    }

    fn accept(
        &mut self,
        finished: Finished,
        sink: &mut dyn Sink,
    ) -> Result<Vec<CaseResult>, RunError> {
        let Finished { mut result, produced } = finished;
        self.page.has_invalid |= result.verdict() == Verdict::Invalid;
        if matches!(result.outcome, CaseOutcome::LeftOutOfBlessing)
            && !std::mem::replace(&mut self.has_told_of_followers, true)
        {
            let note = "of the cases that share expected files, only the first is run and blessed; run again without blessing to hold the others to them";
            sink.tell(Label::Note, note);
        }
        let mut change = None;
        if let Some(produced) = produced {
            match self.propose(&result, produced) {
                Ok(Some(proposal)) if self.is_wanted(&result, sink)? => change = Some(proposal),
                Ok(_) => {}
                Err(refusal) => result = refused(result, &refusal),
            }
        }
        if change.is_some() && !self.writer.is_preview && std::mem::take(&mut self.owes_warning) {
            let warning =
                "`CI` is set, and blessing is rewriting expectations in place of checking them";
            sink.tell(Label::Warning, warning);
        }
        let stays_failed = change.is_none() && result.verdict().is_bad();
        self.page.has_failure |= stays_failed;
        self.page.accepted += usize::from(change.is_some() || result.verdict() == Verdict::Pass);
        // What the user has accepted is written at once, so that nothing later can lose it. A failure
        // that may stop the run is not kept waiting either, except in a transcript, which has to be seen
        // whole. Any other waits, as each write loads the file again.
        let is_due = self.ask.is_some()
            || (change.is_none() && self.held.is_empty())
            || (stays_failed
                && self.may_stop_at_failure
                && !is_transcript(result.id.file().as_ref()));
        self.held.push(Held { result, change });
        Ok(if is_due { self.flush() } else { Vec::new() })
    }

    fn end_part(&mut self) -> Vec<CaseResult> {
        let results = self.flush();
        self.page = Page::default();
        results
    }

    fn has_quit(&self) -> bool {
        self.has_quit
    }
}

fn blessed(result: CaseResult, blessing: Blessing) -> CaseResult {
    let CaseOutcome::Judged(judged) = result.outcome else { return result };
    CaseResult { outcome: CaseOutcome::Blessed(judged, blessing), ..result }
}

fn refused(result: CaseResult, refusal: &Refusal) -> CaseResult {
    let (Refusal::Rule(reason) | Refusal::Fault(reason)) = refusal else { return result };
    let CaseOutcome::Judged(judged) = result.outcome else { return result };
    let cause = if judged.verdict == Verdict::Invalid {
        "the expectation is missing"
    } else {
        &judged.message
    };
    let message = format!("{cause}; not blessed: {reason}");
    let verdict = if let Refusal::Fault(_) = refusal { Verdict::Invalid } else { judged.verdict };
    CaseResult { outcome: CaseOutcome::NotBlessed { judged, verdict, message }, ..result }
}

/// Why a case is not blessed.
#[derive(Clone)]
enum Refusal {
    /// Blessing does not do this. The case keeps its verdict.
    Rule(String),
    /// A file changed or cannot be written, so the run cannot be trusted.
    Fault(String),
    /// Nothing is written after Ctrl-C, and the case counts as not run.
    Interrupted,
}

impl From<EditError> for Refusal {
    fn from(error: EditError) -> Self {
        match error {
            EditError::Write(error) => error.into(),
            EditError::Changed => Self::Fault(error.to_string()),
            EditError::Garbled | EditError::TooLarge => Self::Rule(error.to_string()),
        }
    }
}

impl From<ChangeError> for Refusal {
    fn from(error: ChangeError) -> Self {
        match error {
            ChangeError::HardLinked(_) => Self::Rule(error.to_string()),
            _ => Self::Fault(error.to_string()),
        }
    }
}

impl From<&str> for Refusal {
    fn from(rule: &str) -> Self {
        Self::Rule(rule.to_owned())
    }
}

//! Writes what solutions have produced into the scenarios, as their new expectations.

#[cfg(feature = "cli")]
mod add;
mod expected_files;
mod proposal;
mod writes;
#[cfg(feature = "cli")]
pub(crate) use add::{AddOptions, add};

use std::io;
use std::path::Path;

pub(crate) use proposal::BlessMode;
use proposal::{Proposal, propose};
use writes::{Planner, Refusal, Write, allowed, as_text, file_writes};

use crate::files::{self, name_from_here};
use crate::model::{FileForm, Text, Verdict};
use crate::project::Project;
use crate::run::{Blessed, CaseResult, Event, Label, Reviser, RunError, Sink};
use crate::scenario::{
    EditError, ExpectationKey, Loader, ScenarioEdit, ScenarioFile, SideFileUsers, TranscriptEdit,
    side_file_bytes, stored_form,
};
use crate::sys::interruption;

/// The file whose cases are being blessed.
enum Edit<'a> {
    Scenario(ScenarioEdit<'a>),
    Transcript(TranscriptEdit),
}

struct Written {
    blessed: Blessed,
    /// Some of it is in the scenario itself, and is lost unless the edit of that is committed.
    awaits_edit: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "tests ask nothing"))]
pub(crate) enum Decision {
    Accept,
    /// The expectation stays as it is.
    Decline,
    Quit,
}

/// Holds a file's results until its last, so that the file is rewritten once.
pub(crate) struct Blesser<'a> {
    mode: BlessMode,
    /// Nothing is written.
    pub is_preview: bool,
    /// Under `--review`, this asks the user about each case.
    pub ask: Option<Box<dyn Fn() -> io::Result<Decision>>>,
    has_quit: bool,
    /// A run in CI is expected to check its cases, so the user must hear that it rewrites them.
    owes_warning: bool,
    loader: Loader<'a>,
    users: SideFileUsers<'a>,
    held: Vec<(CaseResult, Option<Proposal>)>,
}

impl<'a> Blesser<'a> {
    pub fn new(project: &'a Project, mode: BlessMode) -> Self {
        let loader = Loader::for_any_problem(&project.shared_folders);
        let users = SideFileUsers::new(project.users_folder(), loader);
        Self {
            mode,
            is_preview: false,
            ask: None,
            has_quit: false,
            owes_warning: std::env::var("CI")
                .is_ok_and(|it| !["", "0", "false"].contains(&&*it.to_lowercase())),
            loader,
            users,
            held: Vec::new(),
        }
    }
}

impl Reviser for Blesser<'_> {
    fn begin(&mut self, files: &[ScenarioFile]) {
        self.users.add_scenarios(files);
    }

    fn accept(
        &mut self,
        mut result: CaseResult,
        sink: &mut dyn Sink,
    ) -> Result<Vec<CaseResult>, RunError> {
        let is_same_file =
            self.held.last().is_none_or(|(last, _)| last.position.part == result.position.part);
        let mut done = if is_same_file { Vec::new() } else { self.flush() };
        let mut proposal = propose(&result, self.mode).unwrap_or_else(|why| {
            refuse(&mut result, &Refusal::Rule(why.to_owned()));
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
        if proposal.is_some() && !self.is_preview && std::mem::take(&mut self.owes_warning) {
            let warning =
                "`CI` is set, and blessing is rewriting expectations in place of checking them";
            sink.tell(Label::Warning, warning);
        }
        // What the user has accepted is written at once, so that nothing later can lose it. A failure
        // that stays one may be about to stop the run, so it is not kept waiting either.
        let is_due = self.ask.is_some()
            || result.position.is_last_of_part()
            || (proposal.is_none() && (result.verdict.is_bad() || self.held.is_empty()));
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
        let mut edit = None;
        let mut attempts = Vec::new();
        for (result, proposal) in std::mem::take(&mut self.held) {
            match proposal {
                Some(_) if interruption().is_some() => {}
                Some(it) => attempts.push((Some(self.write(&result, &it, &mut edit)), result)),
                None => attempts.push((None, result)),
            }
        }
        let committed = match edit {
            Some(Ok(Edit::Scenario(edit))) if !self.is_preview => {
                edit.commit().map_err(Refusal::from)
            }
            Some(Ok(Edit::Transcript(edit))) if !self.is_preview => {
                edit.commit().map_err(Refusal::from)
            }
            _ => Ok(()),
        };
        let mut results = Vec::new();
        for (written, mut result) in attempts {
            match (written, &committed) {
                (None, _) => {}
                (Some(Err(refusal)), _) => refuse(&mut result, &refusal),
                (Some(Ok(written)), Err(refusal)) if written.awaits_edit => {
                    refuse(&mut result, refusal)
                }
                (Some(Ok(written)), _) => mark(&mut result, written.blessed),
            }
            results.push(CaseResult { produced: None, ..result });
        }
        results
    }
}

impl<'a> Blesser<'a> {
    /// Writes side files at once, and adds the rest to the edit.
    fn write(
        &mut self,
        result: &CaseResult,
        proposal: &Proposal,
        edit: &mut Option<Result<Edit<'a>, Refusal>>,
    ) -> Result<Written, Refusal> {
        let case = &proposal.case;
        let (was_missing, is_preview) = (proposal.was_missing, self.is_preview);
        let blessed = |targets| Blessed { was_missing, targets, is_preview };
        let Some(loaded) = &case.scenario else {
            let name = self.write_answer_file(proposal)?;
            return Ok(Written { blessed: blessed(name), awaits_edit: false });
        };
        let path = Path::new(result.file());
        let open = || match case.step {
            Some(_) => Ok(Edit::Transcript(TranscriptEdit::open(path, loaded)?)),
            None => Ok(Edit::Scenario(ScenarioEdit::open(self.loader, path, loaded)?)),
        };
        let mut names = Vec::new();
        let (writes, newline) =
            match edit.get_or_insert_with(open).as_mut().map_err(|it| it.clone())? {
                Edit::Scenario(edit) => {
                    let label = result.label().map(String::from);
                    let writes = Planner { proposal, edit, label: &label }.plan(&mut self.users)?;
                    for write in &writes {
                        if let Write::Inline(key, place, value) = write {
                            edit.set(&label, *key, place.clone(), case, value.clone())?;
                        }
                    }
                    (writes, edit.newline())
                }
                Edit::Transcript(edit) => {
                    let writes = allowed(file_writes(proposal)?.side_files, &mut self.users)?;
                    let output =
                        proposal.texts.first().map(|(_, text)| as_text(text)).transpose()?;
                    edit.set(
                        case.step.as_ref().map_or(0, |step| step.index),
                        proposal.exit_code,
                        output,
                    )?;
                    names.extend(proposal.exit_code.map(|_| "the exit code".to_owned()));
                    names.extend(output.map(|_| "the output".to_owned()));
                    (writes, edit.newline())
                }
            };
        let awaits_edit = !names.is_empty() || writes.iter().any(|it| it.side_file().is_none());
        if !is_preview {
            writes.iter().try_for_each(|write| write.perform(proposal, newline))?;
        }
        names.extend(writes.iter().map(Write::name));
        Ok(Written { blessed: blessed(names.join(" and ")), awaits_edit })
    }

    /// Writes the answer of a test that is in no scenario. An answer that is there is never replaced.
    fn write_answer_file(&self, proposal: &Proposal) -> Result<String, Refusal> {
        // A test has an `answer_file` only while that is missing.
        let path = proposal.case.package.as_ref().and_then(|it| it.answer_file.as_ref());
        let (Some(path), [(ExpectationKey::Output, text)]) = (path, &proposal.texts[..]) else {
            let rule = "only a missing answer file is written, and not within a zip";
            return Err(Refusal::Rule(rule.to_owned()));
        };
        let text = as_text(text)?;
        if !self.is_preview {
            let stored = match &proposal.case.input {
                // A test that is used as it is loses no BOM, so its answer needs no second one.
                Text::File(file) if file.form == FileForm::Raw => {
                    stored_form(text, proposal.line_ends).into()
                }
                _ => side_file_bytes(text, proposal.line_ends, ""),
            };
            files::create(path, &stored).map_err(EditError::Write)?;
        }
        Ok(name_from_here(path))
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
    let (Refusal::Rule(reason) | Refusal::Fault(reason)) = refusal;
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

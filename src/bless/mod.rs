//! Writes what solutions have produced into the scenarios, as their new expectations.

mod proposal;
mod side_files;

use std::path::Path;

pub(crate) use proposal::BlessMode;
use proposal::{Proposal, propose};
use side_files::SideFileUsers;

use crate::files::{self, name_from_here};
use crate::model::{Expectation, Text, Verdict};
use crate::project::Project;
use crate::run::{Blessed, CaseResult};
use crate::scenario::{
    EditError, ExpectationKey, Loader, ScenarioEdit, ScenarioFile, Target, rewrite_side_file,
};
use crate::sys::interruption;

/// Why a proposal was not written.
#[derive(Clone)]
enum Refusal {
    /// Blessing does not do this. The case keeps its verdict.
    Rule(String),
    /// The file changed or cannot be written, so the run cannot be trusted.
    Fault(String),
}

impl From<EditError> for Refusal {
    fn from(error: EditError) -> Self {
        match error {
            EditError::Write(_) | EditError::Changed => Self::Fault(error.to_string()),
            _ => Self::Rule(error.to_string()),
        }
    }
}

/// Holds a file's results until its last, so that the file is rewritten once.
pub(crate) struct Blesser<'a> {
    mode: BlessMode,
    /// Nothing is written.
    is_preview: bool,
    loader: Loader<'a>,
    users: SideFileUsers<'a>,
    held: Vec<(CaseResult, Option<Proposal>)>,
}

impl<'a> Blesser<'a> {
    /// `files` are the scenarios of the run.
    pub fn new(
        project: &'a Project,
        files: &'a [ScenarioFile],
        mode: BlessMode,
        is_preview: bool,
    ) -> Self {
        let loader = Loader::for_any_problem(&project.shared_folders);
        Self {
            mode,
            is_preview,
            loader,
            users: SideFileUsers::new(project, files, loader),
            held: Vec::new(),
        }
    }

    /// Whether blessing this result would change an expectation, as far as that is known yet.
    pub fn would_bless(&self, result: &CaseResult) -> bool {
        matches!(propose(result, self.mode), Ok(Some(_)))
    }

    /// Takes the next result of a run, and gives those that are now final.
    pub fn accept(&mut self, mut result: CaseResult) -> Vec<CaseResult> {
        let is_same_file =
            self.held.last().is_none_or(|(last, _)| last.position.part == result.position.part);
        let mut done = if is_same_file { Vec::new() } else { self.flush() };
        let proposal = propose(&result, self.mode).unwrap_or_else(|why| {
            refuse(&mut result, &Refusal::Rule(why.to_owned()));
            None
        });
        // A failure that stays one may be about to stop the run, so it is not kept waiting.
        let is_due = result.position.is_last_of_part()
            || (proposal.is_none() && (result.verdict.is_bad() || self.held.is_empty()));
        self.held.push((result, proposal));
        if is_due {
            done.extend(self.flush());
        }
        done
    }

    /// Writes what is being held. After Ctrl-C nothing more is written, and the cases that were
    /// waiting for that count as not run.
    pub fn flush(&mut self) -> Vec<CaseResult> {
        let mut held = std::mem::take(&mut self.held);
        let mut edit = None;
        let mut outcomes = Vec::new();
        for (result, proposal) in &held {
            let proposal = proposal.as_ref().filter(|_| interruption().is_none());
            outcomes.push(proposal.map(|proposal| self.write(result, proposal, &mut edit)));
        }
        let committed = match edit {
            Some(Ok(edit)) if !self.is_preview => edit.commit().map_err(Refusal::from),
            _ => Ok(()),
        };
        for ((result, proposal), outcome) in held.iter_mut().zip(outcomes) {
            match (outcome, &committed) {
                (None, _) => {}
                (Some(Err(refusal)), _) => refuse(result, &refusal),
                (Some(Ok((_, true))), Err(refusal)) => refuse(result, refusal),
                (Some(Ok((targets, _))), _) => {
                    self.mark(result, targets, proposal.as_ref().is_some_and(|it| it.was_missing))
                }
            }
            result.produced = result.produced.take().filter(|_| {
                interruption().is_some() && proposal.is_some() && result.blessed.is_none()
            });
        }
        held.into_iter()
            .map(|(result, _)| result)
            .filter(|result| result.produced.is_none())
            .collect()
    }

    /// Writes side files at once, and adds the rest to the edit. It gives the names of the targets,
    /// and whether any of them still depends on the edit.
    fn write(
        &mut self,
        result: &CaseResult,
        proposal: &Proposal,
        edit: &mut Option<Result<ScenarioEdit<'a>, Refusal>>,
    ) -> Result<(String, bool), Refusal> {
        let case = &proposal.case;
        let Some(loaded) = &case.scenario else {
            return self.write_answer_file(proposal).map(|name| (name, false));
        };
        let open = || {
            ScenarioEdit::open(self.loader, Path::new(result.file()), loaded).map_err(Refusal::from)
        };
        let edit = edit.get_or_insert_with(open).as_mut().map_err(|refusal| refusal.clone())?;
        let label = result.label().map(String::from);
        let mut targets = Vec::new();
        for (key, text) in &proposal.texts {
            let target = edit.target(&label, *key).ok_or(EditError::Changed)?;
            let objection = match &target {
                Target::Shared => Some("other cases share this default".to_owned()),
                Target::SideFile(file) => self.users.objection(&file.path),
                Target::Inline(_) => None,
            };
            objection.map_or(Ok(()), |why| Err(Refusal::Rule(why)))?;
            targets.push((*key, text, target));
        }
        let (mut names, mut is_inline) = (Vec::new(), false);
        for (key, text, target) in targets {
            match (target, &case.expectation) {
                (Target::Inline(place), expectation) => {
                    edit.set(&label, key, place, case, text, proposal.keeps_cr)?;
                    is_inline = true;
                    names.push(match (key, expectation) {
                        (ExpectationKey::Stderr, _) => "`expected_stderr`".to_owned(),
                        (_, Expectation::Rejection(_)) => "`expected_error`".to_owned(),
                        _ => "`expected`".to_owned(),
                    });
                }
                (Target::SideFile(now), expectation) => {
                    // The file must still be as it was when the case was run, which may be absent.
                    let file = match expectation {
                        Expectation::Output(Text::File(file)) => file,
                        _ if now.metadata.is_some() => return Err(EditError::Changed.into()),
                        _ => &now,
                    };
                    if !self.is_preview {
                        rewrite_side_file(
                            file,
                            text,
                            (!proposal.keeps_cr).then(|| edit.newline()),
                        )?;
                    }
                    names.push(name_from_here(&file.path));
                }
                (Target::Shared, _) => {}
            }
        }
        Ok((names.join(" and "), is_inline))
    }

    /// Writes the answer of a test that is in no scenario. An answer that is there is never replaced.
    fn write_answer_file(&self, proposal: &Proposal) -> Result<String, Refusal> {
        let path = proposal
            .case
            .package
            .as_ref()
            .and_then(|package| package.answer_file.as_ref())
            .filter(|_| proposal.was_missing);
        let path = path.ok_or_else(|| {
            Refusal::Rule("only a missing answer file is written, and not within a zip".to_owned())
        })?;
        for (_, text) in proposal.texts.iter().filter(|_| !self.is_preview) {
            files::create(path, text.as_bytes()).map_err(EditError::Write)?;
        }
        Ok(name_from_here(path))
    }

    fn mark(&self, result: &mut CaseResult, targets: String, was_missing: bool) {
        result.blessed =
            Some(Box::new(Blessed { was_missing, targets, is_preview: self.is_preview }));
        if self.is_preview {
            result.verdict = Verdict::WrongAnswer;
        } else {
            (result.verdict, result.credit) = (Verdict::Pass, None);
            result.message.clear();
        }
    }
}

fn refuse(result: &mut CaseResult, refusal: &Refusal) {
    let (Refusal::Rule(reason) | Refusal::Fault(reason)) = refusal;
    result.message = match result.verdict {
        Verdict::Invalid => format!("the expectation is missing; not blessed: {reason}"),
        _ => format!("{}; not blessed: {reason}", result.message),
    };
    if let Refusal::Fault(_) = refusal {
        result.verdict = Verdict::Invalid;
    }
}

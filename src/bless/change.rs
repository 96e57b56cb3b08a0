//! Blesses the cases of one file as one change: it is planned, checked, and then written whole or not at all.

use std::collections::HashSet;
use std::path::Path;

use super::Refusal;
use super::check::{check, planned_requirements};
use super::plan::{EditPlan, as_text};
use super::proposal::{AFTER_FAILURE, Proposal};
use crate::compare::{Expected, Requirements};
use crate::files::{self, ChangeError, Staged, name_from_here};
use crate::model::{CaseKind, ExpectationKey, FileForm, Text};
use crate::scenario::{
    CaseLabel, EditError, Loader, Revision, ScenarioEdit, SideFileUsers, TranscriptEdit,
    side_file_bytes, stored_form,
};
use crate::sys::interruption;

/// What has been written for a case, in words.
pub(super) type WriteResult = Result<String, Refusal>;

pub(super) struct Writer<'a> {
    pub loader: Loader<'a>,
    pub users: SideFileUsers<'a>,
    /// Changes are planned and checked, but nothing is written.
    pub is_preview: bool,
}

enum Edit<'a> {
    Scenario(ScenarioEdit<'a>),
    Transcript(TranscriptEdit<'a>),
}

/// A case on its way. A refusal takes the place of its plan.
struct Attempt<'r> {
    proposal: &'r Proposal,
    plan: Result<EditPlan, Refusal>,
    staged: Option<Staged>,
}

impl<'a> Writer<'a> {
    /// Gives an outcome for each proposal. There is at least one, and all are for the file at `path`.
    pub fn bless(&mut self, path: &Path, proposals: &[&Proposal]) -> Vec<WriteResult> {
        let edit = match &proposals[0].case().kind {
            CaseKind::Scenario { origin, .. } => {
                let labels = proposals.iter().map(|it| it.label.clone().unwrap_or_default());
                ScenarioEdit::open(self.loader, path, &origin.file_text, labels.collect())
                    .map(Edit::Scenario)
            }
            CaseKind::Transcript { origin, .. } => {
                TranscriptEdit::open(self.loader, path, &origin.file_text).map(Edit::Transcript)
            }
            CaseKind::Pair(_) => {
                return proposals.iter().map(|proposal| self.write_answer_file(proposal)).collect();
            }
        };
        let mut edit = match edit {
            Ok(edit) => edit,
            Err(error) => return vec![Err(error.into()); proposals.len()],
        };
        let attempt =
            |proposal| Attempt { proposal, plan: self.plan(&mut edit, proposal), staged: None };
        let mut attempts = Vec::from_iter(proposals.iter().copied().map(attempt));
        // Leaving a case out changes the file's new text, so the others are checked again.
        let own_file = loop {
            if let Some(staged) = self.check_and_stage(&edit, &mut attempts) {
                break staged;
            }
        };
        let mut all = Staged::default();
        for Attempt { plan, staged, .. } in &mut attempts {
            all.append(staged.take().filter(|_| plan.is_ok()).unwrap_or_default());
        }
        all.append(own_file);
        let committed = check_interruption().and_then(|()| Ok(all.commit()?));
        let outcome = |attempt: Attempt| {
            let plan = attempt.plan?;
            committed.clone().map(|()| plan.describe())
        };
        attempts.into_iter().map(outcome).collect()
    }

    fn plan(&mut self, edit: &mut Edit, proposal: &Proposal) -> Result<EditPlan, Refusal> {
        check_interruption()?;
        match edit {
            Edit::Scenario(edit) => EditPlan::for_scenario(edit, proposal, &mut self.users),
            Edit::Transcript(edit) => EditPlan::for_command(edit, proposal, &mut self.users),
        }
    }

    /// Gives the draft of the file itself, unless another of the attempts has been refused.
    fn check_and_stage(&self, edit: &Edit, attempts: &mut [Attempt]) -> Option<Staged> {
        let planned = attempts.iter().filter(|attempt| attempt.plan.is_ok());
        let labels: HashSet<&CaseLabel> = planned.map(|attempt| &attempt.proposal.label).collect();
        let revision = match edit {
            Edit::Scenario(edit) => edit.revise(&labels),
            Edit::Transcript(edit) => edit.revise(&labels),
        };
        let revision = match revision {
            Ok(revision) => revision,
            Err(error) => return refuse_edits(attempts, &error.into()),
        };
        let is_page_incomplete =
            matches!(edit, Edit::Transcript(_)) && labels.len() < attempts.len();
        for attempt in attempts.iter_mut() {
            let outcome = match &attempt.plan {
                Ok(plan) if is_page_incomplete && !plan.changes.is_empty() => {
                    Err(AFTER_FAILURE.into())
                }
                _ => self.check_and_stage_case(attempt, &revision),
            };
            if let Err(refusal) = outcome {
                attempt.plan = Err(refusal);
            }
        }
        if attempts.iter().filter(|attempt| attempt.plan.is_ok()).count() < labels.len() {
            None
        } else if self.is_preview {
            Some(Staged::default())
        } else {
            revision
                .changes
                .stage()
                .map_or_else(|error| refuse_edits(attempts, &error.into()), Some)
        }
    }

    fn check_and_stage_case(
        &self,
        attempt: &mut Attempt,
        revision: &Revision,
    ) -> Result<(), Refusal> {
        let Ok(plan) = &attempt.plan else { return Ok(()) };
        let Proposal { label, produced, .. } = attempt.proposal;
        check_interruption()?;
        let case = revision.cases.get(label).ok_or(EditError::Garbled)?;
        check(&planned_requirements(case, plan, produced)?, produced)?;
        if !self.is_preview && attempt.staged.is_none() {
            attempt.staged = Some(plan.changes.stage()?);
        }
        Ok(())
    }

    /// Writes the answer of a test that is in no scenario. An answer that is there is never replaced.
    fn write_answer_file(&self, proposal: &Proposal) -> WriteResult {
        let (produced, line_ends) = (&proposal.produced, proposal.line_ends());
        check_interruption()?;
        // A test has an `answer_file` only while that is missing.
        let path = produced.case.pair().and_then(|pair| pair.answer_file.as_ref());
        let (Some(path), [(ExpectationKey::Output, text)]) = (path, &proposal.texts[..]) else {
            return Err("only a missing answer file is written, and not within a zip".into());
        };
        let expected = Expected::Output(text.clone().into());
        let text = as_text(text)?;
        check(&Requirements { expected, ..produced.requirements.clone() }, produced)?;
        if !self.is_preview {
            let stored = match &produced.case.input {
                // A test that is used as it is loses no BOM, so its answer needs no second one.
                Text::File(file) if file.form == FileForm::Raw => {
                    stored_form(text, line_ends).into()
                }
                _ => side_file_bytes(text, line_ends, ""),
            };
            files::create(path, &stored).map_err(|error| ChangeError::Io(path.clone(), error))?;
        }
        Ok(name_from_here(path))
    }
}

fn check_interruption() -> Result<(), Refusal> {
    if interruption().is_some() { Err(Refusal::Interrupted) } else { Ok(()) }
}

/// Refuses the cases that need their own file rewritten, so that the rest can be tried without them.
/// If none does, the fault is in the file as it stands, and nothing is left to try.
fn refuse_edits(attempts: &mut [Attempt], refusal: &Refusal) -> Option<Staged> {
    let edits_file =
        |attempt: &Attempt| attempt.plan.as_ref().is_ok_and(|plan| plan.edits_own_file);
    let has_edits = attempts.iter().any(edits_file);
    for attempt in attempts {
        if edits_file(attempt) || (!has_edits && attempt.plan.is_ok()) {
            attempt.plan = Err(refusal.clone());
        }
    }
    if has_edits { None } else { Some(Staged::default()) }
}

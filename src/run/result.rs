//! The result of one case.

use std::sync::Arc;

use super::Position;
use crate::compare::{Evidence, Requirements};
use crate::model::{Case, Credit, Execution, Usage, Verdict};
use crate::project::{Setup, SetupFault};
use crate::scenario::label_separator;
use crate::text::Diagnostic;

#[derive(Default)]
pub(crate) struct CaseResult {
    pub name: String,
    /// The name is the file's path, this long, and then any `::label` or `:line`.
    pub file_length: usize,
    /// From 1, or 0 for a case that is in no scenario.
    pub line: usize,
    pub position: Position,
    pub problem: Option<Arc<str>>,
    pub verdict: Verdict,
    /// The cause, or the reason for a skip. It is empty for a pass.
    pub message: String,
    /// The start of the message, if that only repeats the verdict.
    pub lead: &'static str,
    pub usage: Usage,
    /// Whether an outside program was judged.
    pub is_program: bool,
    /// The solution has printed something as its output.
    pub has_output: bool,
    /// It came near the time limit, so this is the result of a second run with no other beside it.
    pub was_run_alone: bool,
    pub credit: Option<Credit>,
    /// What a Kattis validator has written to `judgemessage.txt`.
    pub judge_message: Box<str>,
    /// The cause lies in the problem's commands, so the same message serves all its cases.
    pub is_setup_fault: bool,
    pub evidence: Option<Box<Evidence>>,
    /// This is kept only for blessing, and only for a case that did not pass.
    pub produced: Option<Box<Produced>>,
    pub blessed: Option<Box<Blessed>>,
    /// The user has seen it in full already, to decide whether to bless it.
    pub was_reviewed: bool,
    /// The solution's name, where one run judges several on the same cases.
    pub solution: Option<Arc<str>>,
}

/// All that blessing needs to know of a case that has run.
pub(crate) struct Produced {
    pub case: Arc<Case>,
    pub setup: Arc<Setup>,
    pub requirements: Requirements,
    pub execution: Execution,
    /// A checker or an interactor did not accept it.
    pub was_refused: bool,
}

#[derive(Debug)]
pub(crate) struct Blessed {
    pub was_missing: bool,
    /// The keys or the file that were written.
    pub targets: String,
    /// Nothing was written, as this is a dry run.
    pub is_preview: bool,
}

impl CaseResult {
    /// It is a pass until something says otherwise.
    pub fn new(file: &str, label: Option<&str>, problem: Option<Arc<str>>) -> Self {
        Self {
            name: label.map_or_else(
                || file.to_owned(),
                |label| [file, label_separator(file.as_ref()), label].concat(),
            ),
            file_length: file.len(),
            problem,
            ..Self::default()
        }
    }

    pub fn file(&self) -> &str {
        &self.name[..self.file_length]
    }

    pub fn label(&self) -> Option<&str> {
        let rest = &self.name[self.file_length..];
        rest.strip_prefix("::").or(rest.strip_prefix(':'))
    }

    pub fn with(self, verdict: Verdict, message: impl Into<String>) -> Self {
        Self { verdict, message: message.into(), ..self }
    }

    pub fn skipped(self, reason: &str) -> Self {
        let Self { name, file_length, position, problem, solution, .. } = self;
        Self { name, file_length, position, problem, solution, ..Self::default() }
            .with(Verdict::Skipped, reason)
    }

    /// The case's share of its marks, from 0 to 1. One that is skipped or is a known failure has none.
    pub fn share(&self) -> Option<f64> {
        match (self.verdict, self.credit) {
            (Verdict::Skipped | Verdict::Xfail, _) => None,
            (_, Some(Credit::Share(share))) => Some(share),
            (verdict, _) => Some(f64::from(matches!(verdict, Verdict::Pass | Verdict::Xpass))),
        }
    }

    pub fn with_fault(self, fault: SetupFault) -> Self {
        Self { is_setup_fault: true, ..self }.with(fault.verdict, fault.message)
    }

    pub fn make_invalid(&mut self, diagnostics: Vec<Diagnostic>) {
        if let Some(first) = diagnostics.first() {
            self.line = first.line;
            self.message = first.message.clone();
        }
        self.verdict = Verdict::Invalid;
        self.evidence.get_or_insert_default().diagnostics = diagnostics;
    }
}

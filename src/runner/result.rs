//! The result of one case.

use std::time::Duration;

use super::blessing::{Blessed, Proposal};
use crate::diagnostic::Diagnostic;
use crate::judge::{Evidence, Verdict};

#[derive(Debug)]
pub(crate) struct CaseResult {
    pub name: String,
    /// The name is the file's path, this long, and then any `::label`.
    pub file_length: usize,
    /// From 1, or 0 for a case that has no file.
    pub line: usize,
    pub problem: Option<String>,
    pub verdict: Verdict,
    /// The cause, or the reason for a skip. Empty for a pass.
    pub message: String,
    pub time: Duration,
    pub memory: Option<u64>,
    /// Whether an outside program was judged.
    pub is_program: bool,
    /// The share of its marks that a wrong answer earned.
    pub partial_credit: f64,
    /// The cause lies in the problem's commands, so the same message serves all its cases.
    pub is_setup_fault: bool,
    pub evidence: Option<Box<Evidence>>,
    pub blessed: Option<Box<Blessed>>,
    pub(super) proposal: Option<Box<Proposal>>,
}

impl CaseResult {
    /// A pass, until something says otherwise.
    pub fn new(name: String, file_length: usize, line: usize, problem: Option<String>) -> Self {
        Self {
            name,
            file_length,
            line,
            problem,
            verdict: Verdict::Pass,
            message: String::new(),
            time: Duration::ZERO,
            memory: None,
            is_program: false,
            partial_credit: 0.0,
            is_setup_fault: false,
            evidence: None,
            blessed: None,
            proposal: None,
        }
    }

    pub fn file(&self) -> &str {
        &self.name[..self.file_length]
    }

    pub fn label(&self) -> Option<&str> {
        self.name[self.file_length..].strip_prefix("::")
    }

    /// From 0 to 1. A case that counts as skipped has none.
    pub fn score(&self) -> Option<f64> {
        match self.verdict {
            Verdict::Pass | Verdict::Xpass => Some(1.0),
            Verdict::Skipped | Verdict::Xfail => None,
            _ => Some(self.partial_credit),
        }
    }

    pub(super) fn with(self, verdict: Verdict, message: impl Into<String>) -> Self {
        Self { verdict, message: message.into(), ..self }
    }

    pub(super) fn invalid(self, diagnostic: Diagnostic) -> Self {
        let evidence = Evidence { source: diagnostic.snippet, ..Evidence::default() };
        Self { line: diagnostic.line, evidence: Some(Box::new(evidence)), ..self }
            .with(Verdict::Invalid, diagnostic.message)
    }

    pub(super) fn setup_fault(self, verdict: Verdict, message: impl Into<String>) -> Self {
        Self { is_setup_fault: true, ..self }.with(verdict, message)
    }
}

//! The result of one case: which case it is, and what has come of it.

use std::sync::Arc;

use crate::compare::Evidence;
use crate::files::file_of;
use crate::model::{Credit, Usage, Verdict};
use crate::project::SetupFault;
use crate::scenario::label_separator;
use crate::text::{Diagnostic, Place};

pub(crate) struct CaseResult {
    pub id: CaseId,
    /// The line to look at, if the case is written in a scenario or a transcript.
    pub place: Option<Place>,
    pub outcome: CaseOutcome,
}

pub(crate) struct CaseId {
    /// The path of the case's file, and then any `::label` or `:line`.
    pub name: String,
    file_length: usize,
    pub problem: Option<Arc<str>>,
    /// The solution's name, where one run judges several on the same cases.
    pub solution: Option<Arc<str>>,
}

pub(crate) enum CaseOutcome {
    /// A dry run has found that the case could be run.
    Listed,
    Skipped {
        reason: String,
    },
    /// Blessing may be about to change the case's expected files, for an earlier case that has them too.
    LeftOutOfBlessing,
    /// The case is written wrongly. There is at least one error.
    Invalid(Vec<Diagnostic>),
    /// The problem's commands are at fault, so all its cases have this same outcome.
    SetupFault(SetupFault),
    /// The case has run, but it has no answer to be judged by, so its output is only shown.
    Unjudged {
        message: String,
        evidence: Box<Evidence>,
    },
    Judged(Box<Judged>),
    /// The case failed, and what it did has become its expectation.
    Blessed(Box<Judged>, Blessing),
    /// The case failed, and blessing has refused it. The message says both.
    NotBlessed {
        judged: Box<Judged>,
        verdict: Verdict,
        message: String,
    },
}

/// What is kept of a judgement, and of the execution that it is about.
pub(crate) struct Judged {
    pub verdict: Verdict,
    /// The cause. It is empty for a pass.
    pub message: String,
    /// The start of the message, if that only repeats the verdict.
    pub lead: &'static str,
    pub credit: Option<Credit>,
    /// What a Kattis validator has written to `judgemessage.txt`.
    pub judge_message: Box<str>,
    pub usage: Usage,
    /// Whether an outside program was run, and not a registered solver.
    pub is_program: bool,
    /// The solution has printed something as its output.
    pub has_output: bool,
    /// The program has failed, and has said that something was refused to it in the sandbox.
    pub was_denied: bool,
    /// The program has failed, and has said that it cannot find a library.
    pub lacks_library: bool,
    /// The case came near its time limit, so this is a second run with no other beside it.
    pub was_run_alone: bool,
    pub evidence: Option<Box<Evidence>>,
}

pub(crate) struct Blessing {
    pub was_missing: bool,
    /// The keys or the file that were written.
    pub targets: String,
    /// Nothing was written, as this is a dry run.
    pub is_preview: bool,
}

impl CaseId {
    pub fn new(file: &str, label: Option<&str>, problem: Option<Arc<str>>) -> Self {
        let name = match label {
            Some(label) => [file, label_separator(file.as_ref()), label].concat(),
            None => file.to_owned(),
        };
        Self { name, file_length: file.len(), problem, solution: None }
    }

    pub fn file(&self) -> &str {
        &self.name[..self.file_length]
    }

    pub fn label(&self) -> Option<&str> {
        let rest = &self.name[self.file_length..];
        rest.strip_prefix("::").or(rest.strip_prefix(':'))
    }

    /// Whether the label is a name within a scenario file, which unlike a line tells no place.
    pub fn has_named_label(&self) -> bool {
        self.name[self.file_length..].starts_with("::")
    }
}

impl CaseOutcome {
    pub fn skipped(reason: &str) -> Self {
        Self::Skipped { reason: reason.trim().to_owned() }
    }

    pub fn invalid(why: impl Into<String>) -> Self {
        Self::Invalid(vec![Diagnostic::new(why)])
    }
}

impl CaseResult {
    /// The name of the file to look at, which may be a side file.
    pub fn file(&self) -> String {
        let own_file = self.id.file();
        self.place.as_ref().map_or_else(|| own_file.to_owned(), |place| file_of(place, own_file))
    }

    pub fn line(&self) -> Option<usize> {
        self.place.as_ref().map(|place| place.line)
    }

    pub fn verdict(&self) -> Verdict {
        use CaseOutcome::*;
        match &self.outcome {
            Listed | LeftOutOfBlessing | Skipped { .. } | Unjudged { .. } => Verdict::Skipped,
            Invalid(_) => Verdict::Invalid,
            SetupFault(fault) => fault.verdict,
            Judged(judged) => judged.verdict,
            Blessed(_, blessing) if blessing.is_preview => Verdict::WrongAnswer,
            Blessed(..) => Verdict::Pass,
            NotBlessed { verdict, .. } => *verdict,
        }
    }

    /// The cause of a failure, or the reason for a skip. It is empty for a pass.
    pub fn message(&self) -> &str {
        use CaseOutcome::*;
        match &self.outcome {
            Skipped { reason: message } | Unjudged { message, .. } | NotBlessed { message, .. } => {
                message
            }
            Invalid(errors) => errors.first().map_or("", |error| &error.message),
            SetupFault(fault) => &fault.message,
            Judged(judged) => &judged.message,
            Blessed(judged, blessing) if blessing.is_preview => &judged.message,
            LeftOutOfBlessing => "its expected files are blessed from an earlier case",
            Blessed(..) | Listed => "",
        }
    }

    /// How the case was judged, before any blessing.
    pub fn judged(&self) -> Option<&Judged> {
        use CaseOutcome::*;
        match &self.outcome {
            Judged(judged) | Blessed(judged, _) | NotBlessed { judged, .. } => Some(judged),
            Listed
            | LeftOutOfBlessing
            | Skipped { .. }
            | Invalid(_)
            | SetupFault(_)
            | Unjudged { .. } => None,
        }
    }

    pub fn blessing(&self) -> Option<&Blessing> {
        if let CaseOutcome::Blessed(_, blessing) = &self.outcome { Some(blessing) } else { None }
    }

    pub fn is_setup_fault(&self) -> bool {
        matches!(self.outcome, CaseOutcome::SetupFault(_))
    }

    pub fn usage(&self) -> Usage {
        self.judged().map(|judged| judged.usage).unwrap_or_default()
    }

    /// What a checker or a solver has awarded. A case that has been blessed is simply right.
    pub fn credit(&self) -> Option<Credit> {
        let is_rewritten = self.blessing().is_some_and(|blessing| !blessing.is_preview);
        if is_rewritten { None } else { self.judged()?.credit }
    }

    /// The case's share of its marks, from 0 to 1. One that is skipped or is a known failure has none.
    pub fn share(&self) -> Option<f64> {
        match (self.verdict(), self.credit()) {
            (Verdict::Skipped | Verdict::Xfail, _) => None,
            (_, Some(Credit::Share(share))) => Some(share),
            (verdict, _) => Some(f64::from(matches!(verdict, Verdict::Pass | Verdict::Xpass))),
        }
    }

    pub fn evidence(&self) -> Option<&Evidence> {
        match &self.outcome {
            CaseOutcome::Unjudged { evidence, .. } => Some(evidence),
            _ => self.judged()?.evidence.as_deref(),
        }
    }

    /// What is wrong with the way in which the case is written.
    pub fn errors(&self) -> &[Diagnostic] {
        match &self.outcome {
            CaseOutcome::Invalid(errors) => errors,
            _ => self.evidence().map_or(&[], |evidence| evidence.missing_expectation.as_slice()),
        }
    }
}

//! The result of one case, and how an evaluation becomes one.

use std::sync::Arc;

use super::queue::Position;
use super::{Evaluation, PreparedCase, RunOptions, SelectedCase};
use crate::judge::{Detail, Evidence, Expected, Requirements, quoting_hints};
use crate::model::{Case, Credit, Ending, Execution, Expectation, Text, Usage, Verdict};
use crate::project::SetupFault;
use crate::text::{Diagnostic, Excerpt};

#[derive(Debug)]
pub(crate) struct CaseResult {
    pub name: String,
    /// The name is the file's path, this long, and then any `::label`.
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
    pub credit: Option<Credit>,
    /// The cause lies in the problem's commands, so the same message serves all its cases.
    pub is_setup_fault: bool,
    pub evidence: Option<Box<Evidence>>,
    /// This is kept only for blessing, and only for a case that did not pass.
    pub produced: Option<Box<Produced>>,
    pub blessed: Option<Box<Blessed>>,
}

/// All that blessing needs to know of a case that has run.
#[derive(Debug)]
pub(crate) struct Produced {
    pub case: Arc<Case>,
    pub requirements: Requirements,
    pub execution: Execution,
    /// A checker or an interactor judged it, and not a comparison.
    pub was_checked: bool,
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
            name: label.map_or_else(|| file.to_owned(), |label| [file, "::", label].concat()),
            file_length: file.len(),
            line: 0,
            position: Position::start_of(0),
            problem,
            verdict: Verdict::Pass,
            message: String::new(),
            lead: "",
            usage: Usage::default(),
            is_program: false,
            credit: None,
            is_setup_fault: false,
            evidence: None,
            produced: None,
            blessed: None,
        }
    }

    pub fn file(&self) -> &str {
        &self.name[..self.file_length]
    }

    pub fn label(&self) -> Option<&str> {
        self.name[self.file_length..].strip_prefix("::")
    }

    /// Its share of its marks, from 0 to 1. A case that counts as skipped has none.
    pub fn score(&self) -> Option<f64> {
        match (self.verdict, self.credit) {
            (Verdict::Skipped | Verdict::Xfail, _) => None,
            (_, Some(Credit::Share(share))) => Some(share),
            (Verdict::Pass | Verdict::Xpass, _) => Some(1.0),
            _ => Some(0.0),
        }
    }

    pub fn with(self, verdict: Verdict, message: impl Into<String>) -> Self {
        Self { verdict, message: message.into(), ..self }
    }

    pub fn with_fault(self, fault: SetupFault) -> Self {
        Self { is_setup_fault: true, ..self }.with(fault.verdict, fault.message)
    }

    pub fn make_invalid(&mut self, diagnostics: Vec<Diagnostic>) {
        if let Some(first) = diagnostics.first() {
            (self.line, self.message) = (first.line, first.message.clone());
        }
        self.verdict = Verdict::Invalid;
        self.evidence.get_or_insert_default().diagnostics = diagnostics;
    }

    /// This result, filled in from an evaluation.
    pub fn evaluated(self, case: &PreparedCase, evaluation: &Evaluation, detail: Detail) -> Self {
        let Evaluation { execution, judgement, dialogue, notes } = evaluation;
        // A program that cannot be started fails in the same way for every case.
        let is_setup_fault = judgement.could_not_start;
        let evidence = if judgement.verdict.is_bad() && !is_setup_fault {
            let mut evidence =
                Evidence::of_failure(&case.input, &case.requirements, execution, judgement, detail);
            evidence.args = case.invocation().args.to_vec();
            evidence.add_log("talk", dialogue, detail);
            evidence.notes.extend(notes.iter().cloned());
            Some(evidence)
        } else {
            detail.show_output.then(|| Evidence::of_streams(execution, detail))
        };
        Self {
            usage: execution.usage,
            is_program: case.setup.is_program() && !is_setup_fault,
            lead: judgement.lead,
            credit: judgement.credit,
            is_setup_fault,
            evidence: evidence.map(Box::new),
            ..self.with(judgement.verdict, &judgement.message)
        }
    }

    /// Adds what only the case's scenario can tell: its description, its lines and its quoting.
    fn describe(&mut self, case: &Case, ending: &Ending) {
        let Some(evidence) = self.evidence.as_mut().filter(|_| self.verdict.is_solutions_failure())
        else {
            return;
        };
        evidence.description =
            case.description.as_ref().map(|text| Excerpt::of_log(text.trim().as_bytes()));
        evidence.notes.extend(quoting_hints("input", &case.input));
        if let (Expectation::Output(expected), Verdict::WrongAnswer) =
            (&case.expectation, self.verdict)
        {
            evidence.notes.extend(quoting_hints("expected", expected));
        }
        let (Ending::Rejected(error), Verdict::BadInput) = (ending, self.verdict) else { return };
        let line = error.position().map_or(1, |(line, _)| line.max(1));
        match &case.input {
            Text::Inline(text, quoting) if quoting.line > 0 => {
                let below = if quoting.keeps_lines {
                    (line - 1).min(crate::text::count_newlines(text))
                } else {
                    0
                };
                self.line = quoting.line + below;
            }
            Text::File(file) if case.scenario.is_some() => {
                self.line = file.place.line;
                evidence.notes.push(format!(
                    "the input is at {}:{line}",
                    crate::files::name_from_here(&file.path)
                ));
            }
            _ => {}
        }
    }
}

impl SelectedCase {
    pub(super) fn conclude(
        self,
        prepared: &PreparedCase,
        mut evaluation: Evaluation,
        options: &RunOptions,
    ) -> CaseResult {
        let Some((case, _)) = self.to_run else { return self.result };
        if let Some(reason) = &case.xfail {
            evaluation.judgement = evaluation.judgement.expecting_failure(reason);
        }
        let missing = match &case.expectation {
            Expectation::Missing(why)
                if prepared.setup.judging.interactor.is_none()
                    && evaluation.judgement.verdict == Verdict::Pass =>
            {
                Some(why)
            }
            _ => None,
        };
        if missing.is_some() {
            // Against an empty expectation, the diff shows just what blessing would add.
            let against_nothing = Requirements::new(
                Expected::Output(Default::default()),
                prepared.requirements.settings,
            );
            evaluation.judgement = against_nothing.judge(&evaluation.execution);
        }
        let mut result = self.result.evaluated(prepared, &evaluation, options.detail);
        if let Some(why) = missing {
            result.evidence.iter_mut().for_each(|evidence| evidence.notes.clear());
            result.make_invalid(vec![(**why).clone()]);
        }
        result.describe(&case, &evaluation.execution.ending);
        if options.for_blessing && (missing.is_some() || result.verdict == Verdict::WrongAnswer) {
            let (requirements, was_checked) =
                (prepared.requirements.clone(), !prepared.setup.judging.is_comparison());
            result.produced = Some(Box::new(Produced {
                case,
                requirements,
                execution: evaluation.execution,
                was_checked,
            }));
        }
        result
    }
}

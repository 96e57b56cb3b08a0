//! How an evaluation becomes the result of its case.

use std::sync::Arc;

use super::{CaseResult, Evaluation, PreparedCase, Produced, RunOptions, SelectedCase};
use crate::compare::{Detail, Evidence, Expected, Judgement, Requirements, quoting_hints};
use crate::files::name_from_here;
use crate::model::{Case, Ending, Execution, Expectation, Text, Verdict};
use crate::project::Solution;
use crate::text::{Excerpt, count_newlines};

impl CaseResult {
    /// This result, filled in from an evaluation.
    pub fn evaluated(self, case: &PreparedCase, evaluation: &Evaluation, detail: Detail) -> Self {
        let Evaluation { execution, judgement, dialogue, notes, was_run_alone } = evaluation;
        // A program that cannot be started fails in the same way for every case.
        let is_setup_fault = judgement.could_not_start;
        let fault = match &case.setup.solution {
            Solution::Program(program) if judgement.verdict == Verdict::Crash => {
                program.crash_reader.as_ref().and_then(|reader| reader.cause(&execution.stderr))
            }
            _ => None,
        };
        let message = fault.as_ref().map(|it| format!("{}{}", judgement.lead, it.summary));
        let evidence = if judgement.verdict.is_bad() && !is_setup_fault {
            let mut evidence =
                Evidence::of_failure(&case.input, &case.requirements, execution, judgement, detail);
            evidence.args = case.invocation().args.to_vec();
            evidence.setup = case.describe_staging();
            evidence.source = fault.and_then(|it| it.snippet);
            evidence.add_log("talk", dialogue, detail);
            evidence.notes.extend(notes.iter().cloned());
            Some(evidence)
        } else {
            detail.show_output.then(|| Evidence::of_streams(execution, detail))
        };
        Self {
            usage: execution.usage,
            is_program: case.setup.is_program() && !is_setup_fault,
            has_output: !execution.stdout.is_empty(),
            was_run_alone: *was_run_alone,
            lead: judgement.lead,
            credit: judgement.credit,
            judge_message: judgement.judge_message.as_str().into(),
            is_setup_fault,
            evidence: evidence.map(Box::new),
            ..self.with(judgement.verdict, message.as_ref().unwrap_or(&judgement.message))
        }
    }

    /// This result, for an input that has no answer. It may be another problem's, so it fails nothing.
    fn unjudged(self, case: &PreparedCase, execution: &Execution, detail: Detail) -> Self {
        let mut message = "it has no answer file, so it is not judged".to_owned();
        if !execution.succeeded() {
            message += &format!(" ({})", execution.ending);
        }
        let evidence = Evidence::of_unjudged(&case.input, execution, detail);
        Self { evidence: Some(Box::new(evidence)), ..self.with(Verdict::Skipped, message) }
    }

    /// Adds what only the case's scenario can tell: its description, its lines and its quoting.
    fn describe(&mut self, case: &Case, ending: &Ending) {
        let Some(evidence) = &mut self.evidence else { return };
        if !self.verdict.is_solutions_failure() {
            return;
        }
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
            Text::Inline(text, Some(quoting)) => {
                let below =
                    if quoting.keeps_lines { (line - 1).min(count_newlines(text)) } else { 0 };
                self.line = quoting.line + below;
            }
            Text::File(file) if case.origin().is_some() => {
                self.line = file.place.line;
                let name = name_from_here(&file.path);
                evidence.notes.push(format!("the input is at {name}:{line}"));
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
        if let Expectation::None = case.expectation {
            return self.result.unjudged(prepared, &evaluation.execution, options.detail);
        }
        if let Some(reason) = &case.xfail {
            evaluation.judgement = evaluation.judgement.expecting_failure(reason);
        }
        let Judgement { verdict, differences, file_faults, .. } = &evaluation.judgement;
        let has_ended_well =
            *verdict == Verdict::Pass || !differences.is_empty() || !file_faults.is_empty();
        let mut missing = if has_ended_well { case.missing_side_file() } else { None };
        if let Expectation::Missing(why) = &case.expectation
            && has_ended_well
            && prepared.setup.judging.interactor().is_none()
        {
            missing = Some((**why).clone());
            // Against an empty expectation, the diff shows just what blessing would add.
            let expected = Expected::Output(Default::default());
            let against_nothing = Requirements { expected, ..prepared.requirements.clone() };
            evaluation.judgement = against_nothing.judge(&evaluation.execution);
        }
        let mut result = self.result.evaluated(prepared, &evaluation, options.detail);
        if let Some(why) = &missing {
            result.evidence.iter_mut().for_each(|evidence| evidence.notes.clear());
            result.make_invalid(vec![why.clone()]);
        }
        result.describe(&case, &evaluation.execution.ending);
        let has_other_outcome =
            matches!(result.verdict, Verdict::WrongAnswer | Verdict::BadInput | Verdict::Crash);
        if options.for_blessing && (missing.is_some() || has_other_outcome) {
            let (requirements, execution) = (prepared.requirements.clone(), evaluation.execution);
            let was_refused = !prepared.setup.judging.is_comparison() && !has_ended_well;
            let setup = Arc::clone(&prepared.setup);
            let produced = Produced { case, setup, requirements, execution, was_refused };
            result.produced = Some(Box::new(produced));
        }
        result
    }
}

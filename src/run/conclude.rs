//! Builds the result of a case from its evaluation.

use std::sync::Arc;

use super::{CaseOutcome, CaseResult, Evaluation, Judged, PlannedCase, PreparedCase, RunOptions};
use crate::compare::{
    Detail, Difference, Evidence, Expected, Judgement, Requirements, Stream, quoting_hints,
};
use crate::exec::speaks_of_missing_library;
use crate::files::name_from_here;
use crate::model::{Case, Ending, Execution, Expectation, ExpectationKey, Text, Verdict};
use crate::project::{Setup, SetupFault, Solution};
use crate::text::{Diagnostic, Excerpt, Place, count_newlines};

/// A result as a job hands it to the runner.
pub(crate) struct Finished {
    pub result: CaseResult,
    /// This is kept only for blessing, and only for a case that did not pass.
    pub produced: Option<Box<Produced>>,
}

/// All that blessing needs to know of a case that has run.
pub(crate) struct Produced {
    pub case: Arc<Case>,
    pub setup: Arc<Setup>,
    pub requirements: Requirements,
    pub execution: Execution,
    /// A checker or an interactor did not accept the output.
    pub was_refused: bool,
}

impl From<CaseResult> for Finished {
    fn from(result: CaseResult) -> Self {
        Self { result, produced: None }
    }
}

impl Judged {
    /// Keeps what a report needs of an evaluation, cut down so that it can wait its turn in memory.
    pub fn new(case: &PreparedCase, evaluation: &Evaluation, detail: Detail) -> Self {
        let Evaluation { execution, judgement, dialogue, notes, was_run_alone } = evaluation;
        let crash = match &case.setup.solution {
            Solution::Program(program) if judgement.verdict == Verdict::Crash => {
                program.crash_reader.as_ref().and_then(|reader| reader.cause(&execution.stderr))
            }
            _ => None,
        };
        let message = match &crash {
            Some(cause) => format!("{}{}", judgement.lead, cause.summary),
            None => judgement.message.clone(),
        };
        let evidence = if judgement.verdict.is_bad() {
            let mut evidence =
                Evidence::of_failure(&case.input, &case.requirements, execution, judgement, detail);
            evidence.args = case.invocation().args.to_vec();
            evidence.setup = case.describe_staging();
            evidence.source = crash.and_then(|cause| cause.snippet);
            evidence.add_log("talk", dialogue, detail);
            evidence.notes.extend(notes.iter().cloned());
            if let Solution::Program(program) = &case.setup.solution {
                evidence.notes.extend(program.hints(execution));
            }
            Some(evidence)
        } else {
            detail.show_output.then(|| Evidence::of_streams(execution, detail))
        };
        Self {
            verdict: judgement.verdict,
            message,
            lead: judgement.lead,
            credit: judgement.credit,
            judge_message: judgement.judge_message.as_str().into(),
            usage: execution.usage,
            is_program: case.setup.is_program(),
            has_output: !execution.stdout.is_empty(),
            was_denied: judgement.verdict.is_bad()
                && matches!(&case.setup.solution, Solution::Program(it) if it.was_denied(execution)),
            lacks_library: judgement.verdict.is_bad()
                && speaks_of_missing_library(&execution.stderr),
            was_run_alone: *was_run_alone,
            evidence: evidence.map(Box::new),
        }
    }

    /// For a case that has ended well, and stays invalid until its expectation is filled in.
    fn lacking(
        why: Diagnostic,
        case: &PreparedCase,
        evaluation: &Evaluation,
        detail: Detail,
    ) -> Self {
        let judged = Self::new(case, evaluation, detail);
        let message = why.message.clone();
        let shown = judged.evidence.map(|evidence| *evidence).unwrap_or_default();
        let evidence = Evidence { missing_expectation: Some(why), notes: Vec::new(), ..shown };
        Self { verdict: Verdict::Invalid, message, evidence: Some(Box::new(evidence)), ..judged }
    }
}

impl PlannedCase {
    /// The result of a case that has no judgement.
    pub(super) fn end_with(self, outcome: CaseOutcome) -> Finished {
        let place = match (&outcome, self.case.place()) {
            (CaseOutcome::Invalid(errors), Some(_)) => errors.first().map(|it| it.place.clone()),
            (_, place) => place,
        };
        CaseResult { id: self.id, place, outcome }.into()
    }

    pub(super) fn conclude(
        self,
        prepared: &PreparedCase,
        mut evaluation: Evaluation,
        options: &RunOptions,
    ) -> Finished {
        if let Expectation::None = self.case.expectation {
            return self.end_with(unjudged(prepared, &evaluation.execution, options.detail));
        } else if evaluation.judgement.could_not_start {
            let Judgement { verdict, message, .. } = evaluation.judgement;
            return self.end_with(CaseOutcome::SetupFault(SetupFault { verdict, message }));
        }
        let Self { id, case, setup } = self;
        if let Some(reason) = &case.xfail {
            evaluation.judgement = evaluation.judgement.expecting_failure(reason);
        }
        let Judgement { verdict, differences, file_faults, .. } = &evaluation.judgement;
        let has_ended_well =
            *verdict == Verdict::Pass || !differences.is_empty() || !file_faults.is_empty();
        let missing = match &case.expectation {
            _ if !has_ended_well => None,
            Expectation::Missing(why) if setup.judging.interactor().is_none() => {
                // Against an empty expectation, the diff shows just what blessing would add.
                let expected = Expected::Output(Default::default());
                let against_nothing = Requirements { expected, ..prepared.requirements.clone() };
                evaluation.judgement = against_nothing.judge(&evaluation.execution);
                Some((**why).clone())
            }
            _ => case.missing_side_file(),
        };
        let is_missing = missing.is_some();
        let (place, judged) = match missing {
            Some(why) => (
                Some(why.place.clone()),
                Judged::lacking(why, prepared, &evaluation, options.detail),
            ),
            None => {
                let mut judged = Judged::new(prepared, &evaluation, options.detail);
                let in_scenario = describe(&mut judged, &case, &evaluation.execution.ending);
                (place_in_source(&case, &evaluation).or(in_scenario), judged)
            }
        };
        let place = place.filter(|_| case.origin().is_some());
        let has_other_outcome =
            matches!(judged.verdict, Verdict::WrongAnswer | Verdict::BadInput | Verdict::Crash);
        let produced = (options.for_blessing && (is_missing || has_other_outcome)).then(|| {
            Box::new(Produced {
                was_refused: !setup.judging.is_comparison() && !has_ended_well,
                case,
                setup,
                requirements: prepared.requirements.clone(),
                execution: evaluation.execution,
            })
        });
        Finished {
            result: CaseResult { id, place, outcome: CaseOutcome::Judged(judged.into()) },
            produced,
        }
    }
}

/// An input that has no answer may be another problem's, so it fails nothing.
fn unjudged(case: &PreparedCase, execution: &Execution, detail: Detail) -> CaseOutcome {
    let mut message = "it has no answer file, so it is not judged".to_owned();
    if !execution.succeeded() {
        message += &format!(" ({})", execution.ending);
    }
    let evidence = Box::new(Evidence::of_unjudged(&case.input, execution, detail));
    CaseOutcome::Unjudged { message, evidence }
}

/// The line of an outcome file or the comment that a case has failed.
fn place_in_source(
    case: &Case,
    Evaluation { execution, judgement, .. }: &Evaluation,
) -> Option<Place> {
    let sources = case.sources.as_ref().filter(|_| judgement.verdict.is_solutions_failure())?;
    let difference = judgement.differences.first();
    let key = match (difference.map(|it| &it.stream), &case.expectation, &execution.ending) {
        (Some(Stream::Errors), ..) => ExpectationKey::Stderr,
        (None, ..) if !judgement.file_faults.is_empty() => return None,
        (_, Expectation::Rejection(_), _) => ExpectationKey::Rejection,
        (None, _, ending @ Ending::Exited(_)) if !case.exit_code.accepts(ending) => {
            ExpectationKey::ExitCode
        }
        _ => ExpectationKey::Output,
    };
    let place = case.source_of(key)?.place_of(difference.map_or(0, Difference::expected_line));
    // An outcome file that has not been written has no line, so the input stands for it.
    place.or_else(|| sources.iter().find_map(|source| source.place_of(0)))
}

/// Adds to a failure's evidence what only the scenario can tell, and gives the line to look at.
fn describe(judged: &mut Judged, case: &Case, ending: &Ending) -> Option<Place> {
    let verdict = judged.verdict;
    let Some(evidence) = judged.evidence.as_mut().filter(|_| verdict.is_solutions_failure()) else {
        return case.place();
    };
    evidence.description =
        case.description.as_ref().map(|text| Excerpt::of_log(text.trim().as_bytes()));
    evidence.notes.extend(quoting_hints("input", &case.input));
    if let Some(outcome) = case.unwritten_outcome().filter(|_| !case.exit_code.accepts(ending)) {
        let name = name_from_here(&outcome.file.path);
        evidence
            .notes
            .push(format!("if the case should end so, `--bless=all` writes that into {name}"));
    }
    if let (Expectation::Output(expected), Verdict::WrongAnswer) = (&case.expectation, verdict) {
        evidence.notes.extend(quoting_hints("expected", expected));
    }
    let (Ending::Rejected(error), Verdict::BadInput) = (ending, verdict) else {
        return case.place();
    };
    let line = error.position().map_or(1, |(line, _)| line.max(1));
    match &case.input {
        Text::Inline(text, Some(quoting)) => {
            let below = if quoting.keeps_lines { (line - 1).min(count_newlines(text)) } else { 0 };
            Some(Place { line: quoting.line + below, ..case.place()? })
        }
        Text::File(file) if case.origin().is_some() => {
            evidence.notes.push(format!("the input is at {}:{line}", name_from_here(&file.path)));
            Some(file.read_error.place.clone())
        }
        _ => case.place(),
    }
}

//! Executes a case and makes a result of its outcome.

use super::blessing::propose;
use super::case::Ready;
use super::{CaseResult, Plan, Selected};
use crate::exec::{Cancel, ExecError, Execution, Job, Outcome, Worker};
use crate::judge::{Evidence, Expected, Judgement, Standard, Verdict};
use crate::scenario::Expectation;
use crate::text::Excerpt;

/// The workers that one thread runs its cases on.
pub(crate) struct Bench {
    pub(super) solver: Worker,
    pub(super) referee: Referee,
}

/// Has a worker of its own, for checkers and marks, as the solver's may be in mid-batch.
pub(super) struct Referee(Worker);

impl Ready<'_> {
    pub fn job(&self) -> Job<'_> {
        Job { problem: &self.setup.name, input: self.input.as_bytes(), limits: self.limits }
    }
}

impl Bench {
    pub fn new(cancel: &Cancel) -> Self {
        Self { solver: Worker::new(cancel), referee: Referee(Worker::new(cancel)) }
    }

    pub fn run(&mut self, plan: &Plan, selected: Selected) -> Result<CaseResult, ExecError> {
        match plan.prepare(&selected) {
            Ok(ready) => self.run_ready(plan, selected, &ready),
            Err(hold) => Ok(selected.held(hold)),
        }
    }

    pub(super) fn run_ready(
        &mut self,
        plan: &Plan,
        selected: Selected,
        ready: &Ready,
    ) -> Result<CaseResult, ExecError> {
        let execution = match &ready.setup.program {
            Some(program) => self.solver.run_program(program, &ready.input, ready.limits),
            None => self.solver.solve(ready.job()),
        };
        match execution {
            Err(error @ ExecError::CannotStart { .. }) => {
                Ok(selected.result.setup_fault(Verdict::Invalid, error.to_string()))
            }
            execution => self.referee.conclude(plan, selected, ready, execution?),
        }
    }
}

impl Referee {
    pub fn conclude(
        &mut self,
        plan: &Plan,
        selected: Selected,
        ready: &Ready,
        execution: Execution,
    ) -> Result<CaseResult, ExecError> {
        let Execution { outcome, time, memory, printed } = execution;
        let mut result = CaseResult {
            time,
            memory,
            is_program: ready.setup.program.is_some(),
            ..selected.result
        };
        let case = match selected.case {
            Ok(case) => case,
            Err(diagnostic) => return Ok(result.invalid(diagnostic)),
        };
        let standard = ready.standard();
        let mut judgement = match standard.judge(outcome, &mut self.0) {
            Err(error @ ExecError::CannotStart { .. }) => {
                return Ok(result
                    .setup_fault(Verdict::CheckerError, format!("the checker failed: {error}")));
            }
            judgement => judgement?,
        };
        let (verdict, message) = (judgement.verdict, std::mem::take(&mut judgement.message));
        result = match (&case.xfail, &case.expectation, verdict) {
            (Some(reason), _, Verdict::Pass) => {
                return Ok(result.with(
                    Verdict::Xpass,
                    format!("passed, but is marked `xfail`: {}", reason.trim()),
                ));
            }
            (Some(reason), ..) if verdict.is_solvers_failure() => {
                return Ok(result.with(Verdict::Xfail, format!("{} ({message})", reason.trim())));
            }
            (_, Expectation::Missing(why), Verdict::Pass) => result.invalid(why.clone()),
            (.., Verdict::Pass) => return Ok(result),
            _ => {
                let mut evidence =
                    Evidence::gather(&standard, &judgement, &printed, plan.options.full_diff);
                evidence.description =
                    case.description.map(|text| Excerpt::of_log(text.trim().as_bytes()));
                if verdict == Verdict::BadInput {
                    result.line = case.input_line;
                }
                if ready.setup.is_registered {
                    result.partial_credit =
                        self.marks(&ready.setup.name, &standard, &judgement, &mut evidence)?;
                }
                CaseResult { evidence: Some(Box::new(evidence)), ..result.with(verdict, message) }
            }
        };
        if let (Some(bless), Some(slot)) = (plan.options.bless, case.slot) {
            propose(&mut result, bless, *slot, &standard, judgement.outcome, plan.survey);
        }
        Ok(result)
    }

    fn marks(
        &mut self,
        problem: &str,
        standard: &Standard,
        judgement: &Judgement,
        evidence: &mut Evidence,
    ) -> Result<f64, ExecError> {
        let (Verdict::WrongAnswer, Outcome::Answer(output), Expected::Output(expected)) =
            (judgement.verdict, &judgement.outcome, standard.expected)
        else {
            return Ok(0.0);
        };
        let Ok(output) = str::from_utf8(output) else { return Ok(0.0) };
        Ok(match self.0.partial_credit(problem, [standard.input, expected, output])? {
            Ok(credit) => {
                credit.filter(|&credit| credit > 0.0).map_or(0.0, |credit| credit.min(1.0))
            }
            Err(failure) => {
                evidence.notes.push(format!(
                    "no marks were awarded, as `partial_credit` failed: {}",
                    failure.outcome
                ));
                0.0
            }
        })
    }
}

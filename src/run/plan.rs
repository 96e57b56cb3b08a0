//! What a source of cases hands to the runner.

use std::sync::Arc;

use super::command::check_suits;
use super::player::{Performer, StageFault, performer_of};
use super::{CaseId, CaseOutcome, CaseResult, Evaluation, Executor, PreparedCase};
use crate::exec::ExecError;
use crate::model::{Case, Expectation, ExpectationKey, Step};
use crate::project::{Judging, Setup, SetupFault, Setups};
use crate::scenario::ScenarioFile;
use crate::text::{Diagnostic, Place};

/// Cases that come in numbered parts, such as the files of a suite. Parts are loaded in parallel.
pub(crate) trait Plan: Sync {
    fn parts(&self) -> usize;
    fn load(&self, part: usize) -> LoadedPart;

    /// The scenarios that the cases come from, if the plan is a suite of them.
    fn scenario_files(&self) -> &[ScenarioFile] {
        &[]
    }

    /// Whether some selected cases that are not skipped belong to other shards.
    fn has_other_shards(&self) -> bool {
        false
    }

    /// Runs and judges a case that shares no request to a worker with others.
    fn evaluate(
        &self,
        _part: usize,
        executor: &mut Executor,
        case: &mut PreparedCase,
    ) -> Result<Evaluation, ExecError> {
        executor.evaluate(case)
    }

    /// Why a part counts as skipped, if earlier results have made it needless while it ran.
    fn late_skip(&self, _part: usize) -> Option<&'static str> {
        None
    }
}

#[derive(Default)]
pub(crate) struct LoadedPart {
    /// An error is the result of a case that is not to be run.
    pub cases: Vec<Result<PlannedCase, Box<CaseResult>>>,
    pub warnings: Vec<String>,
}

/// A case that is to be run, and the setup that it runs with.
pub(crate) struct PlannedCase {
    pub id: CaseId,
    pub case: Arc<Case>,
    pub setup: Arc<Setup>,
}

impl PlannedCase {
    /// Decides whether a case can run with the setup that `find_setup` gives. `skip` is the reason for skipping it.
    pub fn new(
        id: CaseId,
        skip: Option<&str>,
        case: Result<Arc<Case>, Vec<Diagnostic>>,
        find_setup: impl FnOnce(&Case) -> Result<Arc<Setup>, CaseOutcome>,
    ) -> Result<Self, Box<CaseResult>> {
        let (place, outcome) = match (case, skip) {
            (Ok(case), Some(reason)) => (case.place(), CaseOutcome::skipped(reason)),
            (Err(_), Some(reason)) => (Some(Place::in_own_file(1)), CaseOutcome::skipped(reason)),
            (Err(errors), None) => {
                (errors.first().map(|error| error.place.clone()), CaseOutcome::Invalid(errors))
            }
            (Ok(case), None) => match find_setup(&case) {
                Ok(setup) => return Ok(Self { id, case, setup }),
                Err(outcome) => (case.place(), outcome),
            },
        };
        Err(Box::new(CaseResult { id, place, outcome }))
    }
}

/// The problem's setup if the case can run with it, or else the case's outcome.
pub(crate) fn setup_for_case(
    case: &Case,
    setup: &Result<Arc<Setup>, SetupFault>,
) -> Result<Arc<Setup>, CaseOutcome> {
    let setup = setup.clone().map_err(CaseOutcome::SetupFault)?;
    if setup.is_program() && matches!(case.expectation, Expectation::Rejection(_)) {
        // A program's error that was written as a rejection would leave a suite's bad inputs untested.
        if case.source_of(ExpectationKey::Rejection).is_some() && !setup.is_registered {
            let why = "`expected_error` is for a Rust function; for a program, write `expected_stderr` and `exit_code`";
            return Err(CaseOutcome::invalid(why));
        }
        return Err(CaseOutcome::skipped("`expected_error` does not apply to an outside program"));
    }
    let args = case.args.as_deref().unwrap_or_default();
    check_suits(&setup.solution, args, case.command().map(|details| &**details))
        .map_err(CaseOutcome::invalid)?;
    if case.command().is_some() && setup.judging.interactor().is_some() {
        let why = "a case of an interactive problem cannot have files, variables or `merge_stderr`";
        return Err(CaseOutcome::invalid(why));
    }
    Ok(setup)
}

/// The setup for a command of a transcript. `plain` gives it if the command has no program of the project.
pub(super) fn setup_for_step(
    step: &Step,
    setups: &Arc<Setups>,
    plain: impl FnOnce() -> Setup,
) -> Result<Arc<Setup>, CaseOutcome> {
    let mut first = None;
    for stage in &step.command().stages {
        match performer_of(stage, setups) {
            Ok(Performer::Problem(setup)) => first = first.or(Some(setup)),
            Ok(Performer::BuiltIn(_)) => {}
            Err(StageFault::OfSetup(fault)) => return Err(CaseOutcome::SetupFault(fault)),
            Err(StageFault::Unsuited(why)) => return Err(CaseOutcome::invalid(why)),
        }
    }
    // What a command shows is compared with the transcript, whatever judges its problem's scenarios.
    Ok(Arc::new(Setup {
        judging: Judging::Comparison,
        is_registered: false,
        programs: Arc::clone(setups),
        ..first.cloned().unwrap_or_else(plain)
    }))
}

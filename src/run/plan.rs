//! What a source of cases hands to the runner.

use super::{CaseResult, RunError, SelectedCase, Sink};
use crate::scenario::ScenarioFile;

/// Cases that come in numbered parts, such as the files of a suite. Parts are loaded in parallel.
pub(crate) trait Plan: Sync {
    fn parts(&self) -> usize;
    fn load(&self, part: usize) -> LoadedPart;

    /// The scenarios that the cases come from, if the plan is a suite of them.
    fn scenario_files(&self) -> &[ScenarioFile] {
        &[]
    }

    /// Applies any rule of the plan's own to a result, before anything else sees it.
    fn settle(&self, result: CaseResult) -> CaseResult {
        result
    }

    /// Takes each final result in order, for a plan that keeps scores.
    fn record(&self, _result: &CaseResult, _sink: &mut dyn Sink) -> Result<(), RunError> {
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct LoadedPart {
    pub cases: Vec<SelectedCase>,
    pub warnings: Vec<String>,
}

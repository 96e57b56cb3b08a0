//! What a source of cases hands to the runner.

use super::{Evaluation, Executor, PreparedCase, SelectedCase};
use crate::exec::ExecError;
use crate::scenario::ScenarioFile;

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
    pub cases: Vec<SelectedCase>,
    pub warnings: Vec<String>,
}

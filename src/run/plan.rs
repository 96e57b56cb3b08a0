//! What a source of cases hands to the runner.

use super::SelectedCase;

/// Cases that come in numbered parts, such as the files of a suite. Parts are loaded in parallel.
pub(crate) trait Plan: Sync {
    fn parts(&self) -> usize;
    fn load(&self, part: usize) -> LoadedPart;
}

#[derive(Default)]
pub(crate) struct LoadedPart {
    pub cases: Vec<SelectedCase>,
    pub warnings: Vec<String>,
}

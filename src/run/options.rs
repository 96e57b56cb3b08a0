//! How a run is to go.

use crate::judge::Detail;

#[derive(Clone, Copy)]
pub(crate) struct RunOptions {
    pub jobs: usize,
    /// No case is started that comes after this many failures.
    pub most_failures: Option<usize>,
    /// Cases are checked, but not run.
    pub dry_run: bool,
    /// A case with no expectation is run, and one that fails keeps what it produced.
    pub for_blessing: bool,
    pub records_dialogue: bool,
    pub detail: Detail,
}

impl RunOptions {
    pub fn new(jobs: usize) -> Self {
        Self {
            jobs,
            most_failures: None,
            dry_run: false,
            for_blessing: false,
            records_dialogue: true,
            detail: Detail::USUAL,
        }
    }
}

//! How a run is to go.

use crate::compare::Detail;

#[derive(Clone, Copy, Default)]
pub(crate) struct RunOptions {
    pub failure_limit: Option<FailureLimit>,
    /// Cases are checked, but not run.
    pub dry_run: bool,
    /// A case with no expectation is run, and one that fails keeps what it produced.
    pub for_blessing: bool,
    /// An interactive case that fails is run again, to record its dialogue.
    pub records_dialogue: bool,
    pub detail: Detail,
}

/// No case is started that comes after this many failures.
#[derive(Clone, Copy)]
pub(crate) struct FailureLimit {
    pub failures: usize,
    /// The flag that has asked for this.
    pub flag: &'static str,
}

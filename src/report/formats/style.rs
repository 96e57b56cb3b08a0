//! How a subcommand's report is to look.

use crate::report::{Layout, Rerun, failure_text};
use crate::run::CaseResult;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Verbosity {
    /// A line for each failure.
    Quiet,
    /// The first few failures in full, and a line for each of the rest.
    #[default]
    Normal,
    /// Every failure in full.
    Thorough,
    /// Every failure in full, and a line for every other case.
    Verbose,
}

#[derive(Clone, Default)]
pub(crate) struct Style {
    pub layout: Layout,
    pub verbosity: Verbosity,
    /// The cases are only listed.
    pub dry_run: bool,
    pub rerun: Rerun,
}

impl Style {
    /// A failure's readable report, for a file or another program.
    pub(crate) fn plain_failure(&self, result: &CaseResult) -> String {
        failure_text(result, Some(&self.rerun.of(&result.id.name)), &self.layout.plain())
    }
}

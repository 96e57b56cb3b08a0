//! The one stream of events that every output is made from.

use super::{CaseResult, RunError, Summary};

pub(crate) enum Event<'a> {
    /// Something for the user to know that is no result.
    Notice(Label<'a>, &'a str),
    /// This comes several times a second. The total is an estimate until every part has been loaded.
    Progress { done: usize, total: usize },
    /// Cases come in the order of their plan, however many run at once.
    Case(&'a CaseResult),
    /// The user is about to be asked whether to bless this case.
    Review(&'a CaseResult),
    /// The run has come to its end, or has been stopped.
    Finished(&'a Summary),
}

/// The word that a notice starts with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Label<'a> {
    Error,
    Warning,
    /// What is happening or has happened, such as `building` or `saved`.
    Status(&'a str),
}

/// An output, such as a report or a record. It ignores the events that it has no use for.
pub(crate) trait Sink {
    fn event(&mut self, event: &Event) -> Result<(), RunError>;

    fn tell(&mut self, label: Label, message: &str) {
        // Notices go to standard error, where a failure has nowhere left to be reported.
        let _ = self.event(&Event::Notice(label, message));
    }
}

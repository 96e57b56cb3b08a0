//! The one stream of events that every output is made from.

use super::{CaseResult, Outcome, RunError, Summary};

pub(crate) enum Event<'a> {
    /// Something for the user to know that is no result.
    Notice(Label, &'a str),
    /// This comes several times a second. The total is an estimate until every part has been loaded.
    Progress { done: usize, total: usize },
    /// Cases come in the order of their plan, however many run at once.
    Case { part: usize, result: &'a CaseResult },
    /// The run has come to its end, or has been stopped.
    Finished(&'a Summary),
    /// The last event of a subcommand or of the harness. It comes even if an error has cut the run short.
    Ended { error: Option<&'a RunError> },
    /// The user is about to be asked whether to bless this case.
    Review(&'a CaseResult),
}

/// The word that a notice starts with.
#[derive(Clone, Copy)]
pub(crate) enum Label {
    Error,
    Warning,
    Note,
    /// What is happening or has happened, such as `building` or `saved`.
    Status(&'static str),
}

/// An output, such as a report or a record. It ignores the events that it has no use for.
pub(crate) trait Sink {
    fn event(&mut self, event: &Event) -> Result<(), RunError>;

    fn tell(&mut self, label: Label, message: &str) {
        // Notices go to standard error, where a failure has nowhere left to be reported.
        let _ = self.event(&Event::Notice(label, message));
    }

    /// Sends the last event, and hands the outcome back.
    fn end(&mut self, outcome: Result<Outcome, RunError>) -> Result<Outcome, RunError> {
        self.event(&Event::Ended { error: outcome.as_ref().err() })?;
        outcome
    }
}

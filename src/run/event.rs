//! The one stream of events that every output is made from.

use super::{CaseResult, RunError, Summary};
use crate::scenario::ScenarioFile;
#[cfg(feature = "cli")]
use {
    crate::contest::{ClassResult, results::*},
    crate::text::SharedBytes,
};

pub(crate) enum Event<'a> {
    /// Something for the user to know that is no result.
    Notice(Label, &'a str),
    /// These scenario files are about to run, and none has been blessed yet.
    PlanStarted(&'a [ScenarioFile]),
    /// This comes several times a second. The total is an estimate until every part has been loaded.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "tests have no progress bar"))]
    Progress { done: usize, total: usize },
    /// Cases come in the order of their plan, however many run at once.
    Case(&'a CaseResult),
    /// The run has come to its end, or has been stopped.
    Finished(&'a Summary),
    /// The last event of a subcommand or of the harness. It comes even if an error has cut the run short.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "tests write no JUnit file"))]
    Ended { error: Option<&'a RunError> },
    /// The user is about to be asked whether to bless this case.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "tests ask nothing"))]
    Review(&'a CaseResult),
    /// Lets `--failed` forget cases that were deleted or have moved. No selection has left out a
    /// case of these files, other than by its name.
    FilesFullyRun(&'a [ScenarioFile]),
    /// It follows the last of the solution's cases.
    #[cfg(feature = "cli")]
    Solution(&'a SolutionResult),
    /// All the solutions of one problem. Their names may be shown without their `folder`.
    #[cfg(feature = "cli")]
    ProblemJudged { results: &'a [SolutionResult], folder: &'a str },
    /// The solutions that follow are students', and are reported together at the end.
    #[cfg(feature = "cli")]
    ClassStarted,
    #[cfg(feature = "cli")]
    ClassJudged(&'a ClassResult),
    #[cfg(feature = "cli")]
    PackageStarted(&'a str),
    #[cfg(feature = "cli")]
    InputsChecked(&'a Validation),
    #[cfg(feature = "cli")]
    TimeLimit(&'a TimeLimitFinding),
    /// Text for standard error that is no notice, such as what a solver has printed.
    #[cfg(feature = "cli")]
    Printed(&'a SharedBytes),
    /// Under `--watch`, a file has changed, so the last report is out of date.
    #[cfg(feature = "cli")]
    NextRound,
    /// What `solve` has been asked for.
    #[cfg(feature = "cli")]
    Answer(&'a SharedBytes),
    #[cfg(feature = "cli")]
    Explained(&'a crate::solver::Explanation),
    /// What `import` has written, and the next step, in words.
    #[cfg(feature = "cli")]
    Imported(&'a str),
    /// The progress of work that is not counted in cases.
    #[cfg(feature = "cli")]
    Working { share_done: f64, activity: &'a str },
    /// `stress` has guessed a spec from so many tests.
    #[cfg(feature = "cli")]
    SpecInferred { text: &'a str, tests: usize },
    #[cfg(feature = "cli")]
    NoFailureFound(&'a SearchTotals),
    #[cfg(feature = "cli")]
    FailureFound(&'a FoundFailure),
}

/// The word that a notice starts with.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "tests give only errors and warnings"))]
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

    /// Tells the first of a list that may be long, and how many more there are.
    #[cfg(feature = "cli")]
    fn tell_some(&mut self, label: Label, messages: &[String]) {
        const MOST: usize = 20;
        messages.iter().take(MOST).for_each(|message| self.tell(label, message));
        if messages.len() > MOST {
            self.tell(label, &format!("there are {} more like these", messages.len() - MOST));
        }
    }
}

/// Each of them gets every event, even if an earlier one fails on it.
impl Sink for Vec<Box<dyn Sink + '_>> {
    fn event(&mut self, event: &Event) -> Result<(), RunError> {
        self.iter_mut().map(|sink| sink.event(event)).fold(Ok(()), Result::and)
    }
}

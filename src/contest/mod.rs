//! Judges whole solutions on a package's tests, as a contest's own judge would.

mod class;
mod close_calls;
mod complete;
mod confinement;
mod file_io;
mod import;
mod judge;
mod jury_points;
mod labels;
mod margins;
mod marking;
mod near_misses;
mod options;
pub(crate) mod package;
mod prepare;
mod problem;
pub(crate) mod report;
mod results;
mod score;
mod selection;
mod tally;
mod time_limit;
mod validation;
mod verify;

use class::{Choice, ClassResult, FilledSheet, StudentResult};
pub(crate) use import::Importer;
pub(crate) use judge::judge;
pub(crate) use options::{JudgeOptions, check_judging_flags, find_solutions, warn_of_idle_debug};
pub(crate) use prepare::prepare;
pub(crate) use problem::{ContestProblem, case_of_texts, on_judge, without_checkers};
pub(crate) use selection::{Assignments, assign_tests, search_tests};
pub(crate) use time_limit::settle_time_limit;
pub(crate) use validation::{SpecCheck, Validator, Validators};
pub(crate) use verify::verify;

use crate::project::Builder;
use crate::run::{Label, Runner, Sink};

/// What `judge` and `verify` work with.
pub(crate) struct Session<'a> {
    pub builder: &'a Builder<'a>,
    pub runner: Runner<'a>,
    pub report: &'a mut report::ContestReport,
}

/// The first few names of a list that may be long, and how many more there are.
fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const MOST: usize = 5;
    let mut names = names.into_iter();
    let first = Vec::from_iter(names.by_ref().take(MOST).map(|name| name.as_ref().to_owned()));
    match names.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// Tells the first of a list that may be long, and how many more there are.
fn tell_some(sink: &mut dyn Sink, label: Label, messages: &[String]) {
    const MOST: usize = 20;
    messages.iter().take(MOST).for_each(|message| sink.tell(label, message));
    if messages.len() > MOST {
        sink.tell(label, &format!("there are {} more like these", messages.len() - MOST));
    }
}

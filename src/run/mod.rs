//! A plan in, events out: the runner, which runs and judges cases and adds up their results.

mod case;
mod case_files;
mod case_folder;
mod checking;
mod command;
mod conclude;
mod error;
mod event;
mod executor;
mod job;
mod last_run;
mod options;
mod plan;
mod player;
mod position;
mod queue;
mod result;
mod runner;
mod schedule;
mod suite;
mod summary;

mod select;
mod selected;
#[cfg(feature = "cli")]
pub(crate) mod watch;

pub(crate) use case::{PreparedCase, SelectedCase, Staging};
pub(crate) use error::RunError;
pub(crate) use event::{Event, Label, Sink};
pub(crate) use executor::{Evaluation, Executor};
pub(crate) use last_run::LastRun;
pub(crate) use options::{FailureLimit, RunOptions};
pub(crate) use plan::{LoadedPart, Plan};
use position::Position;
pub(crate) use result::{Blessed, CaseResult, Produced};
pub(crate) use runner::{Reviser, Runner};
pub(crate) use suite::{Candidate, Suite};
pub(crate) use summary::{Counts, Outcome, Summary};

pub(crate) use command::{PreparedCommand, check_suits};
pub(crate) use select::{Criterion, Selection, Shard};
pub(crate) use selected::{SelectedSuite, SuiteContents};

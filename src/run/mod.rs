//! A plan in, events out: the runner, which runs and judges cases and adds up their results.

mod case_files;
mod checking;
mod command;
mod conclude;
mod error;
mod event;
mod executor;
mod job;
mod last_run;
mod plan;
mod player;
mod prepared;
mod queue;
mod result;
mod runner;
mod schedule;
mod suite;
mod summary;

mod select;
#[cfg(feature = "cli")]
pub(crate) mod watch;

pub(crate) use command::{PreparedCommand, check_suits};
pub(crate) use conclude::{Finished, Produced};
pub(crate) use error::RunError;
pub(crate) use event::{Event, Label, Sink};
pub(crate) use executor::{Evaluation, Executor};
pub(crate) use last_run::LastRun;
pub(crate) use plan::{LoadedPart, Plan, PlannedCase, setup_for_case};
pub(crate) use prepared::{PreparedCase, Staging};
pub(crate) use result::{Blessing, CaseId, CaseOutcome, CaseResult, Judged};
pub(crate) use runner::{FailureLimit, Reviser, RunOptions, Runner};
pub(crate) use select::{Criterion, NameMatch, Selection, Shard, SkippedCases};
pub(crate) use suite::Suite;
pub(crate) use summary::{Counts, Outcome, Summary};

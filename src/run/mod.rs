//! Selects cases, runs and judges them, and adds up their results. It prints nothing.

mod case;
mod checking;
mod conclude;
mod error;
mod event;
mod executor;
mod job;
mod last_run;
mod options;
mod plan;
mod position;
mod queue;
mod result;
mod runner;
mod schedule;
mod score;
mod select;
mod selected;
mod suite;
mod summary;

pub(crate) use case::{PreparedCase, SelectedCase};
pub(crate) use error::RunError;
pub(crate) use event::{Event, Label, Sink};
pub(crate) use executor::{Evaluation, Executor};
pub(crate) use last_run::LastRun;
pub(crate) use options::{FailureLimit, RunOptions};
pub(crate) use plan::{LoadedPart, Plan};
use position::Position;
pub(crate) use result::{Blessed, CaseResult, Produced};
pub(crate) use runner::{Reviser, Runner};
pub(crate) use schedule::{Flow, RunEvent, run};
pub(crate) use score::{CaseOutcome, GroupScore, next_needed_case, score, score_configured_groups};
pub(crate) use select::{Criterion, Selection, Shard};
pub(crate) use selected::{SelectedSuite, SuiteContents};
pub(crate) use suite::{Candidate, Suite};
pub(crate) use summary::{Counts, ProblemSummary, Summary};

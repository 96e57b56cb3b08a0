//! Selects cases, runs and judges them, and adds up their results. It prints nothing.

mod case;
mod checking;
mod conclude;
mod executor;
mod job;
mod last_run;
mod options;
mod plan;
mod position;
mod queue;
mod result;
mod schedule;
mod score;
mod select;
mod suite;
mod summary;

pub(crate) use case::{PreparedCase, SelectedCase};
pub(crate) use executor::{Evaluation, Executor};
pub(crate) use last_run::LastRun;
pub(crate) use options::RunOptions;
pub(crate) use plan::{LoadedPart, Plan};
use position::Position;
pub(crate) use result::{Blessed, CaseResult, Produced};
pub(crate) use schedule::{Flow, RunEvent, run};
pub(crate) use score::{CaseOutcome, GroupScore, next_needed_case, score, score_configured_groups};
pub(crate) use select::{Criterion, Selection, Shard};
pub(crate) use suite::{Suite, SuiteContents};
pub(crate) use summary::{Counts, ProblemSummary, Summary};

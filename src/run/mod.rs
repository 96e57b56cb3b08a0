//! Selects cases, runs and judges them, and adds up their results. It prints nothing.

mod case;
mod checking;
mod executor;
mod job;
mod last_run;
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
pub(crate) use result::{Blessed, CaseResult, Produced};
pub(crate) use schedule::{CaseSource, Flow, LoadedPart, RunEvent, RunOptions, run};
pub(crate) use score::{CaseOutcome, GroupScore, next_needed_case, score, score_configured_groups};
pub(crate) use select::{Criterion, Selection, Shard};
pub(crate) use suite::{Suite, SuiteContents};
pub(crate) use summary::{Counts, ProblemSummary, Summary};

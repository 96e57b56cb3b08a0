//! A plan in, events out: the runner, which runs and judges cases and adds up their results.

mod case;
mod case_files;
mod case_folder;
mod checking;
mod close_calls;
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

#[cfg(feature = "cli")]
mod answer;
#[cfg(feature = "cli")]
mod class_result;
#[cfg(feature = "cli")]
mod destination;
#[cfg(feature = "cli")]
mod findings;
#[cfg(feature = "cli")]
mod marks;
#[cfg(feature = "cli")]
mod scenarios;
#[cfg(feature = "cli")]
mod score;
#[cfg(feature = "cli")]
mod select;
#[cfg(feature = "cli")]
mod selected;
#[cfg(feature = "cli")]
mod solve;
#[cfg(feature = "cli")]
mod watch;
#[cfg(feature = "cli")]
mod watched;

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

#[cfg(feature = "cli")]
pub(crate) use {
    answer::{as_expectation, describe_failure, read_stdin, save_scenario, solution_of},
    class_result::{ClassResult, StudentResult},
    findings::{
        FoundFailure, Growth, InvalidInput, Kept, SearchTotals, SlowestRun, SolutionResult,
        TimeLimitFinding, Validation,
    },
    marks::{ProblemScore, score_by_name},
    scenarios::{ScenarioOptions, run_scenarios},
    score::{CaseOutcome, Grade, GroupScore, next_needed_case, score},
    select::{Criterion, Selection, Shard},
    solve::{SolveOptions, solve},
    watch::watch,
    watched::{Watched, scenario_files, test_files},
};

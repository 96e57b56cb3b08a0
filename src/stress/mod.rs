//! Generates inputs, compares two solvers on them, and shrinks the first that parts them.

mod candidates;
mod crew;
mod rig;
mod search;
mod shrink;

use std::time::Duration;

pub(crate) use rig::Find;

use crate::exec::{ExecError, interruption};
use crate::setup::Setup;
use crew::Crew;

pub(crate) struct Plan<'a> {
    pub setup: &'a Setup,
    pub seed: u64,
    pub runs: Option<usize>,
    pub duration: Option<Duration>,
    pub jobs: usize,
}

/// Comes several times a second.
#[derive(Clone, Copy)]
pub(crate) enum Event {
    Searching { runs: usize },
    Shrinking { effort: usize, budget: usize, tokens: usize },
}

pub(crate) struct Conclusion {
    /// Up to and including the run of the find, if there is one.
    pub runs: usize,
    /// The runs on inputs that the reference could not afford, if nothing was found.
    pub unchecked: usize,
    pub find: Option<Find>,
    /// The tokens of the find before it was shrunk.
    pub first_tokens: usize,
}

/// Something other than the solution under test has failed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StressError {
    #[error(transparent)]
    Exec(#[from] ExecError),
    #[error("this problem has no generator; give one with `--generator`")]
    NoGenerator,
    #[error("the {role} failed: {cause}{context}")]
    Helper { role: &'static str, cause: String, context: String },
}

pub(crate) fn stress(plan: &Plan, emit: &mut dyn FnMut(Event)) -> Result<Conclusion, StressError> {
    let mut crew = Crew::new(plan.setup, plan.jobs);
    let mut conclusion = search::search(plan, &mut crew, emit)?;
    if interruption().is_none()
        && let Some(find) = conclusion.find.take()
    {
        conclusion.find = Some(shrink::shrink(find, plan.seed, &mut crew, emit)?);
    }
    Ok(conclusion)
}

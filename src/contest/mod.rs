//! Judges whole solutions on a package's tests, as a contest's own judge would.

mod complete;
mod labels;
mod marking;
mod problem;
mod time_limit;
mod validation;

pub(crate) use labels::check_label;
pub(crate) use marking::{Marking, SolutionResult, Submission};
pub(crate) use problem::ContestProblem;
pub(crate) use time_limit::{DerivedLimit, TRIAL_LIMIT, derive_time_limit};
pub(crate) use validation::{InvalidInput, Validators};

use crate::exec::ExecError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ContestError {
    #[error(transparent)]
    Exec(#[from] ExecError),
    /// The package cannot be judged rightly, for this reason.
    #[error("{0}")]
    Unusable(String),
}

impl From<crate::project::BuildError> for ContestError {
    fn from(error: crate::project::BuildError) -> Self {
        match error {
            crate::project::BuildError::Exec(error) => Self::Exec(error),
            error => Self::Unusable(error.to_string()),
        }
    }
}

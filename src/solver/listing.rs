//! What a test executable tells the installed command of its registry.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{InputForm, Problem, Registry};

/// This argument asks a test executable for its listing. libtest's parsers refuse it, so an executable
/// that is too old to know it runs no test.
pub(crate) const LISTING_FLAG: &str = "--casebook-solvers";

/// It is printed as one line of JSON.
#[derive(Serialize, Deserialize)]
pub(crate) struct Listing {
    /// Its version of the library. Only the same version can serve as a worker.
    pub casebook: String,
    pub is_debug: bool,
    /// That of its scenarios, from its package's root.
    pub folder: PathBuf,
    problems: Vec<ListedProblem>,
    checked_problems: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct ListedProblem(#[serde(with = "ProblemFields")] Problem);

/// Deriving on `Problem` itself would make its fields part of the public API.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Problem")]
struct ProblemFields {
    name: String,
    title: String,
    input_format: String,
    example: Option<(String, String)>,
    time_limit: Duration,
    memory_limit: u64,
    contest_files: Option<[String; 2]>,
    input_form: InputForm,
}

impl Listing {
    pub fn of(registry: &Registry, folder: PathBuf) -> Self {
        Self {
            casebook: env!("CARGO_PKG_VERSION").to_owned(),
            is_debug: cfg!(debug_assertions),
            folder,
            problems: registry.problems().cloned().map(ListedProblem).collect(),
            checked_problems: registry.checked_problems().cloned().collect(),
        }
    }

    /// A registry with a stand-in for each solver and checker. Only workers call those, and the
    /// workers are then the test executable, which has the real ones.
    pub fn into_registry(self) -> Registry {
        struct StandIn(Problem);
        const WHY: &str = "this is registered only in the test executable";
        impl super::Solver for StandIn {
            fn problem(&self) -> Problem {
                self.0.clone()
            }

            fn solve(&self, _: &str) -> Result<String, super::InputError> {
                Err(super::InputError::new(WHY))
            }
        }
        let mut registry = Registry::new();
        for name in self.checked_problems {
            registry = registry.with_checker(name, |_, _, _| Err(WHY));
        }
        self.problems
            .into_iter()
            .fold(registry, |registry, problem| registry.with(StandIn(problem.0)))
    }
}

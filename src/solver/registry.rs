//! The solvers that a program offers, by name.

use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Display};
use std::sync::Arc;

use super::{InputError, Problem, Solver};
use crate::text::folded;

/// The names of the problems that the `problems` feature adds. A message about one needs them without it too.
pub(crate) const BUILT_IN_PROBLEMS: [&str; 3] = ["achess", "othello", "wormhole"];

/// It is given an input and a case's `args`.
pub(crate) type BytesFunction =
    dyn Fn(&[u8], &[String]) -> Result<Vec<u8>, InputError> + Send + Sync;

/// It is given the input, the expected output and the actual one. Its error is why it objects.
pub(crate) type CheckerFunction = dyn Fn([&str; 3]) -> Result<(), String> + Send + Sync;

/// The solvers that scenarios can name.
#[derive(Default)]
pub struct Registry {
    pub(super) by_folded_name: BTreeMap<String, Registered>,
    pub(super) checkers: HashMap<String, Box<CheckerFunction>>,
    /// It has the built-in problems and nothing else, as the installed command does.
    pub(crate) is_only_built_in: bool,
}

#[derive(Clone)]
pub(crate) struct Registered {
    pub problem: Problem,
    pub solver: Arc<dyn Solver>,
    /// If there is one, it is called in place of the solver.
    pub over_bytes: Option<Arc<BytesFunction>>,
}

impl Registry {
    /// A registry with no solver.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a solver, in place of any whose problem has the same name in any letter case.
    #[must_use]
    pub fn with(self, solver: impl Solver) -> Self {
        self.with_entry(Registered {
            problem: solver.problem(),
            solver: Arc::new(solver),
            over_bytes: None,
        })
    }

    pub(super) fn with_entry(mut self, entry: Registered) -> Self {
        self.by_folded_name.insert(folded(&entry.problem.name), entry);
        Self { is_only_built_in: false, ..self }
    }

    /// Lets a function decide whether an output is right, in place of comparing it with the expected one.
    ///
    /// The function is given the input, the expected output and the actual output, and its error is
    /// shown as the reason for the failure. It judges the problem's program too, if that has one.
    ///
    /// ```
    /// let registry = casebook::Registry::new()
    ///     .with_fn("shout", |input: &str| input.to_uppercase())
    ///     .with_checker("shout", |_input, expected, actual| {
    ///         if actual.len() == expected.len() { Ok(()) } else { Err("the length differs") }
    ///     });
    /// ```
    #[must_use]
    pub fn with_checker<E: Display>(
        mut self,
        problem: impl Into<String>,
        check: impl Fn(&str, &str, &str) -> Result<(), E> + Send + Sync + 'static,
    ) -> Self {
        let check = move |[input, expected, actual]: [&str; 3]| {
            check(input, expected, actual).map_err(|why| why.to_string())
        };
        self.checkers.insert(folded(&problem.into()), Box::new(check));
        Self { is_only_built_in: false, ..self }
    }

    /// The solver for a problem's name, in any letter case.
    pub fn get(&self, name: &str) -> Option<&dyn Solver> {
        self.entry(name).map(|entry| entry.solver.as_ref())
    }

    /// The problems, in the order of their names.
    pub(crate) fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.by_folded_name.values().map(|entry| &entry.problem)
    }

    pub(crate) fn entry(&self, name: &str) -> Option<&Registered> {
        self.by_folded_name.get(name).or_else(|| self.by_folded_name.get(&folded(name)))
    }

    pub(crate) fn checker(&self, problem: &str) -> Option<&CheckerFunction> {
        self.checkers.get(&folded(problem)).map(Box::as_ref)
    }

    /// The folded names of the problems that have a checker.
    pub(crate) fn checked_problems(&self) -> impl Iterator<Item = &String> {
        self.checkers.keys()
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.problems().map(Problem::name)).finish()
    }
}

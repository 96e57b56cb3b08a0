//! The solvers that a program offers, by name.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::{Problem, Solver};
use crate::text::folded;

/// The solvers that scenarios can name.
#[derive(Default)]
pub struct Registry {
    by_folded_name: BTreeMap<String, (Problem, Arc<dyn Solver>)>,
}

impl Registry {
    /// A registry with no solver.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a solver, in place of any whose problem has the same name in any letter case.
    #[must_use]
    pub fn with(mut self, solver: impl Solver) -> Self {
        let problem = solver.problem();
        self.by_folded_name.insert(folded(&problem.name), (problem, Arc::new(solver)));
        self
    }

    /// The solver for a problem's name, in any letter case.
    pub fn get(&self, name: &str) -> Option<&dyn Solver> {
        self.entry(name).map(|(_, solver)| solver.as_ref())
    }

    pub(crate) fn shared(&self, name: &str) -> Option<Arc<dyn Solver>> {
        self.entry(name).map(|(_, solver)| Arc::clone(solver))
    }

    /// The problems, in the order of their names.
    pub(crate) fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.by_folded_name.values().map(|(problem, _)| problem)
    }

    fn entry(&self, name: &str) -> Option<&(Problem, Arc<dyn Solver>)> {
        self.by_folded_name.get(name).or_else(|| self.by_folded_name.get(&folded(name)))
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.problems().map(Problem::name)).finish()
    }
}

//! What every subcommand needs.

use crate::project::{Overrides, Project};
use crate::report::{Console, Notifier};
use crate::run::{Label, RunError};
use crate::solver::Registry;

pub(super) struct Context<'a> {
    pub registry: &'a Registry,
    pub notifier: Notifier,
}

impl Context<'_> {
    /// The sink for what happens outside any run of cases.
    pub fn console(&self) -> Console {
        Console::new(self.notifier)
    }

    pub fn project(&self, flags: Overrides) -> Result<Project, RunError> {
        let project = Project::load(self.registry, flags)?;
        project.warnings.iter().for_each(|warning| self.notifier.notify(Label::Warning, warning));
        Ok(project)
    }
}

//! What every subcommand needs.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;

use crate::exec::{BuildError, BuildNotice, Host, Profile};
use crate::project::needs::Need;
use crate::project::test_target::TestTargetError;
use crate::project::{Builder, Overrides, Project};
use crate::report::Notifier;
use crate::report::formats::Console;
use crate::run::watch::{Watched, watch};
use crate::run::{Label, Outcome, RunError};
use crate::solver::Registry;
use crate::text::Excerpt;

/// What becomes of the warnings of a build that succeeds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BuildOutput {
    Hidden,
    Shown,
}

pub(super) struct Context<'a> {
    pub registry: &'a Registry,
    pub notifier: Notifier,
}

impl Context<'_> {
    pub fn console(&self) -> Console {
        Console::new(self.notifier)
    }

    /// Does a round of work, and under `--watch` does it again after each change.
    pub fn repeat_if(
        &self,
        is_watched: bool,
        tests: impl Fn() -> Vec<PathBuf>,
        mut round: impl FnMut(&mut Watched) -> Result<Outcome, RunError>,
    ) -> Result<Outcome, RunError> {
        if is_watched {
            watch(&mut self.console(), Console::clear_screen, tests, round)
        } else {
            round(&mut Watched::default())
        }
    }

    /// The project of a subcommand that is given its solutions, and confines them.
    pub fn project(&self, flags: Overrides) -> Result<Project, RunError> {
        refuse_idle_flags(self.load(flags)?, &[Need::Program, Need::Command, Need::Sandbox])
    }

    /// The project with the solvers of the package's test target, if this command has none of its own.
    pub fn project_with_solvers(&self, flags: Overrides) -> Result<Project, RunError> {
        // `stress` may yet find a package, whose programs are confined.
        refuse_idle_flags(self.load_with_solvers(flags)?, &[Need::Command, Need::Sandbox])
    }

    fn load(&self, flags: Overrides) -> Result<Project, RunError> {
        let project = Project::load(self.registry, flags)?;
        project.warnings.iter().for_each(|warning| self.notifier.notify(Label::Warning, warning));
        Ok(project)
    }

    /// Like [`Self::project_with_solvers`], for a caller that checks the flags' needs itself.
    pub fn load_with_solvers(&self, flags: Overrides) -> Result<Project, RunError> {
        let mut project = self.load(flags.clone())?;
        if !self.registry.is_only_built_in || flags.commands.program.is_some() {
            return Ok(project);
        }
        let solvers = project.take_test_solvers(&self.builder(&project, 1, BuildOutput::Hidden));
        match solvers {
            Ok(None) => Ok(project),
            Ok(Some(solvers)) => {
                let mut project = Project::load(&solvers.registry, flags)?;
                project.scenarios = solvers.folder;
                project.has_test_solvers = true;
                Ok(project)
            }
            Err(TestTargetError::Build(BuildError::Failed(why))) => {
                self.notifier.notify(Label::Warning, &why);
                project.lose_solvers();
                Ok(project)
            }
            Err(TestTargetError::Build(error)) => Err(error.into()),
            Err(unusable) => {
                self.notifier.notify(Label::Warning, &unusable.to_string());
                Ok(Project::load(&Registry::new(), flags)?)
            }
        }
    }

    /// The project with its test target's solvers, or with this command's if only that has the problem.
    pub fn project_that_solves(
        &self,
        problem: &str,
        flags: Overrides,
    ) -> Result<Project, RunError> {
        let project = self.project_with_solvers(flags.clone())?;
        if project.check(problem).is_ok() || self.registry.get(problem).is_none() {
            return Ok(project);
        }
        Host::make_current(None);
        Ok(Project::load(self.registry, flags)?)
    }

    pub fn builder<'p>(
        &self,
        project: &'p Project,
        jobs: usize,
        shown: BuildOutput,
    ) -> Builder<'p> {
        let notifier = self.notifier;
        let is_shown = shown == BuildOutput::Shown || project.flags.profile == Profile::Debug;
        let notify = move |notice: BuildNotice| match notice {
            BuildNotice::Started(what) if io::stderr().is_terminal() => {
                notifier.notify(Label::Status("building"), what);
            }
            BuildNotice::Output(what, output) if is_shown && !output.trim_ascii().is_empty() => {
                let output = Excerpt::whole(output).on_new_lines();
                notifier.notify(Label::Status("built"), &format!("{what}{output}"));
            }
            _ => {}
        };
        Builder::new(project, jobs, Arc::new(notify))
    }
}

/// Refuses a flag that has no effect on any problem. The subcommand may meet some needs itself.
fn refuse_idle_flags(project: Project, met_otherwise: &[Need]) -> Result<Project, RunError> {
    // Under `solve`, a registered solver uses the contest's files too.
    let flags = Overrides { contest_io: false, ..project.flags.clone() };
    if flags.has_needs() {
        let mut met = project.needs_met_by_any();
        met.extend(met_otherwise);
        flags.check_needs(&met).map_err(RunError::Refused)?;
    }
    Ok(project)
}

//! What the registry, `casebook.toml` and the flags together say of one problem.

use std::sync::Arc;

use super::manifest::CargoTarget;
use crate::exec::{CommandLine, Profile, Program};
use crate::model::{
    Compare, ContestFiles, Limits, Placeholders, Protocol, Settings, SpecSource, Variable,
};
use crate::scenario::CONFIG_FILE;
use crate::solver::Registered;
use crate::text::quoted;

#[cfg(feature = "cli")]
pub(crate) const CONTEST_IO_NEEDS_PROGRAM: &str =
    "`--contest-io` is for an outside program; give one with `--program`";

/// The commands of a problem, each of which a flag can give too.
#[derive(Clone, Debug, Default)]
pub(crate) struct Commands {
    pub build: Option<CommandLine>,
    pub program: Option<CommandLine>,
    pub checker: Option<CommandLine>,
    pub checker_protocol: Option<Protocol>,
    pub interactor: Option<CommandLine>,
    pub interactor_protocol: Option<Protocol>,
    pub validator: Option<CommandLine>,
    pub generator: Option<CommandLine>,
    pub reference: Option<CommandLine>,
    /// This is no command, but it does the jobs of a generator and of a validator.
    pub spec: Option<SpecSource>,
}

impl Commands {
    pub fn or(self, defaults: Self) -> Self {
        Self {
            build: self.build.or(defaults.build),
            program: self.program.or(defaults.program),
            checker: self.checker.or(defaults.checker),
            checker_protocol: self.checker_protocol.or(defaults.checker_protocol),
            interactor: self.interactor.or(defaults.interactor),
            interactor_protocol: self.interactor_protocol.or(defaults.interactor_protocol),
            validator: self.validator.or(defaults.validator),
            generator: self.generator.or(defaults.generator),
            reference: self.reference.or(defaults.reference),
            spec: self.spec.or(defaults.spec),
        }
    }

    /// The programs that judging a case may run.
    pub fn for_judging(&self) -> impl Iterator<Item = &CommandLine> {
        [&self.program, &self.checker, &self.interactor].into_iter().flatten()
    }
}

#[derive(Clone, Default)]
pub(crate) struct ProblemConfig {
    pub name: Arc<str>,
    pub registered: Option<Registered>,
    /// Any solver that it has is in a test target that has not built.
    pub lacks_solver: bool,
    pub has_registered_checker: bool,
    /// Whether `casebook.toml` has a table for it.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "scenarios name their problem"))]
    pub has_table: bool,
    pub commands: Commands,
    /// Its program is this target of the project's own Cargo package.
    pub cargo_target: Option<CargoTarget>,
    pub contest_files: Option<ContestFiles>,
    /// `--contest-io` was given, so a program must have contest files.
    pub wants_contest_files: bool,
    pub profile: Profile,
    /// How many times a multi-pass problem may run its solution on one case.
    pub passes: Option<usize>,
    pub settings: Settings,
    pub flag_settings: Settings,
    /// For its program. Those of the whole project come first.
    pub variables: Vec<Variable>,
    pub placeholders: Arc<Placeholders>,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "tests have no marks"))]
    pub groups: Vec<GroupConfig>,
}

impl ProblemConfig {
    /// The settings that apply where neither a flag nor a case gives one. Both limits are set.
    pub fn defaults(&self) -> Settings {
        let Some(Registered { problem: own, .. }) = &self.registered else {
            return self.settings.or(Limits::HELPER.into());
        };
        let mut defaults = Settings::from(Limits::new(own.time_limit, own.memory_limit));
        if own.takes_bytes {
            defaults.compare = Some(Compare::Bytes);
            defaults.raw_input = Some(true);
        }
        self.settings.or(defaults)
    }

    /// `--contest-io` needs to know the names of the files.
    pub fn check_contest_files(&self) -> Result<(), String> {
        if !self.wants_contest_files || self.contest_files.is_some() {
            return Ok(());
        }
        let name = quoted(&*self.name);
        Err(format!(
            "`--contest-io` needs the file names of {name}; set `contest_files` in {CONFIG_FILE}, or give `--contest-files NAME`"
        ))
    }

    /// The program with what the project gives it. The package's own binary always takes arguments.
    pub fn configured(&self, program: Program) -> Program {
        let program = program.with_variables(&self.variables);
        if self.cargo_target.is_some() { program.taking_args() } else { program }
    }

    /// Whether anything must be built or started before its cases can be judged.
    pub fn has_commands(&self) -> bool {
        self.lacks_solver
            || self.commands.build.is_some()
            || self.commands.for_judging().next().is_some()
    }
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "tests have no marks"))]
pub(crate) struct GroupConfig {
    pub name: String,
    /// Patterns for the ends of its cases' names.
    pub cases: Vec<String>,
    pub points: f64,
    pub requires: Vec<String>,
}

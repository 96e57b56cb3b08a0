//! What the registry, `casebook.toml` and the flags together say of one problem.

use std::path::PathBuf;
use std::sync::Arc;

use super::manifest::CargoTarget;
use crate::exec::{CommandLine, Profile, Program, Sandbox};
use crate::model::{
    Compare, ContestFiles, Limits, Placeholders, Protocol, Redactions, Settings, SpecSource,
    Variable,
};
use crate::scenario::CONFIG_FILE;
use crate::solver::{InputForm, Registered};
use crate::text::quoted;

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
    /// How many times the checker or the interactor may have the solution run on one case.
    pub passes: Option<usize>,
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
            passes: self.passes.or(defaults.passes),
        }
    }

    /// The programs that judging a case may run.
    pub fn for_judging(&self) -> impl Iterator<Item = &CommandLine> {
        [&self.program, &self.checker, &self.interactor].into_iter().flatten()
    }
}

/// What makes, checks and answers new inputs of a problem. Running its cases needs none of this.
#[derive(Clone, Debug, Default)]
pub(crate) struct InputTools {
    pub spec: Option<SpecSource>,
    pub generator: Option<CommandLine>,
    pub validator: Option<CommandLine>,
    pub reference: Option<CommandLine>,
}

impl InputTools {
    pub(super) fn or(self, defaults: Self) -> Self {
        Self {
            spec: self.spec.or(defaults.spec),
            generator: self.generator.or(defaults.generator),
            validator: self.validator.or(defaults.validator),
            reference: self.reference.or(defaults.reference),
        }
    }
}

/// What the registry has for a problem.
#[derive(Clone, Default)]
pub(crate) struct Registration {
    pub solver: Option<Registered>,
    pub has_checker: bool,
    /// The package's test target did not build, so any solver that it has cannot be called.
    pub is_unbuilt: bool,
}

/// How a problem's program is built and started, beyond its command.
#[derive(Clone, Default)]
pub(crate) struct ProgramConfig {
    /// The program is this target of the project's own Cargo package.
    pub cargo_target: Option<CargoTarget>,
    pub profile: Profile,
    /// Those of the whole project come first.
    pub variables: Vec<Variable>,
    /// The way to the project's root, which those variables may name.
    pub root: PathBuf,
    pub contest_files: Option<ContestFiles>,
    /// `--contest-io` was given, so the program must have contest files.
    pub wants_contest_files: bool,
}

impl ProgramConfig {
    /// Gives the program its variables. The package's own binary always takes arguments.
    pub fn apply_to(&self, program: Program) -> Program {
        let program = program.in_project(&self.root, &self.variables);
        if self.cargo_target.is_some() { program.taking_args() } else { program }
    }
}

#[derive(Clone, Default)]
pub(crate) struct ProblemConfig {
    pub name: Arc<str>,
    /// Whether `casebook.toml` has a table for the problem.
    pub has_table: bool,
    pub registration: Registration,
    pub commands: Commands,
    pub program: ProgramConfig,
    /// What its table says of the sandbox.
    pub wants_sandbox: Option<bool>,
    /// Its commands are confined to this.
    pub sandbox: Option<Sandbox>,
    /// The settings of its table. A case's own outrank these.
    pub settings: Settings,
    /// These outrank a case's own settings.
    pub flag_settings: Settings,
    pub placeholders: Arc<Placeholders>,
    /// Those of `casebook.toml`.
    pub redactions: Redactions,
    pub inputs: InputTools,
    pub groups: Vec<GroupConfig>,
}

impl ProblemConfig {
    /// The settings that apply where neither a flag nor a case gives one. Both limits are set.
    pub fn defaults(&self) -> Settings {
        let Some(Registered { problem: own, .. }) = &self.registration.solver else {
            return self.settings.or(Limits::HELPER.into());
        };
        let mut defaults = Settings::from(Limits::new(own.time_limit, own.memory_limit));
        if own.input_form == InputForm::Bytes {
            defaults.compare = Some(Compare::Bytes);
        }
        if own.input_form != InputForm::Text {
            defaults.raw_input = Some(true);
        }
        self.settings.or(defaults)
    }

    /// Whether its solution is a function that opens its input itself.
    pub fn takes_path(&self) -> bool {
        let solver = self.registration.solver.as_ref().filter(|_| self.commands.program.is_none());
        solver.is_some_and(|solver| solver.problem.input_form == InputForm::Path)
    }

    /// `--contest-io` needs to know the names of the files.
    pub fn check_contest_files(&self) -> Result<(), String> {
        if !self.program.wants_contest_files || self.program.contest_files.is_some() {
            return Ok(());
        }
        let name = quoted(&*self.name);
        Err(format!(
            "`--contest-io` needs the file names of {name}; set `contest_files` in {CONFIG_FILE}, or give `--contest-files NAME`"
        ))
    }

    /// Whether anything must be built or started before its cases can be judged.
    pub fn has_commands(&self) -> bool {
        self.registration.is_unbuilt
            || self.commands.build.is_some()
            || self.commands.for_judging().next().is_some()
    }
}

/// A `[[problem.NAME.group]]` table.
#[derive(Clone, Debug, Default)]
pub(crate) struct GroupConfig {
    pub name: String,
    /// Patterns for the ends of its cases' names.
    pub cases: Vec<String>,
    pub points: f64,
    pub requires: Vec<String>,
}

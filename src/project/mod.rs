//! The user's project: its `casebook.toml`, its languages, and the programs built from them.

mod build_command;
mod build_copy;
mod builder;
mod cargo;
mod config;
mod config_values;
mod confinement;
mod judging;
mod manifest;
#[cfg(feature = "cli")]
pub(crate) mod needs;
#[cfg(feature = "cli")]
pub(crate) mod own_executable;
mod problem;
mod setup;
#[cfg(feature = "cli")]
pub(crate) mod test_target;
#[cfg(feature = "cli")]
pub(crate) mod workspace;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub(crate) use builder::Builder;
use config::Config;
pub(crate) use config::ConfigError;
use config_values::{CargoConfig, TranscriptGlobs};
pub(crate) use confinement::{SandboxOptions, SandboxScope};
pub(crate) use judging::{Helper, HelperRules, Helpers, Judging};
use manifest::{CargoTarget, Manifest, TargetKind};
pub(crate) use problem::{
    CONTEST_IO_NEEDS_PROGRAM, Commands, GroupConfig, InputTools, ProblemConfig,
};
pub(crate) use setup::{Setup, SetupError, SetupFault, Setups, Solution};

use crate::exec::{CommandLine, Profile, Sandbox};
use crate::files::{IgnoreRules, absolute, resolve_folder};
use crate::model::{ContestFiles, Placeholders, Redactions, Settings, Variable};
use crate::scenario::{CONFIG_FILE, FileDefaults, SCENARIO_FOLDER};
use crate::solver::{BUILT_IN_PROBLEMS, Registry};
use crate::sys;
use crate::text::{did_you_mean, folded, nearest, quoted};
use crate::toolchain::Languages;

/// What the command line says, for every problem.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overrides {
    /// The way to the project, if it is not the one that is found from the current folder.
    pub root: Option<PathBuf>,
    /// For Cargo, beside those of `casebook.toml`.
    pub features: Vec<String>,
    pub commands: Commands,
    pub inputs: InputTools,
    pub contest_io: bool,
    pub contest_files: Option<ContestFiles>,
    pub profile: Profile,
    pub settings: Settings,
    pub sandbox: SandboxOptions,
}

impl Overrides {
    pub fn of_program(program: &Option<crate::exec::CommandLine>) -> Self {
        Self {
            commands: Commands { program: program.clone(), ..Commands::default() },
            ..Self::default()
        }
    }
}

pub(crate) struct Project {
    /// The way to its root from the current folder. It is empty if that is the root.
    pub root: PathBuf,
    /// The folder of its scenarios, from that root.
    pub scenarios: PathBuf,
    /// With links resolved.
    pub shared_folders: Vec<PathBuf>,
    pub languages: Languages,
    pub flags: Overrides,
    pub warnings: Vec<String>,
    /// The folded names of the problems that have a checker in the registry.
    checked: BTreeSet<String>,
    /// The package's test target has not built, so nothing tells which solvers there are.
    lacks_solvers: bool,
    /// Its solvers are those of the package's test target, which Cargo builds.
    pub has_test_solvers: bool,
    /// `sandbox = true` stands at the top of its `casebook.toml`.
    wants_sandbox: bool,
    /// What every confined program may read, from the root.
    allow_read: Vec<PathBuf>,
    /// That of its own commands, once one of them has needed it.
    own_sandbox: OnceLock<Option<Sandbox>>,
    cargo: CargoConfig,
    /// That of the Cargo package in its root. Most runs never need it.
    manifest: OnceLock<Manifest>,
    excluded: IgnoreRules,
    transcripts: TranscriptGlobs,
    pub file_defaults: FileDefaults,
    variables: Arc<[Variable]>,
    placeholders: Arc<Placeholders>,
    redactions: Redactions,
    /// The problems that have a solver, a table in `casebook.toml`, or both, by folded name.
    problems: BTreeMap<String, ProblemConfig>,
}

impl Project {
    pub fn load(registry: &Registry, flags: Overrides) -> Result<Self, ConfigError> {
        let (root, mut warnings) = flags.root.clone().map_or_else(find_root, |it| (it, Vec::new()));
        let mut config = config::load(&root)?;
        warnings.append(&mut config.warnings);
        Ok(Self { warnings, ..Self::new(root, registry, config, flags) })
    }

    /// The project at this root, without any solvers or flags, for a look at where its cases are.
    pub fn at(root: &Path) -> Result<Self, ConfigError> {
        Self::load(
            &Registry::new(),
            Overrides { root: Some(root.to_owned()), ..Overrides::default() },
        )
    }

    pub fn without_config(registry: &Registry) -> Self {
        Self::new(PathBuf::new(), registry, Config::default(), Overrides::default())
    }

    fn new(root: PathBuf, registry: &Registry, config: Config, flags: Overrides) -> Self {
        let Config {
            wants_sandbox,
            allow_read,
            mut cargo,
            mut problems,
            shared_folders,
            excluded,
            transcripts,
            file_defaults,
            languages,
            variables,
            placeholders,
            redactions,
            warnings,
        } = config;
        cargo.options.extend(flags.features.iter().map(|name| format!("--features={name}")));
        let resolved = |folder: &Path| resolve_folder(folder).unwrap_or_default();
        let usual_folder =
            resolved(flags.commands.program.as_ref().map_or(&root, |it| it.folder()));
        let placeholders =
            Arc::new(Placeholders { root: resolved(&root), usual_folder, own: placeholders });
        for problem in registry.problems() {
            let config = problems.entry(folded(&problem.name)).or_default();
            config.name = problem.name.as_str().into();
            config.registration.solver = registry.entry(&problem.name).cloned();
        }
        let checked = registry.checked_problems().cloned().collect();
        let project = Self {
            checked,
            lacks_solvers: false,
            has_test_solvers: false,
            root,
            scenarios: SCENARIO_FOLDER.into(),
            shared_folders,
            languages,
            flags,
            warnings,
            wants_sandbox,
            allow_read,
            own_sandbox: OnceLock::new(),
            cargo,
            manifest: OnceLock::new(),
            excluded,
            transcripts,
            file_defaults,
            variables,
            placeholders,
            redactions,
            problems: BTreeMap::new(),
        };
        problems.values_mut().for_each(|problem| project.complete(problem));
        Self { problems, ..project }
    }

    /// Gives a problem what the flags and the project's own settings say.
    fn complete(&self, problem: &mut ProblemConfig) {
        apply_flags(problem, &self.flags);
        problem.sandbox = self.sandbox_for_commands(problem.wants_sandbox);
        problem.program.variables.splice(..0, self.variables.iter().cloned());
        problem.program.root = self.root.clone();
        problem.registration.has_checker = self.checked.contains(&folded(&problem.name));
        problem.registration.is_unbuilt = self.lacks_solvers;
        problem.placeholders = Arc::clone(&self.placeholders);
        problem.redactions = Arc::clone(&self.redactions);
        match &problem.commands.program {
            Some(command) if command.folder() == self.root && !command.first_path().exists() => {
                let name = &command.words()[0];
                problem.program.cargo_target =
                    self.own_program(name).filter(|it| it.name == *name).cloned();
            }
            None if problem.registration.solver.is_none() => {
                problem.program.cargo_target = self.own_program(&problem.name).cloned();
                let command =
                    |it: &CargoTarget| CommandLine::of_path(it.name.as_ref()).in_folder(&self.root);
                problem.commands.program = problem.program.cargo_target.as_ref().map(command);
            }
            _ => {}
        }
    }

    fn manifest(&self) -> &Manifest {
        self.manifest.get_or_init(|| Manifest::read(&self.root))
    }

    /// The binary or the example of this name in the project's own Cargo package.
    fn own_program(&self, name: &str) -> Option<&CargoTarget> {
        let find = |kind| self.manifest().find(kind, name.trim());
        find(TargetKind::Binary)
            .or_else(|| find(TargetKind::Example).filter(|_| self.cargo.takes_examples))
    }

    pub fn has_own_programs(&self) -> bool {
        self.cargo.takes_examples || self.manifest().of_kind(TargetKind::Binary).next().is_some()
    }

    /// Whether the name stands for something here, whatever the flags say.
    pub fn knows(&self, name: &str) -> bool {
        self.problem(name).is_some() || self.own_program(name).is_some()
    }

    pub fn problem(&self, name: &str) -> Option<&ProblemConfig> {
        self.problems.get(name).or_else(|| self.problems.get(&folded(name)))
    }

    /// A problem's configuration, made from the flags alone if the project does not know it.
    pub fn problem_or_new(&self, name: &str) -> ProblemConfig {
        self.problem(name).cloned().unwrap_or_else(|| self.new_problem(folded(name).into()))
    }

    /// A problem that has no name, so that only the flags and the project's own settings apply to it.
    pub fn unnamed_problem(&self) -> ProblemConfig {
        self.new_problem(Arc::default())
    }

    fn new_problem(&self, name: Arc<str>) -> ProblemConfig {
        let mut problem = ProblemConfig { name, ..ProblemConfig::default() };
        self.complete(&mut problem);
        problem
    }

    pub fn problems(&self) -> impl Iterator<Item = &ProblemConfig> {
        self.problems.values()
    }

    pub fn scenario_folder(&self) -> PathBuf {
        self.root.join(&self.scenarios)
    }

    /// The files that `transcripts` matches, and that are not excluded.
    pub fn transcripts(&self) -> Result<Vec<PathBuf>, ConfigError> {
        let mut paths = self.transcripts.find(&self.root)?;
        paths.retain(|path| !self.excludes(path));
        Ok(paths)
    }

    /// The paths of a run that is given none. A project that has transcripts needs no scenarios.
    pub fn default_paths(&self) -> Result<Vec<PathBuf>, ConfigError> {
        let (mut paths, folder) = (self.transcripts()?, self.scenario_folder());
        if paths.is_empty() || folder.symlink_metadata().is_ok() {
            paths.push(folder);
        }
        Ok(paths)
    }

    /// Whether `exclude` leaves out a file that was found by this path.
    pub fn excludes(&self, path: &Path) -> bool {
        let is_covered = |inner: &Path| self.excluded.cover(inner, path.is_dir());
        !self.excluded.is_empty()
            && absolute(path).strip_prefix(absolute(&self.root)).is_ok_and(is_covered)
    }

    /// The folder that holds every scenario which could name a side file. A shared one can be named
    /// from anywhere in the project.
    pub fn users_folder(&self) -> PathBuf {
        if self.shared_folders.is_empty() { self.scenario_folder() } else { self.root.join(".") }
    }

    /// Says why nothing would solve this problem, if nothing would.
    pub fn check(&self, name: &str) -> Result<(), String> {
        match self.problem(name) {
            _ if self.lacks_solvers => Ok(()),
            Some(problem)
                if problem.registration.solver.is_some() || problem.commands.program.is_some() =>
            {
                Ok(())
            }
            _ if self.flags.commands.program.is_some() || self.own_program(name).is_some() => {
                Ok(())
            }
            Some(_) => Err(format!(
                "problem {} has no `program` in {CONFIG_FILE}, and no `--program` was given",
                quoted(name)
            )),
            None => Err(self.unknown(name)),
        }
    }

    pub fn unknown(&self, name: &str) -> String {
        if BUILT_IN_PROBLEMS.contains(&&*folded(name)) {
            return format!(
                "unknown problem {}; the built-in problems need a registry that starts from `Registry::builtin()`, and casebook's `problems` feature",
                quoted(name)
            );
        }
        let binaries = || self.manifest().of_kind(TargetKind::Binary).map(|it| &*it.target.name);
        let names = || self.problems().map(|problem| &*problem.name).chain(binaries());
        let suggestion = did_you_mean(name, names());
        let is_slip = nearest(name, names()).is_some();
        let otherwise = if is_slip {
            ""
        } else if self.manifest().has_members {
            "; those of a workspace's member are known only in that member's folder"
        } else {
            "; any other needs a program"
        };
        format!("unknown problem {}; {suggestion}{otherwise}", quoted(name))
    }
}

fn apply_flags(problem: &mut ProblemConfig, flags: &Overrides) {
    problem.commands = flags.commands.clone().or(std::mem::take(&mut problem.commands));
    problem.inputs = flags.inputs.clone().or(std::mem::take(&mut problem.inputs));
    problem.flag_settings = flags.settings;
    problem.program.profile = flags.profile;
    problem.program.wants_contest_files = flags.contest_io;
    problem.program.contest_files =
        flags.contest_files.clone().or(problem.program.contest_files.take());
    if flags.contest_io && problem.program.contest_files.is_none() {
        let own =
            problem.registration.solver.as_ref().and_then(|it| it.problem.contest_files.clone());
        problem.program.contest_files = own.map(|[input, output]| ContestFiles {
            input: Some(input),
            output: Some(output),
            are_optional: false,
        });
    }
}

/// What makes a folder the root of a project, if it is one.
fn mark_of_root(folder: &Path) -> Option<PathBuf> {
    let (config, scenarios) = (folder.join(CONFIG_FILE), folder.join(SCENARIO_FOLDER));
    if config.symlink_metadata().is_ok() {
        Some(config)
    } else {
        scenarios.is_dir().then_some(scenarios)
    }
}

pub(crate) fn is_root(folder: &Path) -> bool {
    mark_of_root(folder).is_some()
}

/// The nearest folder, from the current one upwards, that has `casebook.toml` or `scenarios/`.
pub(crate) fn find_root() -> (PathBuf, Vec<String>) {
    let levels = std::env::current_dir().map_or(1, |here| here.ancestors().count());
    for root in (0..levels).map(|level| std::iter::repeat_n("..", level).collect::<PathBuf>()) {
        let Some(found) = &mark_of_root(&root) else { continue };
        // Anyone can put a file in a folder such as /tmp, and `casebook.toml` names commands.
        if root.as_os_str().is_empty() || sys::is_owned_by_user(found) {
            return (root, Vec::new());
        }
        return (
            PathBuf::new(),
            vec![format!("{} is not used, as it belongs to another user", found.display())],
        );
    }
    Default::default()
}

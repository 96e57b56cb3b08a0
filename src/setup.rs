//! How each problem is run, from the flags, `casebook.toml` and the registry.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::config::{self, CONFIG_FILE, ConfigError, ProblemConfig};
use crate::exec::{Cancel, CommandLine, ContestFiles, ExecError, Limits, Program, Worker};
use crate::judge::{Checker, Protocol};
use crate::scenario::Settings;
use crate::solver::{Problem, Registry};
use crate::text::{Excerpt, did_you_mean, folded, quoted};

const BUILD_LIMITS: Limits = Limits::new(Duration::from_secs(600), u64::MAX);

/// What the command line says, for every problem.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overrides {
    pub build: Option<CommandLine>,
    pub program: Option<CommandLine>,
    pub contest_io: bool,
    pub checker: Option<CommandLine>,
    pub checker_protocol: Option<Protocol>,
    pub generator: Option<CommandLine>,
    pub reference: Option<CommandLine>,
    pub settings: Settings,
}

#[derive(Debug)]
pub(crate) struct Setup {
    pub name: String,
    pub is_registered: bool,
    pub build: Option<CommandLine>,
    /// What is judged in place of the registered solver.
    pub program: Option<Program>,
    pub contest_files: Option<ContestFiles>,
    pub checker: Option<Checker>,
    pub generator: Option<CommandLine>,
    pub reference: Option<CommandLine>,
    /// Why none of its cases can run, if none can.
    pub fault: Option<String>,
    flags: Settings,
    configured: Settings,
    own_limits: Limits,
}

impl Setup {
    fn new(
        name: &str,
        registered: Option<&Problem>,
        config: ProblemConfig,
        flags: &Overrides,
    ) -> Self {
        let (configured, flags) = (config.settings(), flags.clone());
        let problem = registered.cloned().unwrap_or_else(|| Problem::new(name));
        let own_files = problem.contest_files.filter(|_| flags.contest_io);
        let files = config
            .contest_files
            .or(own_files.map(|[input, output]| ContestFiles { input, output }));
        let program = flags
            .program
            .or(config.program)
            .map(|command| Program { command, files: files.clone() });
        let lacks_files = flags.contest_io && program.as_ref().is_some_and(|it| it.files.is_none());
        let protocol = flags.checker_protocol.or(config.checker_protocol).unwrap_or_default();
        Self {
            is_registered: registered.is_some(),
            build: flags.build.or(config.build),
            program,
            contest_files: files,
            checker: flags.checker.or(config.checker).map(|command| Checker { command, protocol }),
            generator: flags.generator.or(config.generator),
            reference: flags.reference.or(config.reference),
            fault: lacks_files.then(|| no_contest_files(&problem.name)),
            flags: flags.settings,
            configured,
            own_limits: Limits::new(problem.time_limit, problem.memory_limit),
            name: problem.name,
        }
    }

    /// The settings that hold for a case that gives these.
    pub fn settings(&self, case: Settings) -> Settings {
        self.flags.or(case).or(self.configured)
    }

    pub fn limits(&self, settings: &Settings) -> Limits {
        let own = self.own_limits;
        Limits::new(
            settings.time_limit.unwrap_or(own.time),
            settings.memory_limit.unwrap_or(own.memory),
        )
    }

    pub fn can_run(&self) -> bool {
        self.is_registered || self.program.is_some()
    }

    /// Runs the build command. If it fails, that becomes the problem's fault.
    pub fn run_build(&mut self) -> Result<(), ExecError> {
        let Some(build) = self.build.as_ref().filter(|_| self.fault.is_none()) else {
            return Ok(());
        };
        let failure =
            match Worker::new(&Cancel::default()).run_command(build, &[], &[], BUILD_LIMITS) {
                Ok(finished) if finished.succeeded() => return Ok(()),
                Ok(finished) => {
                    // A compiler's first errors matter the most.
                    let said =
                        Excerpt::ends_of(&[finished.output, finished.errors].concat(), 30, 5, 300);
                    format!("`{build}` {}{}", finished.ending, said.on_new_lines())
                }
                Err(error @ ExecError::CannotStart { .. }) => error.to_string(),
                Err(error) => return Err(error),
            };
        self.fault = Some(format!("the build of {} failed: {failure}", quoted(&self.name)));
        Ok(())
    }
}

pub(crate) fn no_contest_files(problem: &str) -> String {
    format!(
        "`--contest-io` needs the file names of {}; set `contest_files` in {CONFIG_FILE}",
        quoted(problem)
    )
}

/// The problems that have a solver, a table in `casebook.toml`, or both.
pub(crate) struct Setups {
    by_folded_name: BTreeMap<String, Setup>,
    flags: Overrides,
}

impl Setups {
    pub fn load(registry: &Registry, flags: Overrides) -> Result<Self, ConfigError> {
        let mut configs = config::load()?;
        for problem in registry.problems() {
            configs.entry(folded(&problem.name)).or_default();
        }
        let set_up = |(name, config): (String, _)| {
            let setup = Setup::new(&name, registry.problem(&name), config, &flags);
            (name, setup)
        };
        Ok(Self { by_folded_name: configs.into_iter().map(set_up).collect(), flags })
    }

    pub fn get(&self, problem: &str) -> Option<&Setup> {
        self.by_folded_name.get(problem).or_else(|| self.by_folded_name.get(&folded(problem)))
    }

    /// The setup of a problem that is about to run, made from the flags alone if it is new.
    pub fn admit(&mut self, problem: &str) -> &mut Setup {
        let new = |name: &String| Setup::new(name, None, ProblemConfig::default(), &self.flags);
        self.by_folded_name.entry(folded(problem)).or_insert_with_key(new)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Setup> {
        self.by_folded_name.values()
    }

    pub fn flags(&self) -> &Overrides {
        &self.flags
    }

    /// Says why nothing would solve this problem, if nothing would.
    pub fn check(&self, problem: &str) -> Result<(), String> {
        match self.get(problem) {
            Some(setup) if setup.can_run() => Ok(()),
            _ if self.flags.program.is_some() => Ok(()),
            Some(_) => Err(format!(
                "problem {} has no `program` in {CONFIG_FILE}, and no `--program` was given",
                quoted(problem)
            )),
            None => Err(self.unknown(problem)),
        }
    }

    pub fn unknown(&self, problem: &str) -> String {
        let suggestion = did_you_mean(problem, self.iter().map(|setup| setup.name.as_str()));
        let otherwise = if suggestion.ends_with('?') { "" } else { "; any other needs a program" };
        format!("unknown problem {}; {suggestion}{otherwise}", quoted(problem))
    }
}

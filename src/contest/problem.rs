//! A package whose checker, interactor and grader have been built.

use std::sync::Arc;
use std::time::Duration;

use super::complete::complete;
use super::{ContestError, Submission};
use crate::exec::{CommandLine, ExecError, Isolation, Program, Worker};
use crate::model::{Limits, Settings, Sources, Verdict};
use crate::package::{Kind, LabelledSolution, Package};
use crate::project::{
    BuildError, Builder, Helper, Judging, ProblemConfig, Setup, SetupFault, Solution,
};

pub(crate) struct ContestProblem {
    pub package: Package,
    /// The flags, and for scenarios and loose tests what `casebook.toml` says too.
    pub config: ProblemConfig,
    pub judging: Judging,
    pub(super) grader: Option<Program>,
}

impl ContestProblem {
    /// Builds what judging needs, and makes any tests that the package only describes.
    pub fn prepare(
        package: Package,
        config: ProblemConfig,
        builder: &Builder,
    ) -> Result<Self, ContestError> {
        let own = builder
            .judging(&mut Worker::default(), &config)?
            .map_err(|fault| ContestError::Unusable(fault.message))?;
        let refusals = package
            .refusals
            .iter()
            .filter(|refusal| !refusal.is_about_judging || own.is_comparison());
        let refusals: Vec<&str> = refusals.map(|refusal| refusal.message.as_str()).collect();
        if !refusals.is_empty() {
            return Err(ContestError::Unusable(format!(
                "{} cannot be judged as it asks:\n  {}",
                package.shown_as,
                refusals.join("\n  ")
            )));
        }
        // A checker or an interactor that the user gives takes the place of the package's.
        let checkers = if own.checkers.is_empty() { &package.checkers[..] } else { &[] };
        let interactor = package.interactor.as_ref().filter(|_| own.interactor.is_none());
        let wanted: Vec<&Sources> =
            package.grader.iter().chain(interactor).chain(checkers).collect();
        let mut built = builder
            .build_each(wanted, |worker, sources| builder.build(worker, sources))
            .into_iter();
        let grader = package.grader.as_ref().and_then(|_| built.next()).transpose()?;
        let mut helpers = built
            .map(|program| program.map(|program| Helper { program, protocol: package.protocol }));
        let judging = Judging {
            interactor: interactor.and_then(|_| helpers.next()).transpose()?.or(own.interactor),
            checkers: own
                .checkers
                .into_iter()
                .map(Ok)
                .chain(helpers)
                .collect::<Result<_, BuildError>>()?,
            passes: package.passes.unwrap_or(own.passes),
            limits: Limits::new(
                package.helper_time.unwrap_or(own.limits.time),
                package.helper_memory.unwrap_or(own.limits.memory),
            ),
        };
        let mut problem = Self { package, config, judging, grader };
        if problem.package.kind == Kind::Polygon {
            complete(&mut problem, builder)?;
        }
        Ok(problem)
    }

    /// The limit that a flag, the package or `casebook.toml` states.
    pub fn time_limit(&self) -> Option<Duration> {
        self.config
            .flag_settings
            .time_limit
            .or(self.package.settings.time_limit)
            .or(self.config.settings.time_limit)
    }

    /// How this program is run and judged on the problem.
    pub fn setup(&self, program: Program) -> Setup {
        let files =
            self.config.contest_files.clone().unwrap_or_else(|| self.package.contest_files.clone());
        // A scenario's `args` need the user's leave, but a package is code anyway.
        let program =
            if self.package.kind == Kind::Scenarios { program } else { program.taking_args() };
        let setup =
            Setup::new(&self.config, Solution::Program(program.isolated(Isolation::Empty, files)));
        Setup {
            problem: self.package.name.as_str().into(),
            judging: self.judging.clone(),
            defaults: self.package.settings.or(setup.defaults),
            output_limit: self.package.output_limit.unwrap_or(setup.output_limit),
            ..setup
        }
    }

    fn submission(
        &self,
        name: String,
        built: Result<Program, BuildError>,
    ) -> Result<Submission, ExecError> {
        let setup = match built {
            Ok(program) => Ok(Arc::new(self.setup(program))),
            Err(BuildError::Unsupported(why)) => Err(SetupFault {
                verdict: Verdict::Skipped,
                message: format!("{name} is skipped: {why}"),
            }),
            Err(error) => Err(SetupFault::of_solution(error)?),
        };
        Ok(Submission { name, setup })
    }

    /// Builds the user's solutions, on all cores.
    pub fn submit(
        &self,
        commands: Vec<&CommandLine>,
        builder: &Builder,
    ) -> Result<Vec<Submission>, ExecError> {
        let build = |worker: &mut Worker, command: &CommandLine| {
            let options =
                Sources { is_from_package: false, ..self.package.solution_options.clone() };
            // A file is a solution whatever else has its name, and is named if its language is not known.
            let built = match command.words() {
                [_] if command.first_path().exists() => {
                    builder.build(worker, &Sources { path: command.first_path(), ..options })
                }
                _ => builder.program_from(worker, command, options),
            };
            self.submission(crate::files::name_of(command.to_string().as_ref()), built)
        };
        builder.build_each(commands, build).into_iter().collect()
    }

    /// Builds some of the package's own solutions, on all cores.
    pub fn submit_labelled(
        &self,
        solutions: Vec<&LabelledSolution>,
        builder: &Builder,
    ) -> Result<Vec<Submission>, ExecError> {
        let build = |worker: &mut Worker, it: &LabelledSolution| {
            self.submission(self.package.show(&it.sources.path), builder.build(worker, &it.sources))
        };
        builder.build_each(solutions, build).into_iter().collect()
    }

    /// Sets the time limit of the solutions that are submitted from now on.
    pub fn set_time_limit(&mut self, limit: Duration) {
        self.package.settings = Settings { time_limit: Some(limit), ..self.package.settings };
    }
}

//! How a problem's cases are run and judged, once everything for that has been built.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::{Builder, Judging, ProblemConfig};
use crate::exec::{BuildError, ExecError, Isolation, Program, Worker, solve_in_this_process};
use crate::model::{Execution, Invocation, Limits, Placeholders, Settings, Verdict};
use crate::solver::Registered;
use crate::text::quoted;

#[derive(Clone)]
pub(crate) enum Solution {
    /// The registered solver of this problem, in a worker.
    Solver(Arc<str>),
    /// A registered solver in the runner's own process, for a debugger.
    InProcess(Box<Registered>),
    Program(Program),
}

impl Solution {
    /// Runs it without judging it. `files` is a folder whose contents it should find in its own.
    pub fn execute(
        &self,
        worker: &mut Worker,
        invocation: Invocation,
        files: Option<&Path>,
    ) -> Result<Execution, ExecError> {
        match self {
            Self::Solver(problem) => worker.solve((problem, invocation)),
            Self::InProcess(solver) => Ok(solve_in_this_process(solver, invocation)),
            Self::Program(program) => worker.run_program(program, invocation, files),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Setup {
    pub problem: Arc<str>,
    pub solution: Solution,
    pub judging: Judging,
    /// These outrank a case's own settings.
    pub flag_settings: Settings,
    pub defaults: Settings,
    pub output_limit: u64,
    pub placeholders: Arc<Placeholders>,
    /// The problem has a registered solver, which may give a wrong answer partial credit.
    pub is_registered: bool,
    /// For a command of a transcript, all that it and those before it may run.
    pub programs: Arc<Setups>,
}

/// The setups of some problems, by their folded names.
pub(crate) type Setups = BTreeMap<String, Result<Arc<Setup>, SetupFault>>;

/// Why none of a problem's cases can run. They all get this verdict.
#[derive(Clone, Debug)]
pub(crate) struct SetupFault {
    pub verdict: Verdict,
    pub message: String,
}

impl SetupFault {
    pub fn invalid(message: impl Into<String>) -> Self {
        Self { verdict: Verdict::Invalid, message: message.into() }
    }

    /// The fault for something that judging needs, and that could not be built.
    pub fn of_helper(verdict: Verdict, what: &str, error: BuildError) -> Result<Self, ExecError> {
        match error {
            BuildError::Exec(error) => Err(error),
            error => Ok(Self { verdict, message: format!("{what} failed: {error}") }),
        }
    }

    /// The fault for a solution that could not be built.
    pub fn of_solution(error: BuildError) -> Result<Self, ExecError> {
        match error {
            BuildError::Failed(message) => Ok(Self { verdict: Verdict::CompileError, message }),
            BuildError::Exec(error) => Err(error),
            error => Ok(Self::invalid(error.to_string())),
        }
    }
}

impl Setup {
    /// The problem's settings for this solution, with none of its commands for judging.
    pub fn new(problem: &ProblemConfig, solution: Solution) -> Self {
        Self {
            problem: Arc::clone(&problem.name),
            solution,
            judging: Judging::without_helpers(problem),
            flag_settings: problem.flag_settings,
            defaults: problem.defaults(),
            output_limit: crate::model::OUTPUT_LIMIT,
            placeholders: Arc::clone(&problem.placeholders),
            is_registered: problem.registration.solver.is_some(),
            programs: Arc::default(),
        }
    }

    /// The settings and the limits of a case that gives these settings itself.
    pub fn resolve(&self, case: Settings) -> (Settings, Limits) {
        let settings = self.flag_settings.or(case).or(self.defaults);
        (settings, Limits { output: self.output_limit, ..settings.limits() })
    }

    pub fn is_program(&self) -> bool {
        matches!(self.solution, Solution::Program(_))
    }
}

impl Builder<'_> {
    /// Runs the problem's build, and builds its program, checker and interactor.
    pub fn set_up(
        &self,
        worker: &mut Worker,
        problem: &ProblemConfig,
    ) -> Result<Result<Setup, SetupFault>, ExecError> {
        let commands = &problem.commands;
        if commands.program.is_some()
            && let Err(why) = problem.check_contest_files()
        {
            return Ok(Err(SetupFault::invalid(why)));
        }
        if commands.program.is_none() && commands.interactor.is_some() {
            return Ok(Err(SetupFault::invalid(
                "an interactor needs a program to talk to; give one with `--program`",
            )));
        }
        let judging = match self.helpers(worker, problem)? {
            Ok(helpers) => Judging::new(problem, helpers),
            Err(fault) => return Ok(Err(fault)),
        };
        match self.solution(worker, problem) {
            Ok(solution) => Ok(Ok(Setup { judging, ..Setup::new(problem, solution) })),
            Err(error) => SetupFault::of_solution(error).map(Err),
        }
    }

    /// Builds the problem's program. If it has none, this is its registered solver.
    pub fn solution(
        &self,
        worker: &mut Worker,
        problem: &ProblemConfig,
    ) -> Result<Solution, BuildError> {
        let Some(command) = &problem.commands.program else {
            if problem.registration.is_unbuilt {
                return Err(BuildError::Failed(
                    "the test target that has the solvers did not build".to_owned(),
                ));
            }
            return Ok(Solution::Solver(Arc::clone(&problem.name)));
        };
        let program = match &problem.program.cargo_target {
            Some(target) => {
                let mut program = Program::of_command(command);
                program.words[0] = self.cargo_executable(worker, target)?.into();
                program
            }
            None => self.program(worker, command, problem.program.profile)?,
        };
        let program = problem.program.apply_to(program);
        Ok(Solution::Program(match problem.program.contest_files.clone() {
            Some(files) => program.isolated(Isolation::WithProjectFiles, files),
            None => program,
        }))
    }

    /// Runs the problem's `build` command, unless that has been done.
    pub fn run_build_of(
        &self,
        worker: &mut Worker,
        problem: &ProblemConfig,
    ) -> Result<Result<(), SetupFault>, ExecError> {
        let Some(command) = &problem.commands.build else { return Ok(Ok(())) };
        let Err(error) = self.run_build_command(worker, command) else { return Ok(Ok(())) };
        let what = format!("the build of {}", quoted(&*problem.name));
        SetupFault::of_helper(Verdict::Invalid, &what, error).map(Err)
    }
}

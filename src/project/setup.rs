//! How a problem's cases are run and judged, once everything for that has been built.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::{Builder, Judging, ProblemConfig};
use crate::exec::{BuildError, ExecError, Isolation, Program, Worker, solve_in_this_process};
use crate::model::{Execution, Invocation, Limits, Placeholders, Redactions, Settings, Verdict};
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
    /// Those of `casebook.toml`.
    pub redactions: Redactions,
    /// The problem has a registered solver, which may give a wrong answer partial credit.
    pub is_registered: bool,
    /// The solution is a function that opens its input itself.
    pub takes_path: bool,
    /// For a command of a transcript, all that it and those before it may run.
    pub programs: Arc<Setups>,
}

/// The setups of some problems, by their folded names.
pub(crate) type Setups = HashMap<String, Result<Arc<Setup>, SetupFault>>;

/// Why none of a problem's cases can run. They all get this verdict.
#[derive(Clone, Debug)]
pub(crate) struct SetupFault {
    pub verdict: Verdict,
    pub message: String,
}

pub(crate) enum SetupError {
    /// The other problems can still be run.
    Fault(SetupFault),
    Exec(ExecError),
}

impl SetupError {
    pub(super) fn invalid(message: impl Into<String>) -> Self {
        Self::Fault(SetupFault { verdict: Verdict::Invalid, message: message.into() })
    }

    /// The error for something that judging needs, and that could not be built.
    pub(super) fn of_helper(verdict: Verdict, what: &str, error: BuildError) -> Self {
        match error {
            BuildError::Exec(error) => Self::Exec(error),
            error => {
                Self::Fault(SetupFault { verdict, message: format!("{what} failed: {error}") })
            }
        }
    }

    /// The error for a solution that could not be built.
    pub fn of_solution(error: BuildError) -> Self {
        match error {
            BuildError::Failed(message) => {
                Self::Fault(SetupFault { verdict: Verdict::CompileError, message })
            }
            BuildError::Exec(error) => Self::Exec(error),
            error => Self::invalid(error.to_string()),
        }
    }

    /// The fault, unless the whole run cannot go on.
    pub fn into_fault(self) -> Result<SetupFault, ExecError> {
        match self {
            Self::Fault(fault) => Ok(fault),
            Self::Exec(error) => Err(error),
        }
    }
}

impl Setup {
    /// The problem's settings for this solution, with none of its commands for judging.
    pub fn new(problem: &ProblemConfig, solution: Solution) -> Self {
        Self {
            problem: Arc::clone(&problem.name),
            takes_path: problem.takes_path() && !matches!(solution, Solution::Program(_)),
            solution,
            judging: Judging::without_helpers(problem),
            flag_settings: problem.flag_settings,
            defaults: problem.defaults(),
            output_limit: crate::model::OUTPUT_LIMIT,
            placeholders: Arc::clone(&problem.placeholders),
            redactions: Arc::clone(&problem.redactions),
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
    ) -> Result<Setup, SetupError> {
        if problem.commands.program.is_some() {
            problem.check_contest_files().map_err(SetupError::invalid)?;
        } else if problem.commands.interactor.is_some() {
            let why = "an interactor needs a program to talk to; give one with `--program`";
            return Err(SetupError::invalid(why));
        }
        let judging = Judging::new(problem, self.helpers(worker, problem)?);
        let solution = self.solution(worker, problem).map_err(SetupError::of_solution)?;
        let mut setup = Setup { judging, ..Setup::new(problem, solution) };
        // A program that runs in a copy of the project prints that copy's paths.
        if let (Solution::Program(program), Ok(Some(copy))) =
            (&setup.solution, self.build_copy(problem))
        {
            let (root, usual_folder) = (copy.to_owned(), program.folder.clone());
            let own = problem.placeholders.own.clone();
            setup.placeholders = Arc::new(Placeholders { root, usual_folder, own });
        }
        Ok(setup)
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
                let mut program = Program::of_command(&self.after_build(problem, command)?);
                program.words[0] = self.cargo_executable(worker, target)?.into();
                program.confined_to(self.sandbox_of(problem)?.as_ref())
            }
            None => self.program(worker, problem, command, problem.program.profile)?,
        };
        let program = problem.program.apply_to(program);
        Ok(Solution::Program(match problem.program.contest_files.clone() {
            Some(files) => {
                let copy = self.project_copy(&program)?;
                program.isolated(Isolation::WithProjectFiles(copy), files)
            }
            None => program,
        }))
    }

    /// Runs the problem's `build` command, unless that has been done.
    pub fn run_build_of(
        &self,
        worker: &mut Worker,
        problem: &ProblemConfig,
    ) -> Result<(), SetupError> {
        let Some(command) = &problem.commands.build else { return Ok(()) };
        let what = format!("the build of {}", quoted(&*problem.name));
        let built = self.run_build_command(worker, problem, command);
        built.map_err(|error| SetupError::of_helper(Verdict::Invalid, &what, error))
    }
}

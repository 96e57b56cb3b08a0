//! How a problem's cases are run and judged, once everything for that has been built.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::{Builder, ProblemConfig};
use crate::exec::{
    BuildError, CommandLine, ExecError, Isolation, Profile, Program, Worker, solve_in_this_process,
};
use crate::model::{
    CheckerFile, Execution, Invocation, Limits, Placeholders, Protocol, Settings, Verdict,
};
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

/// A checker or an interactor.
#[derive(Clone, Debug)]
pub(crate) struct Helper {
    pub program: Program,
    pub protocol: Protocol,
    /// Nothing has said which protocol it follows, so it is taken to follow the usual one.
    pub has_assumed_protocol: bool,
    /// The files that it is given, in order.
    pub files: Vec<CheckerFile>,
}

impl Helper {
    pub fn new(program: Program, protocol: Protocol) -> Self {
        let files = protocol.files().into();
        Self { program, protocol, has_assumed_protocol: false, files }
    }
}

/// With neither a checker nor an interactor, the output is compared with the expected one.
#[derive(Clone, Debug)]
pub(crate) struct Judging {
    pub interactor: Option<Helper>,
    /// All of them must accept. After a testlib interactor, they judge the file that it wrote.
    pub checkers: Vec<Helper>,
    /// The problem has a checker in the registry, and no command in its place.
    pub has_registered_checker: bool,
    /// How many times the solution may be run on one case.
    pub passes: usize,
    /// The limits of each checker and of the interactor.
    pub limits: Limits,
}

impl Default for Judging {
    fn default() -> Self {
        Self {
            interactor: None,
            checkers: Vec::new(),
            has_registered_checker: false,
            passes: 1,
            limits: Limits::HELPER,
        }
    }
}

impl Judging {
    #[cfg(feature = "cli")]
    pub fn helpers(&self) -> impl Iterator<Item = &Helper> {
        self.interactor.iter().chain(&self.checkers)
    }

    pub fn is_comparison(&self) -> bool {
        self.interactor.is_none() && self.checkers.is_empty() && !self.has_registered_checker
    }

    #[cfg(feature = "cli")]
    pub fn drop_checkers(&mut self) {
        self.checkers.clear();
        self.has_registered_checker = false;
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
            judging: Judging {
                has_registered_checker: problem.has_registered_checker,
                ..Judging::default()
            },
            flag_settings: problem.flag_settings,
            defaults: problem.defaults(),
            output_limit: crate::model::OUTPUT_LIMIT,
            placeholders: Arc::clone(&problem.placeholders),
            is_registered: problem.registered.is_some(),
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
        let judging = match self.judging(worker, problem)? {
            Ok(judging) => judging,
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
            if problem.lacks_solver {
                return Err(BuildError::Failed(
                    "the test target that has the solvers did not build".to_owned(),
                ));
            }
            return Ok(Solution::Solver(Arc::clone(&problem.name)));
        };
        let program = match &problem.cargo_target {
            Some(target) => {
                let mut program = Program::of_command(command);
                program.words[0] = self.cargo_executable(worker, target)?.into();
                program
            }
            None => self.program(worker, command, problem.profile)?,
        };
        let program = problem.configured(program);
        Ok(Solution::Program(match problem.contest_files.clone() {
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

    /// Runs the problem's build, and builds its checker and its interactor.
    pub fn judging(
        &self,
        worker: &mut Worker,
        problem: &ProblemConfig,
    ) -> Result<Result<Judging, SetupFault>, ExecError> {
        let commands = &problem.commands;
        if let Err(fault) = self.run_build_of(worker, problem)? {
            return Ok(Err(fault));
        }
        if let Some(protocol) = commands.interactor_protocol
            && !Protocol::OF_INTERACTORS.contains(&protocol)
        {
            let why =
                format!("`{}` is a protocol for checkers, not for interactors", protocol.name());
            return Ok(Err(SetupFault::invalid(why)));
        }
        let mut helper = |role, command: &Option<CommandLine>, protocol: Option<Protocol>| {
            let Some(command) = command else { return Ok(None) };
            let program =
                self.program(worker, command, Profile::Optimised).map_err(|error| (role, error))?;
            let helper = Helper::new(program, protocol.unwrap_or_default());
            Ok(Some(Helper { has_assumed_protocol: protocol.is_none(), ..helper }))
        };
        let checker = helper("the checker", &commands.checker, commands.checker_protocol);
        let interactor =
            helper("the interactor", &commands.interactor, commands.interactor_protocol);
        match (checker, interactor) {
            (Ok(checker), Ok(interactor)) => Ok(Ok(Judging {
                interactor,
                has_registered_checker: problem.has_registered_checker && checker.is_none(),
                checkers: Vec::from_iter(checker),
                passes: problem.passes.unwrap_or(1),
                limits: Limits::HELPER,
            })),
            (Err((role, error)), _) | (_, Err((role, error))) => {
                SetupFault::of_helper(Verdict::CheckerError, role, error).map(Err)
            }
        }
    }
}

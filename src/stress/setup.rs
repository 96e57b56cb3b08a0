//! Builds what a stress test needs, from the flags, `casebook.toml` and any package.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::contest::{ContestProblem, Validators};
use crate::exec::{CommandLine, Program, Worker};
use crate::files::{file_stem, has_extension};
use crate::model::PackageDetails;
use crate::project::{
    CONTEST_IO_NEEDS_PROGRAM, ProblemConfig, Project, Setup, Solution, Validator,
};
use crate::run::{RunError, Runner};

const DEFAULT_DURATION: Duration = Duration::from_secs(10);

pub(crate) struct StressOptions<'a> {
    pub problem: Option<&'a str>,
    pub tests: Option<&'a Path>,
    pub seed: u64,
    pub runs: Option<usize>,
    pub duration: Option<Duration>,
    pub save: Option<&'a Path>,
    /// The command that repeats this search.
    pub repeat_search: String,
}

pub(super) struct StressTest {
    /// The solution under test, and how it is judged.
    pub setup: Arc<Setup>,
    pub package: Option<Arc<PackageDetails>>,
    /// `None` stands for the registered solver's generator.
    pub generator: Option<Program>,
    pub reference: Reference,
    pub validators: Vec<Validator>,
    pub seed: u64,
    pub runs: Option<usize>,
    pub duration: Option<Duration>,
    /// Without this, only a count of runs ends the shrinking, which makes it repeatable.
    pub shrink_time: Option<Duration>,
    pub jobs: usize,
}

/// Where the right answers come from.
pub(super) enum Reference {
    Solution(Solution),
    /// The registered solver's slow method, on the inputs that it can afford.
    SlowMethod,
    /// The interactor judges without an answer.
    None,
}

/// The problem that is meant. If none is named, it is called after the program.
pub(super) fn problem(
    project: &Project,
    options: &StressOptions,
) -> Result<ProblemConfig, RunError> {
    let name = if options.tests.is_none() { options.problem } else { None };
    name.map_or(Ok(()), |name| project.check(name)).map_err(RunError::Refused)?;
    let mut config = project.problem_or_new(name.unwrap_or_default());
    check_commands(&config, options).map_err(RunError::Refused)?;
    if let (None, Some(program)) = (name, &project.flags.commands.program) {
        let file = program.named_paths().into_iter().find(|path| path.is_file());
        let file = file.unwrap_or(program.first_path());
        config.name = file_stem(&file.file_stem().unwrap_or_default().to_string_lossy()).into();
    }
    Ok(config)
}

/// Names just the flags that are missing.
fn check_commands(config: &ProblemConfig, options: &StressOptions) -> Result<(), String> {
    let commands = &config.commands;
    let mut missing = Vec::new();
    if config.registered.is_none() {
        if commands.program.is_none() {
            missing.push("`--program`, the solution to test");
        }
        if commands.reference.is_none() && commands.interactor.is_none() && options.tests.is_none()
        {
            missing.push("`--reference`, a solution whose answers are trusted");
        }
        if commands.generator.is_none() {
            missing.push("`--generator`, a program that prints an input for a seed");
        }
    }
    Err(match missing[..] {
        [] if config.wants_contest_files && commands.program.is_none() => {
            CONTEST_IO_NEEDS_PROGRAM.to_owned()
        }
        [] => return Ok(()),
        [only] => format!("`stress` also needs {only}"),
        [_, _] => format!("`stress` also needs\n  {}", missing.join("\n  ")),
        _ => format!("`stress` needs a problem's name, or else\n  {}", missing.join("\n  ")),
    })
}

impl StressTest {
    pub fn build(
        runner: &Runner,
        config: &ProblemConfig,
        options: &StressOptions,
        contest: Option<&ContestProblem>,
    ) -> Result<Self, RunError> {
        let (builder, commands, worker) =
            (runner.builder, &config.commands, &mut Worker::default());
        builder.run_build_of(worker, config)??;
        let build =
            |worker: &mut Worker,
             (command, contest): (&Option<CommandLine>, Option<&ContestProblem>)| {
                let Some(command) = command else { return Ok(None) };
                match contest {
                    Some(contest) => contest.build_solution(builder, worker, command).map(Some),
                    None => builder.program(worker, command).map(Some),
                }
            };
        let solutions = [&commands.program, &commands.reference].map(|it| (it, contest));
        let helpers = [&commands.generator, &commands.validator].map(|it| (it, None));
        let built = builder.build_each([solutions, helpers].concat(), build);
        let built = built.into_iter().collect::<Result<Vec<_>, _>>()?;
        let [program, reference, generator, validator] = built.try_into().unwrap_or_default();
        let setup = match contest.zip(program) {
            Some((contest, program)) => contest.setup(program),
            None => builder.set_up(worker, config)??,
        };
        let reference = match reference {
            Some(program) if contest.is_some_and(|it| it.package.is_from_contest()) => {
                Reference::Solution(Solution::Program(program.on_judge()))
            }
            Some(program) => Reference::Solution(Solution::Program(program)),
            None if setup.judging.interactor.is_some() || !setup.is_registered => Reference::None,
            None if setup.is_program() => {
                Reference::Solution(Solution::Solver(config.name.clone()))
            }
            None => Reference::SlowMethod,
        };
        let validator = validator.map(|program| Validator {
            name: program.name.clone(),
            program,
            valid_code: None,
            flags: Vec::new(),
            case_files: None,
        });
        let by_clock = options.runs.is_none().then_some(DEFAULT_DURATION);
        Ok(Self {
            setup: Arc::new(setup),
            package: None,
            generator,
            reference,
            validators: Vec::from_iter(validator),
            seed: options.seed,
            runs: options.runs,
            duration: options.duration.or(by_clock),
            shrink_time: by_clock,
            jobs: builder.jobs,
        })
    }

    /// Takes from a package whatever the flags have not given.
    pub fn use_package(
        &mut self,
        runner: &mut Runner,
        problem: &ContestProblem,
    ) -> Result<(), RunError> {
        let package = &problem.package;
        // The last test is the likeliest to be in a group with no further constraints.
        let model = package.tests.last();
        if let Some(Ok(case)) = model.map(|test| &test.case) {
            let setup = Arc::make_mut(&mut self.setup);
            setup.defaults = case.settings.or(setup.defaults);
            self.package = case.package.clone();
        }
        if self.validators.is_empty() {
            self.validators = Validators::build(runner, problem)?.for_test(model);
        }
        if !matches!(self.reference, Reference::None) {
            return Ok(());
        }
        // A compiled solution comes first, as the reference is run on every input.
        let mut accepted: Vec<_> = package.solutions.iter().filter(|it| it.is_accepted).collect();
        accepted.sort_by_key(|it| !has_extension(&it.sources.path, &["c", "cc", "cpp", "rs"]));
        let worker = &mut Worker::default();
        if let Some(program) =
            accepted.iter().find_map(|it| runner.builder.build(worker, &it.sources).ok())
        {
            self.reference = Reference::Solution(problem.setup(program).solution);
        } else if self.setup.judging.interactor.is_none() {
            let why = "has no accepted solution that can be built, so `stress` needs `--reference`";
            return Err(RunError::Refused(format!("{} {why}", package.shown_as)));
        }
        Ok(())
    }
}

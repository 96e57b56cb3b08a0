//! Builds what a stress test needs, from the flags, `casebook.toml` and any package.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::samples::Sample;
use super::schedule::Stage;
use crate::compare::Detail;
use crate::contest::package::{Kind, Package};
use crate::contest::{ContestProblem, Validator, Validators, on_judge};
use crate::exec::{BuildError, CommandLine, Profile, Program, Worker};
use crate::files::has_extension;
use crate::model::{PairDetails, Settings};
use crate::project::{Builder, ProblemConfig, Setup, Solution};
use crate::report::formats::Style;
use crate::run::{RunError, Sink};
use crate::stress::spec::{Fit, Spec};

const DEFAULT_DURATION: Duration = Duration::from_secs(10);

pub(crate) struct StressOptions<'a> {
    pub problem: Option<&'a str>,
    pub tests: Option<&'a Path>,
    /// An input to shrink, in place of a search.
    pub input: Option<&'a Path>,
    /// Neither the spec nor the programs are held to the samples.
    pub ignores_samples: bool,
    pub seed: u64,
    pub largest_size: usize,
    pub runs: Option<usize>,
    pub duration: Option<Duration>,
    pub save: Option<&'a Path>,
    /// The command that repeats this search.
    pub repeat_search: String,
    pub style: Style,
    pub detail: Detail,
}

pub(super) struct StressTest {
    /// The solution under test, and how it is judged.
    pub setup: Arc<Setup>,
    pub pair: Option<Arc<PairDetails>>,
    /// The settings that a saved find must state, as `run` would not know them.
    pub own_settings: Settings,
    /// `run` can repeat a find's verdict, which a package's checker or a debug build would rule out.
    pub can_be_run: bool,
    pub source: Source,
    /// Unless it is the source, it validates and shrinks the source's inputs.
    pub spec: Option<Spec>,
    pub reference: Reference,
    /// The checker is not a package's, which is written to be given an answer.
    pub has_users_checker: bool,
    /// How long the reference takes on a small input, if the inputs are a spec's.
    pub reference_start_up: Option<Duration>,
    pub validators: Vec<Validator>,
    pub samples: Vec<Sample>,
    pub seed: u64,
    pub largest_size: usize,
    pub runs: Option<usize>,
    pub duration: Option<Duration>,
    /// Without this, only a count of runs ends the shrinking, which makes it repeatable.
    pub shrink_time: Option<Duration>,
    pub jobs: usize,
}

/// Where the inputs come from.
pub(super) enum Source {
    /// The registered solver's generator.
    Registered,
    Generator(Box<Program>),
    Spec,
    /// The specs that were inferred from the tests, from the narrowest to the widest.
    Guess(Vec<(Fit, Spec)>),
    /// The one input that the user has given.
    Given,
}

/// Where the right answers come from.
pub(super) enum Reference {
    Solution(Box<Solution>),
    /// The registered solver's slow method, on the inputs that it can afford.
    SlowMethod,
    /// An interactor, or a checker that the user has named, judges without an answer. With neither,
    /// only a crash or a limit is a failure.
    None,
}

#[derive(Clone, Copy)]
enum Role {
    Solution,
    Helper,
}

impl StressTest {
    pub fn build(
        builder: &Builder,
        config: &ProblemConfig,
        options: &StressOptions,
        contest: Option<&ContestProblem>,
    ) -> Result<Self, RunError> {
        let (inputs, worker) = (&config.inputs, &mut Worker::default());
        let spec = inputs.spec.as_ref().map(Spec::load).transpose()?;
        // A flag outranks `casebook.toml`, so `--spec` draws the inputs in place of its generator.
        let flags = &builder.project.flags.inputs;
        let generator = if flags.spec.is_some() { &flags.generator } else { &inputs.generator };
        builder.run_build_of(worker, config)?;
        let build = |worker: &mut Worker, (command, role): (&Option<CommandLine>, Role)| {
            let Some(command) = command else { return Ok(None) };
            let sandbox = builder.sandbox_of(config)?;
            match (role, contest) {
                (Role::Solution, Some(contest)) => {
                    contest.build_solution(builder, worker, command, sandbox.as_ref())
                }
                (Role::Solution, None) => {
                    builder.program(worker, config, command, config.program.profile)
                }
                (Role::Helper, _) => builder.program(worker, config, command, Profile::Optimised),
            }
            .map(Some)
        };
        let solutions =
            [&config.commands.program, &inputs.reference].map(|it| (it, Role::Solution));
        let helpers = [generator, &inputs.validator].map(|it| (it, Role::Helper));
        let built = builder.build_each([solutions, helpers].concat(), build);
        let built = built.into_iter().collect::<Result<Vec<_>, _>>()?;
        let [program, reference, generator, validator] = built.try_into().unwrap_or_default();
        let setup = match contest.zip(program) {
            Some((contest, program)) => contest.setup(program),
            None => builder.set_up(worker, config)?,
        };
        let reference = match reference {
            Some(program) if contest.is_some_and(|it| it.package.is_from_contest()) => {
                Reference::Solution(Solution::Program(on_judge(program)).into())
            }
            Some(program) => Reference::Solution(Solution::Program(program).into()),
            None if setup.judging.interactor().is_some() || !setup.is_registered => Reference::None,
            None if setup.is_program() => {
                Reference::Solution(Solution::Solver(config.name.clone()).into())
            }
            None => Reference::SlowMethod,
        };
        let source = match generator {
            _ if options.input.is_some() => Source::Given,
            Some(program) => Source::Generator(program.into()),
            None if spec.is_some() => Source::Spec,
            None => Source::Registered,
        };
        let validator =
            validator.map(|program| Validator::new(program.name.clone(), program, None));
        let by_clock = options.runs.is_none().then_some(DEFAULT_DURATION);
        Ok(Self {
            own_settings: setup.flag_settings,
            can_be_run: config.program.profile == Profile::Optimised,
            setup: Arc::new(setup),
            pair: None,
            source,
            spec,
            reference,
            has_users_checker: config.commands.checker.is_some(),
            reference_start_up: None,
            validators: Vec::from_iter(validator),
            samples: Vec::new(),
            seed: options.seed,
            largest_size: options.largest_size,
            runs: options.runs,
            duration: options.duration.or(by_clock),
            shrink_time: by_clock,
            jobs: builder.jobs,
        })
    }

    /// Takes from a package whatever the flags have not given. Loose tests belong to no problem, so
    /// they get the name that is given here.
    pub fn use_package(
        &mut self,
        builder: &Builder,
        sink: &mut dyn Sink,
        problem: &ContestProblem,
        name: &Arc<str>,
    ) -> Result<(), RunError> {
        let (package, setup) = (&problem.package, Arc::make_mut(&mut self.setup));
        if package.kind == Kind::Pairs && !problem.config.has_table {
            setup.problem = Arc::clone(name);
        }
        // The last test is the likeliest to be in a group with no further constraints.
        let model = package.tests.last();
        if let Some(Ok(case)) = model.map(|test| &test.case) {
            setup.defaults = case.settings.or(setup.defaults);
            self.pair = case.pair().cloned();
        }
        self.own_settings = setup.resolve(Settings::default()).0;
        self.can_be_run &= !package.is_from_contest();
        if self.validators.is_empty() {
            self.validators = Validators::build(builder, sink, problem)?.for_test(model);
            if self.validators.len() < package.validation.validators.len() {
                let why = "has a validator that cannot be run, so a find might be invalid; install what it needs, or give `--validator`";
                return Err(RunError::Refused(format!("{package} {why}")));
            }
        }
        if !matches!(self.reference, Reference::None) || !package.is_from_contest() {
            return Ok(());
        }
        // A compiled solution comes first, as the reference is run on every input.
        let mut accepted: Vec<_> =
            package.solutions.labelled.iter().filter(|solution| solution.is_accepted).collect();
        accepted.sort_by_key(|it| !has_extension(&it.sources.path, &["c", "cc", "cpp", "rs"]));
        let worker = &mut Worker::default();
        for solution in &accepted {
            match builder.toolchain.build(worker, &solution.sources, problem.sandbox.as_ref()) {
                Ok(program) => {
                    self.reference = Reference::Solution(problem.setup(program).solution.into());
                    return Ok(());
                }
                Err(BuildError::Exec(error)) => return Err(error.into()),
                Err(_) => {}
            }
        }
        if !accepted.is_empty() && self.setup.judging.interactor().is_none() {
            let why = "has no accepted solution that can be built, so `stress` needs a reference";
            return Err(RunError::Refused(format!("{package} {why}")));
        }
        Ok(())
    }

    /// Takes the limits that some tests state, which needs none of their code.
    pub fn use_limits_of(&mut self, package: &Package) {
        let Settings { time_limit, memory_limit, .. } = package.settings;
        let setup = Arc::make_mut(&mut self.setup);
        setup.defaults =
            Settings { time_limit, memory_limit, ..Settings::default() }.or(setup.defaults);
    }

    /// The spec that describes the inputs of a stage, if there is one.
    pub fn spec_of(&self, stage: Stage) -> Option<&Spec> {
        let Source::Guess(specs) = &self.source else { return self.spec.as_ref() };
        let wanted = if let Stage::Guessed(fit) = stage { fit } else { Fit::Exact };
        specs.iter().find(|(fit, _)| *fit == wanted).map(|(_, spec)| spec)
    }

    pub fn checks_answers(&self) -> bool {
        !matches!(self.reference, Reference::None)
            || self.setup.judging.interactor().is_some()
            || self.has_users_checker
    }
}

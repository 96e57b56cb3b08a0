//! A package whose checker, interactor and grader have been built.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::class::Guesses;
use super::confinement;
use crate::compare::{Expected, Judgement, Requirements};
use crate::contest::package::{Kind, LabelledSolution, Package, Side, Test, TimeBound, named_file};
use crate::exec::{BuildError, CommandLine, ExecError, Isolation, Program, Sandbox, Worker};
use crate::files::{absolute, name_of};
use crate::model::{ContestFiles, Expectation, LineEnds, Settings, Text, Verdict};
use crate::project::{
    Builder, HelperRules, Judging, ProblemConfig, Setup, SetupError, SetupFault, Solution,
};
use crate::run::{Executor, PreparedCase, Staging};
use crate::text::SharedBytes;
use crate::toolchain::{BuildPurpose, ONLINE_JUDGE, Origin, Sources};

/// The time limit of accepted solutions while the real one is not yet known.
pub(super) const TRIAL_LIMIT: Duration = Duration::from_secs(60);

/// Builds several of a package's programs, on all cores. `sandbox` is that of its solutions.
pub(super) fn build_all(
    builder: &Builder,
    package: &Package,
    sandbox: &Option<Sandbox>,
    all: Vec<&Sources>,
) -> Vec<Result<Program, BuildError>> {
    let of_helpers = confinement::for_helpers(sandbox, package);
    builder.build_each(all, |worker, sources| {
        let is_helper = sources.purpose == BuildPurpose::Command;
        builder.toolchain.build(
            worker,
            sources,
            if is_helper { &of_helpers } else { sandbox }.as_ref(),
        )
    })
}

/// A case that comes from no file, and so has no settings of its own.
pub(crate) fn case_of_texts(
    setup: &Arc<Setup>,
    input: SharedBytes,
    expected: Expected,
) -> PreparedCase {
    let (settings, limits) = setup.resolve(Default::default());
    let requirements = Requirements::new(expected, settings);
    PreparedCase {
        input_path: None,
        setup: Arc::clone(setup),
        input,
        args: None,
        requirements,
        limits,
        staging: Staging::None,
    }
}

/// The judging for a run whose output has no answer to be checked against.
pub(crate) fn without_checkers(judging: &Judging) -> Judging {
    match judging {
        Judging::Interactor { interactor, rules, .. } => Judging::Interactor {
            interactor: interactor.clone(),
            checkers: Vec::new(),
            rules: *rules,
        },
        _ => Judging::Comparison,
    }
}

/// The program, told that it runs on a contest's judge.
pub(crate) fn on_judge(mut program: Program) -> Program {
    program.variables.push((ONLINE_JUDGE.into(), Some("1".into())));
    if program.is_java() {
        program.words.insert(1, format!("-D{ONLINE_JUDGE}=true").into());
    }
    program
}

pub(super) enum FolderContents {
    OneProgram,
    /// Of its several programs, this one is named after the problem.
    Named {
        path: PathBuf,
        companions: Vec<PathBuf>,
    },
    SeveralPrograms,
}

/// A solution that has been built, or has failed to be.
pub(super) struct Submission {
    pub name: String,
    /// Its file or its folder, if it is the user's.
    pub source: Option<PathBuf>,
    /// In a class, the file that it starts from, as the student has named that.
    pub file: Option<String>,
    /// What has been guessed in making it of a student's files. `None` if whatever it earns stands.
    pub guesses: Option<Guesses>,
    /// The teacher has given these, and nothing is run.
    pub decided_points: Option<f64>,
    pub setup: Result<Arc<Setup>, SetupFault>,
    /// What its package says of it, if it is one of the package's own.
    pub labelled: Option<LabelledSolution>,
}

impl Submission {
    pub fn new(name: &str, setup: Result<Arc<Setup>, SetupFault>) -> Self {
        Self {
            name: name.to_owned(),
            source: None,
            file: None,
            guesses: None,
            decided_points: None,
            setup,
            labelled: None,
        }
    }

    /// This outranks any limit that a case states.
    pub fn set_time_limit(&mut self, limit: Duration) {
        if let Ok(setup) = &mut self.setup {
            Arc::make_mut(setup).flag_settings.time_limit = Some(limit);
        }
    }

    pub fn has_own_time_limit(&self) -> bool {
        self.labelled.iter().any(|solution| solution.own_limits.time_limit.is_some())
    }

    pub fn bounds(&self, side: Side) -> impl Iterator<Item = &TimeBound> {
        self.labelled.iter().flat_map(move |it| it.bounds(side))
    }
}

pub(crate) struct ContestProblem {
    pub package: Package,
    /// The flags, and for scenarios and loose tests what `casebook.toml` says too.
    pub config: ProblemConfig,
    pub(super) project_root: PathBuf,
    pub judging: Judging,
    pub(super) grader: Option<Program>,
    /// That of the package's own solutions.
    pub sandbox: Option<Sandbox>,
}

impl ContestProblem {
    /// What a flag, the package or `casebook.toml` states.
    pub fn stated_settings(&self) -> Settings {
        self.config.flag_settings.or(self.package.settings).or(self.config.settings)
    }

    pub fn time_limit(&self) -> Option<Duration> {
        self.stated_settings().time_limit
    }

    pub fn contest_files(&self) -> &ContestFiles {
        self.config.program.contest_files.as_ref().unwrap_or(&self.package.judging.contest_files)
    }

    /// Texts that differ once the source of a checker or of the interactor has changed.
    pub(super) fn helper_versions(&self) -> impl Iterator<Item = String> {
        let helpers = self.judging.interactor().into_iter().chain(self.judging.checkers());
        helpers.map(|helper| helper.program.version.clone())
    }

    /// How this program is run and judged on the problem.
    pub fn setup(&self, program: Program) -> Setup {
        self.setup_with_files(program, self.contest_files())
    }

    /// The setup of a program that has these files in place of its streams.
    pub(super) fn setup_with_files(&self, program: Program, files: &ContestFiles) -> Setup {
        let config = &self.config.program;
        let mut program = program.in_project(&config.root, &config.variables);
        if self.package.judging.forbids_writing && self.contest_files().output.is_none() {
            program.change_access(|access| access.may_change_case_folder = false);
        }
        let program = if self.package.solutions.options.purpose == BuildPurpose::ContestSubmission {
            on_judge(program)
        } else {
            program
        };
        // A scenario's `args` need the user's leave, but a package is code anyway.
        let program =
            if self.package.kind == Kind::Scenarios { program } else { program.taking_args() };
        self.setup_of(Solution::Program(program.isolated(Isolation::Empty, files.clone())))
    }

    /// Judges an output that no solution has written.
    pub(super) fn judge_output(
        &self,
        executor: &mut Executor,
        test: &Test,
        output: &Text,
    ) -> Result<Judgement, ExecError> {
        let setup = Arc::new(self.setup_of(Solution::Solver(Arc::clone(&self.config.name))));
        let read = || {
            let case = test.case.as_ref().map_err(|errors| errors[0].clone())?;
            if let Expectation::Missing(why) = &case.expectation {
                return Err((**why).clone());
            }
            Ok((PreparedCase::read(case, &setup)?, output.read(LineEnds::Kept)?))
        };
        match read() {
            Ok((case, output)) => executor.judge_output(&case, output),
            Err(error) => Ok(Judgement::new(Verdict::Invalid, error.message)),
        }
    }

    /// Whether its checkers give full marks to an empty output and to a garbled one, on every test
    /// that has an answer. A sound checker is cleared by its first test.
    pub(super) fn accepts_anything(&self) -> Result<bool, ExecError> {
        if !matches!(self.judging, Judging::Checkers { rules: HelperRules { passes: 1, .. }, .. }) {
            return Ok(false);
        }
        let setup = Arc::new(self.setup_of(Solution::Solver(Arc::clone(&self.config.name))));
        let cases = self.package.tests.iter().flat_map(|test| &test.case);
        let (mut executor, mut has_tried) = (Executor::default(), false);
        for case in cases.flat_map(|case| PreparedCase::read(case, &setup)) {
            let Expected::Output(answer) = &case.requirements.expected else { continue };
            if !executor.checkers_accept_anything(&case, answer)? {
                return Ok(false);
            }
            has_tried = true;
        }
        Ok(has_tried)
    }

    fn setup_of(&self, solution: Solution) -> Setup {
        let setup = Setup::new(&self.config, solution);
        Setup {
            problem: self.package.name.as_str().into(),
            judging: self.judging.clone(),
            defaults: self.package.settings.or(setup.defaults),
            output_limit: self.package.limits.output.unwrap_or(setup.output_limit),
            ..setup
        }
    }

    pub(super) fn submission(
        &self,
        name: String,
        built: Result<Program, BuildError>,
    ) -> Result<Submission, ExecError> {
        let setup = match built {
            Ok(program) => Ok(Arc::new(self.setup(program))),
            Err(BuildError::NotAProgram { why, .. } | BuildError::NoTool(why)) => Err(SetupFault {
                verdict: Verdict::Skipped,
                message: format!("{name} is skipped: {why}"),
            }),
            Err(error) => Err(SetupError::of_solution(error).into_fault()?),
        };
        Ok(Submission::new(&name, setup))
    }

    /// How a solution that is not the package's own is built. The path is left empty.
    pub(super) fn solution_options(&self) -> Sources {
        let mut options =
            Sources { origin: Origin::User, ..self.package.solutions.options.clone() };
        options.compiler.profile = self.config.program.profile;
        options
    }

    /// Builds a solution of the user's as the package builds its own.
    pub fn build_solution(
        &self,
        builder: &Builder,
        worker: &mut Worker,
        command: &CommandLine,
        sandbox: Option<&Sandbox>,
    ) -> Result<Program, BuildError> {
        // Only a source is known not to be what a `build` command makes.
        let is_source = builder.project.languages.is_source(&command.first_path());
        let command = &if is_source {
            command.clone()
        } else {
            builder.after_build(&self.config, command)?
        };
        let mut options = self.solution_options();
        let own_solutions = absolute(&self.package.file(self.package.solutions.folder));
        if absolute(&command.first_path()).starts_with(own_solutions) {
            options.origin = Origin::NamedInPackage;
        }
        // A file is a solution whatever else has its name, and is named if its language is not known.
        match command.words() {
            [_] if command.first_path().symlink_metadata().is_ok() => builder.toolchain.build(
                worker,
                &Sources { path: command.first_path(), ..options },
                sandbox,
            ),
            _ => match builder.toolchain.program_with(worker, command, options, sandbox)? {
                Some(built) => Ok(built),
                None => builder.executable(worker, command, sandbox),
            },
        }
    }

    /// Builds the user's solutions, on all cores.
    pub(super) fn submit(
        &self,
        commands: Vec<&CommandLine>,
        builder: &Builder,
        sandbox: Option<&Sandbox>,
        contents_of: impl Fn(&Path) -> FolderContents + Sync,
    ) -> Result<Vec<Submission>, ExecError> {
        let has_several = commands.len() > 1;
        let build = |worker: &mut Worker, command: &CommandLine| {
            let is_folder = command.words().len() == 1 && command.first_path().is_dir();
            let built = match is_folder.then(|| contents_of(&command.first_path())) {
                Some(FolderContents::Named { path, companions }) => builder.toolchain.build(
                    worker,
                    &Sources { path, companions, ..self.solution_options() },
                    sandbox,
                ),
                contents => {
                    match (self.build_solution(builder, worker, command, sandbox), contents) {
                        // Each of them may be right, so this must not cost a mark.
                        (Err(BuildError::Failed(_)), Some(FolderContents::SeveralPrograms))
                            if has_several =>
                        {
                            let why =
                                "it holds several programs, and it is not clear which is meant";
                            Err(BuildError::NotAProgram {
                                name: command.to_string(),
                                why: why.to_owned(),
                            })
                        }
                        (built, _) => built,
                    }
                }
            };
            let submission = self.submission(name_of(command.to_string().as_ref()), built)?;
            Ok(Submission { source: Some(named_file(command)), ..submission })
        };
        builder.build_each(commands, build).into_iter().collect()
    }

    /// Builds some of the package's own solutions, on all cores.
    pub(super) fn submit_labelled(
        &self,
        solutions: Vec<&LabelledSolution>,
        builder: &Builder,
    ) -> Result<Vec<Submission>, ExecError> {
        let build = |worker: &mut Worker, it: &LabelledSolution| {
            let name = self.package.show(&it.sources.path);
            let mut submission = self.submission(
                name,
                builder.toolchain.build(worker, &it.sources, self.sandbox.as_ref()),
            )?;
            if let Ok(setup) = submission.setup.as_mut().map(Arc::make_mut) {
                setup.flag_settings = setup.flag_settings.or(it.own_limits);
            }
            Ok(Submission { labelled: Some(it.clone()), ..submission })
        };
        builder.build_each(solutions, build).into_iter().collect()
    }
}

//! Checks inputs with a package's validators and with the problem's spec.

use std::path::PathBuf;

use super::problem::{ContestProblem, build_all};
use crate::contest::package::{Package, SelfTest, Test};
use crate::contest::results::{InvalidInput, Validation};
use crate::exec::{BuildError, ExecError, Program, Worker, in_parallel};
use crate::files::has_extension;
use crate::model::{Ending, Execution, Invocation, Limits, LineEnds, Verdict};
use crate::project::Builder;
use crate::run::{Executor, Label, RunError, Sink};
use crate::text::{Excerpt, SharedBytes};

/// Says how an input breaks a problem's spec, if it does.
pub(crate) type SpecCheck = Box<dyn Fn(&str) -> Result<(), String> + Sync>;

pub(crate) struct Validators {
    built: Vec<Validator>,
    /// The names of checktestdata's scripts, which take no flags.
    scripts: Vec<String>,
    limits: Limits,
}

impl Validators {
    /// Warns of those that cannot be run here.
    pub fn build(
        builder: &Builder,
        sink: &mut dyn Sink,
        problem: &ContestProblem,
    ) -> Result<Self, RunError> {
        let package = &problem.package;
        let (mut built, mut scripts) = (Vec::new(), Vec::new());
        let validators = package.validation.validators.iter().collect();
        let results = build_all(builder, package, &problem.sandbox, validators);
        for (sources, result) in package.validation.validators.iter().zip(results) {
            if let Err(BuildError::NotAProgram { why, .. } | BuildError::NoTool(why)) = result {
                let name = package.show(&sources.path);
                sink.tell(Label::Warning, &format!("{name} is not run: {why}"));
                continue;
            }
            let name = sources.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let mut valid_code = package.validation.valid_code;
            // checktestdata follows testlib's convention even in a Kattis package.
            if has_extension(&sources.path, &["ctd"]) {
                valid_code = 0;
                scripts.push(name.clone());
            }
            built.push(Validator::new(name, result?, Some(valid_code)));
        }
        Ok(Self { built, scripts, limits: problem.package.limits.of_helpers() })
    }

    /// The validators, each with the flags that this test gives it.
    pub fn for_test(&self, test: Option<&Test>) -> Vec<Validator> {
        let mut validators = self.built.clone();
        for validator in validators.iter_mut().filter(|it| !self.scripts.contains(&it.name)) {
            validator.flags = test.map_or(&[][..], |test| test.flags_for(&validator.name)).to_vec();
            validator.case_files = test.and_then(|it| it.details()?.files.clone());
        }
        validators
    }

    pub(super) fn check_all(
        &self,
        problem: &ContestProblem,
        spec: Option<&SpecCheck>,
        jobs: usize,
    ) -> Result<Validation, ExecError> {
        let package = &problem.package;
        let of_outputs = package.validation.self_tests.iter().filter(|own| own.needs_valid_input);
        let tests = package.tests.iter().chain(of_outputs.map(|it| &it.test)).collect();
        let checked = in_parallel(jobs, tests, |worker, test| self.check(worker, test, spec));
        let self_tests = Vec::from_iter(
            package.validation.self_tests.iter().filter(|own| self.can_run(problem, own)),
        );
        let self_tested = in_parallel(jobs, self_tests.clone(), |executor, it| {
            self.self_test(problem, executor, it)
        });
        Ok(Validation {
            problem: package.name.clone(),
            tests: package.tests.len(),
            validators: self.built.len(),
            has_spec: spec.is_some(),
            invalid: found(checked)?,
            self_tests: self_tests.len(),
            self_tests_left_out: package.validation.self_tests.len() - self_tests.len(),
            misjudged: found(self_tested)?,
        })
    }

    fn can_run(&self, problem: &ContestProblem, self_test: &SelfTest) -> bool {
        match self_test.output {
            Some(_) => {
                problem.judging.interactor().is_none() || !problem.judging.checkers().is_empty()
            }
            // It may be a validator that is not installed which would refuse it.
            None => self.built.len() == problem.package.validation.validators.len(),
        }
    }

    /// Says how the package's programs have misjudged it, if they have.
    fn self_test(
        &self,
        problem: &ContestProblem,
        executor: &mut Executor,
        SelfTest { test, output, is_valid, .. }: &SelfTest,
    ) -> Result<Option<InvalidInput>, ExecError> {
        let misjudged =
            |message: String| Ok(Some(InvalidInput { test: test.file.clone(), message }));
        let (what, refusal) = if let Some(output) = output {
            let judgement = problem.judge_output(executor, test, output)?;
            if judgement.verdict.is_fault() {
                return misjudged(judgement.message);
            }
            ("output", (judgement.verdict != Verdict::Pass).then_some(judgement.message))
        } else if let Ok(Err(error)) = test.case.as_ref().map(|case| case.input.read(LineEnds::Lf))
        {
            return misjudged(error.message);
        } else {
            // The spec has no say here, as it would hide what the package's validators miss.
            ("input", self.check(&mut executor.helper, test, None)?.map(|it| it.message))
        };
        match refusal {
            None if !is_valid => misjudged(format!("the {what} is invalid, but it is accepted")),
            Some(why) if *is_valid => {
                misjudged(format!("the {what} is valid, but it is refused: {why}"))
            }
            _ => Ok(None),
        }
    }

    fn check(
        &self,
        worker: &mut Worker,
        test: &Test,
        spec: Option<&SpecCheck>,
    ) -> Result<Option<InvalidInput>, ExecError> {
        let invalid = |message| Ok(Some(InvalidInput { test: test.name(), message }));
        let input = match test.case.as_ref().map(|case| case.input.read(LineEnds::Lf)) {
            Ok(Ok(input)) => input,
            Ok(Err(error)) => return invalid(error.message),
            Err(_) => return Ok(None),
        };
        if let Some(Err(breach)) = spec.map(|check| check(&String::from_utf8_lossy(&input))) {
            return invalid(breach);
        }
        for validator in self.for_test(Some(test)) {
            let execution = validator.run(worker, &input, self.limits)?;
            if !validator.accepts(&execution) {
                let said = Excerpt::of_log(execution.both_streams().trim_ascii()).on_new_lines();
                let Validator { name, .. } = validator;
                return invalid(format!("the validator `{name}` {}{said}", execution.ending));
            }
        }
        Ok(None)
    }
}

/// For scenarios and loose tests, which have no validator but their spec.
pub(super) fn check_by_spec(
    package: &Package,
    spec: &SpecCheck,
    jobs: usize,
) -> Result<Validation, ExecError> {
    let none = Validators { built: Vec::new(), scripts: Vec::new(), limits: Limits::HELPER };
    let tests = Vec::from_iter(package.tests.iter().filter(|it| it.claims_valid_input()));
    let checked = in_parallel(jobs, tests, |worker, test| none.check(worker, test, Some(spec)));
    Ok(Validation {
        problem: package.name.clone(),
        tests: checked.len(),
        has_spec: true,
        invalid: found(checked)?,
        ..Validation::default()
    })
}

fn found(
    results: Vec<Result<Option<InvalidInput>, ExecError>>,
) -> Result<Vec<InvalidInput>, ExecError> {
    results.into_iter().filter_map(Result::transpose).collect()
}

/// A program that tells whether an input is valid.
#[derive(Clone)]
pub(crate) struct Validator {
    pub name: String,
    pub program: Program,
    /// This is 0 by testlib's convention and 42 by Kattis's. `None` while it is not known which.
    pub valid_code: Option<i32>,
    pub flags: Vec<String>,
    /// A folder whose contents it finds in its own.
    pub case_files: Option<PathBuf>,
}

impl Validator {
    pub fn new(name: String, program: Program, valid_code: Option<i32>) -> Self {
        Self { name, program, valid_code, flags: Vec::new(), case_files: None }
    }

    pub fn run(
        &self,
        worker: &mut Worker,
        input: &SharedBytes,
        limits: Limits,
    ) -> Result<Execution, ExecError> {
        let invocation = Invocation { args: &self.flags, ..Invocation::new(input, limits) };
        worker.run_program(&self.program, invocation, self.case_files.as_deref())
    }

    pub fn accepts(&self, execution: &Execution) -> bool {
        let Ending::Exited(code) = execution.ending else { return false };
        self.valid_code.map_or(code == 0 || code == 42, |valid| code == valid)
    }
}

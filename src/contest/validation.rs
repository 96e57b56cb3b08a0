//! Runs a package's input validators.

use super::problem::ContestProblem;
use crate::exec::{ExecError, Worker, in_parallel};
use crate::files::has_extension;
use crate::model::{Limits, Protocol, Sources};
use crate::package::{Package, Test};
use crate::project::{BuildError, Validator};
use crate::run::{InvalidInput, Label, RunError, Runner, Validation};
use crate::text::Excerpt;

pub(crate) struct Validators {
    pub built: Vec<Validator>,
    limits: Limits,
}

impl Validators {
    /// Warns of those that cannot be run here.
    pub fn build(runner: &mut Runner, problem: &ContestProblem) -> Result<Self, RunError> {
        let (package, builder) = (&problem.package, runner.builder);
        let build = |worker: &mut Worker, sources: &Sources| {
            // checktestdata follows testlib's convention even in a Kattis package, and takes no flags.
            let is_script = has_extension(&sources.path, &["ctd"]);
            let valid_code =
                if package.protocol == Protocol::Kattis && !is_script { 42 } else { 0 };
            let name = sources.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let program = builder.build(worker, sources)?;
            Ok(Validator { name, program, valid_code: Some(valid_code), takes_flags: !is_script })
        };
        let mut built = Vec::new();
        let results = builder.build_each(package.validators.iter().collect(), build);
        for (sources, result) in package.validators.iter().zip(results) {
            if let Err(BuildError::Unsupported(why)) = result {
                let name = package.show(&sources.path);
                runner.sink.tell(Label::Warning, &format!("{name} is not run: {why}"));
            } else {
                built.push(result?);
            }
        }
        Ok(Self { built, limits: problem.judging.limits })
    }

    pub(super) fn check_all(
        &self,
        package: &Package,
        jobs: usize,
    ) -> Result<Validation, ExecError> {
        let tests = package.tests.iter().collect();
        let checked = in_parallel(jobs, tests, |worker, test| self.check(worker, test));
        Ok(Validation {
            problem: package.name.clone(),
            tests: package.tests.len(),
            validators: self.built.len(),
            invalid: checked.into_iter().filter_map(Result::transpose).collect::<Result<_, _>>()?,
        })
    }

    fn check(&self, worker: &mut Worker, test: &Test) -> Result<Option<InvalidInput>, ExecError> {
        let invalid = |message| Ok(Some(InvalidInput { test: test.file.clone(), message }));
        let input = match test.case.as_ref().map(|case| case.input.read(false)) {
            Ok(Ok(input)) => input,
            Ok(Err(error)) => return invalid(error.message),
            Err(_) => return Ok(None),
        };
        for validator in &self.built {
            let execution =
                validator.run(worker, &input, test.flags_for(&validator.name), self.limits)?;
            if !validator.accepts(&execution) {
                let said = Excerpt::of_log(execution.both_streams().trim_ascii()).on_new_lines();
                let Validator { name, .. } = validator;
                return invalid(format!("the validator `{name}` {}{said}", execution.ending));
            }
        }
        Ok(None)
    }
}

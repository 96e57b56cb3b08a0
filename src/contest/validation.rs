//! Runs a package's input validators.

use super::{ContestError, ContestProblem};
use crate::exec::{ExecError, Worker, in_parallel};
use crate::files::has_extension;
use crate::model::{Limits, Protocol, Sources};
use crate::package::{Package, Test};
use crate::project::{BuildError, Builder, Validator};
use crate::text::Excerpt;

pub(crate) struct Validators {
    pub built: Vec<Validator>,
    /// Why each of the others cannot be run here.
    pub skipped: Vec<String>,
    limits: Limits,
}

pub(crate) struct InvalidInput {
    pub test: String,
    pub message: String,
}

impl Validators {
    pub fn build(problem: &ContestProblem, builder: &Builder) -> Result<Self, ContestError> {
        let package = &problem.package;
        let build = |worker: &mut Worker, sources: &Sources| {
            // checktestdata follows testlib's convention even in a Kattis package, and takes no flags.
            let is_script = has_extension(&sources.path, &["ctd"]);
            let valid_code =
                if package.protocol == Protocol::Kattis && !is_script { 42 } else { 0 };
            let name = sources.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            builder.build(worker, sources).map(|program| Validator {
                name,
                program,
                valid_code: Some(valid_code),
                takes_flags: !is_script,
            })
        };
        let mut validators =
            Self { built: Vec::new(), skipped: Vec::new(), limits: problem.judging.limits };
        for (sources, built) in package
            .validators
            .iter()
            .zip(builder.build_each(package.validators.iter().collect(), build))
        {
            match built {
                Err(BuildError::Unsupported(why)) => validators
                    .skipped
                    .push(format!("{} is not run: {why}", package.show(&sources.path))),
                built => validators.built.push(built?),
            }
        }
        Ok(validators)
    }

    pub fn check_all(
        &self,
        package: &Package,
        jobs: usize,
    ) -> Result<Vec<InvalidInput>, ExecError> {
        let checked = in_parallel(jobs, package.tests.iter().collect(), |worker, test| {
            self.check(worker, test)
        });
        checked.into_iter().filter_map(Result::transpose).collect()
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
                let said =
                    Excerpt::of_log([&*execution.stderr, &execution.stdout].concat().trim_ascii())
                        .on_new_lines();
                return invalid(format!(
                    "the validator `{}` {}{said}",
                    validator.name, execution.ending
                ));
            }
        }
        Ok(None)
    }
}

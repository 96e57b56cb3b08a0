//! Makes the inputs and the answers that a standard Polygon package leaves out. They are kept in
//! the cache, so the package's own folder stays as it is.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::{ContestError, ContestProblem, TRIAL_LIMIT};
use crate::exec::{ExecError, Program, in_parallel, temporary_folder};
use crate::files::SIZE_LIMIT;
use crate::judge::Expected;
use crate::model::{Expectation, FileForm, Limits, SideFile, Text, Verdict};
use crate::package::Test;
use crate::project::{Builder, Setup, fingerprint};
use crate::run::{Executor, PreparedCase};
use crate::text::{Excerpt, SharedBytes, quoted};

pub(super) fn complete(
    problem: &mut ContestProblem,
    builder: &Builder,
) -> Result<(), ContestError> {
    let package = &problem.package;
    let lacking: Vec<usize> = (0..package.tests.len())
        .filter(|&at| !package.tests[at].has_answer() || package.tests[at].generated_by.is_some())
        .collect();
    if lacking.is_empty() {
        return Ok(());
    }
    let main = package.solutions.first().filter(|solution| solution.is_accepted);
    let main = main.ok_or_else(|| {
        ContestError::Unusable(format!(
            "{} lacks answers, and has no main solution to make them",
            package.shown_as
        ))
    })?;
    let name_of = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let is_used = |name: String| {
        package.tests.iter().any(|test| {
            test.generated_by.as_ref().is_some_and(|words| words.first() == Some(&name))
        })
    };
    let sources: Vec<_> = package
        .generators
        .iter()
        .filter(|it| is_used(name_of(&it.path)))
        .chain([&main.sources])
        .collect();
    let mut programs = builder
        .build_each(sources.clone(), |worker, it| builder.build(worker, it))
        .into_iter()
        .collect::<Result<Vec<_>, _>>()?;

    let recipe = |&at: &usize| match (&package.tests[at].generated_by, &package.tests[at].case) {
        (Some(words), _) => format!("{at} {words:?}"),
        (_, case) => {
            format!("{at} {}", fingerprint(case.iter().flat_map(|case| case.input.read(false))))
        }
    };
    let helpers = problem.judging.interactor.iter().map(|interactor| &interactor.program);
    let key: Vec<String> = programs
        .iter()
        .chain(helpers)
        .map(|program| program.version.clone())
        .chain(lacking.iter().map(recipe))
        .collect();
    let mut setup = problem.setup(programs.remove(programs.len() - 1));
    setup.judging.checkers.clear();
    setup.flag_settings.time_limit = Some(TRIAL_LIMIT);
    let maker = Maker {
        main: Arc::new(setup),
        generators: sources.iter().map(|it| name_of(&it.path)).zip(programs).collect(),
    };
    let (folder, _) = builder.cached(key, |folder| {
        builder.announce(&format!("the tests of {}", package.shown_as));
        let made = in_parallel(builder.jobs, lacking.clone(), |executor, at| {
            maker.make(executor, &package.tests[at], at, folder)
        });
        made.into_iter().collect::<Result<(), ContestError>>().map(|()| Vec::new())
    })?;

    for at in lacking {
        let test = &mut problem.package.tests[at];
        let file = |extension: &str| {
            Text::File(SideFile::at(
                folder.join(format!("{at}.{extension}")),
                FileForm::AnyText,
                &test.file,
            ))
        };
        for case in test.case.iter_mut().map(Arc::make_mut) {
            (case.input, case.expectation) = (file("in"), Expectation::Output(file("ans")));
        }
        test.generated_by = None;
    }
    Ok(())
}

struct Maker {
    main: Arc<Setup>,
    generators: HashMap<String, Program>,
}

impl Maker {
    fn make(
        &self,
        executor: &mut Executor,
        test: &Test,
        index: usize,
        folder: &Path,
    ) -> Result<(), ContestError> {
        let failed =
            |why: String| ContestError::Unusable(format!("cannot make {}: {why}", test.file));
        let input = match (&test.generated_by, &test.case) {
            (Some(words), _) => self.generate(executor, words, index + 1)?.map_err(failed)?,
            (_, Ok(case)) => case.input.read(false).map_err(|error| failed(error.message))?,
            (_, Err(errors)) => return Err(failed(errors[0].message.clone())),
        };
        let evaluation =
            executor.evaluate(&PreparedCase::new(&self.main, input.clone(), Expected::Anything))?;
        if evaluation.judgement.verdict != Verdict::Pass {
            return Err(failed(format!(
                "the main solution failed: {}",
                evaluation.judgement.message
            )));
        }
        for (extension, content) in [("in", &input), ("ans", &evaluation.execution.stdout)] {
            fs::write(folder.join(format!("{index}.{extension}")), content)
                .map_err(ExecError::Io)?;
        }
        Ok(())
    }

    fn generate(
        &self,
        executor: &mut Executor,
        words: &[String],
        number: usize,
    ) -> Result<Result<SharedBytes, String>, ExecError> {
        let Some((generator, args)) =
            words.split_first().and_then(|(name, args)| Some((self.generators.get(name)?, args)))
        else {
            return Ok(Err(format!(
                "the package has no generator for {}",
                quoted(words.join(" "))
            )));
        };
        let (scratch, mut generator) = (temporary_folder()?, generator.clone());
        generator.folder = scratch.path().to_owned();
        let limits = Limits { time: TRIAL_LIMIT, output: SIZE_LIMIT, ..Limits::HELPER };
        let execution =
            executor.helper.run_helper(&generator, args, &Default::default(), limits)?;
        // Some generators write several tests at once, into files that are named by their numbers.
        let in_file = (1..=3)
            .find_map(|width| fs::read(scratch.path().join(format!("{number:0width$}"))).ok());
        Ok(match in_file.map_or(execution.stdout.clone(), SharedBytes::from) {
            input if execution.succeeded() && !input.is_empty() => Ok(input.with_lf()),
            _ if execution.succeeded() => Err(format!("{} made no input", quoted(words.join(" ")))),
            _ => Err(format!(
                "{} {}{}",
                quoted(words.join(" ")),
                execution.ending,
                Excerpt::of_log(&execution.stderr).on_new_lines()
            )),
        })
    }
}

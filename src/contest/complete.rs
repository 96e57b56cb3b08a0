//! Makes the inputs and the answers that a standard Polygon package leaves out. They are kept in
//! the cache, so the package's own folder stays as it is.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::problem::{ContestProblem, TRIAL_LIMIT, build_all};
use crate::exec::{ExecError, Program, in_parallel};
use crate::files::{SIZE_LIMIT, fingerprint_of_tree};
use crate::judge::Expected;
use crate::model::{Expectation, FileForm, Limits, LineEnds, SideFile, Text, Verdict};
use crate::package::Test;
use crate::project::{Builder, Setup};
use crate::run::{Executor, PreparedCase, RunError};
use crate::sys::temporary_folder;
use crate::text::{Excerpt, SharedBytes, fingerprint, quoted};

pub(super) fn complete(problem: &mut ContestProblem, builder: &Builder) -> Result<(), RunError> {
    let package = &problem.package;
    let lacking: Vec<usize> = (0..package.tests.len())
        .filter(|&at| !package.tests[at].has_answer() || package.tests[at].generated_by.is_some())
        .collect();
    if lacking.is_empty() {
        return Ok(());
    }
    let Some(main) = package.solutions.first().filter(|solution| solution.is_accepted) else {
        let why = "lacks answers, and has no main solution to make them";
        return Err(RunError::Unusable(format!("{} {why}", package.shown_as)));
    };
    let name_of = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let used: Vec<_> =
        package.tests.iter().filter_map(|it| it.generated_by.as_ref()?.first()).collect();
    let generators = package.generators.iter().filter(|it| used.contains(&&name_of(&it.path)));
    let sources: Vec<_> = generators.chain([&main.sources]).collect();
    let mut programs = build_all(builder, sources.clone())?;

    let recipe = |&at: &usize| match (&package.tests[at].generated_by, &package.tests[at].case) {
        (Some(words), _) => format!("{at} {words:?}"),
        (_, case) => {
            format!(
                "{at} {}",
                fingerprint(case.iter().flat_map(|case| case.input.read(LineEnds::Lf)))
            )
        }
    };
    let helpers = problem.judging.helpers().map(|helper| &helper.program);
    let versions = programs.iter().chain(helpers).map(|program| program.version.clone());
    let files = package.definition.iter().map(|path| fingerprint_of_tree(path));
    let key: Vec<String> = versions.chain(files).chain(lacking.iter().map(recipe)).collect();
    let mut setup = problem.setup(programs.remove(programs.len() - 1));
    setup.judging.drop_checkers();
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
        made.into_iter().collect::<Result<(), RunError>>().map(|()| Vec::new())
    })?;

    for at in lacking {
        let test = &mut problem.package.tests[at];
        let file = |extension: &str| {
            let path = folder.join(format!("{at}.{extension}"));
            Text::File(SideFile::at(path, FileForm::AnyText, &test.file))
        };
        if let Ok(case) = test.case.as_mut().map(Arc::make_mut) {
            case.input = file("in");
            case.expectation = Expectation::Output(file("ans"));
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
    ) -> Result<(), RunError> {
        let failed = |why: String| RunError::Unusable(format!("cannot make {}: {why}", test.file));
        let input = match (&test.generated_by, &test.case) {
            (Some(words), _) => self.generate(executor, words, index + 1)?.map_err(failed)?,
            (_, Ok(case)) => {
                case.input.read(LineEnds::Lf).map_err(|error| failed(error.message))?
            }
            (_, Err(errors)) => return Err(failed(errors[0].message.clone())),
        };
        let evaluation =
            executor.evaluate(&PreparedCase::new(&self.main, input.clone(), Expected::Anything))?;
        if evaluation.judgement.verdict != Verdict::Pass {
            let message = evaluation.judgement.message;
            return Err(failed(format!("the main solution failed: {message}")));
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
        let command = quoted(words.join(" "));
        let Some(generator) = words.first().and_then(|name| self.generators.get(name)) else {
            return Ok(Err(format!("the package has no generator for {command}")));
        };
        let scratch = temporary_folder()?;
        let mut generator = generator.clone();
        generator.folder = scratch.path().to_owned();
        let limits = Limits { time: TRIAL_LIMIT, output: SIZE_LIMIT, ..Limits::HELPER };
        let execution =
            executor.helper.run_helper(&generator, &words[1..], &Default::default(), limits)?;
        // Some generators write several tests at once, into files that are named by their numbers.
        let in_file = (1..=3)
            .find_map(|width| fs::read(scratch.path().join(format!("{number:0width$}"))).ok());
        let input = in_file.map_or(execution.stdout.clone(), SharedBytes::from);
        Ok(if !execution.succeeded() {
            let said = Excerpt::of_log(&execution.stderr).on_new_lines();
            Err(format!("{command} {}{said}", execution.ending))
        } else if input.is_empty() {
            Err(format!("{command} made no input"))
        } else {
            Ok(input.with_lf())
        })
    }
}

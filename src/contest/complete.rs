//! Makes the inputs and the answers that a package only describes. They are kept in the cache, so
//! the package's own folder stays as it is.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::problem::{ContestProblem, TRIAL_LIMIT, build_all, case_of_texts, without_checkers};
use crate::compare::Expected;
use crate::contest::package::{AnswerSource, GeneratorCall, Test, TestRecipe};
use crate::exec::{ExecError, Program, in_parallel};
use crate::files::{ProgramFolder, SIZE_LIMIT, fingerprint_of_tree, folder_of};
use crate::model::{Case, Expectation, Limits, SideFile, Text, Verdict};
use crate::project::Builder;
use crate::run::{Executor, PreparedCase, RunError};
use crate::sys::temporary_folder;
use crate::text::{Excerpt, SharedBytes, fingerprint, quoted};
use crate::toolchain::Sources;

/// A test that has yet to be made.
#[derive(Clone, Copy)]
struct Lacking<'a> {
    index: usize,
    test: &'a Test,
    case: &'a Case,
    recipe: &'a TestRecipe,
}

pub(super) fn complete(problem: &mut ContestProblem, builder: &Builder) -> Result<(), RunError> {
    let package = &problem.package;
    let mut lacking = Vec::new();
    for (index, test) in package.tests.iter().enumerate() {
        if let (Some(recipe), Ok(case)) = (&test.recipe, &test.case) {
            lacking.push(Lacking { index, test, case, recipe });
        }
    }
    if lacking.is_empty() {
        return Ok(());
    }
    let all_sources = lacking.iter().flat_map(|it| it.recipe.programs());
    let sources = BTreeMap::from_iter(all_sources.map(|it| (files_of(it), it)));
    let programs =
        build_all(builder, package, &problem.sandbox, sources.values().copied().collect());
    let programs = programs.into_iter().collect::<Result<Vec<_>, _>>()?;
    let maker = Maker { problem, programs: sources.into_keys().zip(programs).collect() };
    let (folder, _) = builder.toolchain.cached(maker.key(&lacking), |folder| {
        builder.toolchain.announce(&format!("the tests of {package}"));
        let made = in_parallel(builder.jobs, lacking.clone(), |executor, it| {
            maker.make(executor, it, folder).map_err(|error| match error {
                MakeError::Exec(error) => error.into(),
                why => RunError::Unusable(format!("cannot make {}: {why}", it.test.file)),
            })
        });
        made.into_iter().collect::<Result<(), RunError>>().map(|()| Vec::new())
    })?;

    let completed = Vec::from_iter(lacking.iter().map(|it| (it.index, it.case_in(&folder))));
    for (index, case) in completed {
        let test = &mut problem.package.tests[index];
        test.case = Ok(Arc::new(case));
        test.recipe = None;
    }
    Ok(())
}

/// Two programs may start from one file, and differ in the others.
fn files_of(sources: &Sources) -> Vec<PathBuf> {
    std::iter::once(&sources.path).chain(&sources.companions).cloned().collect()
}

impl Lacking<'_> {
    fn path(&self, folder: &Path, extension: &str) -> PathBuf {
        folder.join(format!("{}.{extension}", self.index))
    }

    /// Its case, with the files that have been made in this folder.
    fn case_in(&self, folder: &Path) -> Case {
        let file = |extension| {
            let path = self.path(folder, extension);
            Text::File(SideFile::at(path, self.recipe.form, &self.test.file))
        };
        let mut case = self.case.clone();
        if self.recipe.makes_input() {
            case.input = file("in");
        }
        if !matches!(self.recipe.answer, AnswerSource::Given) {
            case.expectation = Expectation::Output(file("ans"));
        }
        case
    }
}

#[derive(Debug, thiserror::Error)]
enum MakeError {
    /// The package is at fault, for this reason.
    #[error("{0}")]
    Failed(String),
    #[error(transparent)]
    Exec(#[from] ExecError),
}

struct Generated {
    input: SharedBytes,
    answer_file: Option<SharedBytes>,
    errors: SharedBytes,
}

struct Maker<'a> {
    problem: &'a ContestProblem,
    programs: BTreeMap<Vec<PathBuf>, Program>,
}

impl Maker<'_> {
    /// Texts that differ once anything that the tests are made from has changed.
    fn key(&self, lacking: &[Lacking]) -> Vec<String> {
        let version = |sources| self.programs[&files_of(sources)].version.clone();
        let content = |text: &Text| fingerprint(text.read_raw());
        let mut key = vec![format!("tests {:?}", self.problem.package.judging.contest_files)];
        key.extend(self.problem.helper_versions());
        // A script may import whatever lies beside it.
        let folders = BTreeSet::from_iter(self.programs.keys().flatten().map(|it| folder_of(it)));
        key.extend(folders.into_iter().map(fingerprint_of_tree));
        for Lacking { index, case, recipe, .. } in lacking {
            let is_given = matches!(recipe.answer, AnswerSource::Given);
            key.push(format!("{index} {is_given} {:?}", case.args));
            key.extend(recipe.programs().map(version));
            key.push(match &recipe.generator {
                Some(call) => format!(
                    "{:?}",
                    (&call.tries, call.stdin.as_ref().map(content), call.settings_file)
                ),
                None => content(&case.input),
            });
        }
        key
    }

    fn make(
        &self,
        executor: &mut Executor,
        lacking: Lacking,
        folder: &Path,
    ) -> Result<(), MakeError> {
        let save = |extension, content: &[u8]| {
            fs::write(lacking.path(folder, extension), content).map_err(ExecError::Io)
        };
        let (mut answer_file, mut errors) = (None, SharedBytes::default());
        if let Some(call) = &lacking.recipe.generator {
            let generated = self.generate(executor, call)?;
            save("in", &generated.input)?;
            (answer_file, errors) = (generated.answer_file, generated.errors);
        }
        let answer = match (&lacking.recipe.answer, answer_file) {
            (AnswerSource::Given, _) => return Ok(()),
            (_, Some(written)) => written,
            (AnswerSource::GeneratorErrors, _) => errors,
            (AnswerSource::Solution(it), _) => {
                self.solve(executor, it, &lacking.case_in(folder))?
            }
            (AnswerSource::Empty, _) => SharedBytes::default(),
            (AnswerSource::Nothing, _) => {
                let why = "it lacks an answer, and the package has no main solution to make one";
                return Err(MakeError::Failed(why.to_owned()));
            }
        };
        Ok(save("ans", &answer)?)
    }

    fn solve(
        &self,
        executor: &mut Executor,
        solution: &Sources,
        case: &Case,
    ) -> Result<SharedBytes, MakeError> {
        let mut setup = self.problem.setup(self.programs[&files_of(solution)].clone());
        setup.judging = without_checkers(&setup.judging);
        setup.flag_settings.time_limit = Some(TRIAL_LIMIT);
        let input = case.read_input(&case.settings).map_err(|it| MakeError::Failed(it.message))?;
        let prepared = case_of_texts(&Arc::new(setup), input, Expected::Anything);
        let evaluation =
            executor.evaluate(&PreparedCase { args: case.args.clone(), ..prepared })?;
        if evaluation.judgement.verdict != Verdict::Pass {
            let message = evaluation.judgement.message;
            return Err(MakeError::Failed(format!("the main solution failed: {message}")));
        }
        Ok(evaluation.execution.stdout)
    }

    fn generate(
        &self,
        executor: &mut Executor,
        call: &GeneratorCall,
    ) -> Result<Generated, MakeError> {
        let stdin = call.stdin.as_ref().map(Text::read_raw).transpose();
        let stdin = stdin.map_err(|error| MakeError::Failed(error.message))?.unwrap_or_default();
        let limits = Limits { time: TRIAL_LIMIT, output: SIZE_LIMIT, ..Limits::HELPER };
        let mut failure = String::new();
        for args in &call.tries {
            let scratch = temporary_folder().map_err(ExecError::Io)?;
            let mut generator = self.programs[&files_of(&call.program)].clone();
            generator.folder = scratch.path().to_owned();
            let execution = executor.helper.run_helper_with(
                Some(scratch.path()),
                &generator,
                args,
                &stdin,
                limits,
            )?;
            let left = ProgramFolder(scratch.path());
            let written = |name: &str| left.read(name, SIZE_LIMIT + 1).ok()?.map(SharedBytes::from);
            let input = call.input_files.iter().find_map(|name| written(name));
            let input = input.unwrap_or(execution.stdout.clone());
            let name = call.program.path.file_stem().unwrap_or_default().display();
            let command = quoted(format!("{name} {}", args.join(" ")).trim_end());
            if !execution.succeeded() {
                let said = Excerpt::of_log(&execution.stderr).on_new_lines();
                failure = format!("{command} {}{said}", execution.ending);
            } else if input.is_empty() && call.makes_input {
                failure = format!("{command} made no input");
            } else if let Some(name) = call.settings_file.filter(|name| written(name).is_some()) {
                let advice = "state those under the test's `yaml`, or run `bt generate`";
                failure = format!(
                    "{command} writes settings in {name}, which casebook cannot apply; {advice}"
                );
                break;
            } else {
                let answer_file = call.answer_file.and_then(written);
                return Ok(Generated { input, answer_file, errors: execution.stderr });
            }
        }
        Err(MakeError::Failed(failure))
    }
}

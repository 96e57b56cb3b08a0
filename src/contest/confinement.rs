//! The sandboxes in which a package's own programs and the solutions run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::JudgeOptions;
use super::package::{Package, Test};
use crate::exec::{Author, CommandLine, ExecError, Sandbox, can_confine};
use crate::files::{absolute, entries_of, has_extension};
use crate::model::Expectation;
use crate::project::Project;
use crate::toolchain::Additions;

/// The sandbox of a package's solutions. `None` if the user has turned it off.
pub(super) fn for_package(project: &Project, package: &Package) -> Option<Sandbox> {
    let sandbox = project.sandbox_for_strangers()?;
    // Any other package has no programs, and it may have thousands of tests to look up.
    let tests = if package.is_from_contest() { tests_of(package) } else { Vec::new() };
    Some(sandbox.with_secrets(tests).hiding(solutions_of(package)))
}

/// The sandbox of a package's checkers, validators and generators, which may share files of its.
pub(super) fn for_helpers(of_solutions: &Option<Sandbox>, package: &Package) -> Option<Sandbox> {
    let mut sandbox = of_solutions.clone()?;
    sandbox.shared.push(package.root().to_owned());
    sandbox.shared.extend_from_slice(&package.location.public_files);
    Some(sandbox)
}

/// The sandbox of several people's solutions, which are judged on these packages.
pub(super) fn for_many<'a>(
    project: &Project,
    packages: impl Iterator<Item = &'a Package>,
    options: &JudgeOptions,
) -> Option<Sandbox> {
    let mut sandbox = project.sandbox_for_strangers()?;
    for package in packages {
        sandbox = sandbox.with_secrets(tests_of(package)).hiding(solutions_of(package));
    }
    Some(
        sandbox
            .hiding(options.solutions.iter().map(CommandLine::first_path).filter(|it| it.exists())),
    )
}

/// The sandbox of the one solution that the user has named, which is most likely the user's own.
pub(super) fn for_one(
    project: &Project,
    package: &Package,
    solution: &CommandLine,
) -> Result<Option<Sandbox>, ExecError> {
    let Some(sandbox) = project.sandbox_for_strangers() else { return Ok(None) };
    // A contestant must be able to try a solution on its samples on any system.
    if !package.is_from_contest() && !project.insists_on_sandbox(&package.name) && !can_confine()? {
        return Ok(None);
    }
    let mut sandbox = sandbox.with_secrets(tests_of(package));
    sandbox.author = Author::User;
    // A package's solutions may include one another.
    let is_packages = absolute(&solution.first_path())
        .starts_with(absolute(&package.file(package.solutions.folder)));
    Ok(Some(if is_packages { sandbox } else { sandbox.hiding(solutions_of(package)) }))
}

fn solutions_of(package: &Package) -> impl Iterator<Item = PathBuf> {
    package.solutions.labelled.iter().map(|solution| solution.sources.path.clone())
}

/// The files and the folders that a package's programs are built from.
fn code_of(package: &Package) -> impl Iterator<Item = &PathBuf> {
    let recipes = package.tests.iter().filter_map(|test| test.recipe.as_ref());
    let programs = recipes
        .flat_map(|recipe| recipe.programs())
        .chain(&package.judging.checkers)
        .chain(&package.judging.interactor)
        .chain(&package.scoring.grader)
        .chain(&package.validation.validators)
        .chain(package.solutions.labelled.iter().map(|solution| &solution.sources))
        .chain([&package.solutions.options]);
    programs.flat_map(|sources| {
        let Additions { grader, header_folders, .. } = &sources.additions;
        let graders = grader.iter().flat_map(|grader| &grader.files);
        sources.companions.iter().chain([&sources.path]).chain(header_folders).chain(graders)
    })
}

/// Every place where a package's inputs or answers can be found.
fn tests_of(package: &Package) -> Vec<PathBuf> {
    let own_tests = package.validation.self_tests.iter().map(|own| &own.test);
    let mut places = Vec::from_iter(package.tests.iter().chain(own_tests).flat_map(files_of));
    if package.is_from_contest() {
        // A folder such as `data` holds only tests, and hiding it whole keeps the sandbox's rules few.
        let top_entry = |path: &PathBuf| {
            Some(package.file(path.strip_prefix(package.root()).ok()?.iter().next()?))
        };
        let with_code = BTreeSet::from_iter(code_of(package).filter_map(top_entry));
        let with_tests = BTreeSet::from_iter(places.iter().filter_map(top_entry));
        places.extend(with_tests.difference(&with_code).cloned());
        places.extend(
            entries_of(package.root()).into_iter().filter(|it| has_extension(it, &["zip"])),
        );
    }
    let named = Path::new(&package.location.shown_as);
    places.extend(named.ancestors().find(|it| it.is_file()).map(Path::to_owned));
    places
}

fn files_of(test: &Test) -> Vec<PathBuf> {
    let case = test.case.as_ref().ok();
    let answer = case.and_then(|case| match &case.expectation {
        Expectation::Output(text) => Some(text),
        _ => None,
    });
    let texts = case.map(|case| &case.input).into_iter().chain(answer);
    let mut files =
        Vec::from_iter(texts.filter_map(|text| Some(text.side_file()?.path.to_path_buf())));
    // A scenario holds its texts itself, and so does one that cannot be read.
    if case.is_none_or(|case| case.pair().is_none()) {
        files.push(test.file.clone().into());
    }
    files
}

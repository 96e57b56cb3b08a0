//! Finds the tests at a path, and tells the user which of them each solution gets.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::contest::package::{Choice, Chooser, Found, Kind, Package, Search};
use crate::exec::CommandLine;
use crate::files::{absolute, name_of};
use crate::project::{Builder, Project};
use crate::run::{Label, RunError, Sink};
use crate::scenario::CONFIG_FILE;
use crate::text::counted;

/// The flags that say which tests are meant.
#[derive(Clone, Copy)]
pub(crate) struct WantedTests<'a> {
    /// If the user has named none, the current folder is searched.
    pub place: Option<&'a Path>,
    pub problem: Option<&'a str>,
}

/// Each problem that is to be judged, with its solutions.
pub(crate) struct Assignments<'a> {
    pub problems: Vec<(Package, Vec<&'a CommandLine>)>,
    /// It holds the folders that zip files have been unpacked into.
    _found: Found,
}

pub(crate) fn assign_tests<'a>(
    builder: &Builder,
    sink: &mut dyn Sink,
    wanted: WantedTests,
    solutions: &'a [CommandLine],
) -> Result<Assignments<'a>, RunError> {
    let found = search_tests(builder.project, wanted.place)?;
    assign_found(builder, sink, wanted, found, solutions)
}

pub(super) fn assign_found<'a>(
    builder: &Builder,
    sink: &mut dyn Sink,
    wanted: WantedTests,
    found: Found,
    solutions: &'a [CommandLine],
) -> Result<Assignments<'a>, RunError> {
    sink.tell_some(Label::Warning, &found.warnings);
    if found.packages.is_empty() {
        return Err(RunError::Refused(format!(
            "found no tests in {}; they may be scenarios, pairs such as 1.in and 1.out, a contest package, or a Companion or cph file",
            name_of(wanted.place.unwrap_or(".".as_ref()))
        )));
    }
    let project = builder.project;
    let chooser = chooser_for(project, &found.packages, wanted.place, wanted.problem);
    let mut by_choice: BTreeMap<Choice, Vec<&CommandLine>> = BTreeMap::new();
    for solution in solutions {
        by_choice.entry(chooser.choose(&named_file(solution))?).or_default().push(solution);
    }
    let mut problems = Vec::new();
    for (choice, solutions) in by_choice {
        let package = choice.package(&found.packages);
        let left_out = chooser.left_out(&choice);
        if left_out > 0 && wanted.problem.is_none() {
            tell_choice(sink, &solutions, &package, left_out);
        }
        tell_table(sink, project, &package);
        problems.push((package, solutions));
    }
    drop(chooser);
    Ok(Assignments { problems, _found: found })
}

pub(super) fn chooser_for<'a>(
    project: &'a Project,
    packages: &'a [Package],
    place: Option<&'a Path>,
    problem: Option<&'a str>,
) -> Chooser<'a> {
    let tables = project.problems().filter(|problem| problem.has_table);
    // Under `stress`, the flag has taken the place of every problem's own program.
    let is_own = project.flags.commands.program.is_none();
    let tables = tables.map(|problem| {
        let program = problem.commands.program.as_ref().filter(|_| is_own);
        (&*problem.name, program.map(named_file))
    });
    let is_source = Box::new(|path: &Path| project.languages.is_source(path));
    Chooser {
        packages,
        place,
        problem,
        tables: tables.collect(),
        is_source,
        for_sources: Default::default(),
    }
}

pub(super) fn search_tests(project: &Project, place: Option<&Path>) -> Result<Found, RunError> {
    let search = Search { scenarios: Some(&project.shared_folders) };
    let path = place.unwrap_or(".".as_ref());
    let mut found = search.find(path)?;
    // `add` and `import` write into the project's own folder, even from one of its subfolders.
    let own = project.scenario_folder();
    let is_within_package =
        found.packages.iter().any(|package| package.is_from_contest() && package.root() == path);
    let is_above = !project.root.as_os_str().is_empty();
    if place.is_none()
        && (is_above || is_within_package)
        && !absolute(path).starts_with(absolute(&own))
    {
        search.add_elsewhere(&mut found, &own);
    }
    Ok(found)
}

/// In a command such as `python3 a.py`, the file is what the tests are named after.
pub(super) fn named_file(solution: &CommandLine) -> PathBuf {
    let existing = solution.named_paths().into_iter().find(|path| path.exists());
    existing.unwrap_or(solution.first_path())
}

fn tell_choice(
    sink: &mut dyn Sink,
    solutions: &[&CommandLine],
    package: &Package,
    left_out: usize,
) {
    let who = match solutions {
        [only] => format!("{only} is"),
        _ => format!("{} and {} are", solutions[0], counted(solutions.len() - 1, "other")),
    };
    let first = package.tests.first().map(|test| format!(", from {} on", test.file));
    let (count, first) = (counted(package.tests.len(), "test"), first.unwrap_or_default());
    let others = if left_out == 1 { "1 other is".into() } else { format!("{left_out} others are") };
    let note = format!("{who} judged on {count}{first}; {others} left out, and `--tests` chooses");
    sink.tell(Label::Note, &note);
}

/// Loose tests do not say which problem they are of, so the user is told which rules they get.
pub(super) fn tell_table(sink: &mut dyn Sink, project: &Project, package: &Package) {
    if !matches!(package.kind, Kind::Pairs | Kind::Samples) {
        return;
    }
    if project.problem(&package.name).is_some_and(|problem| problem.has_table) {
        let note = format!("`[problem.{}]` in {CONFIG_FILE} applies to these tests", package.name);
        sink.tell(Label::Note, &note);
    } else if project.problems().any(|problem| problem.has_table) {
        let advice = "`--problem NAME` chooses one";
        sink.tell(
            Label::Note,
            &format!("no table of {CONFIG_FILE} applies to these tests; {advice}"),
        );
    }
}

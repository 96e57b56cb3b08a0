//! Finds the tests at a path, and tells the user which of them each solution gets.

use std::collections::BTreeMap;
use std::path::Path;

use super::tell_some;
use crate::contest::package::{
    Choice, Chooser, Found, Kind, Package, Search, WantedTests, named_file,
};
use crate::exec::CommandLine;
use crate::files::{absolute, name_of};
use crate::project::Project;
use crate::run::{Label, RunError, Sink};
use crate::scenario::CONFIG_FILE;
use crate::text::counted;

/// Each problem that is to be judged, with its solutions.
pub(crate) type Assignments<'a> = Vec<(Package, Vec<&'a CommandLine>)>;

pub(crate) fn assign_tests<'a>(
    project: &Project,
    sink: &mut dyn Sink,
    wanted: WantedTests,
    mut found: Found,
    solutions: &'a [CommandLine],
) -> Result<Assignments<'a>, RunError> {
    if wanted.place.is_none() {
        let sandbox = project.sandbox_for_strangers();
        let search = Search { scenarios: None, sandbox: sandbox.as_ref() };
        for solution in solutions {
            search.add_around(&mut found, &named_file(solution))?;
        }
    }
    tell_some(sink, Label::Warning, &found.warnings);
    if found.packages.is_empty() {
        return Err(RunError::Refused(format!(
            "found no tests in {}; they may be scenarios, pairs such as 1.in and 1.out, a contest package, or a Companion or cph file",
            name_of(wanted.place.unwrap_or(".".as_ref()))
        )));
    }
    let chooser = Chooser::new(project, &found.packages, wanted);
    let mut by_choice: BTreeMap<Choice, Vec<&CommandLine>> = BTreeMap::new();
    for solution in solutions {
        by_choice.entry(chooser.choose(&named_file(solution))?).or_default().push(solution);
    }
    let left_out = Vec::from_iter(by_choice.keys().map(|choice| chooser.left_out(choice)));
    let mut problems = Vec::new();
    // Only several choices could share a package.
    let are_shared = by_choice.len() > 1;
    let mut take = |at: usize| {
        if are_shared {
            found.packages[at].clone()
        } else {
            std::mem::take(&mut found.packages[at])
        }
    };
    for ((choice, solutions), &left_out) in by_choice.into_iter().zip(&left_out) {
        let package = choice.package(&mut take);
        if left_out > 0 && wanted.problem.is_none() && !package.tests.is_empty() {
            tell_choice(sink, &solutions, &package, left_out);
        }
        tell_table(sink, project, &package);
        problems.push((package, solutions));
    }
    Ok(problems)
}

pub(crate) fn search_tests(project: &Project, place: Option<&Path>) -> Result<Found, RunError> {
    let sandbox = project.sandbox_for_strangers();
    let search = Search { scenarios: Some(&project.shared_folders), sandbox: sandbox.as_ref() };
    let path = place.unwrap_or(".".as_ref());
    let mut found = search.find(path)?;
    // The current folder holds much besides tests, but a folder that the user names is all wanted.
    if place.is_some() && !found.lost_tests.is_empty() {
        return Err(RunError::Refused(found.lost_tests.join("\n")));
    }
    found.warnings.append(&mut found.lost_tests);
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

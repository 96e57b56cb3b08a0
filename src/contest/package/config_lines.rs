//! The lines of `casebook.toml` that make an imported problem judge as its package does.

use std::collections::HashSet;
use std::path::Path;

use toml_writer::ToTomlKey;

use super::import::free_stem;
use super::{Package, PointsRule, Test, UnstatedLimits};
use crate::contest::score::{AfterFailure, Aggregate, Group, Member};
use crate::files::{absolute, name_of, read_raw, relative_to};
use crate::scenario::{list_value, word_value};
use crate::sys;
use crate::text::rounded;
use crate::toolchain::{ONLINE_JUDGE, Sources};

pub(crate) struct ConfigLines {
    /// It is empty if no line is needed.
    pub text: String,
    pub has_groups: bool,
    /// What the lines cannot express.
    pub lost: Vec<String>,
}

/// `root` is the project's.
pub(crate) fn config_lines(package: &Package, problem: &str, root: &Path) -> ConfigLines {
    let mut lines = String::new();
    let mut lost = Vec::new();
    let mut has_groups = false;
    let mut lose = |what: &str| lost.push(format!("{package}: {what}"));
    let details = || package.tests.iter().filter_map(Test::details);
    let flags = details().next().map(|first| first.helper_args.clone()).unwrap_or_default();
    if details().any(|other| other.helper_args != flags) {
        lose("its validator's flags differ between tests, which only `judge` can honour");
    }
    let command = |sources: &Sources| {
        let quote = |word: &String| sys::quote_word(word.as_bytes(), true);
        let path = relative_to(&absolute(&sources.path), &absolute(root));
        let mut words = vec![quote(&name_of(&path))];
        if !flags.is_empty() {
            // The validator's own flags follow the three files that it is given.
            words.push("{args}".to_owned());
            words.extend(flags.iter().map(quote));
        }
        word_value(&words.join(" "))
    };
    let protocol = package.judging.protocol.name();
    let helper = |key: &str, program| {
        format!("{key} = {}\n{key}_protocol = \"{protocol}\"\n", command(program))
    };
    lines.extend(package.judging.checkers.first().map(|checker| helper("checker", checker)));
    lines.extend(package.judging.interactor.as_ref().map(|program| helper("interactor", program)));
    lines.extend(package.judging.passes.map(|passes| format!("passes = {passes}\n")));
    if package.judging.contest_files.names().next().is_some() {
        let [input, output] =
            [&package.judging.contest_files.input, &package.judging.contest_files.output]
                .map(|name| word_value(name.as_deref().unwrap_or("-")));
        lines += &format!("contest_files = [{input}, {output}]\n");
    }
    let key = problem.to_toml_key();
    if let (PointsRule::ByGroups { .. }, Some(root)) =
        (package.scoring.rule, &package.scoring.groups)
    {
        let mut taken = HashSet::new();
        let stems: Vec<String> =
            package.tests.iter().map(|test| free_stem(&test.stem, &mut taken)).collect();
        if let Some(groups) = flattened(root, &stems, root) {
            has_groups = !groups.is_empty();
            lines.extend(groups.iter().map(|it| format!("\n[[problem.{key}.group]]\n{it}")));
        } else {
            lose("its way of scoring cannot be written as groups, so only `judge` gives its marks");
        }
    }
    let judges_macro = package.solutions.own_macro.unwrap_or(ONLINE_JUDGE);
    let looks_for_it = |source: &Path| read_raw(source).is_ok_and(|it| it.contains(judges_macro));
    if package.solutions.labelled.iter().any(|solution| looks_for_it(&solution.sources.path)) {
        lose(&format!("its solutions look for {judges_macro}, which only `judge` defines"));
    }
    if package.solutions.options.additions.grader.is_some() {
        lose("only `judge` builds solutions with its grader");
    }
    if package.judging.checkers.len() > 1 {
        lose("it has several output validators, and a problem can name only one");
    }
    if package.solutions.options.additions.overlays.is_some() {
        lose("only `judge` builds solutions with the files of include/");
    }
    if !package.solutions.options.additions.constants.is_empty() {
        lose("only `judge` fills in its constants");
    }
    let is_derived = matches!(package.limits.unstated, UnstatedLimits::Derived(_));
    if is_derived && package.settings.time_limit.is_none() {
        lose("it states no time limit; `casebook verify` derives one, to set as `time_limit`");
    }
    let text = if lines.is_empty() { lines } else { format!("[problem.{key}]\n{lines}") };
    ConfigLines { text, has_groups, lost }
}

/// The keys of groups whose points add up to this group's. `None` if there are no such groups.
fn flattened(group: &Group, stems: &[String], root: &Group) -> Option<Vec<String>> {
    let table = |name: &str, cases: Vec<usize>, points: f64| {
        let folder =
            cases.first().and_then(|&it| Some(format!("{}/", stems[it].rsplit_once('/')?.0)));
        let holds_just_them = |folder: &String| {
            (0..stems.len()).all(|index| stems[index].starts_with(folder) == cases.contains(&index))
        };
        let patterns = match folder.filter(holds_just_them) {
            Some(folder) => vec![folder + "*"],
            None => cases.iter().map(|&index| stems[index].clone()).collect(),
        };
        let (name, cases, points) = (word_value(name), list_value(patterns), rounded(points, 9));
        let mut table = format!("name = {name}\ncases = {cases}\npoints = {points}\n");
        if !group.requires.is_empty() {
            table += &format!("requires = {}\n", list_value(&group.requires));
        }
        table
    };
    let case_points = |member: &Member| match member {
        Member::Case { points, points_if_failed: 0.0, .. } => Some(*points),
        _ => None,
    };
    let first = group.members.first().and_then(case_points);
    let uniform =
        first.filter(|&first| group.members.iter().all(|it| case_points(it) == Some(first)));
    match (&group.aggregate, uniform) {
        (Aggregate::Min, Some(points)) | (Aggregate::Sum, Some(points @ 0.0))
            if points.is_finite() =>
        {
            Some(vec![table(&group.name, group.cases(), points)])
        }
        (Aggregate::Sum, _)
            if (group.after_failure == AfterFailure::Counted || group.members.len() < 2)
                && group.max_points != Some(f64::INFINITY) =>
        {
            let mut tables = Vec::new();
            for (at, member) in group.members.iter().enumerate() {
                let counts = !group.counts_only_last || at + 1 == group.members.len();
                match member {
                    // Its requirements would have to be repeated for each part.
                    Member::Group(_) if !group.requires.is_empty() => return None,
                    Member::Group(inner) if !counts => {
                        tables.push(table(&inner.name, inner.cases(), 0.0))
                    }
                    Member::Group(inner) => tables.extend(flattened(inner, stems, root)?),
                    Member::Case { index, .. } => {
                        tables.push(table(&stems[*index], vec![*index], case_points(member)?))
                    }
                }
            }
            // Another group may require this one as a whole.
            let is_required = root.find(&|other| other.requires.contains(&group.name)).is_some();
            tables.extend(is_required.then(|| table(&group.name, group.cases(), 0.0)));
            Some(tables)
        }
        _ => None,
    }
}

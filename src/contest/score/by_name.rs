//! The score of cases that bring no groups of their own: scenarios and loose tests.

use std::path::Path;
use std::sync::Arc;

use super::{Aggregate, CaseMark, Group, GroupScore, Member, score};
use crate::files::{absolute, glob_matches, name_of, relative_to};
use crate::model::Credit;
use crate::project::GroupConfig;

/// What one solution has earned on one problem.
#[derive(Debug)]
pub(crate) struct ProblemScore {
    pub problem: Arc<str>,
    /// The sum of its cases' shares.
    pub marks: f64,
    pub marked_cases: usize,
    /// Its points, if it has groups or a checker has given points.
    pub points: Option<GroupScore>,
}

impl ProblemScore {
    pub fn new(problem: Arc<str>, outcomes: &[CaseMark], score: &GroupScore) -> Self {
        let shares = outcomes.iter().filter_map(CaseMark::share);
        let was_given_points =
            outcomes.iter().any(|it| matches!(it.credit, Some(Credit::Points(_))));
        Self {
            problem,
            marks: shares.clone().sum(),
            marked_cases: shares.count(),
            points: (was_given_points || !score.groups.is_empty()).then(|| score.clone()),
        }
    }
}

/// Scores cases by the groups of `casebook.toml`, or at one point each if there are none.
pub(crate) fn score_by_name(
    groups: &[GroupConfig],
    project_root: &Path,
    names: &[String],
    outcomes: &[CaseMark],
) -> GroupScore {
    let members = if groups.is_empty() {
        let counted = (0..outcomes.len()).filter(|&index| !outcomes[index].is_left_out);
        counted.map(|index| Member::case(index, 1.0)).collect()
    } else {
        // A group names its cases by their folders, which a name from within one of those would lack.
        let root = absolute(project_root);
        let from_root = |name: &String| name_of(&relative_to(&absolute(name.as_ref()), &root));
        let names = Vec::from_iter(names.iter().map(from_root));
        groups.iter().map(|config| Member::Group(group(config, &names))).collect()
    };
    score(&Group { members, ..Group::default() }, outcomes, None)
}

/// It earns as much as its worst case.
fn group(config: &GroupConfig, names: &[String]) -> Group {
    let globs = Vec::from_iter(config.cases.iter().map(|written| glob_of(written, names)));
    let holds = |&index: &usize| globs.iter().any(|glob| matches_end(glob, &names[index]));
    let held = (0..names.len()).filter(holds);
    Group {
        name: config.name.clone(),
        members: held.map(|index| Member::case(index, config.points)).collect(),
        aggregate: Aggregate::Min,
        requires: config.requires.clone(),
        max_points: Some(config.points),
        ..Group::default()
    }
}

/// A name may have brackets or a `?` of its own, so a pattern that spells some case's name means that.
fn glob_of(written: &str, names: &[String]) -> String {
    let parts = written
        .split('/')
        .map(|part| if part == "**" { part.to_owned() } else { part.replace("**", "*") });
    let glob = Vec::from_iter(parts).join("/");
    let spelled = glob.replace('[', "[[]").replace('?', "[?]");
    if spelled != glob && names.iter().any(|name| matches_end(&spelled, name)) {
        spelled
    } else {
        glob
    }
}

/// Whether the pattern matches the case's name from any folder on, with or without its extension.
fn matches_end(pattern: &str, name: &str) -> bool {
    let [pattern, name] = [pattern, name].map(|text| text.replace("::", "/"));
    let mut starts = name.match_indices('/').map(|(at, _)| at + 1).chain([0]);
    starts.any(|start| {
        let end = &name[start..];
        glob_matches(&pattern, end)
            || glob_matches(&pattern, &end.replace(".toml", "").replace(".in", ""))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contest::score::tests::outcomes;

    #[test]
    fn a_pattern_that_spells_a_name_is_not_taken_for_a_range() {
        let names = ["t[2].toml", "t2.toml", "u3.toml"].map(String::from);
        for (pattern, wanted) in [("t[2]", vec![0]), ("[t-u][2-3]", vec![1, 2]), ("u**", vec![2])] {
            let config = GroupConfig { cases: vec![pattern.to_owned()], ..GroupConfig::default() };
            assert_eq!(group(&config, &names).cases(), wanted, "{pattern}");
        }
    }

    #[test]
    fn a_group_earns_as_much_as_its_worst_case_if_those_it_requires_pass() {
        let config = |name: &str, points, requires: &[&str]| GroupConfig {
            name: name.to_owned(),
            cases: vec![format!("{name}/*")],
            points,
            requires: requires.iter().map(|it| (*it).to_owned()).collect(),
        };
        let groups = [config("a", 10.0, &[]), config("b", 20.0, &["a"]), config("c", 70.0, &["b"])];
        let names = ["s/a/1.toml", "s/b/1.toml", "s/c/1.toml", "s/c/2.toml::x"].map(String::from);
        let points = ["AAAA", "AAAW", "AAAH", "AWAA", "WAAA"]
            .map(|text| score_by_name(&groups, "".as_ref(), &names, &outcomes(text)).points);
        assert_eq!(points, [100.0, 30.0, 65.0, 10.0, 0.0]);
    }
}

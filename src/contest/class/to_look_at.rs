//! What a teacher may want to look at, though it changes no mark. No student's feedback shows it.

use std::collections::{BTreeMap, HashMap};

use super::matching::Match;
use super::student_matches::StudentMatches;
use super::{Choice, StudentResult};
use crate::contest::near_misses::NearMiss;
use crate::contest::results::SolutionResult;
use crate::text::{counted, rounded};

pub(super) fn remarks_on_near_misses(
    result: &SolutionResult,
    near_misses: &[NearMiss],
) -> Vec<String> {
    let failed =
        counted(result.outcomes.iter().filter(|it| it.has_failed()).count(), "failed test");
    let kinds = [
        (NearMiss::AmongPrompts, "prints the right answer with a prompt or other words"),
        (NearMiss::EndedBadly, "ends badly after printing the right answer"),
    ];
    let remark = |(kind, what)| {
        let count = near_misses.iter().filter(|&&it| it == kind).count();
        (count > 0).then(|| format!("{}: it {what}, on {count} of {failed}", result.problem))
    };
    kinds.into_iter().filter_map(remark).collect()
}

pub(super) fn remark_on_decision(result: &SolutionResult, others: &[Choice]) -> Option<String> {
    let best = others.iter().rev().max_by(|a, b| a.points.total_cmp(&b.points))?;
    let [given, earned] = [result.score.points, best.points].map(|points| rounded(points, 3));
    let Choice { file, .. } = best;
    (earned > given).then(|| {
        format!("{}: your decision gives {given}, but {file} earns {earned}", result.problem)
    })
}

/// Tells the first of each group of students whose programs differ only in whitespace who the others are.
pub(super) fn add_identical_programs(
    students: &mut [StudentResult],
    matches: &[StudentMatches],
    problems: &[String],
) {
    let mut problems_by_group = BTreeMap::<Vec<usize>, Vec<&str>>::new();
    for (problem, name) in problems.iter().enumerate() {
        let mut groups = HashMap::<&str, Vec<usize>>::new();
        for (student, matches) in matches.iter().enumerate() {
            if let Match::Found(chosen) = &matches.by_problem[problem].picked
                && let Some(code) = &chosen.fingerprint
            {
                groups.entry(code).or_default().push(student);
            }
        }
        for group in groups.into_values().filter(|group| group.len() > 1) {
            problems_by_group.entry(group).or_default().push(name);
        }
    }
    for (group, problems) in problems_by_group {
        let others = Vec::from_iter(group[1..].iter().map(|&other| &*students[other].name));
        let remark = format!(
            "{}: the same apart from whitespace as {}",
            problems.join(", "),
            others.join("; ")
        );
        students[group[0]].to_look_at.push(remark);
    }
}

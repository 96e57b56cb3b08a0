//! Checks a solution's results against what its package says they should be.

use super::SolutionResult;
use crate::model::Verdict;
use crate::package::{Label, Package, Rule, Scoring};
use crate::run::GroupScore;
use crate::text::{glob_matches, rounded};

/// The error says how it missed its label.
pub(crate) fn check_label(
    label: &Label,
    result: &SolutionResult,
    package: &Package,
) -> Result<(), String> {
    let score = &result.score;
    let faults =
        result.outcomes.iter().flatten().map(|outcome| outcome.verdict).chain([result.verdict]);
    if let Some(fault) = faults
        .into_iter()
        .find(|it| matches!(it, Verdict::CompileError | Verdict::CheckerError | Verdict::Invalid))
    {
        return Err(format!("it got {}", fault.name()));
    }
    let is_best = package.scoring == Scoring::ByGroups { lower_is_better: false }
        && score.max_points.is_some_and(|most| score.points >= most - 1e-9);
    match label {
        Label::Overall(verdicts) if verdicts.contains(&score.verdict) => Ok(()),
        Label::Partial if score.verdict == Verdict::Pass && is_best => {
            Err("it got full marks".to_owned())
        }
        Label::Partial if score.verdict == Verdict::Pass => Ok(()),
        Label::Overall(_) | Label::Partial => {
            Err(format!("it got {} overall", score.verdict.name()))
        }
        Label::Rules(rules) => rules.iter().try_for_each(|rule| check_rule(rule, result, package)),
    }
}

fn check_rule(rule: &Rule, result: &SolutionResult, package: &Package) -> Result<(), String> {
    let covers = |stem: &str| rule.cases.as_ref().is_none_or(|pattern| glob_matches(pattern, stem));
    let judged = package.tests.iter().zip(&result.outcomes).filter(|(test, _)| covers(&test.stem));
    let mut judged = judged.filter_map(|(test, outcome)| Some((test, outcome.as_ref()?.verdict)));
    let place = rule.cases.as_ref().map(|cases| format!(" of {cases}")).unwrap_or_default();
    if let Some((test, verdict)) = judged
        .clone()
        .find(|(_, verdict)| !rule.permitted.is_empty() && !rule.permitted.contains(verdict))
    {
        return Err(format!(
            "it got {} on {}, which its label does not permit",
            verdict.name(),
            test.stem
        ));
    }
    if let Some(wanted) = rule
        .required
        .first()
        .filter(|_| !judged.any(|(_, verdict)| rule.required.contains(&verdict)))
    {
        return Err(format!("no case{place} got {}", wanted.name()));
    }
    let Some([least, most]) = rule.score else { return Ok(()) };
    let mut scores = Vec::new();
    collect_scores(&result.score, rule.cases.as_deref(), &mut scores);
    match scores.into_iter().find(|points| !(least - 1e-6..=most + 1e-6).contains(points)) {
        Some(points) => Err(format!(
            "its score{place} is {}, and not from {least} to {most}",
            rounded(points, 3)
        )),
        None => Ok(()),
    }
}

/// The points of the outermost groups that a pattern matches.
fn collect_scores(score: &GroupScore, pattern: Option<&str>, found: &mut Vec<f64>) {
    if pattern.is_none_or(|pattern| !score.name.is_empty() && glob_matches(pattern, &score.name)) {
        found.push(score.points)
    } else {
        score.groups.iter().for_each(|inner| collect_scores(inner, pattern, found))
    }
}

//! Checks a solution's results against what its package says they should be.

use crate::model::Verdict;
use crate::package::{Label, Package, Rule, Scoring};
use crate::run::{GroupScore, SolutionResult};
use crate::text::{glob_matches, rounded};

/// The error says how it missed its label.
pub(super) fn check_label(
    label: &Label,
    result: &SolutionResult,
    package: &Package,
) -> Result<(), String> {
    let score = &result.score;
    let mut verdicts = result.outcomes.iter().map(|it| it.verdict).chain([result.verdict]);
    if let Some(fault) = verdicts.find(|verdict| verdict.is_fault()) {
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
    let place = rule.cases.as_ref().map(|cases| format!(" of {cases}")).unwrap_or_default();
    let mut has_required = false;
    for (test, outcome) in package.tests.iter().zip(&result.outcomes) {
        if !outcome.has_run() || !covers(&test.stem) {
            continue;
        }
        if !rule.permitted.is_empty() && !rule.permitted.contains(&outcome.verdict) {
            let (verdict, case) = (outcome.verdict.name(), &test.stem);
            return Err(format!("it got {verdict} on {case}, which its label does not permit"));
        }
        has_required |= rule.required.contains(&outcome.verdict);
    }
    if !has_required && let Some(wanted) = rule.required.first() {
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

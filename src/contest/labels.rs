//! Checks a solution's results against what its package says they should be.

use crate::contest::package::{ExpectedResult, LabelledSolution, Package, PointsRule, Rule};
use crate::contest::results::SolutionResult;
use crate::contest::score::GroupScore;
use crate::files::glob_matches;
use crate::model::Verdict;
use crate::text::{quoted, rounded};

/// The error says how it missed its label.
pub(super) fn check_label(
    solution: &LabelledSolution,
    result: &SolutionResult,
    package: &Package,
) -> Result<(), String> {
    let score = &result.score;
    if matches!(solution.label, ExpectedResult::Overall(&[Verdict::CompileError])) {
        let has_met_it = result.verdict == Verdict::CompileError;
        return if has_met_it { Ok(()) } else { Err("it compiles".to_owned()) };
    }
    let mut verdicts = result.outcomes.iter().map(|it| it.verdict).chain([result.verdict]);
    if let Some(fault) = verdicts.find(|verdict| verdict.is_fault()) {
        return Err(format!("it got {}", fault.name()));
    }
    let (label, best) = (&solution.label, best_score(package, score));
    let is_best =
        best.is_some_and(|best| (score.points - best).abs() <= 1e-6 * best.abs().max(1.0));
    let states_score = label.rules().iter().any(|rule| rule.score.is_some());
    if let Some(best) = best
        && solution.is_accepted
        && result.verdict == Verdict::Pass
        && !is_best
        && !states_score
    {
        let [points, best] = [score.points, best].map(|it| rounded(it, 3));
        return Err(format!("it scores {points}, and the best score is {best}"));
    }
    match label {
        ExpectedResult::Overall(verdicts) if verdicts.contains(&score.verdict) => Ok(()),
        ExpectedResult::Partial if score.verdict == Verdict::Pass && is_best => {
            Err("it got full marks".to_owned())
        }
        ExpectedResult::Partial if score.verdict == Verdict::Pass => Ok(()),
        ExpectedResult::Overall(_) | ExpectedResult::Partial => {
            Err(format!("it got {} overall", score.verdict.name()))
        }
        ExpectedResult::Rules(rules) => rules.iter().enumerate().try_for_each(|(place, rule)| {
            check_rule(rule, result, package)?;
            match &rule.message {
                Some(message) if !result.messages_seen.contains(&place) => {
                    Err(format!("no message of the judge contains {}", quoted(message)))
                }
                _ => Ok(()),
            }
        }),
    }
}

/// `None` if the problem is not scored, or has no best score.
fn best_score(package: &Package, score: &GroupScore) -> Option<f64> {
    let (PointsRule::ByGroups { lower_is_better }, Some(root)) =
        (package.scoring.rule, &package.scoring.groups)
    else {
        return None;
    };
    let counted = root.inner_groups().last().filter(|_| root.counts_only_last);
    let ranges = std::iter::once(root).chain(counted).filter_map(|group| group.range);
    let mut ends = ranges.map(|[least, most]| if lower_is_better { least } else { most });
    ends.find(|end| end.is_finite()).or(score.max_points)
}

fn check_rule(rule: &Rule, result: &SolutionResult, package: &Package) -> Result<(), String> {
    let place = rule.cases.as_ref().map(|cases| format!(" of {cases}")).unwrap_or_default();
    let mut has_required = false;
    for (test, outcome) in package.tests.iter().zip(&result.outcomes) {
        if !outcome.has_run() || !rule.covers(&test.stem) {
            continue;
        }
        if !rule.permitted.is_empty() && !rule.permitted.contains(&outcome.verdict) {
            let (verdict, case) = (outcome.verdict.name(), &test.stem);
            return Err(format!("it got {verdict} on {case}, which its label does not permit"));
        }
        let share = outcome.share().unwrap_or(0.0);
        if !rule.shares.is_empty() && rule.shares.iter().all(|it| (it - share).abs() > 1e-6) {
            return Err(format!("it earned {}% of {}", rounded(share * 100.0, 3), test.stem));
        }
        has_required |= rule.required.contains(&outcome.verdict);
    }
    if !has_required && let Some(wanted) = rule.required.first() {
        return Err(format!("no case{place} got {}", wanted.name()));
    }
    let Some([least, most]) = rule.score else { return Ok(()) };
    let mut scores = Vec::new();
    collect_scores(&result.score, rule.cases.as_deref(), &mut scores);
    if scores.is_empty() {
        return Err(format!("it has no score{place}, which is no group"));
    }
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

//! How far the labelled solutions' times are from the time limit.

use std::time::Duration;

use super::problem::ContestProblem;
use crate::contest::package::{LabelledSolution, Package, Side, TimeBound};
use crate::contest::results::SolutionResult;
use crate::model::Verdict;
use crate::text::{rounded, show_time};

/// A solution whose verdict a slower or a faster judge could change.
pub(super) struct CloseCall {
    pub text: String,
    /// The package's own rules forbid it.
    pub is_forbidden: bool,
}

/// The solution's longest run among the cases that the bound is about. For a lower bound, a run that
/// was stopped says nothing of the time that it needs.
pub(super) fn slowest_run(
    package: &Package,
    bound: &TimeBound,
    result: &SolutionResult,
) -> Option<Duration> {
    let runs = package.tests.iter().zip(&result.outcomes).filter(|(test, outcome)| {
        let was_stopped = bound.side == Side::Lower && outcome.verdict == Verdict::TimeLimit;
        outcome.has_run() && !outcome.verdict.is_fault() && !was_stopped && bound.covers(&test.stem)
    });
    runs.map(|(_, outcome)| outcome.time).max()
}

pub(super) fn close_calls(
    problem: &ContestProblem,
    solution: &LabelledSolution,
    result: &SolutionResult,
    limit: Duration,
) -> Vec<CloseCall> {
    let (package, rule) = (&problem.package, problem.package.limits.time_rule);
    let is_packages_limit = problem.config.flag_settings.time_limit.is_none();
    let mut calls = Vec::new();
    for bound in &solution.time_bounds {
        let Some(time) = slowest_run(package, bound, result) else { continue };
        let takes = format!("it takes {}, and the limit of {}", show_time(time), show_time(limit));
        match bound.side {
            // A limit that has been derived suits these solutions by its making.
            Side::Lower
                if problem.time_limit().is_some() && time.mul_f64(rule.multiplier) > limit =>
            {
                let text = format!(
                    "{takes} should be at least {} times that",
                    rounded(rule.multiplier, 2)
                );
                calls.push(CloseCall {
                    text,
                    is_forbidden: is_packages_limit && rule.requires_multiplier,
                });
            }
            // One that only waits uses little time, and says nothing of the margin.
            Side::Upper if limit < time && time < limit.mul_f64(rule.margin) => {
                let text =
                    format!("{takes} should be exceeded {} times over", rounded(rule.margin, 2));
                calls.push(CloseCall {
                    text,
                    is_forbidden: is_packages_limit && rule.requires_margin,
                });
            }
            Side::Lower | Side::Upper => {}
        }
    }
    calls
}

/// `stopped_at` is the limit that the too-slow solutions were run under.
pub(super) fn describe_margin(
    slowest_accepted: Option<Duration>,
    fastest_too_slow: Option<Duration>,
    stopped_at: Duration,
) -> Option<String> {
    let (accepted, too_slow) = (slowest_accepted?, fastest_too_slow?);
    let (over, too_slow) =
        if too_slow > stopped_at { ("over ", stopped_at) } else { ("", too_slow) };
    let ratio = rounded(too_slow.div_duration_f64(accepted.max(Duration::from_micros(100))), 1);
    Some(format!(
        "the slowest solution that must be in time takes {}, and the fastest too-slow one {over}{}: {over}{ratio} times as long",
        show_time(accepted),
        show_time(too_slow)
    ))
}

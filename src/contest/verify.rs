//! Checks that packages' inputs are valid and that their solutions meet their labels.

use std::path::PathBuf;
use std::time::Duration;

use super::marking::Marking;
use super::prepare::prepare;
use super::problem::{ContestProblem, Submission, TRIAL_LIMIT};
use super::time_limit::{DerivedLimit, slowest_pass};
use super::validation::Validators;
use crate::exec::Cancel;
use crate::files::name_of;
use crate::model::{Limits, Verdict};
use crate::package::{Kind, Package, Search};
use crate::run::{Event, Label, Outcome, RunError, Runner, SolutionResult, TimeLimitFinding};
use crate::sys::interruption;
use crate::text::{rounded, show_time};

pub(crate) fn verify(runner: &mut Runner, paths: &[PathBuf]) -> Result<Outcome, RunError> {
    for path in paths {
        let mut found = Search { scenarios: None }.find(path)?;
        found.packages.retain(Package::is_from_contest);
        if found.packages.is_empty() {
            let why = format!("found no Kattis or Polygon package in {}", name_of(path));
            return Err(RunError::Refused(why));
        }
        for package in found.packages.drain(..).take_while(|_| interruption().is_none()) {
            match verify_package(runner, package) {
                // One broken package should not hide what is wrong with the others.
                Err(error @ (RunError::Unusable(_) | RunError::Exec(_)))
                    if interruption().is_none() =>
                {
                    runner.sink.tell(Label::Error, &error.to_string());
                    runner.summary.command.unusable_packages += 1;
                }
                outcome => outcome?,
            }
        }
    }
    let of_cases = runner.finish()?;
    let totals = &runner.summary.command;
    let has_judged_nothing = totals.solutions.total() == totals.solutions.skipped;
    Ok(
        if of_cases == Outcome::Untrusted
            || totals.unusable_packages + totals.defects > 0
            || has_judged_nothing
        {
            Outcome::Untrusted
        } else if totals.missed_labels + totals.invalid_inputs > 0 {
            Outcome::Failed
        } else {
            Outcome::Success
        },
    )
}

fn verify_package(runner: &mut Runner, mut package: Package) -> Result<(), RunError> {
    runner.sink.event(&Event::PackageStarted(&package.shown_as))?;
    package.unlabelled.iter().for_each(|why| runner.sink.tell(Label::Warning, why));
    let mut defects = std::mem::take(&mut package.defects).0;
    if !package.solutions.is_empty() && !package.solutions.iter().any(|it| it.is_accepted) {
        defects.push(format!("{} has no accepted solution", package.shown_as));
    }
    runner.sink.tell_some(Label::Error, &defects);
    runner.summary.command.defects += defects.len();
    let problem = prepare(runner, package)?;
    let package = &problem.package;
    if package.tests.is_empty() || package.solutions.is_empty() {
        let why = "has no tests or no labelled solutions, so nothing can be verified";
        return Err(RunError::Unusable(format!("{} {why}", package.shown_as)));
    }
    let validation =
        Validators::build(runner, &problem)?.check_all(package, runner.builder.jobs)?;
    runner.summary.command.invalid_inputs += validation.invalid.len();
    runner.sink.event(&Event::InputsChecked(&validation))?;

    let submissions =
        problem.submit_labelled(package.solutions.iter().collect(), runner.builder)?;
    let is_accepted = |it: &Submission| it.labelled.as_ref().is_some_and(|it| it.is_accepted);
    let (mut accepted, mut others): (Vec<_>, Vec<_>) =
        submissions.into_iter().partition(is_accepted);
    let stated = problem.time_limit();
    let mut results = mark(runner, &problem, &mut accepted, stated.unwrap_or(TRIAL_LIMIT))?;
    let slowest = slowest_pass(&results);
    let (limit, described) = match (stated, slowest) {
        (Some(limit), _) => (limit, show_time(limit)),
        (None, Some(slowest)) => {
            let derived = DerivedLimit::new(slowest, package.time_rule);
            (derived.limit, derived.to_string())
        }
        (None, None) => {
            let described = "10 s, as none is stated and no accepted solution passed a case";
            (Limits::HELPER.time, described.to_owned())
        }
    };
    let other_results = mark(runner, &problem, &mut others, limit)?;
    let mut too_slow = Vec::new();
    for (result, submission) in other_results.iter().zip(&others) {
        // One that only waits uses little time, and says nothing of the margin.
        if submission.is_too_slow()
            && result.verdict == Verdict::TimeLimit
            && result.slowest > limit
        {
            too_slow.push(result.slowest);
        }
    }
    let stopped_at = limit.mul_f64(package.time_rule.margin);
    runner.sink.event(&Event::TimeLimit(&TimeLimitFinding {
        package: package.shown_as.clone(),
        is_stated: stated.is_some(),
        limit: described,
        margin: describe_margin(slowest, too_slow.into_iter().min(), stopped_at),
    }))?;
    results.extend(other_results);
    let folder = if package.kind == Kind::Kattis { "submissions" } else { "solutions" };
    let folder = package.show(&package.path.join(folder)) + "/";
    runner.sink.event(&Event::ProblemJudged { results: &results, folder: &folder })
}

fn mark(
    runner: &mut Runner,
    problem: &ContestProblem,
    submissions: &mut [Submission],
    limit: Duration,
) -> Result<Vec<SolutionResult>, RunError> {
    for submission in &mut *submissions {
        // A solution that should be too slow gets longer, to show by how much it is.
        let margin = if submission.is_too_slow() { problem.package.time_rule.margin } else { 1.0 };
        submission.set_time_limit(limit.mul_f64(margin));
    }
    let mut marking = Marking::new(problem, submissions);
    marking.real_time_limit = Some(limit);
    let results = marking.run(runner)?;
    Cancel::default().check()?;
    Ok(results)
}

/// `stopped_at` is the limit that the too-slow solutions were run under.
fn describe_margin(
    slowest_accepted: Option<Duration>,
    fastest_too_slow: Option<Duration>,
    stopped_at: Duration,
) -> Option<String> {
    let (accepted, too_slow) = (slowest_accepted?, fastest_too_slow?);
    let (over, too_slow) =
        if too_slow > stopped_at { ("over ", stopped_at) } else { ("", too_slow) };
    let ratio = rounded(too_slow.div_duration_f64(accepted.max(Duration::from_micros(100))), 1);
    Some(format!(
        "the slowest accepted solution takes {}, and the fastest too-slow one {over}{}: {over}{ratio} times as long",
        show_time(accepted),
        show_time(too_slow)
    ))
}

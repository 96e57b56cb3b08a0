//! Derives a time limit from the accepted solutions, where a package states none.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use toml_writer::ToTomlKey;

use super::margins::slowest_run;
use super::marking::{Marking, Timing};
use super::problem::{ContestProblem, Submission, TRIAL_LIMIT};
use super::tally::mark;
use crate::contest::package::{Package, Severity, Side, TimeRule, UnstatedLimits};
use crate::contest::results::SolutionResult;
use crate::exec::Cancel;
use crate::files::fingerprint_of_tree;
use crate::project::{Builder, Solution};
use crate::run::{Label, RunError, RunOptions, Runner, Sink};
use crate::scenario::CONFIG_FILE;
use crate::text::{rounded, show_time};

pub(super) struct DerivedLimit {
    pub limit: Duration,
    slowest: Duration,
    multiplier: f64,
}

impl DerivedLimit {
    /// `slowest` is the longest that a solution took on a case on which it must be quick.
    pub fn new(slowest: Duration, rule: TimeRule) -> Self {
        let steps = (slowest.as_secs_f64() * rule.multiplier / rule.resolution).ceil().max(1.0);
        let limit = Duration::from_secs_f64(steps * rule.resolution);
        Self { limit, slowest, multiplier: rule.multiplier }
    }
}

impl fmt::Display for DerivedLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (limit, slowest) = (show_time(self.limit), show_time(self.slowest));
        let times = rounded(self.multiplier, 2);
        write!(
            f,
            "{limit}, derived as {times} times the slowest run that it must allow ({slowest}), rounded up"
        )
    }
}

/// The longest run that the limit must leave room for. `results` are those of the submissions.
pub(super) fn slowest_lower_bound(
    package: &Package,
    submissions: &[Submission],
    results: &[SolutionResult],
) -> Option<Duration> {
    let of_each = submissions.iter().zip(results).filter_map(|(submission, result)| {
        submission.bounds(Side::Lower).filter_map(|it| slowest_run(package, it, result)).max()
    });
    of_each.max()
}

/// [`slowest_lower_bound`] from runs that are no part of the user's report. Each solution gets only the cases on
/// which it must be quick.
pub(super) fn try_lower_bounds(
    builder: &Builder,
    problem: &ContestProblem,
    submissions: &mut [Submission],
) -> Result<Option<Duration>, RunError> {
    let package = &problem.package;
    let mut runner = Runner::new(builder.jobs, RunOptions::default(), None);
    let mut slowest = None;
    for submission in submissions.iter_mut().filter(|it| it.bounds(Side::Lower).next().is_some()) {
        submission.set_time_limit(TRIAL_LIMIT);
        let alone = std::slice::from_ref(&*submission);
        let is_bounded = |&test: &usize| {
            submission.bounds(Side::Lower).any(|bound| bound.covers(&package.tests[test].stem))
        };
        let tests = (0..package.tests.len()).filter(is_bounded).collect();
        let plan = Marking::new(problem, alone, tests, Timing::Plain);
        let results = mark(&plan, &mut runner, None)?;
        slowest = slowest.max(slowest_lower_bound(package, alone, &results));
        Cancel::default().check()?;
    }
    Ok(slowest)
}

/// Gives a package that states no time limit the one that its rules derive. Any other would be a
/// guess, so the package is refused if they derive none.
pub(crate) fn settle_time_limit(
    builder: &Builder,
    sink: &mut dyn Sink,
    problem: &mut ContestProblem,
) -> Result<(), RunError> {
    let package = &problem.package;
    if package.limits.unstated == UnstatedLimits::OnJudgesSite
        && problem.stated_settings().memory_limit.is_none()
    {
        return Err(limits_only_on_site(package));
    }
    if !package.is_from_contest() || problem.time_limit().is_some() {
        return Ok(());
    }
    let UnstatedLimits::Derived(definition) = &package.limits.unstated else {
        return Err(no_time_limit(package, "its format derives none"));
    };
    if !package.findings.of(&[Severity::FaultyLabel]).is_empty() {
        return Err(no_time_limit(
            package,
            "the faults above could change the one that is derived",
        ));
    }
    let slowest = slowest_accepted(builder, problem, definition)?;
    let slowest = slowest.ok_or_else(|| no_time_limit(package, NO_ACCEPTED_RUN))?;
    let derived = DerivedLimit::new(slowest, package.limits.time_rule);
    sink.tell(Label::Note, &format!("{package} states no time limit, so it is {derived}"));
    problem.package.settings.time_limit = Some(derived.limit);
    Ok(())
}

pub(super) const NO_ACCEPTED_RUN: &str = "no accepted solution has run to derive one from";

/// `why` is the reason that no limit is derived.
pub(super) fn no_time_limit(package: &Package, why: &str) -> RunError {
    if package.limits.unstated == UnstatedLimits::OnJudgesSite {
        return limits_only_on_site(package);
    }
    RunError::Unusable(format!("{package} states no time limit, and {why}; give `--time-limit`"))
}

fn limits_only_on_site(package: &Package) -> RunError {
    let table = format!("`[problem.{}]` of {CONFIG_FILE}", package.name.to_toml_key());
    RunError::Unusable(format!(
        "{package} has its limits only on its judge's site; give both `--time-limit` and `--memory-limit`, or set them in {table}"
    ))
}

/// `None` if no accepted solution has run. The time is kept in the cache, so that
/// every solution that is marked on this machine gets the same limit.
fn slowest_accepted(
    builder: &Builder,
    problem: &ContestProblem,
    definition: &[PathBuf],
) -> Result<Option<Duration>, RunError> {
    let package = &problem.package;
    let bounding = package
        .solutions
        .labelled
        .iter()
        .filter(|solution| solution.bounds(Side::Lower).next().is_some());
    let mut bounding = problem.submit_labelled(bounding.collect(), builder)?;
    let mut key = vec![format!("slowest {:?}", problem.config.flag_settings)];
    for submission in &bounding {
        // The one that cannot be run may be the slowest.
        let setup = submission.setup.as_ref().map_err(|fault| {
            no_time_limit(package, &format!("none can be derived while {}", fault.message))
        })?;
        if let Solution::Program(program) = &setup.solution {
            key.push(program.version.clone());
        }
    }
    key.extend(problem.helper_versions());
    key.extend(definition.iter().map(|path| fingerprint_of_tree(path)));
    let (_, saved) = builder.toolchain.cached(key, |_| {
        let slowest = try_lower_bounds(builder, problem, &mut bounding)?;
        Ok::<_, RunError>(
            slowest.map(|time| time.as_nanos().to_string()).unwrap_or_default().into(),
        )
    })?;
    Ok(String::from_utf8_lossy(&saved).parse().ok().map(Duration::from_nanos))
}

//! Derives a time limit from the accepted solutions, where a package states none.

use std::fmt;
use std::time::Duration;

use super::marking::Marking;
use super::problem::{ContestProblem, TRIAL_LIMIT};
use crate::exec::Cancel;
use crate::package::{Kind, TimeRule};
use crate::project::Solution;
use crate::run::{Label, RunError, Runner, Sink, SolutionResult};
use crate::text::{rounded, show_time};

pub(super) struct DerivedLimit {
    pub limit: Duration,
    slowest: Duration,
    multiplier: f64,
}

impl DerivedLimit {
    /// `slowest` is the longest that an accepted solution took on a case that it passed.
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
            "{limit}, derived as {times} times the slowest accepted run ({slowest}), rounded up"
        )
    }
}

pub(super) fn slowest_pass(results: &[SolutionResult]) -> Option<Duration> {
    results.iter().filter_map(|result| result.slowest_pass).max()
}

/// Gives a Kattis package that states no time limit one from its accepted solutions.
pub(crate) fn settle_time_limit(
    runner: &mut Runner,
    problem: &mut ContestProblem,
) -> Result<(), RunError> {
    if problem.package.kind != Kind::Kattis || problem.time_limit().is_some() {
        return Ok(());
    }
    let start = format!("{} states no time limit", problem.package.shown_as);
    if let Some(slowest) = slowest_accepted(runner, problem)? {
        let derived = DerivedLimit::new(slowest, problem.package.time_rule);
        runner.sink.tell(Label::Note, &format!("{start}, so it is {derived}"));
        problem.package.settings.time_limit = Some(derived.limit);
    } else {
        let rest = "has no accepted solution to derive one from; it is 10 s, unless you give `--time-limit`";
        runner.sink.tell(Label::Warning, &format!("{start}, and {rest}"));
    }
    Ok(())
}

/// `None` if no accepted solution can be run and pass a case. The time is kept in the cache, so that
/// every solution that is marked on this machine gets the same limit.
fn slowest_accepted(
    runner: &Runner,
    problem: &ContestProblem,
) -> Result<Option<Duration>, RunError> {
    let accepted = problem.package.solutions.iter().filter(|it| it.is_accepted).collect();
    let mut accepted = problem.submit_labelled(accepted, runner.builder)?;
    let mut key = vec!["slowest".to_owned()];
    for submission in &mut accepted {
        submission.set_time_limit(TRIAL_LIMIT);
        if let Ok(Solution::Program(program)) = submission.setup.as_ref().map(|it| &it.solution) {
            key.push(program.version.clone());
        }
    }
    for test in &problem.package.tests {
        key.push(format!("{} {:?}", test.stem, test.case.as_ref().map(|case| case.size()).ok()));
    }
    let (_, saved) = runner.builder.cached(key, |_| {
        // These cases are no part of the user's report.
        let mut no_sinks = Vec::<Box<dyn Sink>>::new();
        let mut trial = Runner::new(runner.project, runner.builder, &mut no_sinks);
        let slowest = slowest_pass(&Marking::new(problem, &accepted).run(&mut trial)?);
        Cancel::default().check()?;
        Ok::<_, RunError>(
            slowest.map(|time| time.as_nanos().to_string()).unwrap_or_default().into(),
        )
    })?;
    Ok(String::from_utf8_lossy(&saved).parse().ok().map(Duration::from_nanos))
}

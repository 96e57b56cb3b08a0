//! Derives a time limit from the accepted solutions, where a package states none.

use std::fmt;
use std::time::Duration;

use super::{ContestError, ContestProblem, Marking};
use crate::model::Verdict;
use crate::package::TimeRule;
use crate::project::{Builder, Solution};
use crate::run::{self, Flow, RunEvent, RunOptions};
use crate::text::{rounded, show_time};

/// The time limit of accepted solutions while the real one is not yet known.
pub(crate) const TRIAL_LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy)]
pub(crate) struct DerivedLimit {
    pub limit: Duration,
    slowest: Duration,
    multiplier: f64,
}

impl DerivedLimit {
    /// `slowest` is the longest that an accepted solution took on a case that it passed.
    pub fn new(slowest: Duration, rule: TimeRule) -> Self {
        let steps = (slowest.as_secs_f64() * rule.multiplier / rule.resolution).ceil().max(1.0);
        Self {
            limit: Duration::from_secs_f64(steps * rule.resolution),
            slowest,
            multiplier: rule.multiplier,
        }
    }
}

impl fmt::Display for DerivedLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (limit, slowest) = (show_time(self.limit), show_time(self.slowest));
        write!(
            f,
            "{limit}, derived as {} times the slowest accepted run ({slowest}), rounded up",
            rounded(self.multiplier, 2)
        )
    }
}

/// `None` if no accepted solution can be run and pass a case. The slowest time is kept in the
/// cache, so that every solution that is marked on this machine gets the same limit.
pub(crate) fn derive_time_limit(
    problem: &ContestProblem,
    builder: &Builder,
) -> Result<Option<DerivedLimit>, ContestError> {
    let package = &problem.package;
    let accepted = problem
        .submit_labelled(package.solutions.iter().filter(|it| it.is_accepted).collect(), builder)?;
    let accepted: Vec<_> = accepted
        .into_iter()
        .filter(|it| it.setup.is_ok())
        .map(|it| it.with_time_limit(TRIAL_LIMIT))
        .collect();
    let programs = accepted.iter().flat_map(|it| &it.setup).filter_map(|it| {
        if let Solution::Program(program) = &it.solution {
            Some(program.version.clone())
        } else {
            None
        }
    });
    let tests = package
        .tests
        .iter()
        .map(|test| format!("{} {:?}", test.stem, test.case.as_ref().map(|case| case.size()).ok()));
    let (_, saved) =
        builder.cached(["slowest".to_owned()].into_iter().chain(programs).chain(tests), |_| {
            let (mut slowest, options) = (None, RunOptions::default());
            run::run(
                &Marking::new(problem, &accepted, None),
                &options,
                builder.jobs,
                &mut |event| {
                    if let RunEvent::Case(result) = event {
                        slowest = slowest
                            .max((result.verdict == Verdict::Pass).then_some(result.usage.time));
                    }
                    Ok(Flow::Continue)
                },
            )
            .map_err(|error| ContestError::Unusable(error.to_string()))?;
            crate::exec::Cancel::default().check()?;
            Ok::<_, ContestError>(
                slowest.map(|time| time.as_nanos().to_string()).unwrap_or_default().into_bytes(),
            )
        })?;
    let slowest = String::from_utf8_lossy(&saved).parse().ok().map(Duration::from_nanos);
    Ok(slowest.map(|slowest| DerivedLimit::new(slowest, package.time_rule)))
}

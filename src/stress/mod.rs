//! Generates inputs, judges a solution on them, and shrinks the first on which it fails.

mod choice_edits;
mod error;
mod find;
mod generator;
mod pool;
mod save;
mod search;
mod setup;
mod shape;
mod shrink;
mod tester;
mod trial_draws;

use std::time::Instant;

use error::StressError;
use pool::Pool;
use search::{Conclusion, search};
pub(crate) use setup::StressOptions;
use setup::StressTest;
#[cfg(any(test, fuzzing))]
pub(crate) use shape::exercise;

use crate::contest::{WantedTests, assign_tests, prepare, settle_time_limit};
use crate::run::{Event, Label, Outcome, RunError, Runner, SearchTotals, Sink};
use crate::sys::interruption;
use crate::text::quoted;

pub(crate) fn stress(runner: &mut Runner, options: &StressOptions) -> Result<Outcome, RunError> {
    let (project, seed) = (runner.project, options.seed);
    let problem = setup::problem(project, options)?;
    let wanted = WantedTests { place: options.tests, problem: options.problem };
    let solution = problem.commands.program.as_slice();
    let assignments =
        if options.tests.is_some() { Some(assign_tests(runner, wanted, solution)?) } else { None };
    let mut contest = None;
    if let Some((package, _)) = assignments.as_ref().and_then(|it| it.problems.first()) {
        let prepared = contest.insert(prepare(runner, package.clone())?);
        settle_time_limit(runner, prepared)?;
    }
    let mut test = StressTest::build(runner, &problem, options, contest.as_ref())?;
    if let Some(contest) = &contest {
        test.use_package(runner, contest)?;
    }
    let started = Instant::now();
    match search_and_shrink(&mut test, runner.sink) {
        Ok(Conclusion::Found(find)) => save::save_and_show(runner, &find, &test, options),
        Ok(Conclusion::NoFailure { compared: 0, .. }) if interruption().is_none() => {
            let advice =
                "has no reference that can afford these inputs; give `--reference` or `--program`";
            Err(RunError::Refused(format!(
                "nothing was compared: {} {advice}",
                quoted(&*problem.name)
            )))
        }
        Ok(Conclusion::NoFailure { compared, unanswered }) => {
            let totals = SearchTotals { seed, compared, unanswered, elapsed: started.elapsed() };
            runner.sink.event(&Event::NoFailureFound(&totals)).map(|()| Outcome::Success)
        }
        Err(error) => {
            runner.sink.tell(Label::Note, &format!("the seed was {seed}"));
            Err(RunError::Unusable(error.to_string()))
        }
    }
}

fn search_and_shrink(
    test: &mut StressTest,
    sink: &mut dyn Sink,
) -> Result<Conclusion, StressError> {
    let constant_input_error = trial_draws::check(test, sink)?;
    let mut pool = Pool::new(test);
    let runs = if constant_input_error.is_some() { Some(1) } else { test.runs };
    let mut conclusion = search(test, runs, &mut pool, sink)?;
    let Conclusion::Found(find) = &mut conclusion else {
        return constant_input_error.map_or(Ok(conclusion), Err);
    };
    if interruption().is_none() {
        shrink::shrink(find, test, &mut pool, sink);
    }
    if test.setup.judging.interactor.is_some() {
        find.best_mut().record_dialogue();
    }
    Ok(conclusion)
}

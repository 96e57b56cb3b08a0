//! Learns what a Polygon test is worth when it states 0 points and leaves them to its checker.

use super::problem::ContestProblem;
use crate::contest::package::{PointsRule, Test};
use crate::contest::score::{Group, Member};
use crate::exec::{ExecError, in_parallel};
use crate::model::{Case, Credit, Expectation, ScoreRule};
use crate::run::Executor;

pub(super) fn learn_jury_points(
    problem: &mut ContestProblem,
    jobs: usize,
) -> Result<(), ExecError> {
    let is_unstated =
        |test: &Test| test.details().is_some_and(|it| it.score == ScoreRule::AsJury(None));
    if problem.judging.checkers().is_empty() || !problem.package.tests.iter().any(is_unstated) {
        return Ok(());
    }
    let learned = in_parallel(jobs, problem.package.tests.clone(), |executor, test| {
        if is_unstated(&test) { points_of_answer(problem, executor, test) } else { Ok(None) }
    });
    let learned = learned.into_iter().collect::<Result<Vec<_>, _>>()?;
    let package = &mut problem.package;
    for (test, &points) in package.tests.iter_mut().zip(&learned).filter(|(_, it)| it.is_some()) {
        test.change_details(|details| details.score = ScoreRule::AsJury(points));
    }
    // Where other tests do state points, these are meant to have none, as samples are.
    if package.scoring.rule == PointsRule::AllOrNothing
        && learned.iter().flatten().any(|&points| points > 0.0)
    {
        package.scoring.rule = PointsRule::ByGroups { lower_is_better: false };
        package.scoring.groups.iter_mut().for_each(|root| set_points(root, &learned));
    }
    Ok(())
}

fn points_of_answer(
    problem: &ContestProblem,
    executor: &mut Executor,
    mut test: Test,
) -> Result<Option<f64>, ExecError> {
    test.change_details(|details| details.score = ScoreRule::Required { least: 0.0 });
    let Ok(Case { expectation: Expectation::Output(answer), .. }) = test.case.as_deref() else {
        return Ok(None);
    };
    let credit = problem.judge_output(executor, &test, answer)?.credit;
    Ok(if let Some(Credit::Points(points)) = credit { Some(points) } else { None })
}

fn set_points(group: &mut Group, learned: &[Option<f64>]) {
    for member in &mut group.members {
        match member {
            Member::Case { index, points, .. } => *points = learned[*index].unwrap_or(0.0),
            Member::Group(inner) => set_points(inner, learned),
        }
    }
}

//! Asks a Kattis package's own grader what a group has earned.

use super::problem::ContestProblem;
use crate::contest::score::Grade;
use crate::exec::Worker;
use crate::model::Verdict;

const CODES: [(Verdict, &str); 5] = [
    (Verdict::Pass, "AC"),
    (Verdict::WrongAnswer, "WA"),
    (Verdict::TimeLimit, "TLE"),
    (Verdict::Crash, "RTE"),
    (Verdict::MemoryLimit, "RTE"),
];

pub(super) fn grade(problem: &ContestProblem, args: &[String], members: &[Grade]) -> Grade {
    ask(problem, args, members).unwrap_or(Grade::nothing(Verdict::CheckerError))
}

/// The grader reads a verdict and a score on each line, and writes one such line.
fn ask(problem: &ContestProblem, args: &[String], members: &[Grade]) -> Option<Grade> {
    let line = |grade: &Grade| {
        let code = CODES.iter().find(|(verdict, _)| *verdict == grade.verdict);
        format!("{} {}\n", code.map_or("WA", |(_, code)| code), grade.points)
    };
    let input = members.iter().map(line).collect::<String>().into();
    let grader = problem.grader.as_ref()?;
    let execution = Worker::default()
        .run_helper(grader, args, &input, problem.package.limits.of_helpers())
        .ok()?;
    let answer = str::from_utf8(&execution.stdout).ok()?;
    let (code, points) = answer.trim().split_once(char::is_whitespace)?;
    let &(verdict, _) = CODES.iter().find(|(_, known)| *known == code)?;
    let points: f64 = points.trim().parse().ok()?;
    (execution.succeeded() && points.is_finite()).then_some(Grade { verdict, points })
}

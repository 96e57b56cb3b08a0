//! Tries the other programs of a student whose mark is withheld or decided, so that the teacher can
//! choose knowingly.

use super::StudentResult;
use super::matching::Match;
use super::result::Choice;
use super::student_matches::StudentMatches;
use super::submit::submit_all;
use super::to_look_at::remark_on_decision;
use crate::contest::Session;
use crate::contest::marking::{Marking, Timing};
use crate::contest::results::SolutionResult;
use crate::contest::tally::mark;
use crate::exec::Sandbox;
use crate::run::{RunError, RunOptions, Runner};

impl Choice {
    /// `None` if the result is not that of a program which has been judged.
    fn of(result: &SolutionResult, program: &Match) -> Option<Self> {
        let verdicts = || result.outcomes.iter().filter(|it| it.has_run()).map(|it| it.verdict);
        let failure = result.outcomes.iter().find(|it| it.has_failed()).map(|it| it.verdict);
        let is_judged = verdicts().count() > 0 && !verdicts().any(|it| it.is_fault());
        Some(Self {
            file: result.file.clone().filter(|_| is_judged)?,
            points: result.score.points,
            failure,
            has_answered: result.has_answered,
            needs_judgement: result.lacks_library
                || matches!(program, Match::Found(chosen) if chosen.needs_judgement),
        })
    }
}

/// Gives each student whose mark for this problem is withheld the programs to choose from. A decision may
/// be older than the student's files, so a program that would earn more than it gives is pointed out.
pub(super) fn try_other_programs(
    session: &mut Session,
    marking: &Marking,
    sandbox: Option<&Sandbox>,
    problem: usize,
    students: &mut [StudentResult],
    matches: &[StudentMatches],
) -> Result<(), RunError> {
    let match_of = |at: usize| &matches[at].by_problem[problem];
    let is_in_question = |&at: &usize| {
        let result = &students[at].results[problem];
        !result.has_mark() || (match_of(at).is_decided && !result.score.is_full())
    };
    let in_question = Vec::from_iter((0..students.len()).filter(is_in_question));
    let mut programs = Vec::new();
    for &at in &in_question {
        programs.extend(match_of(at).others.iter().map(|program| (&students[at], program)));
    }
    let mut tried = try_programs(session, marking, sandbox, programs)?.into_iter();
    for at in in_question {
        let others = Vec::from_iter(tried.by_ref().take(match_of(at).others.len()).flatten());
        let student = &mut students[at];
        let result = &student.results[problem];
        if result.has_mark() {
            student.to_look_at.extend(remark_on_decision(result, &others));
        } else {
            let picked = Choice::of(result, &match_of(at).picked);
            student.choices.insert(problem, picked.into_iter().chain(others).collect());
        }
    }
    Ok(())
}

/// What each of these programs earns on the tests of the marking. No report sees their cases.
fn try_programs(
    session: &mut Session,
    marking: &Marking,
    sandbox: Option<&Sandbox>,
    programs: Vec<(&StudentResult, &Match)>,
) -> Result<Vec<Option<Choice>>, RunError> {
    let (problem, jobs) = (marking.problem, session.builder.jobs);
    let submissions = submit_all(session, problem, sandbox, programs.clone())?;
    let (mut runner, mut choices) = (Runner::new(jobs, RunOptions::default(), None), Vec::new());
    // A run without a report shows no progress, so the programs come in rounds.
    for round in submissions.chunks(4 * jobs) {
        let share_done = choices.len() as f64 / submissions.len() as f64;
        session.report.show_progress(share_done, "trying other files");
        let plan = Marking::new(problem, round, marking.tests.clone(), Timing::RerunsCloseCalls);
        let (results, programs) = (mark(&plan, &mut runner, None)?, &programs[choices.len()..]);
        choices
            .extend(results.iter().zip(programs).map(|(result, (_, it))| Choice::of(result, it)));
    }
    Ok(choices)
}

//! Tries the other programs of a student whose mark is withheld, so that the teacher can choose knowingly.

use super::StudentResult;
use super::matching::Match;
use super::result::Choice;
use super::submit::submit_all;
use crate::contest::Session;
use crate::contest::marking::{Marking, Timing};
use crate::contest::results::SolutionResult;
use crate::contest::tally::mark;
use crate::exec::Sandbox;
use crate::run::{RunError, RunOptions, Runner};

impl Choice {
    /// `None` if the result is not that of a program which has been judged.
    pub(super) fn of(result: &SolutionResult) -> Option<Self> {
        let verdicts = || result.outcomes.iter().filter(|it| it.has_run()).map(|it| it.verdict);
        let failure = result.outcomes.iter().find(|it| it.has_failed()).map(|it| it.verdict);
        let is_judged = verdicts().count() > 0 && !verdicts().any(|it| it.is_fault());
        Some(Self {
            file: result.file.clone().filter(|_| is_judged)?,
            points: result.score.points,
            failure,
            has_answered: result.has_answered,
        })
    }
}

/// What each of these programs earns on the tests of the marking. No report sees their cases.
pub(super) fn try_programs(
    session: &mut Session,
    marking: &Marking,
    sandbox: Option<&Sandbox>,
    programs: Vec<(&StudentResult, &Match)>,
) -> Result<Vec<Option<Choice>>, RunError> {
    let (problem, jobs) = (marking.problem, session.builder.jobs);
    let submissions = submit_all(session, problem, sandbox, programs)?;
    let (mut runner, mut choices) = (Runner::new(jobs, RunOptions::default(), None), Vec::new());
    // A run without a report shows no progress, so the programs come in rounds.
    for round in submissions.chunks(4 * jobs) {
        let share_done = choices.len() as f64 / submissions.len() as f64;
        session.report.show_progress(share_done, "trying other files");
        let plan = Marking::new(problem, round, marking.tests.clone(), Timing::RerunsCloseCalls);
        choices.extend(mark(&plan, &mut runner, None)?.iter().map(Choice::of));
    }
    Ok(choices)
}

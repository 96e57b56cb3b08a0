//! Adds up the results of a marking's cases to what each solution earns.

use super::file_io::advice_on_files;
use super::labels::check_label;
use super::margins::close_calls;
use super::marking::{Marking, SolutionAndTest, Timing};
use super::package::{ExpectedResult, PointsRule, Test};
use super::problem::{ContestProblem, Submission};
use super::report::ContestReport;
use super::results::SolutionResult;
use super::score::{CaseMark, Grade, Group, GroupScore, next_needed_case, score, score_by_name};
use crate::exec::{Worker, speaks_of_missing_library};
use crate::model::Verdict;
use crate::report::short_message;
use crate::run::{CaseResult, Event, Label, RunError, Runner, Sink};
use crate::text::rounded;

/// Runs the cases, and gives the result of each solution that has run to its end. A trial run has no report.
pub(super) fn mark(
    plan: &Marking,
    runner: &mut Runner,
    report: Option<&mut ContestReport>,
) -> Result<Vec<SolutionResult>, RunError> {
    let mut tally = SolutionTally { plan, report, current: None, marked: Vec::new() };
    runner.run(plan, &mut tally)?;
    tally.tell_of_unfinished();
    Ok(tally.marked)
}

/// The most points that a solution can earn on these tests. `None` if there is no such bound.
pub(super) fn max_points(problem: &ContestProblem, tests: &[usize]) -> Option<f64> {
    let package = &problem.package;
    let not_run = |test: &Test| CaseMark { is_left_out: test.skip.is_some(), ..CaseMark::NOT_RUN };
    score_of(problem, tests, &Vec::from_iter(package.tests.iter().map(not_run))).max_points
}

struct SolutionTally<'a> {
    plan: &'a Marking<'a>,
    report: Option<&'a mut ContestReport>,
    /// The index of the solution whose results are coming in, and what is known of it so far.
    current: Option<(usize, SolutionResult)>,
    marked: Vec<SolutionResult>,
}

impl Sink for SolutionTally<'_> {
    fn event(&mut self, event: &Event) -> Result<(), RunError> {
        if let Some(report) = &mut self.report {
            report.event(event)?;
        }
        match *event {
            Event::Case { part, result } => self.record(self.plan.place(part), result),
            _ => Ok(()),
        }
    }
}

impl SolutionTally<'_> {
    /// A solution that was stopped, as by `--fail-fast`, has no row in the table to show its failure.
    fn tell_of_unfinished(&mut self) {
        let shows_cases = self.report.as_ref().is_some_and(|report| report.shows_cases());
        if let Some((_, unfinished)) = self.current.take()
            && let Some((case, message)) = &unfinished.first_failure
            && !shows_cases
        {
            let failure = format!("{case}: {}", short_message(message));
            self.tell(Label::Note, &format!("{} was stopped after {failure}", unfinished.name));
        }
    }

    fn record(&mut self, place: SolutionAndTest, result: &CaseResult) -> Result<(), RunError> {
        let (submission, package) =
            (&self.plan.submissions[place.solution], &self.plan.problem.package);
        if let Some(feedback) = self.report.as_mut().and_then(|report| report.feedback.as_mut()) {
            feedback.add(result, package.is_sample(&package.tests[place.test]));
        }
        let mut so_far = match self.current.take() {
            Some((index, so_far)) if index == place.solution => so_far,
            _ => SolutionResult {
                file: submission.file.clone(),
                outcomes: vec![CaseMark::NOT_RUN; package.tests.len()],
                ..SolutionResult::new(&submission.name, &package.name)
            },
        };
        self.add(&mut so_far, place, result);
        if self.plan.tests.last() != Some(&place.test) {
            self.current = Some((place.solution, so_far));
            return Ok(());
        }
        self.conclude(submission, &mut so_far);
        self.look_for_doubt(submission, &mut so_far);
        // One solution's failures are shown whole, and a student's note goes with the marks.
        let is_in_table = submission.file.is_none() && self.plan.submissions.len() > 1;
        if let Some(note) = so_far.note_on_denial().filter(|_| is_in_table) {
            self.tell(Label::Note, &format!("{}: {note}; `--verbose` shows what", so_far.name));
        }
        if let Some(report) = &mut self.report {
            report.solution(&so_far)?;
        }
        self.marked.push(so_far);
        Ok(())
    }

    fn add(
        &self,
        so_far: &mut SolutionResult,
        SolutionAndTest { solution, test }: SolutionAndTest,
        result: &CaseResult,
    ) {
        let outcome = CaseMark::of(result);
        so_far.outcomes[test] = outcome;
        so_far.slowest = so_far.slowest.max(result.usage().time);
        if !outcome.has_run() {
            return;
        }
        let judged = result.judged();
        so_far.has_answered |=
            judged.is_some_and(|judged| judged.has_output) || result.verdict() == Verdict::Pass;
        so_far.lacks_library |= judged.is_some_and(|judged| judged.lacks_library);
        if judged.is_some_and(|judged| judged.was_denied) {
            so_far.first_denial.get_or_insert_with(|| result.id.name.clone());
        }
        // A case that could not be judged puts the whole result in doubt, whatever came before it.
        let is_first_fault = result.verdict().is_fault() && !so_far.verdict.is_fault();
        if is_first_fault || (so_far.first_failure.is_none() && result.verdict().is_bad()) {
            so_far.verdict = result.verdict();
            so_far.first_failure = Some((result.id.name.clone(), result.message().to_owned()));
        } else if so_far.first_failure.is_none() {
            so_far.verdict = Verdict::Pass;
        }
        let label = self.plan.submissions[solution].labelled.as_ref().map(|it| &it.label);
        for (place, rule) in label.iter().flat_map(|it| it.rules()).enumerate() {
            if rule
                .message
                .as_ref()
                .zip(judged)
                .is_some_and(|(wanted, judged)| judged.judge_message.contains(wanted))
                && rule.covers(&self.plan.problem.package.tests[test].stem)
            {
                so_far.messages_seen.insert(place);
            }
        }
        // A label that is about the overall verdict needs no case that cannot change the score.
        if let Some(groups) = &self.plan.problem.package.scoring.groups
            && matches!(label, Some(ExpectedResult::Overall(_) | ExpectedResult::Partial))
            && so_far.first_failure.is_some()
        {
            let next = next_needed_case(groups, &so_far.outcomes, test);
            self.plan.skip_until(SolutionAndTest { solution, test: next });
        }
    }

    fn conclude(&self, submission: &Submission, result: &mut SolutionResult) {
        let package = &self.plan.problem.package;
        result.score = score_of(self.plan.problem, &self.plan.tests, &result.outcomes);
        if let Err(fault) = &submission.setup {
            result.verdict = fault.verdict;
            result.score.verdict = fault.verdict;
            result.lacks_library = speaks_of_missing_library(fault.message.as_bytes());
        } else if !result.verdict.is_fault()
            && let Some(why) = self.scoring_fault(result)
        {
            result.verdict = Verdict::CheckerError;
            result.score.verdict = Verdict::CheckerError;
            result.first_failure = Some((package.to_string(), why));
        }
        if package.scoring.rule == (PointsRule::ByGroups { lower_is_better: true }) {
            // Its few points would otherwise look like the best result.
            result.is_unranked = result.score.verdict != Verdict::Pass;
        }
        if let Some(points) = submission.decided_points {
            result.score.points = points;
            result.is_decided = true;
        }
        if let Some(labelled) = &submission.labelled {
            result.label = Some(labelled.label_name.clone());
            if result.verdict != Verdict::Skipped {
                result.miss = check_label(labelled, result, package).err();
            }
            if let (None, Timing::HeldTo(limit)) = (&result.miss, self.plan.timing) {
                let close_calls = close_calls(self.plan.problem, labelled, result, limit);
                result.miss = close_calls.into_iter().find(|it| it.is_forbidden).map(|it| it.text);
            }
        }
    }

    /// Says why a result has no mark, and takes the mark from one that may be unfair.
    fn look_for_doubt(&mut self, submission: &Submission, result: &mut SolutionResult) {
        let files = self.plan.problem.contest_files();
        let is_silent = result.verdict.is_solutions_failure() && !result.has_answered;
        let could_use_files = files.are_optional || files.names().next().is_none();
        if let Some(source) = submission.source.as_ref().filter(|_| is_silent && could_use_files)
            && let Some(advice) = advice_on_files(source, files)
        {
            self.tell(Label::Warning, &format!("{}: {advice}", result.name));
        } else if let Some(why) =
            submission.guesses.as_ref().and_then(|it| it.reason_to_withhold(result))
        {
            result.verdict = Verdict::Skipped;
            result.first_failure = None;
            result.withheld = Some(why);
        } else if !result.has_mark() && !result.is_unranked {
            let of_setup = submission.setup.as_ref().err().map(|fault| fault.message.clone());
            let of_case = result.first_failure.as_ref().map(|(case, why)| format!("{case}: {why}"));
            result.withheld = of_setup.or(of_case).or(Some("none of its tests was run".to_owned()));
        }
    }

    fn scoring_fault(&self, result: &SolutionResult) -> Option<String> {
        if result.score.verdict == Verdict::CheckerError {
            return Some("the package's grader failed".to_owned());
        }
        out_of_range(
            self.plan.problem.package.scoring.groups.as_ref()?,
            &result.score,
            &result.outcomes,
        )
    }
}

/// `outcomes` has an entry for each of the package's tests, and `tests` are the indices of those that are wanted.
fn score_of(problem: &ContestProblem, tests: &[usize], outcomes: &[CaseMark]) -> GroupScore {
    let package = &problem.package;
    let grader = |args: &[String], members: &[Grade]| {
        ask_grader(problem, args, members).unwrap_or(Grade::nothing(Verdict::CheckerError))
    };
    let mut score = match &package.scoring.groups {
        Some(root) => score(root, outcomes, Some(&grader)),
        None => {
            let wanted = tests.iter().map(|&at| (package.tests[at].name(), outcomes[at]));
            let (names, outcomes): (Vec<_>, Vec<_>) = wanted.unzip();
            let ContestProblem { config, project_root, .. } = problem;
            score_by_name(&config.groups, project_root, &names, &outcomes)
        }
    };
    if let Some(decimals) = package.scoring.decimals {
        // CMS rounds as Python does, so a tie goes to the even digit.
        let scale = 10_f64.powi(decimals);
        for points in std::iter::once(&mut score.points).chain(&mut score.max_points) {
            *points = rounded(*points * scale, 6).round_ties_even() / scale;
        }
    }
    if package.scoring.rule == PointsRule::AllOrNothing {
        score.points = f64::from(score.verdict == Verdict::Pass);
        score.max_points = Some(1.0);
        score.groups.clear();
    }
    if package.scoring.rule == (PointsRule::ByGroups { lower_is_better: true }) {
        score.forget_maximum();
    }
    score
}

/// Names a group whose score is one that its package does not allow.
fn out_of_range(group: &Group, score: &GroupScore, outcomes: &[CaseMark]) -> Option<String> {
    let mut inner = group.inner_groups().zip(&score.groups);
    inner.find_map(|(group, score)| out_of_range(group, score, outcomes)).or_else(|| {
        let ([least, most], points) = (group.range?, score.points);
        // A part of the cases may rightly earn less than the whole can.
        let is_whole = points < 0.0 || group.cases().iter().all(|&index| outcomes[index].has_run());
        let is_too_low = points < least - 1e-6 && is_whole && score.verdict == Verdict::Pass;
        let name = if group.name.is_empty() { "the whole problem" } else { &group.name };
        (is_too_low || points > most + 1e-6).then(|| {
            format!(
                "the score of {name} is {}, outside its range of {least} to {most}",
                rounded(points, 6)
            )
        })
    })
}

const GRADER_CODES: [(Verdict, &str); 5] = [
    (Verdict::Pass, "AC"),
    (Verdict::WrongAnswer, "WA"),
    (Verdict::TimeLimit, "TLE"),
    (Verdict::Crash, "RTE"),
    (Verdict::MemoryLimit, "RTE"),
];

/// Asks the package's own grader what a group has earned. `None` if the grader fails.
///
/// The grader reads a verdict and a score on each line, and writes one such line.
fn ask_grader(problem: &ContestProblem, args: &[String], members: &[Grade]) -> Option<Grade> {
    let line = |grade: &Grade| {
        let code = GRADER_CODES.iter().find(|(verdict, _)| *verdict == grade.verdict);
        format!("{} {}\n", code.map_or("WA", |(_, code)| code), grade.points)
    };
    let input = members.iter().map(line).collect::<String>().into();
    let grader = problem.grader.as_ref()?;
    let execution = Worker::default()
        .run_helper(grader, args, &input, problem.package.limits.of_helpers())
        .ok()?;
    let answer = str::from_utf8(&execution.stdout).ok()?;
    let (code, points) = answer.trim().split_once(char::is_whitespace)?;
    let &(verdict, _) = GRADER_CODES.iter().find(|(_, known)| *known == code)?;
    let points: f64 = points.trim().parse().ok()?;
    (execution.succeeded() && points.is_finite()).then_some(Grade { verdict, points })
}

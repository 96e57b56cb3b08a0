//! Every solution on every test, and what each solution earns.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use super::ContestProblem;
use crate::exec::Worker;
use crate::model::{Group, Member, Settings, Verdict};
use crate::package::Scoring;
use crate::project::{Setup, SetupFault};
use crate::run::{
    CaseOutcome, CaseResult, GroupScore, LoadedPart, Plan, SelectedCase, next_needed_case, score,
    score_configured_groups,
};

/// A solution that has been built, or has failed to be.
#[derive(Clone)]
pub(crate) struct Submission {
    pub name: String,
    pub setup: Result<Arc<Setup>, SetupFault>,
}

impl Submission {
    /// The same solution under another time limit, which outranks any that a case states.
    pub fn with_time_limit(mut self, limit: Duration) -> Self {
        for setup in self.setup.iter_mut().map(Arc::make_mut) {
            setup.flag_settings = Settings { time_limit: Some(limit), ..setup.flag_settings };
        }
        self
    }
}

#[derive(Clone, Debug)]
pub(crate) struct SolutionResult {
    pub name: String,
    pub problem: String,
    /// `Pass`, or the verdict of its first case that failed.
    pub verdict: Verdict,
    /// Its `verdict` is the one that the package's own rules give.
    pub score: GroupScore,
    /// The name and the message of its first case that failed.
    pub first_failure: Option<(String, String)>,
    pub slowest: Duration,
    /// For each test. `None` if it was not run.
    pub outcomes: Vec<Option<CaseOutcome>>,
    /// Its label, and why it missed that if it did.
    pub label: Option<(String, Result<(), String>)>,
}

/// The cases come solution by solution, so that each can be scored and forgotten in turn.
pub(crate) struct Marking<'a> {
    problem: &'a ContestProblem,
    pub submissions: &'a [Submission],
    /// The indices of the tests that are wanted.
    tests: Vec<usize>,
    /// For each solution, the first test that can still change its score.
    next_needed: Vec<AtomicUsize>,
}

impl Plan for Marking<'_> {
    fn parts(&self) -> usize {
        self.submissions.len() * self.tests.len()
    }

    fn load(&self, part: usize) -> LoadedPart {
        let (solution, index) = self.place(part);
        let (package, setup) = (&self.problem.package, &self.submissions[solution].setup);
        let test = &package.tests[index];
        let mut result =
            CaseResult::new(&test.file, test.label.as_deref(), Some(package.name.as_str().into()));
        let case = match (&test.skip, &test.case) {
            (Some(reason), _) => {
                SelectedCase::not_run(result.with(Verdict::Skipped, reason.trim()))
            }
            _ if self.is_needless(part) => {
                SelectedCase::not_run(result.with(Verdict::Skipped, NEEDLESS))
            }
            (_, Ok(case)) => SelectedCase::new(result, Arc::clone(case), setup),
            (_, Err(errors)) => {
                result.make_invalid(errors.clone());
                SelectedCase::not_run(result)
            }
        };
        LoadedPart { cases: vec![case], warnings: Vec::new() }
    }
}

const NEEDLESS: &str = "an earlier failure has settled its group";

impl<'a> Marking<'a> {
    pub fn new(
        problem: &'a ContestProblem,
        submissions: &'a [Submission],
        tests: Option<Vec<usize>>,
    ) -> Self {
        let tests = tests.unwrap_or_else(|| (0..problem.package.tests.len()).collect());
        Self {
            problem,
            submissions,
            tests,
            next_needed: submissions.iter().map(|_| AtomicUsize::new(0)).collect(),
        }
    }

    /// The indices of the solution and the test.
    fn place(&self, part: usize) -> (usize, usize) {
        (part / self.tests.len(), self.tests[part % self.tests.len()])
    }

    fn is_needless(&self, part: usize) -> bool {
        let (solution, test) = self.place(part);
        test < self.next_needed[solution].load(Relaxed)
    }

    pub fn solution_of(&self, result: &CaseResult) -> usize {
        self.place(result.position.part).0
    }

    /// A case may have started before it became needless. This makes the report the same either way.
    pub fn without_needless(&self, result: CaseResult) -> CaseResult {
        if self.is_needless(result.position.part) {
            CaseResult {
                position: result.position,
                ..CaseResult::new(result.file(), result.label(), result.problem.clone())
            }
            .with(Verdict::Skipped, NEEDLESS)
        } else {
            result
        }
    }

    /// Takes each result in order, and gives a solution's own after its last. `current` is the one
    /// in the making. With `stops_early`, the cases that cannot change its score are not run.
    pub fn record(
        &self,
        current: &mut Option<SolutionResult>,
        result: &CaseResult,
        stops_early: bool,
    ) -> Option<SolutionResult> {
        let ((solution, test), package) = (self.place(result.position.part), &self.problem.package);
        let name = &self.submissions[solution].name;
        if Some(&test) == self.tests.first() || current.as_ref().is_some_and(|it| it.name != *name)
        {
            *current = None;
        }
        let so_far = current.get_or_insert_with(|| SolutionResult {
            name: name.clone(),
            problem: package.name.clone(),
            verdict: Verdict::Skipped,
            score: score(&Group::default(), &[], &mut |_, _| (Verdict::Invalid, 0.0)),
            first_failure: None,
            slowest: Duration::ZERO,
            outcomes: vec![None; package.tests.len()],
            label: None,
        });
        let outcome =
            Some(CaseOutcome::of(result)).filter(|outcome| outcome.verdict != Verdict::Skipped);
        (so_far.outcomes[test], so_far.slowest) = (outcome, so_far.slowest.max(result.usage.time));
        if outcome.is_some() && so_far.first_failure.is_none() {
            so_far.verdict = if result.verdict.is_bad() { result.verdict } else { Verdict::Pass };
            so_far.first_failure =
                result.verdict.is_bad().then(|| (result.name.clone(), result.message.clone()));
        }
        if let Some(groups) = package
            .groups
            .as_ref()
            .filter(|_| stops_early && so_far.first_failure.is_some() && outcome.is_some())
        {
            self.next_needed[solution]
                .store(next_needed_case(groups, &so_far.outcomes, test), Relaxed);
        }
        let mut done = current.take_if(|_| Some(&test) == self.tests.last())?;
        done.score = self.score(&done.outcomes);
        if let Err(fault) = &self.submissions[solution].setup {
            (done.verdict, done.score.verdict) = (fault.verdict, fault.verdict);
        } else if done.score.verdict == Verdict::CheckerError
            && done.verdict != Verdict::CheckerError
        {
            done.verdict = Verdict::CheckerError;
            done.first_failure.get_or_insert_with(|| {
                (package.shown_as.clone(), "the package's grader failed".to_owned())
            });
        }
        Some(done)
    }

    fn score(&self, outcomes: &[Option<CaseOutcome>]) -> GroupScore {
        let package = &self.problem.package;
        if !self.problem.config.groups.is_empty() && package.groups.is_none() {
            let named: Vec<_> = (0..outcomes.len())
                .filter_map(|index| Some((package.tests[index].name(), outcomes[index]?)))
                .collect();
            return score_configured_groups(&self.problem.config.groups, &named).0;
        }
        let counted = self.tests.iter().filter(|&&index| package.tests[index].skip.is_none());
        let per_case = Group {
            members: counted.map(|&index| Member::case(index, 1.0)).collect(),
            ..Group::default()
        };
        let score =
            score(package.groups.as_ref().unwrap_or(&per_case), outcomes, &mut |args, results| {
                self.grade(args, results)
            });
        match package.scoring {
            Scoring::AllOrNothing => GroupScore {
                points: f64::from(score.verdict == Verdict::Pass),
                max_points: Some(1.0),
                groups: Vec::new(),
                ..score
            },
            _ => score,
        }
    }

    /// Asks the package's own grader. It reads a verdict and a score on each line, and writes one such line.
    fn grade(&self, args: &[String], results: &[(Verdict, f64)]) -> (Verdict, f64) {
        use Verdict::{Crash, MemoryLimit, OutputLimit, Pass, TimeLimit, WrongAnswer};
        const CODES: [(Verdict, &str); 6] = [
            (Pass, "AC"),
            (WrongAnswer, "WA"),
            (TimeLimit, "TLE"),
            (Crash, "RTE"),
            (MemoryLimit, "RTE"),
            (OutputLimit, "WA"),
        ];
        let line = |(verdict, points): &(Verdict, f64)| {
            format!(
                "{} {points}\n",
                CODES.iter().find(|code| code.0 == *verdict).map_or("WA", |code| code.1)
            )
        };
        let graded = || {
            let input = results.iter().map(line).collect::<String>().into();
            let execution = Worker::default()
                .run_helper(
                    self.problem.grader.as_ref()?,
                    args,
                    &input,
                    self.problem.judging.limits,
                )
                .ok()?;
            let (code, points) = str::from_utf8(&execution.stdout)
                .ok()
                .filter(|_| execution.succeeded())?
                .trim()
                .split_once(char::is_whitespace)?;
            Some((
                CODES.iter().find(|known| known.1 == code)?.0,
                points.trim().parse().ok().filter(|it: &f64| it.is_finite())?,
            ))
        };
        graded().unwrap_or((Verdict::CheckerError, 0.0))
    }
}

//! Every solution on every test, and what each solution earns.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use super::file_io::advice_on_files;
use super::grader::grade;
use super::labels::check_label;
use super::margins::close_calls;
use super::problem::{ContestProblem, Submission};
use crate::contest::package::{Label, Scoring};
use crate::contest::results::SolutionResult;
use crate::contest::score::{
    CaseOutcome, Group, GroupScore, next_needed_case, score, score_by_name,
};
use crate::model::{LimitExceeded, Tally, Verdict};
use crate::run::{CaseResult, Event, LoadedPart, Plan, RunError, Runner, SelectedCase, Sink};
use crate::sys::locked;
use crate::text::rounded;

const NEEDLESS: &str = "an earlier failure has settled its group";

/// The cases come solution by solution, so that each can be scored as soon as its last has run.
pub(super) struct Marking<'a> {
    problem: &'a ContestProblem,
    submissions: &'a [Submission],
    /// The indices of the tests that are wanted.
    pub tests: Vec<usize>,
    /// A case that takes longer is too slow, even if its solution has been given more time.
    pub real_time_limit: Option<Duration>,
    /// The results are a class's marks, so one that is in doubt is withheld.
    pub withholds_doubtful: bool,
    /// For each solution, the first test that can still change its score.
    next_needed: Vec<AtomicUsize>,
    /// The index of the solution whose results are coming in, and what is known of it so far.
    current: Mutex<Option<(usize, SolutionResult)>>,
    marked: Mutex<Vec<SolutionResult>>,
}

impl<'a> Marking<'a> {
    pub fn new(problem: &'a ContestProblem, submissions: &'a [Submission]) -> Self {
        let tests = (0..problem.package.tests.len()).collect();
        let next_needed = submissions.iter().map(|_| AtomicUsize::new(0)).collect();
        let (current, marked) = Default::default();
        Self {
            problem,
            submissions,
            tests,
            real_time_limit: None,
            withholds_doubtful: false,
            next_needed,
            current,
            marked,
        }
    }

    /// Runs the cases, and gives the result of each solution that has run to its end.
    pub fn run(self, runner: &mut Runner) -> Result<Vec<SolutionResult>, RunError> {
        runner.run(&self)?;
        let results = std::mem::take(&mut *locked(&self.marked));
        let summary = &mut runner.summary;
        for result in &results {
            let is_unjudged = result.verdict == Verdict::CheckerError;
            summary.command.solutions.add(if is_unjudged {
                Tally::Invalid
            } else {
                result.verdict.tally()
            });
            summary.command.missed_labels += usize::from(result.miss.is_some());
            summary.checker_errors += usize::from(is_unjudged);
        }
        Ok(results)
    }

    /// The indices of the solution and the test.
    fn place(&self, part: usize) -> (usize, usize) {
        (part / self.tests.len(), self.tests[part % self.tests.len()])
    }

    fn is_needless(&self, part: usize) -> bool {
        let (solution, test) = self.place(part);
        test < self.next_needed[solution].load(Relaxed)
    }

    fn unjudged(&self, part: usize) -> CaseResult {
        let (solution, test) = self.place(part);
        let package = &self.problem.package;
        let test = &package.tests[test];
        CaseResult {
            solution: Some(self.submissions[solution].name.as_str().into()),
            is_sample: package.is_sample(test),
            ..CaseResult::new(&test.file, test.label.as_deref(), Some(package.name.as_str().into()))
        }
    }

    fn add(&self, so_far: &mut SolutionResult, result: &CaseResult) {
        let (solution, test) = self.place(result.position.part);
        let outcome = CaseOutcome::of(result);
        so_far.outcomes[test] = outcome;
        so_far.slowest = so_far.slowest.max(result.usage.time);
        if !outcome.has_run() {
            return;
        }
        so_far.has_answered |= result.has_output || result.verdict == Verdict::Pass;
        // A case that could not be judged puts the whole result in doubt, whatever came before it.
        let is_first_fault = result.verdict.is_fault() && !so_far.verdict.is_fault();
        if is_first_fault || (so_far.first_failure.is_none() && result.verdict.is_bad()) {
            so_far.verdict = result.verdict;
            so_far.first_failure = Some((result.name.clone(), result.message.clone()));
        } else if so_far.first_failure.is_none() {
            so_far.verdict = Verdict::Pass;
        }
        let label = self.submissions[solution].labelled.as_ref().map(|it| &it.label);
        for (place, rule) in label.iter().flat_map(|it| it.rules()).enumerate() {
            if rule.message.as_ref().is_some_and(|it| result.judge_message.contains(it))
                && rule.covers(&self.problem.package.tests[test].stem)
            {
                so_far.messages_seen.insert(place);
            }
        }
        // A label that is about the overall verdict needs no case that cannot change the score.
        if let Some(groups) = &self.problem.package.groups
            && matches!(label, Some(Label::Overall(_) | Label::Partial))
            && so_far.first_failure.is_some()
        {
            let next = next_needed_case(groups, &so_far.outcomes, test);
            self.next_needed[solution].store(next, Relaxed);
        }
    }

    fn conclude(&self, submission: &Submission, result: &mut SolutionResult) {
        let package = &self.problem.package;
        result.score = self.score(&result.outcomes);
        if let Err(fault) = &submission.setup {
            result.verdict = fault.verdict;
            result.score.verdict = fault.verdict;
        } else if !result.verdict.is_fault()
            && let Some(why) = self.scoring_fault(result)
        {
            result.verdict = Verdict::CheckerError;
            result.score.verdict = Verdict::CheckerError;
            result.first_failure = Some((package.shown_as.clone(), why));
        }
        if package.scoring == (Scoring::ByGroups { lower_is_better: true }) {
            result.score.forget_maximum();
            // Its few points would otherwise look like the best result.
            result.is_unranked = result.score.verdict != Verdict::Pass;
        }
        if let Some(labelled) = &submission.labelled {
            result.label = Some(labelled.label_name.clone());
            if result.verdict != Verdict::Skipped {
                result.miss = check_label(labelled, result, package).err();
            }
            if let (None, Some(limit)) = (&result.miss, self.real_time_limit) {
                let close_calls = close_calls(self.problem, labelled, result, limit);
                result.miss = close_calls.into_iter().find(|it| it.is_forbidden).map(|it| it.text);
            }
        }
    }

    /// Says why a result has no mark, and takes the mark from one that may be unfair.
    fn look_for_doubt(
        &self,
        submission: &Submission,
        result: &mut SolutionResult,
        sink: &mut dyn Sink,
    ) {
        let files = self.problem.contest_files();
        let is_silent = result.verdict.is_solutions_failure() && !result.has_answered;
        let could_use_files = files.are_optional || files.names().next().is_none();
        if let Some(source) = submission.source.as_ref().filter(|_| is_silent && could_use_files)
            && let Some(advice) = advice_on_files(source, files)
        {
            if self.withholds_doubtful {
                result.verdict = Verdict::Skipped;
                result.first_failure = None;
                result.withheld = Some(advice);
            } else {
                sink.tell(crate::run::Label::Warning, &format!("{}: {advice}", result.name));
            }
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
        out_of_range(self.problem.package.groups.as_ref()?, &result.score, &result.outcomes)
    }

    fn score(&self, outcomes: &[CaseOutcome]) -> GroupScore {
        let package = &self.problem.package;
        let mut score = match &package.groups {
            Some(root) => score(root, outcomes, Some(&|args, it| grade(self.problem, args, it))),
            None => {
                let wanted = self.tests.iter().map(|&at| (package.tests[at].name(), outcomes[at]));
                let (names, outcomes): (Vec<_>, Vec<_>) = wanted.unzip();
                score_by_name(&self.problem.config.groups, &names, &outcomes)
            }
        };
        if let Some(decimals) = package.score_decimals {
            // CMS rounds as Python does, so a tie goes to the even digit.
            let scale = 10_f64.powi(decimals);
            for points in std::iter::once(&mut score.points).chain(&mut score.max_points) {
                *points = rounded(*points * scale, 6).round_ties_even() / scale;
            }
        }
        if package.scoring == Scoring::AllOrNothing {
            score.points = f64::from(score.verdict == Verdict::Pass);
            score.max_points = Some(1.0);
            score.groups.clear();
        }
        score
    }
}

/// Names a group whose score is one that its package does not allow.
fn out_of_range(group: &Group, score: &GroupScore, outcomes: &[CaseOutcome]) -> Option<String> {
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

impl Plan for Marking<'_> {
    fn parts(&self) -> usize {
        self.submissions.len() * self.tests.len()
    }

    fn load(&self, part: usize) -> LoadedPart {
        let (solution, test) = self.place(part);
        let test = &self.problem.package.tests[test];
        let skip = test.skip.as_deref().or(self.is_needless(part).then_some(NEEDLESS));
        let setup = &self.submissions[solution].setup;
        let case = SelectedCase::new(self.unjudged(part), skip, test.case.clone(), setup);
        LoadedPart { cases: vec![case], warnings: Vec::new() }
    }

    fn settle(&self, result: CaseResult) -> CaseResult {
        // A case may have started before it became needless. The report is the same either way.
        if self.is_needless(result.position.part) {
            let unjudged = self.unjudged(result.position.part);
            return CaseResult { position: result.position, ..unjudged }
                .with(Verdict::Skipped, NEEDLESS);
        }
        let is_its_own = result.verdict == Verdict::Pass || result.verdict.is_solutions_failure();
        match self.real_time_limit {
            Some(limit) if is_its_own && result.usage.time > limit => {
                let message = LimitExceeded::CpuTime { limit }.to_string();
                CaseResult { credit: None, ..result }.with(Verdict::TimeLimit, message)
            }
            _ => result,
        }
    }

    fn record(&self, result: &CaseResult, sink: &mut dyn Sink) -> Result<(), RunError> {
        let (solution, test) = self.place(result.position.part);
        let submission = &self.submissions[solution];
        let mut so_far = match locked(&self.current).take() {
            Some((index, so_far)) if index == solution => so_far,
            _ => SolutionResult {
                name: submission.name.clone(),
                problem: self.problem.package.name.clone(),
                file: submission.file.clone(),
                verdict: Verdict::Skipped,
                outcomes: vec![CaseOutcome::NOT_RUN; self.problem.package.tests.len()],
                ..SolutionResult::default()
            },
        };
        self.add(&mut so_far, result);
        if self.tests.last() == Some(&test) {
            self.conclude(submission, &mut so_far);
            self.look_for_doubt(submission, &mut so_far, sink);
            sink.event(&Event::Solution(&so_far))?;
            locked(&self.marked).push(so_far);
        } else {
            *locked(&self.current) = Some((solution, so_far));
        }
        Ok(())
    }
}

//! The plan that runs every solution on every test.

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::close_calls::Machine;
use super::near_misses::{NearMiss, find_near_miss};
use super::problem::{ContestProblem, Submission};
use crate::compare::Judgement;
use crate::exec::ExecError;
use crate::model::{LimitExceeded, Verdict};
use crate::run::{
    CaseId, Evaluation, Executor, LoadedPart, Plan, PlannedCase, PreparedCase, setup_for_case,
};
use crate::sys::locked;

/// How a case is held to its time limit.
#[derive(Clone, Copy)]
pub(super) enum Timing {
    /// The case is stopped at its limit.
    Plain,
    /// A case that is a little too slow is run again with no other beside it.
    RerunsCloseCalls,
    /// A case that takes longer than this is too slow, even if its solution has been given more time.
    HeldTo(Duration),
}

/// The cases come solution by solution, so that each can be scored as soon as its last has run.
pub(super) struct Marking<'a> {
    pub problem: &'a ContestProblem,
    pub submissions: &'a [Submission],
    /// The indices of the tests that are wanted.
    pub tests: Vec<usize>,
    pub timing: Timing,
    /// For each solution, the first test that can still change its score.
    next_needed: Vec<AtomicUsize>,
    machine: Machine,
    /// The tests that each solution has nearly passed, if that is to be found out.
    near_misses: Option<Vec<Mutex<Vec<NearMiss>>>>,
}

/// The indices that one case of the plan has.
#[derive(Clone, Copy)]
pub(super) struct SolutionAndTest {
    pub solution: usize,
    pub test: usize,
}

impl<'a> Marking<'a> {
    pub fn new(
        problem: &'a ContestProblem,
        submissions: &'a [Submission],
        tests: Vec<usize>,
        timing: Timing,
    ) -> Self {
        let next_needed = submissions.iter().map(|_| AtomicUsize::new(0)).collect();
        Self {
            problem,
            submissions,
            tests,
            timing,
            next_needed,
            machine: Machine::default(),
            near_misses: None,
        }
    }

    pub fn finding_near_misses(self) -> Self {
        Self {
            near_misses: Some(self.submissions.iter().map(|_| Mutex::default()).collect()),
            ..self
        }
    }

    /// One for each test that the solution has nearly passed, in no order.
    pub fn near_misses(&self, solution: usize) -> Vec<NearMiss> {
        self.near_misses.iter().flat_map(|all| locked(&all[solution]).clone()).collect()
    }

    pub fn place(&self, part: usize) -> SolutionAndTest {
        SolutionAndTest {
            solution: part / self.tests.len(),
            test: self.tests[part % self.tests.len()],
        }
    }

    /// Leaves out the solution's tests before this one, as they cannot change its score.
    pub fn skip_until(&self, SolutionAndTest { solution, test }: SolutionAndTest) {
        self.next_needed[solution].store(test, Relaxed);
    }
}

impl Plan for Marking<'_> {
    fn parts(&self) -> usize {
        self.submissions.len() * self.tests.len()
    }

    fn load(&self, part: usize) -> LoadedPart {
        let (place, package) = (self.place(part), &self.problem.package);
        let (submission, test) = (&self.submissions[place.solution], &package.tests[place.test]);
        let mut id =
            CaseId::new(&test.file, test.label.as_deref(), Some(package.name.as_str().into()));
        id.solution = Some(submission.name.as_str().into());
        let skip = test.skip.as_deref().or(self.late_skip(part));
        let case = PlannedCase::new(id, skip, test.case.clone(), |case| {
            setup_for_case(case, &submission.setup)
        });
        LoadedPart { cases: vec![case], warnings: Vec::new() }
    }

    fn evaluate(
        &self,
        part: usize,
        executor: &mut Executor,
        case: &mut PreparedCase,
    ) -> Result<Evaluation, ExecError> {
        if let Timing::RerunsCloseCalls = self.timing {
            let evaluation = self.machine.evaluate(executor, case)?;
            if let Some(all) = &self.near_misses {
                let found = find_near_miss(executor, case, &evaluation)?;
                locked(&all[self.place(part).solution]).extend(found);
            }
            return Ok(evaluation);
        }
        let evaluation = executor.evaluate(case)?;
        let verdict = evaluation.judgement.verdict;
        if let Timing::HeldTo(limit) = self.timing
            && (verdict == Verdict::Pass || verdict.is_solutions_failure())
            && evaluation.execution.usage.time > limit
        {
            let message = LimitExceeded::CpuTime { limit }.to_string();
            return Ok(Evaluation {
                judgement: Judgement::new(Verdict::TimeLimit, message),
                ..evaluation
            });
        }
        Ok(evaluation)
    }

    fn late_skip(&self, part: usize) -> Option<&'static str> {
        let SolutionAndTest { solution, test } = self.place(part);
        let is_needless = test < self.next_needed[solution].load(Relaxed);
        is_needless.then_some("an earlier failure has settled its group")
    }
}

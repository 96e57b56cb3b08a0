//! The plan that runs every solution on every test.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::close_calls::Machine;
use super::problem::{ContestProblem, Submission};
use crate::compare::Judgement;
use crate::exec::ExecError;
use crate::model::{LimitExceeded, Verdict};
use crate::run::{
    CaseId, Evaluation, Executor, LoadedPart, Plan, PlannedCase, PreparedCase, setup_for_case,
};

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
        Self { problem, submissions, tests, timing, next_needed, machine: Machine::default() }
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
        executor: &mut Executor,
        case: &mut PreparedCase,
    ) -> Result<Evaluation, ExecError> {
        if let Timing::RerunsCloseCalls = self.timing {
            return self.machine.evaluate(executor, case);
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

//! The one way to run a solution and to judge it, for every subcommand and the test harness.

use std::collections::VecDeque;

use super::player::Player;
use super::{PreparedCase, Staging};
use crate::compare::{Expected, Judgement};
use crate::exec::{Cancel, ExecError, Reply, Worker};
use crate::model::{Credit, Execution, Invocation, Verdict};

/// It runs one case at a time, so each thread has its own.
#[derive(Default)]
pub(crate) struct Executor {
    /// This runs the solution, and nothing else that could grow it or die in it.
    pub(super) subject: Worker,
    /// This runs checkers, interactors, generators and references.
    pub helper: Worker,
    /// Whether an interactive case that fails is run again to record its dialogue.
    pub records_dialogue: bool,
    /// The transcript whose commands are being run.
    player: Option<Player>,
}

pub(crate) struct Evaluation {
    pub execution: Execution,
    pub judgement: Judgement,
    pub dialogue: Vec<u8>,
    pub notes: Vec<String>,
    pub was_run_alone: bool,
}

impl Evaluation {
    pub(super) fn new(execution: Execution, judgement: Judgement) -> Self {
        Self { execution, judgement, dialogue: Vec::new(), notes: Vec::new(), was_run_alone: false }
    }
}

/// What has become of the cases of a batch since the last update.
pub(super) struct BatchUpdate<T> {
    pub evaluated: Vec<(T, PreparedCase, Evaluation)>,
    /// These will not be run here, so that other threads can share them.
    pub left_over: Vec<T>,
}

impl Executor {
    pub fn new(cancel: &Cancel) -> Self {
        Self { subject: Worker::new(cancel), helper: Worker::new(cancel), ..Self::default() }
    }

    pub fn evaluate(&mut self, case: &PreparedCase) -> Result<Evaluation, ExecError> {
        if !case.setup.judging.is_comparison() {
            return self.evaluate_with_helpers(case);
        }
        let execution = self.execute_case(case, case.invocation())?;
        compare(&mut self.helper, case, execution)
    }

    pub(super) fn execute_case(
        &mut self,
        case: &PreparedCase,
        invocation: Invocation,
    ) -> Result<Execution, ExecError> {
        let (setup, worker) = (&case.setup, &mut self.subject);
        match &case.staging {
            Staging::None => setup.solution.execute(worker, invocation, None),
            Staging::Pair(pair) => {
                setup.solution.execute(worker, invocation, pair.files.as_deref())
            }
            Staging::Command(command) => command.execute(&setup.solution, worker, invocation),
            Staging::Transcript(step) => {
                let player = match self.player.take() {
                    Some(player) if player.is_before(step) => player,
                    finished => {
                        Player::new(&step.transcript, finished.map(|player| player.folder))?
                    }
                };
                let wanted_files = case.requirements.files.as_deref();
                self.player.insert(player).play(worker, step, &setup.programs, wanted_files)
            }
        }
    }

    /// Evaluates registered solvers' cases in order, in one request to the worker.
    pub(super) fn evaluate_batch<T>(
        &mut self,
        mut cases: VecDeque<(T, PreparedCase)>,
        mut update: impl FnMut(BatchUpdate<T>),
    ) -> Result<(), ExecError> {
        let calls: Vec<_> =
            cases.iter().map(|(_, case)| (&*case.setup.problem, case.invocation())).collect();
        let mut batch = self.subject.solve_many(&calls)?;
        while let Some(executions) = batch.advance()? {
            let mut evaluated = Vec::with_capacity(executions.len());
            for execution in executions {
                let Some((tag, case)) = cases.pop_front() else { break };
                let evaluation = compare(&mut self.helper, &case, execution)?;
                evaluated.push((tag, case, evaluation));
            }
            let kept = if batch.is_winding_up() { cases.len().min(1) } else { cases.len() };
            let left_over = cases.drain(kept..).map(|(tag, _)| tag).collect();
            update(BatchUpdate { evaluated, left_over });
        }
        let left_over = cases.into_iter().map(|(tag, _)| tag).collect();
        update(BatchUpdate { evaluated: Vec::new(), left_over });
        Ok(())
    }
}

fn compare(
    helper: &mut Worker,
    case: &PreparedCase,
    execution: Execution,
) -> Result<Evaluation, ExecError> {
    let judgement = case.requirements.judge(&execution);
    with_partial_credit(helper, case, Evaluation::new(execution, judgement))
}

/// Asks the problem's registered solver what a wrong answer is worth.
pub(super) fn with_partial_credit(
    helper: &mut Worker,
    case: &PreparedCase,
    mut evaluation: Evaluation,
) -> Result<Evaluation, ExecError> {
    let Evaluation { execution, judgement, notes, .. } = &mut evaluation;
    let is_wrong_answer = judgement.verdict == Verdict::WrongAnswer && execution.succeeded();
    if let Expected::Output(expected) = &case.requirements.expected
        && case.setup.is_registered
        && is_wrong_answer
        && judgement.credit.is_none()
        && let [Ok(input), Ok(expected), Ok(output)] =
            [&case.input, expected, &execution.stdout.with_lf()].map(|text| str::from_utf8(text))
    {
        match helper.partial_credit(&case.setup.problem, [input, expected, output])? {
            Reply::Value(share) if share > 0.0 => {
                judgement.credit = Some(Credit::Share(share.min(1.0)))
            }
            Reply::Value(_) | Reply::NotOffered => {}
            Reply::Failed(Execution { ending, .. }) => {
                notes.push(format!("no marks were awarded, as `partial_credit` failed: {ending}"))
            }
        }
    }
    Ok(evaluation)
}

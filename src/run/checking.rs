//! The executor's way with checkers, interactors and problems of several passes.

use std::io;
use std::sync::Mutex;

use super::case_files::CaseFiles;
use super::executor::with_partial_credit;
use super::{Evaluation, Executor, PreparedCase};
use crate::compare::{
    CheckerRun, Expected, Judgement, judge_checker, judge_interaction, printed_score,
};
use crate::exec::{Dialogue, ExecError, Interaction, Patience, Reply, interact};
use crate::model::{Execution, Invocation, OUTPUT_LIMIT, Protocol, Usage, Verdict};
use crate::project::{Helper, Judging, Solution};
use crate::sys::locked;
use crate::text::SharedBytes;

/// How a solution and an interactor are joined.
#[derive(Clone, Copy)]
struct TalkMode<'a> {
    dialogue: Option<&'a Mutex<Dialogue>>,
    patience: Patience,
}

impl Executor {
    pub(super) fn evaluate_with_helpers(
        &mut self,
        case: &PreparedCase,
    ) -> Result<Evaluation, ExecError> {
        let mut mode = TalkMode { dialogue: None, patience: Patience::Usual };
        let mut evaluation = self.run_passes(case, mode)?;
        if case.setup.judging.interactor().is_none() {
            return with_partial_credit(&mut self.helper, case, evaluation);
        }
        if evaluation.judgement.is_doubtful {
            mode.patience = Patience::Full;
            evaluation = self.run_passes(case, mode)?;
        }
        if evaluation.execution.was_stopped_waiting()
            && evaluation.judgement.verdict == Verdict::TimeLimit
        {
            evaluation.judgement.message += "; does one of them sleep, or not flush its output?";
        }
        let is_worth_showing = match evaluation.judgement.verdict {
            Verdict::Pass | Verdict::Invalid => false,
            // An interactor that has used up all the patience would only do so again.
            Verdict::CheckerError => mode.patience == Patience::Usual,
            _ => true,
        };
        if self.records_dialogue && is_worth_showing {
            let dialogue = Mutex::default();
            let again = self.run_passes(case, TalkMode { dialogue: Some(&dialogue), ..mode })?;
            if again.judgement.verdict != evaluation.judgement.verdict {
                let note = "the dialogue is that of a second run, which ended differently";
                evaluation.notes.push(note.to_owned());
            }
            evaluation.dialogue = std::mem::take(&mut locked(&dialogue).text);
        }
        Ok(evaluation)
    }

    /// Judges an output as if a solution had printed it. The problem must not be interactive.
    pub fn judge_output(
        &mut self,
        case: &PreparedCase,
        output: SharedBytes,
    ) -> Result<Judgement, ExecError> {
        let execution =
            Execution { stdout: output, ..Execution::empty(crate::model::Ending::Exited(0)) };
        if case.setup.judging.is_comparison() {
            return Ok(case.requirements.judge(&execution));
        }
        self.check(case, &case.input, &execution, &mut CaseFiles::new()?)
    }

    fn run_passes(&mut self, case: &PreparedCase, mode: TalkMode) -> Result<Evaluation, ExecError> {
        let (mut files, judging) = (CaseFiles::new()?, &case.setup.judging);
        let (mut input, mut most, mut pass) = (case.input.clone(), Usage::default(), 1);
        loop {
            let invocation = Invocation { input: &input, ..case.invocation() };
            let (mut execution, mut judgement) = match judging.interactor() {
                Some(interactor) => {
                    self.run_interactive(case, invocation, interactor, &mut files, mode)?
                }
                None => {
                    let execution = self.execute_case(case, invocation)?;
                    let judgement = match case.requirements.judge_ending(&execution) {
                        Some(judgement) => judgement,
                        None => self.check(case, &input, &execution, &mut files)?,
                    };
                    (execution, judgement)
                }
            };
            most.time = most.time.max(execution.usage.time);
            most.memory = most.memory.max(execution.usage.memory);
            execution.usage = most;
            let failed = |why: String| Judgement::helper_failed("checker", why);
            match (files.take("feedback/nextpass.in", OUTPUT_LIMIT)?, judgement.verdict) {
                (Some(next), Verdict::Pass) if pass < judging.rules().passes => {
                    input = next.into();
                    pass += 1;
                    continue;
                }
                (Some(_), Verdict::Pass) => {
                    let why = format!("it asked for pass {}, but the problem has {pass}", pass + 1);
                    judgement = failed(why + "; see `passes`");
                }
                (Some(_), Verdict::WrongAnswer) => {
                    judgement = failed("it asked for another pass after rejecting this one".into());
                }
                _ => {}
            }
            let mut evaluation = Evaluation::new(execution, judgement);
            evaluation
                .notes
                .extend((judging.rules().passes > 1).then(|| format!("this was pass {pass}")));
            return Ok(evaluation);
        }
    }

    /// Has each checker judge the output, until one does not accept it.
    fn check(
        &mut self,
        case: &PreparedCase,
        input: &[u8],
        execution: &Execution,
        files: &mut CaseFiles,
    ) -> Result<Judgement, ExecError> {
        let requirements = &case.requirements;
        let output = requirements.settings.line_ends().apply(&execution.stdout);
        let output = requirements.redacted_or_plain(&output);
        // An output that is to be blessed is checked as its own answer.
        let answer =
            if let Expected::Output(answer) = &requirements.expected { answer } else { &output };
        let mut judgement = Judgement::new(Verdict::Pass, "");
        for checker in case.setup.judging.checkers() {
            let run = self.run_checker(checker, case, [input, answer], &output, files)?;
            let mut next = judge_checker(&run);
            let may_be_for_cms = checker.has_assumed_protocol
                && next.verdict == Verdict::Pass
                && printed_score(&run.execution).is_some_and(|score| score < 1.0);
            if may_be_for_cms && self.accepts_anything(checker, case, [input, answer])? {
                let why =
                    "it prints a score and accepts any output; is it for `--checker-protocol cms`?";
                next = Judgement::helper_failed("checker", why.to_owned());
            }
            if next.verdict != Verdict::Pass {
                return Ok(next);
            }
            judgement = Judgement { credit: next.credit.or(judgement.credit), ..next };
        }
        if let Judging::Function = case.setup.judging {
            let refusal = self.check_by_function(&case.setup.problem, input, answer, &output)?;
            if let Some(refusal) = refusal {
                return Ok(refusal);
            }
        }
        let of_rest = requirements.judge_rest(execution);
        Ok(if of_rest.verdict == Verdict::Pass { judgement } else { of_rest })
    }

    fn run_checker(
        &mut self,
        checker: &Helper,
        case: &PreparedCase,
        [input, answer]: [&[u8]; 2],
        output: &SharedBytes,
        files: &mut CaseFiles,
    ) -> Result<CheckerRun, ExecError> {
        let mut arguments = files.arguments(checker, case, input, answer)?;
        arguments.extend(case.pair().iter().flat_map(|pair| &pair.checker_args).map(Into::into));
        let mut piped = output.clone();
        if checker.protocol != Protocol::Kattis {
            files.write("output", &std::mem::take(&mut piped))?;
        }
        let limits = case.setup.judging.rules().limits;
        let run = self.helper.run_helper_with(
            Some(files.folder().0),
            &checker.program,
            &arguments,
            &piped,
            limits,
        )?;
        Ok(files.report("checker", checker, case, run)?)
    }

    /// Whether the case has checkers, and none of them objects to an empty or a garbled output.
    pub fn checkers_accept_anything(
        &mut self,
        case: &PreparedCase,
        answer: &[u8],
    ) -> Result<bool, ExecError> {
        let checkers = case.setup.judging.checkers();
        for checker in checkers {
            if !self.accepts_anything(checker, case, [&case.input, answer])? {
                return Ok(false);
            }
        }
        Ok(!checkers.is_empty())
    }

    /// Whether the checker gives full marks both to an empty output and to a garbled one.
    fn accepts_anything(
        &mut self,
        checker: &Helper,
        case: &PreparedCase,
        input_and_answer: [&[u8]; 2],
    ) -> Result<bool, ExecError> {
        for output in ["", "~garbled% -918273 output?\n"] {
            let files = &mut CaseFiles::new()?;
            let run = self.run_checker(checker, case, input_and_answer, &output.into(), files)?;
            let Judgement { verdict, credit, .. } = judge_checker(&run);
            if verdict != Verdict::Pass || credit.is_some() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `None` if the problem's registered checker accepts the output.
    fn check_by_function(
        &mut self,
        problem: &str,
        input: &[u8],
        answer: &[u8],
        output: &[u8],
    ) -> Result<Option<Judgement>, ExecError> {
        let failed = |why| Ok(Some(Judgement::helper_failed("checker", why)));
        let texts = match [input, answer, output].map(str::from_utf8) {
            [Ok(input), Ok(answer), Ok(output)] => [input, answer, output],
            [Ok(_), Ok(_), Err(_)] => return Ok(Some(Judgement::wrong("the output is not UTF-8"))),
            _ => return failed("it takes only UTF-8".to_owned()),
        };
        match self.helper.check(problem, texts)? {
            Reply::Value(outcome) => Ok(outcome.err().map(Judgement::wrong)),
            Reply::NotOffered => failed("it gave no answer".to_owned()),
            Reply::Failed(execution) => failed(execution.ending.to_string()),
        }
    }

    fn run_interactive(
        &mut self,
        case: &PreparedCase,
        invocation: Invocation,
        interactor: &Helper,
        files: &mut CaseFiles,
        mode: TalkMode,
    ) -> Result<(Execution, Judgement), ExecError> {
        let Solution::Program(solution) = &case.setup.solution else {
            return Err(io::Error::other("an interactor needs a program to talk to").into());
        };
        let answer: &[u8] =
            if let Expected::Output(answer) = &case.requirements.expected { answer } else { &[] };
        // It waits for as long as the solution may think, which must not count against it.
        let mut limits = case.setup.judging.rules().limits;
        limits.time = limits.time.saturating_add(invocation.limits.time.saturating_mul(2));
        let arguments = files.arguments(interactor, case, invocation.input, answer)?;
        let interaction = Interaction {
            solution,
            invocation,
            case_files: case.pair().and_then(|pair| pair.files.as_deref()),
            interactor: &interactor.program,
            interactor_args: &arguments,
            interactor_folder: files.folder().0,
            interactor_limits: limits,
            accepting_codes: if interactor.protocol == Protocol::Kattis { &[42] } else { &[0, 7] },
            dialogue: mode.dialogue,
            patience: mode.patience,
        };
        let ended = interact([&mut self.subject, &mut self.helper], &interaction)?;
        let report = files.report("interactor", interactor, case, ended.interactor)?;
        let (solution, ended_first) = (&ended.solution, ended.solution_ended_first);
        let mut judgement = judge_interaction(&case.requirements, solution, &report, ended_first);
        judgement.is_doubtful = ended.is_doubtful;
        if judgement.verdict == Verdict::Pass && interactor.protocol == Protocol::Testlib {
            let written = files.take("output", OUTPUT_LIMIT)?.unwrap_or_default();
            let result = Execution { stdout: written.into(), ..ended.solution.clone() };
            if !case.setup.judging.checkers().is_empty() {
                judgement = self.check(case, invocation.input, &result, files)?;
            } else if !result.stdout.is_empty() && !answer.trim_ascii().is_empty() {
                judgement = case.requirements.judge(&result);
            }
            return Ok((result, judgement));
        }
        Ok((ended.solution, judgement))
    }
}

//! One thread's means of making an input and judging the solution on it.

use std::sync::Arc;

use super::{StressError, StressTest, generator};
use crate::exec::Cancel;
use crate::judge::Expected;
use crate::model::{Ending, Invocation, Limits, Settings, Verdict};
use crate::project::{Setup, Solution};
use crate::run::{Evaluation, Executor, PreparedCase};
use crate::solver::{Recipe, Trace};
use crate::text::{Excerpt, SharedBytes, with_lf};

/// Where the right answers come from.
pub(crate) enum Reference {
    Solution(Solution),
    /// The registered solver's slow method, on the inputs that it can afford.
    SlowMethod,
    /// The interactor judges without an answer.
    None,
}

#[derive(Clone)]
pub(crate) struct Input {
    pub text: String,
    pub tokens: usize,
    pub(super) size: usize,
    /// Only a registered generator's choices are recorded. For any other input this is empty.
    pub(super) trace: Trace,
}

impl Input {
    pub(super) fn of_text(text: String) -> Self {
        Self { tokens: text.split_whitespace().count(), text, size: 0, trace: Trace::default() }
    }

    /// The lower its rank, the simpler an input is.
    pub(super) fn rank(&self) -> (usize, usize, usize, &[u64], &str) {
        (self.tokens, self.text.len(), self.trace.values.len(), &self.trace.values, &self.text)
    }
}

/// An input on which the solution fails.
pub(crate) struct Counterexample {
    pub input: Input,
    pub expected: String,
    pub case: PreparedCase,
    pub evaluation: Evaluation,
}

impl Counterexample {
    /// The way in which it fails: the verdict, and for a program that crashes its signal or exit code.
    pub(super) fn failure(&self) -> (Verdict, Option<Ending>) {
        let Evaluation { judgement, execution, .. } = &self.evaluation;
        let is_crash = judgement.verdict == Verdict::Crash && self.case.setup.is_program();
        (judgement.verdict, is_crash.then(|| execution.ending.clone()))
    }

    pub(super) fn record_dialogue(&mut self) {
        let mut executor = Executor::default();
        executor.records_dialogue = true;
        if let Ok(again) = executor.evaluate(&self.case) {
            self.evaluation.dialogue = again.dialogue;
        }
    }
}

pub(super) enum Trial {
    Passed,
    /// The reference cannot afford the input.
    Unanswered,
    Failed(Box<Counterexample>),
}

pub(super) struct Tester<'a> {
    test: &'a StressTest,
    executor: Executor,
}

impl<'a> Tester<'a> {
    pub fn new(test: &'a StressTest, cancel: &Cancel) -> Self {
        Self { test, executor: Executor::new(cancel) }
    }

    pub fn generate(&mut self, recipe: &Recipe) -> Result<Input, StressError> {
        let (Recipe::Random { size, .. } | Recipe::Replay { size, .. }) = recipe;
        let worker = &mut self.executor.helper;
        let (text, trace) = match (&self.test.generator, recipe) {
            (Some(program), Recipe::Random { seed, .. }) => {
                (generator::run(worker, program, *seed, *size)?, Trace::default())
            }
            _ => match worker.generate(&self.test.setup.problem, recipe)? {
                Ok(made) => made.ok_or(StressError::NoGenerator)?,
                Err(failure) => {
                    return Err(helper_failed("generator", failure.ending, &failure.stderr, None));
                }
            },
        };
        Ok(Input { size: *size, trace, ..Input::of_text(with_lf(text.into())) })
    }

    pub fn try_input(&mut self, input: &Input) -> Result<Trial, StressError> {
        let bytes = SharedBytes::from(input.text.clone());
        self.validate(&bytes, &input.text)?;
        let Some(expected) = self.answer(&bytes, &input.text)? else {
            return Ok(Trial::Unanswered);
        };
        let case = self.case(&self.test.setup, bytes, Expected::Output(expected.clone().into()));
        let evaluation = self.executor.evaluate(&case)?;
        let judgement = &evaluation.judgement;
        if let Some((role, cause)) = &judgement.helper_fault {
            return Err(helper_failed(role, cause, &[], Some(&input.text)));
        }
        match judgement.verdict {
            Verdict::Pass => Ok(Trial::Passed),
            Verdict::Invalid => Err(helper_failed("program", &judgement.message, &[], None)),
            _ => Ok(Trial::Failed(Box::new(Counterexample {
                input: input.clone(),
                expected,
                case,
                evaluation,
            }))),
        }
    }

    fn case(&self, setup: &Arc<Setup>, input: SharedBytes, expected: Expected) -> PreparedCase {
        PreparedCase {
            package: self.test.package.clone(),
            ..PreparedCase::new(setup, input, expected)
        }
    }

    fn validate(&mut self, input: &SharedBytes, text: &str) -> Result<(), StressError> {
        for (validator, flags) in &self.test.validators {
            let execution =
                validator.run(&mut self.executor.helper, input, flags, Limits::HELPER)?;
            if let Ending::NotRun(why) = &execution.ending {
                return Err(helper_failed("validator", why, &[], None));
            } else if !validator.accepts(&execution) {
                let cause = format!(
                    "its input is not valid, as the validator `{}` {}",
                    validator.name, execution.ending
                );
                return Err(helper_failed(
                    "generator",
                    cause,
                    &[&*execution.stderr, &execution.stdout].concat(),
                    Some(text),
                ));
            }
        }
        Ok(())
    }

    /// The right answer, unless the registered solver's slow method cannot afford the input.
    fn answer(&mut self, input: &SharedBytes, text: &str) -> Result<Option<String>, StressError> {
        let setup = &self.test.setup;
        // A reference is slow by design, and its limits are not what is being tested.
        let (settings, own) = setup.resolve(Settings::default());
        let limits = Limits::new(
            own.time.saturating_mul(10).max(Limits::HELPER.time),
            own.memory.max(Limits::HELPER.memory),
        );
        let invocation = Invocation::new(input, limits);
        let execution = match &self.test.reference {
            Reference::None => return Ok(Some(String::new())),
            Reference::SlowMethod => {
                self.executor.helper.reference((&setup.problem, invocation))?
            }
            Reference::Solution(reference) if setup.judging.interactor.is_none() => {
                self.executor.execute_reference(reference, invocation)?
            }
            Reference::Solution(reference) => {
                let mut setup = Setup { solution: reference.clone(), ..Setup::clone(setup) };
                setup.judging.checkers.clear();
                let case = PreparedCase {
                    limits,
                    ..self.case(&Arc::new(setup), input.clone(), Expected::Anything)
                };
                let Evaluation { execution, judgement, .. } = self.executor.evaluate(&case)?;
                if judgement.verdict != Verdict::Pass {
                    return Err(helper_failed(
                        "reference",
                        judgement.message,
                        &execution.stderr,
                        Some(text),
                    ));
                }
                execution
            }
        };
        let answer =
            if settings.keeps_cr() { execution.stdout.clone() } else { execution.stdout.with_lf() };
        let cause = match (&execution.ending, str::from_utf8(&answer)) {
            (Ending::NoAnswer(_), _) if matches!(self.test.reference, Reference::SlowMethod) => {
                return Ok(None);
            }
            (Ending::Exited(0), Ok(answer)) => return Ok(Some(answer.to_owned())),
            (Ending::Exited(0), Err(_)) => "its output is not UTF-8".to_owned(),
            (ending, _) => ending.to_string(),
        };
        Err(helper_failed("reference", cause, &execution.stderr, Some(text)))
    }
}

pub(super) fn helper_failed(
    role: &'static str,
    cause: impl ToString,
    printed: &[u8],
    input: Option<&str>,
) -> StressError {
    let input = input.map(|input| {
        format!("\non the input{}", Excerpt::ends_of(input.as_bytes(), 12, 0, 200).on_new_lines())
    });
    let context = Excerpt::of_log(printed).on_new_lines() + &input.unwrap_or_default();
    StressError::Helper { role, cause: cause.to_string(), context }
}

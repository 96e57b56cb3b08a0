//! One thread's means of making an input and judging the solution on it.

use std::sync::Arc;

use super::error::{StressError, helper_failed};
use super::find::{Counterexample, Input};
use super::generator;
use super::setup::{Reference, StressTest};
use crate::exec::Cancel;
use crate::judge::Expected;
use crate::model::{Ending, Invocation, Limits, Settings, Verdict};
use crate::project::Setup;
use crate::run::{Evaluation, Executor, PreparedCase};
use crate::solver::{Recipe, Trace};
use crate::text::SharedBytes;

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
        Ok(Input { size: *size, trace, ..Input::of_text(text.replace("\r\n", "\n")) })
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
            _ => {
                let found = Counterexample { input: input.clone(), expected, case, evaluation };
                Ok(Trial::Failed(Box::new(found)))
            }
        }
    }

    fn case(&self, setup: &Arc<Setup>, input: SharedBytes, expected: Expected) -> PreparedCase {
        let package = self.test.package.clone();
        PreparedCase { package, ..PreparedCase::new(setup, input, expected) }
    }

    fn validate(&mut self, input: &SharedBytes, text: &str) -> Result<(), StressError> {
        for validator in &self.test.validators {
            let execution = validator.run(&mut self.executor.helper, input, Limits::HELPER)?;
            let (name, ending) = (&validator.name, &execution.ending);
            if let Ending::NotRun(why) = ending {
                return Err(helper_failed("validator", why, &[], None));
            } else if !validator.accepts(&execution) {
                let cause = format!("its input is not valid, as the validator `{name}` {ending}");
                return Err(helper_failed(
                    "generator",
                    cause,
                    &execution.both_streams(),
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
                // It runs away from the solution, whose worker nothing else may grow.
                reference.execute(&mut self.executor.helper, invocation, None)?
            }
            Reference::Solution(reference) => {
                let mut setup = Setup { solution: reference.clone(), ..Setup::clone(setup) };
                setup.judging.drop_checkers();
                let mut case = self.case(&Arc::new(setup), input.clone(), Expected::Anything);
                case.limits = limits;
                let Evaluation { execution, judgement, .. } = self.executor.evaluate(&case)?;
                if judgement.verdict != Verdict::Pass {
                    let (cause, printed) = (judgement.message, &execution.stderr);
                    return Err(helper_failed("reference", cause, printed, Some(text)));
                }
                execution
            }
        };
        let answer = settings.line_ends().apply(&execution.stdout);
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

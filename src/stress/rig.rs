//! One thread's means of making an input and trying it.

use super::StressError;
use crate::exec::{Cancel, CommandLine, Execution, Job, Limits, Outcome, Program, Worker};
use crate::files;
use crate::judge::{Evidence, Expected, Standard, Verdict};
use crate::scenario::Settings;
use crate::setup::Setup;
use crate::solver::{Recipe, Trace};
use crate::text::{Excerpt, bytes_with_lf};

#[derive(Clone)]
pub(crate) struct Input {
    pub text: String,
    pub tokens: usize,
    pub(super) size: usize,
    /// Empty for an outside generator, whose choices are its own.
    pub(super) trace: Trace,
}

impl Input {
    /// Smaller is simpler.
    pub(super) fn rank(&self) -> (usize, usize, usize, &[u64]) {
        (self.tokens, self.text.len(), self.trace.values.len(), &self.trace.values)
    }
}

/// An input on which the solution fails.
pub(crate) struct Find {
    pub input: Input,
    pub expected: String,
    pub verdict: Verdict,
    pub message: String,
    pub evidence: Box<Evidence>,
}

pub(super) enum Trial {
    Agreed,
    /// The reference cannot afford the input.
    Unchecked,
    Failed(Box<Find>),
}

pub(super) struct Rig<'a> {
    setup: &'a Setup,
    /// Runs the solution, and nothing else that could grow it or die in it.
    subject: Worker,
    helper: Worker,
}

impl<'a> Rig<'a> {
    pub fn new(setup: &'a Setup, cancel: &Cancel) -> Self {
        Self { setup, subject: Worker::new(cancel), helper: Worker::new(cancel) }
    }

    pub fn generate(&mut self, recipe: &Recipe) -> Result<Input, StressError> {
        let (Recipe::Random { size, .. } | Recipe::Replay { size, .. }) = *recipe;
        let (text, trace) = match (&self.setup.generator, recipe) {
            (Some(command), Recipe::Random { seed, .. }) => {
                (self.run_generator(command, *seed, size)?, Trace::default())
            }
            _ => match self.helper.generate(&self.setup.name, recipe)? {
                Ok(made) => made.ok_or(StressError::NoGenerator)?,
                Err(failure) => {
                    return Err(helper_failed(
                        "generator",
                        failure.outcome,
                        &failure.printed,
                        None,
                    ));
                }
            },
        };
        let text = files::normalised(text);
        Ok(Input { tokens: text.split_whitespace().count(), text, size, trace })
    }

    fn run_generator(
        &mut self,
        command: &CommandLine,
        seed: u64,
        size: usize,
    ) -> Result<String, StressError> {
        let arguments = [seed.to_string().into(), size.to_string().into()];
        let finished = self.helper.run_command(command, &arguments, &[], Limits::HELPER)?;
        let cause = match (finished.succeeded(), String::from_utf8(finished.output)) {
            (true, Ok(text)) => return Ok(text),
            (true, Err(_)) => "wrote an input that is not UTF-8".to_owned(),
            (false, _) => finished.ending.to_string(),
        };
        Err(helper_failed(
            "generator",
            format_args!("`{command} {seed} {size}` {cause}"),
            &finished.errors,
            None,
        ))
    }

    pub fn try_input(&mut self, input: &Input) -> Result<Trial, StressError> {
        let Setup { name, program, checker, .. } = self.setup;
        let settings = self.setup.settings(Settings::default());
        let job = Job {
            problem: name,
            input: input.text.as_bytes(),
            limits: self.setup.limits(&settings),
        };
        let Some(expected) = self.answer(job, &input.text)? else { return Ok(Trial::Unchecked) };
        let Execution { outcome, printed, .. } = match program {
            Some(program) => self.subject.run_program(program, &input.text, job.limits)?,
            None => self.subject.solve(job)?,
        };
        let standard = Standard {
            input: &input.text,
            expected: Expected::Output(&expected),
            comparison: settings.comparison(),
            checker: checker.as_ref(),
        };
        let judgement = standard.judge(outcome, &mut self.helper)?;
        match judgement.verdict {
            Verdict::Pass => Ok(Trial::Agreed),
            Verdict::CheckerError => {
                let cause = judgement.message.trim_start_matches("the checker failed: ");
                Err(helper_failed("checker", cause, &[], Some(&input.text)))
            }
            verdict => {
                let evidence = Box::new(Evidence::gather(&standard, &judgement, &printed, false));
                let message = judgement.message;
                Ok(Trial::Failed(Box::new(Find {
                    input: input.clone(),
                    expected,
                    verdict,
                    message,
                    evidence,
                })))
            }
        }
    }

    /// The right answer, unless the registered reference cannot afford the input.
    fn answer(&mut self, job: Job, input: &str) -> Result<Option<String>, StressError> {
        // A reference is slow by design, and is not on trial.
        let time = job.limits.time.saturating_mul(10).max(Limits::HELPER.time);
        let job =
            Job { limits: Limits::new(time, job.limits.memory.max(Limits::HELPER.memory)), ..job };
        let execution = match (&self.setup.reference, &self.setup.program) {
            (Some(command), _) => self.helper.run_program(
                &Program { command: command.clone(), files: None },
                input,
                job.limits,
            )?,
            (None, Some(_)) => self.helper.solve(job)?,
            (None, None) => self.helper.reference(job)?,
        };
        let cause = match execution.outcome {
            Outcome::NoAnswer(_) => return Ok(None),
            Outcome::Answer(bytes) => match String::from_utf8(bytes_with_lf(bytes)) {
                Ok(answer) => return Ok(Some(answer)),
                Err(_) => "its output is not UTF-8".to_owned(),
            },
            failure => failure.to_string(),
        };
        Err(helper_failed("reference", cause, &execution.printed, Some(input)))
    }
}

fn helper_failed(
    role: &'static str,
    cause: impl ToString,
    printed: &[u8],
    input: Option<&str>,
) -> StressError {
    let input = input.map(|input| {
        format!("\non the input{}", Excerpt::start_of(input.as_bytes()).on_new_lines())
    });
    let context = Excerpt::of_log(printed).on_new_lines() + &input.unwrap_or_default();
    StressError::Helper { role, cause: cause.to_string(), context }
}

//! One thread's means of making an input and judging the solution on it.

use std::sync::Arc;
use std::time::Duration;

use super::error::{StressError, helper_failed};
use super::find::{Counterexample, Input};
use super::setup::{Reference, Source, StressTest};
use crate::compare::{Expected, Judgement};
use crate::contest::{case_of_texts, without_checkers};
use crate::exec::{Cancel, Program, Reply, Word, Worker};
use crate::model::{Ending, Invocation, Limits, Settings, Verdict};
use crate::project::{Judging, Setup, Solution};
use crate::run::{Evaluation, Executor, PreparedCase, Staging};
use crate::solver::{Recipe, Trace};
use crate::stress::spec::SMALL_SIZE;
use crate::text::{Excerpt, SharedBytes};

/// How long a reference may work on a spec's input. On one of a few items it gets a quarter of that.
const REFERENCE_TIME: Duration = Duration::from_secs(1);
pub(super) const FEW_ITEMS: usize = 100;

pub(super) enum Trial {
    /// Unless its answer was checked, only a crash or a limit would have been a failure.
    Passed {
        time: Duration,
        was_checked: bool,
    },
    Dropped(Dropped),
    Failed(Box<Counterexample>),
}

/// Why the solution has not been run on an input.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Dropped {
    Invalid,
    TooLargeForReference,
    ReferenceCrashed,
}

/// The right answer, if there is a reference to give one.
pub(super) type Answer = Option<String>;

pub(super) struct Tester<'a> {
    test: &'a StressTest,
    executor: Executor,
}

impl<'a> Tester<'a> {
    pub fn new(test: &'a StressTest, cancel: &Cancel) -> Self {
        Self { test, executor: Executor::new(cancel) }
    }

    pub fn generate(&mut self, recipe: &Recipe) -> Result<Input, StressError> {
        let (Recipe::Random { size, .. } | Recipe::Replay { size, .. }) = *recipe;
        let worker = &mut self.executor.helper;
        let (text, trace) = match (&self.test.source, recipe) {
            (Source::Generator(program), &Recipe::Random { seed, .. }) => {
                (run_generator(worker, program, seed, size)?, Trace::default())
            }
            _ => match worker.generate(&self.test.setup.problem, recipe)? {
                Reply::Value((text, trace)) => (text.replace("\r\n", "\n"), trace),
                Reply::NotOffered => return Err(StressError::NoGenerator),
                Reply::Failed(failure) => {
                    return Err(helper_failed("generator", failure.ending, &failure.stderr, None));
                }
            },
        };
        Ok(Input { size, trace, ..Input::of_text(text) })
    }

    pub fn try_input(&mut self, input: &Input) -> Result<Trial, StressError> {
        if !self.is_valid(&input.text)? {
            return Ok(Trial::Dropped(Dropped::Invalid));
        }
        match self.answer(input)? {
            Ok(answer) => self.judge(input, answer),
            Err(reason) => Ok(Trial::Dropped(reason)),
        }
    }

    /// Leaves out the reference, so that only a crash or a limit is a failure.
    pub fn try_alone(&mut self, input: &Input) -> Result<Trial, StressError> {
        if self.is_valid(&input.text)? {
            self.judge(input, None)
        } else {
            Ok(Trial::Dropped(Dropped::Invalid))
        }
    }

    pub fn judge(&mut self, input: &Input, answer: Answer) -> Result<Trial, StressError> {
        let mut setup = Arc::clone(&self.test.setup);
        if answer.is_none() && !setup.judging.is_comparison() {
            Arc::make_mut(&mut setup).judging = without_checkers(&setup.judging);
        }
        let expected = answer.clone().map_or(Expected::Anything, |it| Expected::Output(it.into()));
        let case = self.case(&setup, input.text.clone().into(), expected);
        let mut evaluation = self.executor.evaluate(&case)?;
        if matches!(self.test.reference, Reference::None)
            && answer.as_deref() == Some("")
            && matches!(setup.judging, Judging::Checkers { .. })
            && matches!(evaluation.judgement.verdict, Verdict::WrongAnswer | Verdict::CheckerError)
        {
            evaluation.judgement = self.judge_as_own_answer(&case, &evaluation)?;
        }
        let judgement = &evaluation.judgement;
        if let Some((role, cause)) = &judgement.helper_fault {
            return Err(helper_failed(role, cause, &[], Some(&input.text)));
        }
        match judgement.verdict {
            Verdict::Pass => {
                let time = evaluation.execution.usage.time;
                Ok(Trial::Passed { time, was_checked: answer.is_some() })
            }
            Verdict::Invalid => Err(helper_failed("program", &judgement.message, &[], None)),
            _ => {
                let found = Counterexample { input: input.clone(), answer, case, evaluation };
                Ok(Trial::Failed(Box::new(found)))
            }
        }
    }

    /// Whether there are checkers, and they accept both an empty output and a garbled one.
    pub fn accepts_anything(&mut self, input: &Input, answer: &str) -> Result<bool, StressError> {
        let case = self.case(&self.test.setup, input.text.clone().into(), Expected::Anything);
        Ok(self.executor.checkers_accept_anything(&case, answer.as_bytes())?)
    }

    /// Tells a wrong output from a checker that objects only to the empty answer.
    fn judge_as_own_answer(
        &mut self,
        case: &PreparedCase,
        evaluation: &Evaluation,
    ) -> Result<Judgement, StressError> {
        let case = self.case(&case.setup, case.input.clone(), Expected::Anything);
        let judgement = self.executor.judge_output(&case, evaluation.execution.stdout.clone())?;
        if judgement.verdict == Verdict::Pass { Err(StressError::NoAnswer) } else { Ok(judgement) }
    }

    fn case(&self, setup: &Arc<Setup>, input: SharedBytes, expected: Expected) -> PreparedCase {
        let staging = self.test.pair.clone().map_or(Staging::None, Staging::Pair);
        PreparedCase { staging, ..case_of_texts(setup, input, expected) }
    }

    /// A validator may know rules that a spec cannot state, so it only sifts a spec's inputs. An
    /// invalid input from anywhere else is an error.
    pub fn is_valid(&mut self, text: &str) -> Result<bool, StressError> {
        let is_of_spec = matches!(self.test.source, Source::Spec | Source::Guess(_));
        let invalid = |cause: String, printed: &[u8]| match self.test.source {
            Source::Given => {
                StressError::InvalidInput(cause + &Excerpt::of_log(printed).on_new_lines())
            }
            _ => helper_failed(
                "generator",
                format!("its input is not valid, as {cause}"),
                printed,
                Some(text),
            ),
        };
        if let Some(Err(error)) =
            self.test.spec.as_ref().filter(|_| !is_of_spec).map(|it| it.check(text))
        {
            return Err(invalid(error.to_string(), &[]));
        }
        for validator in &self.test.validators {
            let input = text.to_owned().into();
            let execution = validator.run(&mut self.executor.helper, &input, Limits::HELPER)?;
            let (name, ending) = (&validator.name, &execution.ending);
            if let Ending::NotRun(why) = ending {
                return Err(helper_failed("validator", why, &[], None));
            } else if !validator.accepts(&execution) {
                let cause = format!("the validator `{name}` {ending}");
                return if is_of_spec {
                    Ok(false)
                } else {
                    Err(invalid(cause, &execution.both_streams()))
                };
            }
        }
        Ok(true)
    }

    /// A reference is slow by design, and its limits are not what is being tested. But a spec knows
    /// nothing of what it can afford, and waiting for it would use up the search.
    fn reference_limits(&self, own: Limits, input: &Input) -> Limits {
        let time = match self.test.reference_start_up {
            Some(start_up) if input.items <= FEW_ITEMS => 2 * start_up + REFERENCE_TIME / 4,
            Some(start_up) => 2 * start_up + REFERENCE_TIME,
            None => own.time.saturating_mul(10).max(Limits::HELPER.time),
        };
        Limits::new(time, own.memory.max(Limits::HELPER.memory))
    }

    pub fn answer(&mut self, input: &Input) -> Result<Result<Answer, Dropped>, StressError> {
        let (test, setup, bytes) = (self.test, &self.test.setup, input.text.clone().into());
        let (settings, own) = setup.resolve(Settings::default());
        let limits = self.reference_limits(own, input);
        let invocation = Invocation::new(&bytes, limits);
        let mut objection = None;
        let execution = match &test.reference {
            // An interactor or a checker is given an empty answer.
            Reference::None => return Ok(Ok(test.checks_answers().then(String::new))),
            Reference::SlowMethod => {
                self.executor.helper.reference((&setup.problem, invocation))?
            }
            Reference::Solution(reference) if setup.judging.interactor().is_none() => {
                // It runs away from the solution, whose worker nothing else may grow.
                reference.execute(&mut self.executor.helper, invocation, None)?
            }
            Reference::Solution(reference) => {
                let mut setup =
                    Setup { solution: Solution::clone(reference), ..Setup::clone(setup) };
                setup.judging = without_checkers(&setup.judging);
                let mut case = self.case(&Arc::new(setup), bytes.clone(), Expected::Anything);
                case.limits = limits;
                let Evaluation { execution, judgement, .. } = self.executor.evaluate(&case)?;
                objection = (judgement.verdict != Verdict::Pass).then_some(judgement.message);
                execution
            }
        };
        let answer = settings.line_ends().apply(&execution.stdout);
        // An inferred spec may break the problem's rules, and a large input may overflow a stack.
        let may_crash = matches!(test.source, Source::Guess(_))
            || (test.reference_start_up.is_some() && input.size > SMALL_SIZE);
        let cause = match (&execution.ending, str::from_utf8(&answer), objection) {
            (Ending::NoAnswer(_), ..) if matches!(test.reference, Reference::SlowMethod) => {
                return Ok(Err(Dropped::TooLargeForReference));
            }
            (Ending::Limit(_), ..) if test.reference_start_up.is_some() => {
                return Ok(Err(Dropped::TooLargeForReference));
            }
            (Ending::Exited(0), Ok(answer), None) => return Ok(Ok(Some(answer.to_owned()))),
            (ending @ Ending::NotRun(_), ..) => ending.to_string(),
            _ if may_crash => return Ok(Err(Dropped::ReferenceCrashed)),
            (.., Some(objection)) => objection,
            (Ending::Exited(0), Err(_), _) => "its output is not UTF-8".to_owned(),
            (ending, ..) => ending.to_string(),
        };
        Err(helper_failed("reference", cause, &execution.stderr, Some(&input.text)))
    }
}

/// Calls an outside generator.
fn run_generator(
    worker: &mut Worker,
    generator: &Program,
    seed: u64,
    size: usize,
) -> Result<String, StressError> {
    let values = [seed.to_string(), size.to_string()];
    let fill = |text: &str| text.replace("{seed}", &values[0]).replace("{size}", &values[1]);
    let mut program = generator.clone();
    for word in &mut program.words {
        if let Word::Plain(text) = word
            && let Some(text) = text.to_str()
        {
            *word = fill(text).into();
        }
    }
    let (appended, shown) = if program.words == generator.words {
        (&values[..], format!("{} {seed} {size}", generator.name))
    } else {
        (&[][..], fill(&generator.name))
    };
    let execution =
        worker.run_helper(&program, appended, &SharedBytes::default(), Limits::HELPER)?;
    let text = execution.stdout.clone().without_bom().with_lf();
    let cause = match (&execution.ending, str::from_utf8(&text)) {
        (Ending::Exited(0), Ok(text)) => return Ok(text.to_owned()),
        (Ending::Exited(0), Err(_)) => format!("`{shown}` wrote an input that is not UTF-8"),
        (Ending::NotRun(why), _) => why.to_string(),
        (ending, _) => format!("`{shown}` {ending}"),
    };
    Err(helper_failed("generator", cause, &execution.stderr, None))
}

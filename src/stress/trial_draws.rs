//! Tries a generator and the validators on a few inputs, before the search relies on them.

use std::time::{Duration, Instant};

use super::error::{StressError, helper_failed};
use super::find::Input;
use super::search::seed_for;
use super::setup::{Source, StressTest};
use super::tester::Tester;
use crate::exec::{Cancel, Worker};
use crate::model::{Ending, Limits};
use crate::run::{Label, Sink};
use crate::solver::Recipe;
use crate::stress::spec::Draw;
use crate::text::SharedBytes;

const SEEDS: usize = 12;
const SIZE: usize = 20;

/// Learns which exit code each validator accepts with, and whether the generator uses its seed.
///
/// If the generator has only one input, this gives the error to report unless that input is a find.
pub(super) fn check(
    test: &mut StressTest,
    given: Option<&str>,
    sink: &mut dyn Sink,
) -> Result<Option<StressError>, StressError> {
    match test.source {
        Source::Registered if test.validators.is_empty() => Ok(None),
        Source::Registered | Source::Generator(_) => check_generator(test, sink),
        Source::Given => learn_valid_codes(test, given.unwrap_or_default()).map(|()| None),
        Source::Guess(_) => Ok(None),
        Source::Spec => check_spec(test).map(|()| None),
    }
}

/// Times the reference on the first small input that is valid.
fn check_spec(test: &mut StressTest) -> Result<(), StressError> {
    match first_valid_input(test)? {
        Some(input) => time_reference(test, &input)?,
        None => test.reference_start_up = Some(Duration::ZERO),
    }
    Ok(())
}

fn first_valid_input(test: &StressTest) -> Result<Option<Input>, StressError> {
    let Some(spec) = &test.spec else { return Ok(None) };
    let mut tester = Tester::new(test, &Cancel::default());
    for number in 0..SEEDS {
        let input =
            Input::of_spec(spec, Draw { seed: seed_for(test.seed, number), size: 1 + number })?;
        if tester.is_valid(&input.text)? {
            return Ok(Some(input));
        }
    }
    Ok(None)
}

/// Notes how long the reference takes on a small input that is valid.
pub(super) fn time_reference(test: &mut StressTest, input: &Input) -> Result<(), StressError> {
    learn_valid_codes(test, &input.text)?;
    let started = Instant::now();
    let _ = Tester::new(test, &Cancel::default()).answer(input)?;
    test.reference_start_up = Some(started.elapsed());
    Ok(())
}

fn check_generator(
    test: &mut StressTest,
    sink: &mut dyn Sink,
) -> Result<Option<StressError>, StressError> {
    let mut tester = Tester::new(test, &Cancel::default());
    let mut draw = |number, size| {
        let recipe = Recipe::Random { seed: seed_for(test.seed, number), size };
        tester.generate(&recipe).map(|input| input.text)
    };
    let first = draw(0, SIZE)?;
    let mut any_differs = |draws: Vec<(usize, usize)>| {
        for (number, size) in draws {
            if draw(number, size)? != first {
                return Ok(true);
            }
        }
        Ok::<_, StressError>(false)
    };
    let mut constant = None;
    if any_differs(vec![(0, SIZE)])? {
        let why = "the generator prints different inputs for the same seed, so this search cannot be repeated";
        sink.tell(Label::Warning, why);
    } else if any_differs((1..SEEDS).map(|number| (number, SIZE)).collect())? {
        // This is the usual case: the seed decides the input.
    } else if any_differs(vec![(1, 100), (2, 1)])? {
        let why =
            "the generator seems to print the same input for every seed, so only its size varies";
        sink.tell(Label::Warning, why);
    } else if first.trim().is_empty() {
        let cause = "it prints nothing; it should write an input to its standard output";
        return Err(helper_failed("generator", cause, &[], None));
    } else {
        let cause = "it prints the same input for every seed; it should use its first argument, or `{seed}` in its command, as its seed";
        constant = Some(helper_failed("generator", cause, &[], Some(&first)));
    }
    drop(tester);
    learn_valid_codes(test, &first).map(|()| constant)
}

fn learn_valid_codes(test: &mut StressTest, valid_input: &str) -> Result<(), StressError> {
    let (worker, input) = (&mut Worker::default(), SharedBytes::from(valid_input.to_owned()));
    for validator in test.validators.iter_mut().filter(|it| it.valid_code.is_none()) {
        if let Ending::Exited(code @ (0 | 42)) =
            validator.run(worker, &input, Limits::HELPER)?.ending
        {
            validator.valid_code = Some(code);
        }
    }
    Ok(())
}

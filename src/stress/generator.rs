//! Calls an outside generator, and checks that it is of any use before the search relies on it.

use std::ffi::OsString;

use super::search::seed_for;
use super::tester::{Tester, helper_failed};
use super::{StressError, StressEvent, StressTest};
use crate::exec::{Cancel, Program, Worker};
use crate::model::{Ending, Limits};
use crate::solver::Recipe;
use crate::text::SharedBytes;

const PLACEHOLDERS: [&str; 2] = ["{seed}", "{size}"];

pub(super) fn run(
    worker: &mut Worker,
    generator: &Program,
    seed: u64,
    size: usize,
) -> Result<String, StressError> {
    let values = [seed.to_string(), size.to_string()];
    let fill =
        |text: &str| text.replace(PLACEHOLDERS[0], &values[0]).replace(PLACEHOLDERS[1], &values[1]);
    let mut program = generator.clone();
    program.words = generator
        .words
        .iter()
        .map(|word| word.to_str().map_or(word.clone(), |word| OsString::from(fill(word))))
        .collect();
    let (appended, shown) = if program.words == generator.words {
        (&values[..], format!("{} {seed} {size}", generator.name))
    } else {
        (&[][..], fill(&generator.name))
    };
    let execution =
        worker.run_helper(&program, appended, &SharedBytes::default(), Limits::HELPER)?;
    let cause = match (
        &execution.ending,
        str::from_utf8(&execution.stdout.clone().without_bom().with_lf()),
    ) {
        (Ending::Exited(0), Ok(text)) => return Ok(text.to_owned()),
        (Ending::Exited(0), Err(_)) => format!("`{shown}` wrote an input that is not UTF-8"),
        (Ending::NotRun(why), _) => why.to_string(),
        (ending, _) => format!("`{shown}` {ending}"),
    };
    Err(helper_failed("generator", cause, &execution.stderr, None))
}

/// Learns which exit code each validator accepts with, and tries the generator on a few seeds.
///
/// If the generator has only one input, this gives the error to report unless that input is a find.
pub(super) fn check(
    test: &mut StressTest,
    emit: &mut dyn FnMut(StressEvent),
) -> Result<Option<StressError>, StressError> {
    const SEEDS: usize = 12;
    if test.generator.is_none() && test.validators.is_empty() {
        return Ok(None);
    }
    let mut tester = Tester::new(test, &Cancel::default());
    let mut draw = |number, size| {
        tester
            .generate(&Recipe::Random { seed: seed_for(test.seed, number), size })
            .map(|input| input.text)
    };
    let first = draw(0, 20)?;
    let mut differs = |draws: &mut dyn Iterator<Item = (usize, usize)>| {
        draws
            .map(|(number, size)| draw(number, size))
            .find(|text| text.as_ref().ok() != Some(&first))
            .transpose()
            .map(|other| other.is_some())
    };
    let mut constant = None;
    if differs(&mut [(0, 20)].into_iter())? {
        emit(StressEvent::Warning(
            "the generator prints different inputs for the same seed, so this search cannot be repeated",
        ));
    } else if differs(&mut (1..SEEDS).map(|number| (number, 20)))? {
        // This is the usual case: the seed decides the input.
    } else if differs(&mut [(1, 100), (2, 1)].into_iter())? {
        emit(StressEvent::Warning(
            "the generator seems to print the same input for every seed, so only its size varies",
        ));
    } else if first.trim().is_empty() {
        return Err(helper_failed(
            "generator",
            "it prints nothing; it should write an input to its standard output",
            &[],
            None,
        ));
    } else {
        let cause = "it prints the same input for every seed; it should use its first argument, or `{seed}` in its command, as its seed";
        constant = Some(helper_failed("generator", cause, &[], Some(&first)));
    }
    drop(tester);

    let (worker, input) = (&mut Worker::default(), SharedBytes::from(first));
    for (validator, flags) in test.validators.iter_mut().filter(|(it, _)| it.valid_code.is_none()) {
        if let Ending::Exited(code @ (0 | 42)) =
            validator.run(worker, &input, flags, Limits::HELPER)?.ending
        {
            validator.valid_code = Some(code);
        }
    }
    Ok(constant)
}

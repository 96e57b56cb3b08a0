//! Holds a search's spec and its programs to the problem's samples, and guesses a spec if there is none.

use super::error::{StressError, helper_failed};
use super::find::{Find, Input, Origin};
use super::report;
use super::save::CAVEAT;
use super::schedule::Stage;
use super::setup::{Reference, Source, StressTest};
use super::tester::{Tester, Trial};
use super::trial_draws::time_reference;
use crate::contest::package::{Kind, Package, Test};
use crate::exec::Cancel;
use crate::model::{Case, Expectation, LineEnds};
use crate::report::Layout;
use crate::report::formats::Console;
use crate::run::RunError;
use crate::stress::spec::{Fit, Spec};
use crate::text::{Excerpt, counted, visible};

/// An input of more bytes than this is too long for a statement to print.
pub(super) const LONGEST_SAMPLE: usize = 10_000;
/// Loose tests may be many, and all count as samples. Only so many are run.
const MOST_RUN: usize = 20;

/// A test that is run before the search.
pub(super) struct Sample {
    name: String,
    input: Input,
    answer: String,
}

pub(super) enum SampleResult {
    Passed,
    Failed(Box<Find>),
    /// The solution and the reference agree, and so a search may find nothing, but both are wrong.
    BothWrong(StressError),
}

/// Notes the samples to run. A spec that refuses one describes some other problem, so it is refused.
pub(super) fn use_samples(test: &mut StressTest, package: &Package) -> Result<(), RunError> {
    // A package's other tests may be far larger than the user means to search.
    let is_sample = |own: &&Test| package.is_sample(own) || !package.is_from_contest();
    // A scenario may be an earlier find, and has settings of its own, so it is left to `run`.
    let is_runnable = package.kind != Kind::Scenarios
        && package.judging.interactor.is_none()
        && test.setup.judging.interactor().is_none();
    for sample in package.tests.iter().filter(is_sample) {
        let Some(input) = input_of(sample)? else { continue };
        if let Some(Err(breach)) = test.spec.as_ref().map(|spec| spec.check(&input)) {
            return Err(RunError::Unusable(format!(
                "{} should be a valid input, but {breach}\ngive the statement's format and bounds, and `--size` to keep the inputs small; `--ignore-samples` searches by this spec all the same",
                visible(&sample.name())
            )));
        }
        if is_runnable
            && input.len() <= LONGEST_SAMPLE
            && test.samples.len() < MOST_RUN
            && let Ok(Case { expectation: Expectation::Output(answer), .. }) =
                sample.case.as_deref()
            && let Ok(answer) = answer.read(LineEnds::Lf)
            && !answer.trim_ascii().is_empty()
        {
            let answer = String::from_utf8_lossy(&answer).into_owned();
            test.samples.push(Sample { name: sample.name(), input: Input::of_text(input), answer });
        }
    }
    Ok(())
}

/// Holds the solution, the reference and any checker to the samples' answers.
pub(super) fn run(test: &StressTest) -> Result<SampleResult, StressError> {
    let (mut tester, mut result) = (Tester::new(test, &Cancel::default()), SampleResult::Passed);
    let mut accepts_anything = !test.samples.is_empty();
    // A difference in the decimals is for the search to report, with the flag that allows it.
    let failure = |trial| match trial {
        Trial::Failed(found) if found.missing_tolerance().is_none() => Some(found),
        _ => None,
    };
    for Sample { name, input, answer } in &test.samples {
        accepts_anything = accepts_anything && tester.accepts_anything(input, answer)?;
        let against_sample = failure(tester.judge(input, Some(answer.clone()))?);
        let against_reference = match test.reference {
            Reference::None => None,
            _ => Some(tester.try_input(input)?),
        };
        let wrong_reference = StressError::WrongOnSample(visible(name).into_owned());
        match (against_sample, against_reference) {
            (Some(_), Some(Trial::Passed { .. })) => {
                result = SampleResult::BothWrong(wrong_reference)
            }
            (Some(found), _) => {
                let find = Find::new(*found, Stage::Generated, Origin::Sample(name.clone()));
                return Ok(SampleResult::Failed(find.into()));
            }
            (None, trial) => trial.and_then(failure).map_or(Ok(()), |_| Err(wrong_reference))?,
        }
    }
    if accepts_anything {
        let cause = "it accepts an empty output and a garbled one on every sample; a checker gives its verdict by its exit code, or by its `--checker-protocol`";
        return Err(helper_failed("checker", cause, &[], None));
    }
    Ok(result)
}

pub(super) fn infer_spec(
    test: &mut StressTest,
    package: &Package,
    console: &mut Console,
    layout: &Layout,
) -> Result<(), RunError> {
    let inputs = package.tests.iter().map(input_of).collect::<Result<Vec<_>, _>>()?;
    let texts = Vec::from_iter(inputs.iter().flatten().map(String::as_str));
    let Some(smallest) = texts.iter().min_by_key(|it| it.len()) else {
        let why = "has no input to infer a spec from; give `--spec` or `--generator`";
        return Err(RunError::Refused(format!("{package} {why}")));
    };
    // A reference that fails on a real test is at fault, whatever the spec.
    let timed = time_reference(test, &Input::of_text((*smallest).to_owned()));
    timed.map_err(|error| RunError::Unusable(error.to_string()))?;
    // Only a validator can tell what else holds, once the tests' relations are given up.
    let fits = [Fit::Exact, Fit::Close, Fit::Wide, Fit::Loose];
    let specs = Spec::infer(&texts, if test.validators.is_empty() { &fits[..3] } else { &fits });
    let Some((_, shown)) = specs.iter().find(|(fit, _)| *fit == Fit::Close) else {
        let sketch = Excerpt::whole(Spec::sketch(smallest).as_bytes()).on_new_lines();
        return Err(RunError::Refused(format!(
            "no spec could be inferred from {}; this one describes the first lines of one, to correct and give to `--spec`:{sketch}",
            counted(texts.len(), "test")
        )));
    };
    console.show(&report::spec(shown.text(), texts.len(), layout))?;
    test.source = Source::Guess(specs);
    Ok(())
}

/// `None` if the test has no input yet, or one that is empty or may be invalid.
fn input_of(test: &Test) -> Result<Option<String>, RunError> {
    let Ok(case) = &test.case else { return Ok(None) };
    let is_unchecked_find = case.description.as_ref().is_some_and(|it| it.ends_with(CAVEAT));
    // A search gives no arguments, and a program that gets some may read another kind of input.
    let has_own_args = case.pair().is_none() && case.args.is_some();
    if is_unchecked_find || has_own_args || !test.claims_valid_input() {
        return Ok(None);
    }
    let unreadable = |error| RunError::Unusable(format!("{}:{error}", test.file));
    let input = case.input.read(LineEnds::Lf).map_err(unreadable)?;
    Ok(Some(String::from_utf8_lossy(&input).into_owned()).filter(|it| !it.trim().is_empty()))
}

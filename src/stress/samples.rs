//! Holds the user's spec to a problem's samples, or takes a spec from its tests if there is none.

use super::find::Input;
use super::report;
use super::save::CAVEAT;
use super::setup::{Source, StressTest};
use super::trial_draws::time_reference;
use crate::contest::package::{Package, Test};
use crate::model::LineEnds;
use crate::report::Layout;
use crate::report::formats::Console;
use crate::run::RunError;
use crate::stress::spec::{Fit, Spec};
use crate::text::{Excerpt, counted, visible};

/// A spec that refuses a sample describes some other problem, so a search by it would prove nothing.
pub(super) fn check_spec(spec: &Spec, package: &Package) -> Result<(), RunError> {
    // A package's other tests may be far larger than the user means to search.
    let samples =
        package.tests.iter().filter(|it| package.is_sample(it) || !package.is_from_contest());
    for sample in samples {
        if let Some(Err(breach)) = input_of(sample)?.map(|input| spec.check(&input)) {
            return Err(RunError::Unusable(format!(
                "{} should be a valid input, but {breach}\ngive the statement's format and bounds, and `--size` to keep the inputs small; `--ignore-samples` searches by this spec all the same",
                visible(&sample.name())
            )));
        }
    }
    Ok(())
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
    if is_unchecked_find || !test.claims_valid_input() {
        return Ok(None);
    }
    let unreadable = |error| RunError::Unusable(format!("{}:{error}", test.file));
    let input = case.input.read(LineEnds::Lf).map_err(unreadable)?;
    Ok(Some(String::from_utf8_lossy(&input).into_owned()).filter(|it| !it.trim().is_empty()))
}

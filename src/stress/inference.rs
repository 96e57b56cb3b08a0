//! Takes a spec from a problem's tests, when the user has written none.

use super::error::StressError;
use super::find::Input;
use super::report;
use super::search::seed_for;
use super::setup::{Source, StressTest};
use super::tester::Tester;
use super::trial_draws::time_reference;
use crate::contest::package::Package;
use crate::exec::Cancel;
use crate::model::LineEnds;
use crate::report::Layout;
use crate::report::formats::Console;
use crate::run::RunError;
use crate::solver::Recipe;
use crate::stress::spec::{Fit, Spec};
use crate::text::{Excerpt, SharedBytes, counted};

/// A guess is tried on this many inputs, and is taken at once if the reference solves most of them.
const TRIAL_INPUTS: usize = 8;

pub(super) fn infer_spec(
    test: &mut StressTest,
    package: &Package,
    console: &mut Console,
    layout: &Layout,
) -> Result<(), RunError> {
    let inputs = inputs_of(package)?;
    let texts = Vec::from_iter(inputs.iter().map(|it| String::from_utf8_lossy(it)));
    let texts = Vec::from_iter(texts.iter().map(|it| &**it).filter(|it| !it.trim().is_empty()));
    let Some(smallest) = texts.iter().min_by_key(|it| it.len()) else {
        let why = "has no input to infer a spec from; give `--spec` or `--generator`";
        return Err(RunError::Refused(format!("{package} {why}")));
    };
    let unusable = |error: StressError| RunError::Unusable(error.to_string());
    // A reference that fails on a real test is at fault, whatever the spec.
    time_reference(test, &Input::of_text((*smallest).to_owned())).map_err(unusable)?;
    (test.source, test.is_spec_inferred) = (Source::Spec, true);
    let mut best: Option<(usize, Spec)> = None;
    for (_, spec) in Spec::infer(&texts, &[Fit::Close]) {
        test.spec = Some(spec);
        let solved = inputs_solved(test).map_err(unusable)?;
        if best.as_ref().is_none_or(|(most, _)| solved > 2 * most) {
            best = test.spec.take().map(|spec| (solved, spec));
        }
        if 2 * solved >= TRIAL_INPUTS {
            break;
        }
    }
    let Some((_, spec)) = best else {
        let sketch = Excerpt::whole(Spec::sketch(smallest).as_bytes()).on_new_lines();
        return Err(RunError::Refused(format!(
            "no spec could be inferred from {}; this one describes the first lines of one, to correct and give to `--spec`:{sketch}",
            counted(texts.len(), "test")
        )));
    };
    Ok(console.show(&report::spec(test.spec.insert(spec).text(), texts.len(), layout))?)
}

fn inputs_of(package: &Package) -> Result<Vec<SharedBytes>, RunError> {
    let mut inputs = Vec::new();
    for test in package.tests.iter().filter(|it| it.claims_valid_input()) {
        if let Ok(case) = &test.case {
            let unreadable = |error| RunError::Unusable(format!("{}:{error}", test.file));
            inputs.push(case.input.read(LineEnds::Lf).map_err(unreadable)?);
        }
    }
    Ok(inputs)
}

/// A program that is given an input of the wrong form often crashes, which tells a bad guess.
fn inputs_solved(test: &StressTest) -> Result<usize, StressError> {
    let (mut tester, mut solved) = (Tester::new(test, &Cancel::default()), 0);
    for number in 0..TRIAL_INPUTS {
        let recipe = Recipe::Random { seed: seed_for(0, number), size: 7 };
        match tester.generate(&recipe).and_then(|input| tester.prepare(&input)) {
            Ok(prepared) => solved += usize::from(prepared.is_ok()),
            Err(StressError::Spec(_)) => return Ok(0),
            Err(error) => return Err(error),
        }
        if 2 * solved >= TRIAL_INPUTS {
            break;
        }
    }
    Ok(solved)
}

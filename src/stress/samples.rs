//! Takes a spec from a problem's tests, when the user has written none.

use super::find::Input;
use super::report;
use super::setup::{Source, StressTest};
use super::trial_draws::time_reference;
use crate::contest::package::Package;
use crate::model::LineEnds;
use crate::report::Layout;
use crate::report::formats::Console;
use crate::run::RunError;
use crate::stress::spec::{Fit, Spec};
use crate::text::{Excerpt, SharedBytes, counted};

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

//! Prints one input of a spec.

use crate::run::{Event, Outcome, RunError, Runner};
use crate::scenario::CONFIG_FILE;
use crate::stress::spec::{Draw, Spec};
use crate::text::quoted;

pub(crate) struct GenerateOptions<'a> {
    /// Its spec is used, unless a flag gives one.
    pub problem: Option<&'a str>,
    pub draw: Draw,
}

pub(crate) fn generate(
    runner: &mut Runner,
    options: &GenerateOptions,
) -> Result<Outcome, RunError> {
    let (project, name) = (runner.project, options.problem.unwrap_or_default());
    let Some(source) = project.problem_or_new(name).inputs.spec else {
        let lacks_spec = format!("problem {} has no `spec` in {CONFIG_FILE}", quoted(name));
        return Err(RunError::Refused(if project.knows(name) {
            lacks_spec
        } else {
            project.unknown(name)
        }));
    };
    let input = Spec::load(&source)?.generate(options.draw);
    let input = input.map_err(|error| RunError::Refused(error.to_string()))?;
    runner.sink.event(&Event::Answer(&input.into())).map(|()| Outcome::Success)
}

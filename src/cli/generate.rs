//! `casebook generate`.

use super::contest_flags::{size, spec};
use super::context::Context;
use crate::model::SpecSource;
use crate::project::{InputTools, Overrides};
use crate::report::formats::Console;
use crate::run::{Outcome, RunError};
use crate::scenario::CONFIG_FILE;
use crate::stress::spec::{Draw, Spec};
use crate::text::quoted;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A problem that has a `spec` in casebook.toml
    #[arg(required_unless_present = "spec", conflicts_with = "spec")]
    problem: Option<String>,
    /// What an input looks like, such as 'n=1..100; list(n, 1..1e9)'
    #[arg(long, value_name = "TEXT|FILE", value_parser = spec, allow_hyphen_values = true)]
    spec: Option<SpecSource>,
    /// The same seed and size give the same input [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// From 1 to 100, at which the input reaches the spec's limits
    #[arg(long, value_name = "N", value_parser = size(), default_value = "30")]
    size: usize,
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Outcome, RunError> {
    let draw = Draw { seed: args.seed.unwrap_or_else(|| fastrand::u64(..)), size: args.size };
    let inputs = InputTools { spec: args.spec.clone(), ..InputTools::default() };
    let project = context.project(Overrides { inputs, ..Overrides::default() })?;
    let name = args.problem.as_deref().unwrap_or_default();
    let Some(source) = project.problem_or_new(name).inputs.spec else {
        let lacks_spec = format!("problem {} has no `spec` in {CONFIG_FILE}", quoted(name));
        let why = if project.knows(name) { lacks_spec } else { project.unknown(name) };
        return Err(RunError::Refused(why));
    };
    let input = Spec::load(&source)?.generate(draw);
    let input = input.map_err(|error| RunError::Refused(error.to_string()))?;
    Console::show_answer(&input.into())?;
    Ok(Outcome::Success)
}

//! `casebook generate`.

use super::context::Context;
use super::flags::{size, spec};
use super::session::{Needs, Session};
use crate::model::SpecSource;
use crate::project::{InputTools, Overrides};
use crate::run::{Outcome, RunError};
use crate::stress::spec::Draw;
use crate::stress::{GenerateOptions, generate};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A problem that has a `spec` in casebook.toml
    #[arg(required_unless_present = "spec")]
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
    let options = GenerateOptions { problem: args.problem.as_deref(), draw };
    let inputs = InputTools { spec: args.spec.clone(), ..InputTools::default() };
    let overrides = Overrides { inputs, ..Overrides::default() };
    let session = Session { overrides, needs: Needs::Config, ..Session::default() };
    session.run(context, |runner| generate(runner, &options))
}

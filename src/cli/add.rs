//! `casebook add`.

use super::context::{BuildOutput, Context};
use super::new_scenario::{AddOptions, add};
use super::run;
use crate::exec::CommandLine;
use crate::project::Overrides;
use crate::run::{Outcome, RunError};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The problem's name, as `list` shows it
    problem: String,
    /// The file's name within scenarios/PROBLEM [default: the next free number]
    name: Option<String>,
    /// The expected output [default: asked for; with a piped input, the solver's answer]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    expected: Option<String>,
    /// Give the case this argument
    #[arg(long = "arg", value_name = "WORD", allow_hyphen_values = true)]
    args: Vec<String>,
    /// Solve it with this command or source file
    #[arg(long, value_name = "CMD")]
    program: Option<CommandLine>,
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Outcome, RunError> {
    let options = AddOptions {
        problem: &args.problem,
        name: args.name.as_deref(),
        expected: args.expected.as_deref(),
        args: &args.args,
    };
    let project = context.project_with_solvers(Overrides::of_program(&args.program))?;
    let builder = context.builder(&project, 1, BuildOutput::Hidden);
    let path = add(&builder, &mut context.console(), &options)?;
    run::main(&run::Args::for_file(path, args.program.clone()), context)
}

//! `casebook completions`.

use clap::builder::PossibleValuesParser;
use clap_complete::Shell;

use super::{Context, Error, Status, command};
use crate::report::print;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The shell to write the script for
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Status, Error> {
    // The script holds the names as they are, so only those that no shell reads as code are offered.
    let is_plain = |name: &String| name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    let names: Vec<String> =
        context.registry.problems().map(|problem| problem.name.clone()).filter(is_plain).collect();
    let offer = |arg: clap::Arg| {
        if arg.get_id() == "problem" && !names.is_empty() {
            arg.value_parser(PossibleValuesParser::new(names.clone()))
        } else {
            arg
        }
    };
    let mut command = command().mut_subcommands(|subcommand| subcommand.mut_args(offer));
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, super::own_executable::name(), &mut script);
    print(script)?;
    Ok(Status::Success)
}

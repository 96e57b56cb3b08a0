//! `casebook completions`.

use clap::builder::PossibleValuesParser;
use clap_complete::Shell;

use crate::project::own_executable::own_name;
use crate::solver::Registry;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The shell to write the script for
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(super) fn script(args: &Args, command: clap::Command, registry: &Registry) -> Vec<u8> {
    // The script holds the names as they are, so only those that no shell reads as code are offered.
    let is_plain = |name: &String| name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    let names: Vec<String> =
        registry.problems().map(|problem| problem.name.clone()).filter(is_plain).collect();
    let offer = |arg: clap::Arg| {
        if arg.get_id() == "problem" && !names.is_empty() {
            arg.value_parser(PossibleValuesParser::new(names.clone()))
        } else {
            arg
        }
    };
    let mut command = command.mut_subcommands(|subcommand| subcommand.mut_args(offer));
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, own_name(), &mut script);
    script
}

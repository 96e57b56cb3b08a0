//! The command line: one file for each subcommand.

mod completions;
mod error;
mod flags;
mod harness;
mod import;
mod list;
mod run;
mod solve;
mod stress;
mod watch;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub(crate) use harness::test_main;

use crate::report::{Colour, Format, print, tell};
use crate::solver::Registry;
use error::{Error, Status};

/// Runs scenario files against solvers and programs, and shows what differs
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "\
Exit codes: 0 nothing failed; 1 a case failed or an input was rejected; 2 bad usage, or the run \
cannot be trusted."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        ignore_case = true,
        display_order = 900
    )]
    color: Colour,
}

#[derive(Subcommand)]
enum Command {
    /// Run the scenarios under some paths
    Run(run::Args),
    /// Solve one input and print the answer
    Solve(solve::Args),
    /// Show the problems, or one problem's input format
    List(list::Args),
    /// Turn another tool's tests into scenarios
    Import(import::Args),
    /// Search for the smallest input that breaks a solution
    Stress(stress::Args),
    /// Print the JSON Schema of a scenario file
    Schema,
    /// Print a completion script for a shell
    Completions(completions::Args),
}

/// What every subcommand needs.
struct Context<'a> {
    registry: &'a Registry,
    /// The name that this executable was started by.
    name: String,
    colour: Colour,
    format: Format,
}

impl Context<'_> {
    fn tell(&self, label: &str, message: impl std::fmt::Display) {
        tell(label, &message.to_string(), self.colour, self.format);
    }
}

fn command(name: &str) -> clap::Command {
    Cli::command().name(name.to_owned())
}

pub(crate) fn main(registry: &Registry) -> ExitCode {
    let started_as = std::env::args_os().next().unwrap_or_default();
    let name =
        Path::new(&started_as).file_name().and_then(|name| name.to_str()).unwrap_or("casebook");
    let cli =
        Cli::from_arg_matches(&command(name).get_matches()).unwrap_or_else(|error| error.exit());
    let format = if let Command::Run(args) = &cli.command { args.format } else { Format::Human };
    let context = Context { registry, name: name.to_owned(), colour: cli.color, format };
    let status = match cli.command {
        Command::Run(args) if args.watch => watch::main(&args, &context),
        Command::Run(args) => run::main(&args, &context),
        Command::Solve(args) => solve::main(&args, &context),
        Command::List(args) => list::main(&args, &context),
        Command::Import(args) => import::main(&args, &context),
        Command::Stress(args) => stress::main(&args, &context),
        Command::Schema => schema(),
        Command::Completions(args) => completions::main(&args, &context),
    };
    error::exit_code(status, &context)
}

fn schema() -> Result<Status, Error> {
    print(format!("{:#}\n", crate::scenario::schema()))?;
    Ok(Status::Success)
}

//! The command line: one file for each subcommand, and a few that they share.

mod add;
mod answering;
mod completions;
mod error;
mod flags;
mod import;
mod judge;
mod list;
mod own_executable;
mod pipeline;
mod review;
mod run;
mod solve;
mod stress;
mod verify;
mod watch;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand};
use error::{Error, Status};

use crate::project::{BuildNotice, Builder, Overrides, Project};
use crate::report::{Colour, Format, print, tell};
use crate::solver::Registry;
use crate::sys::{self, OnInterrupt};
use crate::text::Excerpt;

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
        value_parser = flags::one_of(Colour::NAMED),
        display_order = 900
    )]
    color: Colour,
}

#[derive(Subcommand)]
enum Command {
    /// Run the scenarios
    Run(run::Args),
    /// Add a scenario, and run it
    Add(add::Args),
    /// Solve one input and print the answer
    Solve(solve::Args),
    /// Judge source files on a folder of tests or a contest package
    Judge(judge::Args),
    /// Check that a contest package's inputs are valid and its solutions meet their labels
    Verify(verify::Args),
    /// Show the problems, or one problem's input format
    List(list::Args),
    /// Search for the smallest input that breaks a solution
    Stress(stress::Args),
    /// Turn another tool's tests into scenarios
    Import(import::Args),
    /// Print the JSON Schema of a scenario file
    Schema,
    /// Print a completion script for a shell
    Completions(completions::Args),
}

/// What every subcommand needs.
struct Context<'a> {
    registry: &'a Registry,
    colour: Colour,
    format: Format,
}

impl Context<'_> {
    fn tell(&self, label: &str, message: impl std::fmt::Display) {
        tell(label, &message.to_string(), self.colour, self.format);
    }

    /// Reports that a solution has failed.
    fn failure(&self, message: impl std::fmt::Display) -> Status {
        self.tell("error", message);
        Status::Failed
    }

    /// The words that start this executable, for a command that the user can paste.
    fn command(&self) -> String {
        own_executable::command()
    }

    fn project(&self, flags: Overrides) -> Result<Project, Error> {
        let project = Project::load(self.registry, flags)?;
        project.warnings.iter().for_each(|warning| self.tell("warning", warning));
        Ok(project)
    }

    /// It says what it is building to anyone who is watching.
    fn builder(&self, project: &Project, jobs: usize, show_output: bool) -> Builder {
        let (colour, format) = (self.colour, self.format);
        Builder::new(project, jobs, move |notice| match notice {
            BuildNotice::Started(what) if std::io::stderr().is_terminal() => {
                tell("building", what, colour, format)
            }
            BuildNotice::Output(what, output) if show_output && !output.trim_ascii().is_empty() => {
                tell(
                    "built",
                    &format!("{what}{}", Excerpt::whole(output).on_new_lines()),
                    colour,
                    format,
                );
            }
            _ => {}
        })
    }
}

fn command() -> clap::Command {
    Cli::command().name(own_executable::name())
}

/// Help and usage errors are printed before the arguments have been read, so `--color` is looked for first.
fn colour_for_help() -> ColorChoice {
    let words: Vec<String> =
        std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let value = |at: usize| {
        if words[at] == "--color" {
            words.get(at + 1).map(String::as_str)
        } else {
            words[at].strip_prefix("--color=")
        }
    };
    match (0..words.len()).rev().find_map(value).and_then(|when| when.parse().ok()) {
        Some(Colour::Always) => ColorChoice::Always,
        Some(Colour::Never) => ColorChoice::Never,
        _ => ColorChoice::Auto,
    }
}

pub(crate) fn main(registry: &Registry) -> ExitCode {
    let matches = command().color(colour_for_help()).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let (format, on_interrupt) = match &cli.command {
        Command::Run(args) => (args.format, OnInterrupt::Finish),
        Command::Judge(args) => (args.format, OnInterrupt::Finish),
        Command::Verify(args) => (args.format, OnInterrupt::Finish),
        Command::Stress(_) => (Format::Human, OnInterrupt::Finish),
        _ => (Format::Human, OnInterrupt::Exit),
    };
    let context = Context { registry, colour: cli.color, format };
    let status = sys::handle_signals(on_interrupt)
        .map_err(|error| Error::Exec(error.into()))
        .and_then(|()| match cli.command {
            Command::Run(args) => run::main(&args, &context),
            Command::Add(args) => add::main(&args, &context),
            Command::Solve(args) => solve::main(&args, &context),
            Command::Judge(args) => judge::main(&args, &context),
            Command::Verify(args) => verify::main(&args, &context),
            Command::List(args) => list::main(&args, &context),
            Command::Import(args) => import::main(&args, &context),
            Command::Stress(args) => stress::main(&args, &context),
            Command::Schema => {
                Ok(print(format!("{:#}\n", crate::scenario::schema())).map(|()| Status::Success)?)
            }
            Command::Completions(args) => completions::main(&args, &context),
        });
    error::exit_code(status, &context)
}

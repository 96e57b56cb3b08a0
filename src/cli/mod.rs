//! The command line. Each subcommand's file turns its flags into options, and calls one function.

mod add;
mod answer;
mod completions;
mod contest_flags;
mod context;
mod flags;
mod generate;
mod import;
mod judge;
mod list;
mod run;
mod sandbox_flags;
mod solve;
mod stress;
mod verify;

use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand};
use context::Context;

use crate::contest::report::MarksFormat;
use crate::exec::serve_if_worker;
use crate::project::own_executable::own_name;
use crate::report::formats::Format;
use crate::report::{Colour, Notifier, print};
use crate::run::{Label, Outcome, RunError};
use crate::solver::Registry;
use crate::sys::{self, OnInterrupt, interruption};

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
        hide_short_help = true,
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
    Stress(Box<stress::Args>),
    /// Print an input that follows a spec
    Generate(generate::Args),
    /// Turn another tool's tests into scenarios
    Import(import::Args),
    /// Print the JSON Schema of a scenario file
    Schema,
    /// Print a completion script for a shell
    Completions(completions::Args),
}

/// The flags that `-h` shows, for each subcommand that has others which are rarely needed.
const EVERYDAY_FLAGS: [(&str, &[&str]); 4] = [
    ("run", &["bless", "review", "watch", "failed", "filter", "shard", "junit", "program"]),
    ("solve", &["text", "args", "program", "output", "save", "explain"]),
    ("judge", &["tests", "problem", "watch", "debug", "feedback"]),
    ("stress", &["spec", "seed", "duration", "save", "tests", "generator"]),
];

fn command() -> clap::Command {
    let shorten_help = |subcommand: clap::Command| {
        let Some((_, shown)) =
            EVERYDAY_FLAGS.iter().find(|(name, _)| *name == subcommand.get_name())
        else {
            return subcommand;
        };
        subcommand.mut_args(|arg| {
            let is_shown = arg.is_positional() || shown.contains(&arg.get_id().as_str());
            arg.hide_short_help(!is_shown)
        })
    };
    Cli::command().name(own_name()).mut_subcommands(shorten_help)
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

/// Runs the `casebook` command line with these solvers. Return its result from your `main`.
///
/// It needs the `cli` feature, which is on by default.
#[must_use = "a failed run shows only in the exit code"]
pub fn main(registry: Registry) -> ExitCode {
    let registry = &registry;
    serve_if_worker(registry);
    let matches = command().color(colour_for_help()).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let (format, on_interrupt) = match &cli.command {
        Command::Run(args) => (args.format, OnInterrupt::Finish),
        Command::Judge(args) => match args.format {
            MarksFormat::Usual(format) => (format, OnInterrupt::Finish),
            MarksFormat::Csv => (Format::Human, OnInterrupt::Finish),
        },
        Command::Verify(args) => (args.format, OnInterrupt::Finish),
        Command::Stress(_) => (Format::Human, OnInterrupt::Finish),
        _ => (Format::Human, OnInterrupt::Exit),
    };
    let notifier = Notifier { colour: cli.color, is_for_github: format == Format::Github };
    if let Some((_, given)) = matches.subcommand()
        && let Err(refusal) = flags::refuse_unseen_detail(given)
    {
        return exit_code(Err(refusal), notifier);
    }
    let outcome = match sys::handle_signals(on_interrupt) {
        Ok(()) => dispatch(&cli.command, &Context { registry, notifier }),
        Err(error) => Err(RunError::Exec(error.into())),
    };
    exit_code(outcome, notifier)
}

fn dispatch(subcommand: &Command, context: &Context) -> Result<Outcome, RunError> {
    let text = match subcommand {
        Command::Run(args) => return run::main(args, context),
        Command::Add(args) => return add::main(args, context),
        Command::Solve(args) => return solve::main(args, context),
        Command::Judge(args) => return judge::main(args, context),
        Command::Verify(args) => return verify::main(args, context),
        Command::Import(args) => return import::main(args, context),
        Command::Stress(args) => return stress::main(args, context),
        Command::Generate(args) => return generate::main(args, context),
        Command::List(args) => return list::main(args, context),
        Command::Schema => format!("{:#}\n", crate::scenario::schema::schema()).into(),
        Command::Completions(args) => completions::script(args, command(), context.registry),
    };
    print(text)?;
    Ok(Outcome::Success)
}

/// The one place where outcomes and errors become exit codes.
fn exit_code(result: Result<Outcome, RunError>, notifier: Notifier) -> ExitCode {
    let code = match result {
        Ok(Outcome::Success) => 0,
        Ok(Outcome::Failed) => 1,
        Ok(Outcome::Untrusted) => 2,
        // This is what a shell reports for a program that SIGPIPE has ended.
        Err(error) if error.is_closed_pipe() => 141,
        Err(error) => {
            if interruption().is_none() {
                notifier.notify(Label::Error, &error.to_string());
            }
            if matches!(error, RunError::NoAnswer(_)) { 1 } else { 2 }
        }
    };
    ExitCode::from(interruption().unwrap_or(code))
}

//! `casebook stress`.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use super::context::Context;
use super::flags::{JudgingFlags, ReportFlags, flag};
use crate::exec::{CommandLine, shell_word};
use crate::files::name_of;
use crate::project::{Commands, own_command};
use crate::report::Rerun;
use crate::run::{Outcome, RunError};
use crate::stress::{StressOptions, stress};
use crate::text::{parse_time, write_time};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The problem's name. It may be left out if the flags name the programs
    problem: Option<String>,
    /// Repeat an earlier search [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop searching after this many inputs. Shrinking then ignores the clock too
    #[arg(long, value_name = "N")]
    runs: Option<NonZero<usize>>,
    /// Stop searching after this long [default: 10s, unless --runs is given]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    duration: Option<Duration>,
    /// Write the find as a scenario in this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Show the whole input and every difference, however long
    #[arg(long)]
    full_diff: bool,
    /// Take the limits, the checker, the validators and the reference from this package, whose code is run
    #[arg(long, value_name = "PACKAGE")]
    tests: Option<PathBuf>,
    /// The command or source file to test
    #[arg(long, value_name = "CMD", help_heading = "Outside programs")]
    program: Option<CommandLine>,
    /// A command whose answers are trusted
    #[arg(long, value_name = "CMD", help_heading = "Outside programs")]
    reference: Option<CommandLine>,
    /// A command that prints an input. It may hold {seed} and {size}; with neither, SEED SIZE is appended
    #[arg(long, value_name = "CMD", help_heading = "Outside programs")]
    generator: Option<CommandLine>,
    /// A command that reads an input, and exits with 0 or 42 if it is valid
    #[arg(long, value_name = "CMD", help_heading = "Outside programs")]
    validator: Option<CommandLine>,
    #[command(flatten)]
    judging: JudgingFlags,
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Outcome, RunError> {
    let seed = args.seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
    let judging = args.judging.repeated(args.program.as_ref());
    let search_flags = [
        args.problem.iter().map(|problem| format!(" {}", shell_word(problem))).collect(),
        flag("tests", args.tests.as_deref().map(name_of)),
        judging.clone(),
        flag("generator", args.generator.as_ref()),
        flag("reference", args.reference.as_ref()),
        flag("validator", args.validator.as_ref()),
        flag("seed", Some(seed)),
        flag("runs", args.runs),
        flag("duration", args.duration.map(write_time)),
    ];
    let options = StressOptions {
        problem: args.problem.as_deref(),
        tests: args.tests.as_deref(),
        seed,
        runs: args.runs.map(usize::from),
        duration: args.duration,
        save: args.save.as_deref(),
        repeat_search: format!("{} stress{}", own_command(), search_flags.concat()),
    };
    let overrides = args.judging.overrides(Commands {
        program: args.program.clone(),
        generator: args.generator.clone(),
        reference: args.reference.clone(),
        validator: args.validator.clone(),
        ..Commands::default()
    });
    let report = ReportFlags::default();
    let mut session = report.session(context, overrides, args.judging.limits.jobs());
    session.options.detail.full_diff = args.full_diff;
    session.style.rerun = Rerun { before: format!("{} run", own_command()), after: judging };
    session.run(context, |runner| stress(runner, &options))
}

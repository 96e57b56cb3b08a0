//! The flags that `run` and `stress` share.

use std::num::NonZero;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;

use super::{Context, Error};
use crate::exec::CommandLine;
use crate::judge::Protocol;
use crate::scenario::Settings;
use crate::setup::{Overrides, Setup};
use crate::text::shell_word;
use crate::units::{parse_size, parse_time, write_size, write_time};

pub(super) const CONTEST_IO_NEEDS_PROGRAM: &str =
    "`--contest-io` is for an outside program; give one with `--program`";

#[derive(clap::Args)]
pub(super) struct Judging {
    /// How many cases run at once [default: the number of cores]
    #[arg(short, long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=1024))]
    jobs: Option<usize>,
    /// CPU time for each case, such as 2s
    #[arg(long, value_name = "TIME", value_parser = parse_time, help_heading = "Limits")]
    time_limit: Option<Duration>,
    /// Peak memory for each case, such as 256MiB
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    memory_limit: Option<u64>,
    /// Judge this command in place of the registered solver. It runs with your rights
    #[arg(long, value_name = "CMD", help_heading = "Outside programs")]
    program: Option<CommandLine>,
    /// Run this command once, first
    #[arg(long, value_name = "CMD", help_heading = "Outside programs")]
    build: Option<CommandLine>,
    /// The program uses the problem's files, not standard input and output
    #[arg(long, help_heading = "Outside programs")]
    contest_io: bool,
    /// Let this command decide whether an output is right
    #[arg(long, value_name = "CMD", help_heading = "Outside programs")]
    checker: Option<CommandLine>,
    /// How the checker is called [default: testlib]
    #[arg(long, value_name = "PROTOCOL", ignore_case = true, help_heading = "Outside programs")]
    checker_protocol: Option<Protocol>,
}

impl Judging {
    pub fn jobs(&self) -> usize {
        self.jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, NonZero::get))
    }

    pub fn overrides(&self) -> Overrides {
        Overrides {
            build: self.build.clone(),
            program: self.program.clone(),
            contest_io: self.contest_io,
            checker: self.checker.clone(),
            checker_protocol: self.checker_protocol,
            settings: Settings {
                time_limit: self.time_limit,
                memory_limit: self.memory_limit,
                ..Settings::default()
            },
            ..Overrides::default()
        }
    }

    /// The flags that bear on a verdict, for a command that repeats it.
    pub fn repeated(&self) -> String {
        [
            flag("build", self.build.as_ref()),
            flag("program", self.program.as_ref()),
            if self.contest_io { " --contest-io".to_owned() } else { String::new() },
            flag("checker", self.checker.as_ref()),
            flag("checker-protocol", self.checker_protocol.map(Protocol::name)),
            flag("time-limit", self.time_limit.map(write_time)),
            flag("memory-limit", self.memory_limit.map(write_size)),
        ]
        .concat()
    }
}

/// ` --name value`, or nothing.
pub(super) fn flag(name: &str, value: Option<impl ToString>) -> String {
    value.map_or(String::new(), |value| format!(" --{name} {}", shell_word(value.to_string())))
}

/// Runs a problem's build, and says so to anyone who is watching.
pub(super) fn build(setup: &mut Setup, context: &Context) -> Result<(), Error> {
    if let Some(command) = &setup.build
        && std::io::IsTerminal::is_terminal(&std::io::stderr())
    {
        context.tell("building", command);
    }
    Ok(setup.run_build()?)
}

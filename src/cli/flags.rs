//! The flags that several subcommands share.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use clap::ArgMatches;
use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use clap::parser::ValueSource;

use super::context::{BuildOutput, Context};
use super::sandbox_flags::SandboxFlags;
use crate::compare::Detail;
use crate::exec::{CommandLine, shell_word};
use crate::model::{ContestFiles, Protocol, Settings};
use crate::project::{Commands, Overrides};
use crate::report::formats::{Style, Verbosity};
use crate::report::{Layout, Rerun};
use crate::run::{FailureLimit, RunError, RunOptions};
use crate::text::{parse_size, parse_time, write_size, write_time};

/// A parser for one of these names. The flag should ignore letter case.
pub(super) fn one_of<T: Clone + Send + Sync + 'static, const N: usize>(
    options: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(options.clone().map(|(name, _)| name)).try_map(move |typed| {
        let chosen = options.iter().find(|(name, _)| name.eq_ignore_ascii_case(&typed));
        chosen.map(|(_, value)| value.clone()).ok_or("unknown value")
    })
}

fn protocol<const N: usize>(among: [Protocol; N]) -> impl TypedValueParser<Value = Protocol> {
    one_of(among.map(|protocol| (protocol.name(), protocol)))
}

#[derive(clap::Args, Default)]
pub(super) struct LimitFlags {
    /// How many cases run at once [default: the number of cores]
    #[arg(short, long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=1024), help_heading = "Limits")]
    jobs: Option<usize>,
    /// CPU time for each case, such as 2s
    #[arg(long, value_name = "TIME", value_parser = parse_time, help_heading = "Limits")]
    time_limit: Option<Duration>,
    /// Peak memory for each case, such as 256MiB
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    memory_limit: Option<u64>,
}

#[derive(clap::Args, Default)]
pub(super) struct JudgingFlags {
    #[command(flatten)]
    pub limits: LimitFlags,
    /// Run this command once, first
    #[arg(long, value_name = "CMD", help_heading = "Outside programs")]
    build: Option<CommandLine>,
    /// The program uses the problem's files, not standard input and output
    #[arg(long, help_heading = "Contests")]
    contest_io: bool,
    /// Let the program use NAME.in and NAME.out, as on USACO, or the two files INPUT,OUTPUT
    #[arg(long, value_name = "NAME", value_parser = ContestFiles::of_flag, help_heading = "Contests")]
    contest_files: Option<ContestFiles>,
    /// Let this command decide whether an output is right
    #[arg(long, value_name = "CMD", help_heading = "Contests")]
    checker: Option<CommandLine>,
    /// How the checker is called [default: testlib]
    #[arg(long, value_name = "PROTOCOL", value_parser = protocol(Protocol::ALL), ignore_case = true, help_heading = "Contests")]
    checker_protocol: Option<Protocol>,
    /// Let this command talk to the program, and judge it
    #[arg(long, value_name = "CMD", help_heading = "Contests")]
    interactor: Option<CommandLine>,
    /// How the interactor is called [default: testlib]
    #[arg(long, value_name = "PROTOCOL", value_parser = protocol(Protocol::OF_INTERACTORS), ignore_case = true, help_heading = "Contests")]
    interactor_protocol: Option<Protocol>,
    #[command(flatten)]
    sandbox: SandboxFlags,
}

#[derive(clap::Args, Default)]
pub(super) struct ReportFlags {
    /// Also write a JUnit XML report
    #[arg(long, value_name = "FILE", help_heading = "Report")]
    pub junit: Option<PathBuf>,
    /// One line for each failure, and the totals
    #[arg(short, long, conflicts_with = "verbose", help_heading = "Report")]
    quiet: bool,
    /// Every failure in full, and a line for each other case
    #[arg(short, long, help_heading = "Report")]
    verbose: bool,
    /// Show every difference, however long
    #[arg(long, help_heading = "Report")]
    full_diff: bool,
    /// Show every stream whole, for passing cases and builds too
    #[arg(long, help_heading = "Report")]
    show_output: bool,
    /// Stop at the first failure
    #[arg(long, conflicts_with = "max_fail", help_heading = "Report")]
    fail_fast: bool,
    /// Stop at this many failures
    #[arg(long, value_name = "N", help_heading = "Report")]
    max_fail: Option<NonZero<usize>>,
}

impl LimitFlags {
    pub fn jobs(&self) -> usize {
        self.jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, NonZero::get))
    }

    pub fn overrides(&self) -> Overrides {
        let Self { time_limit, memory_limit, .. } = *self;
        let settings = Settings { time_limit, memory_limit, ..Settings::default() };
        Overrides { settings, ..Overrides::default() }
    }

    /// These flags, for a command that repeats a verdict.
    pub fn repeated(&self) -> String {
        flag("time-limit", self.time_limit.map(write_time))
            + &flag("memory-limit", self.memory_limit.map(write_size))
    }
}

impl JudgingFlags {
    /// `program` is the one that the subcommand's own flags give.
    pub fn overrides(&self, program: Option<CommandLine>) -> Overrides {
        let commands = Commands {
            build: self.build.clone(),
            checker: self.checker.clone(),
            checker_protocol: self.checker_protocol,
            interactor: self.interactor.clone(),
            interactor_protocol: self.interactor_protocol,
            program,
            passes: None,
        };
        Overrides {
            commands,
            contest_io: self.contest_io,
            contest_files: self.contest_files.clone(),
            sandbox: self.sandbox.options(),
            ..self.limits.overrides()
        }
    }

    /// The flags that bear on a verdict, for a command that repeats it.
    pub fn repeated(&self, program: Option<&CommandLine>) -> String {
        [
            flag("build", self.build.as_ref()),
            flag("program", program),
            switch("contest-io", self.contest_io),
            flag(
                "contest-files",
                self.contest_files.as_ref().map(|it| Vec::from_iter(it.names()).join(",")),
            ),
            flag("checker", self.checker.as_ref()),
            flag("checker-protocol", self.checker_protocol.map(Protocol::name)),
            flag("interactor", self.interactor.as_ref()),
            flag("interactor-protocol", self.interactor_protocol.map(Protocol::name)),
            self.limits.repeated(),
            self.sandbox.repeated(),
        ]
        .concat()
    }
}

impl ReportFlags {
    pub fn style(&self, context: &Context, rerun: Rerun) -> Style {
        let verbosity = if self.quiet {
            Verbosity::Quiet
        } else if self.verbose {
            Verbosity::Verbose
        } else if self.full_diff || self.show_output {
            Verbosity::Thorough
        } else {
            Verbosity::Normal
        };
        Style {
            layout: Layout::for_stdout(context.notifier.colour),
            verbosity,
            dry_run: false,
            rerun,
        }
    }

    pub fn run_options(&self, style: &Style) -> RunOptions {
        let failure_limit = match self.max_fail {
            Some(most) => Some(FailureLimit { failures: most.get(), flag: "--max-fail" }),
            None => self.fail_fast.then_some(FailureLimit { failures: 1, flag: "--fail-fast" }),
        };
        let Self { full_diff, show_output, .. } = *self;
        let detail = Detail { width: style.layout.width, full_diff, show_output };
        RunOptions { failure_limit, detail, records_dialogue: true, ..RunOptions::default() }
    }

    pub fn build_output(&self) -> BuildOutput {
        if self.show_output { BuildOutput::Shown } else { BuildOutput::Hidden }
    }
}

/// Refuses a flag that asks for more of the cases, if no report of the subcommand would show it.
pub(super) fn refuse_unseen_detail(subcommand: &ArgMatches) -> Result<(), RunError> {
    // clap panics if it is asked for the source of a flag that the subcommand lacks.
    let has = |flag: &str| {
        subcommand.ids().any(|id| id == flag)
            && subcommand.value_source(flag) == Some(ValueSource::CommandLine)
    };
    let is_format = |name: &str| {
        has("format")
            && subcommand
                .get_raw("format")
                .into_iter()
                .flatten()
                .any(|it| it.eq_ignore_ascii_case(name))
    };
    let why = if has("junit") || has("feedback") || has("review") {
        return Ok(());
    } else if is_format("csv") && has("verbose") {
        "`--verbose` shows cases, and `--format csv` has none; leave one of them out"
    } else if is_format("csv") && has("full_diff") {
        "`--full-diff` lengthens diffs, and `--format csv` has none; leave one of them out"
    } else if has("quiet") && has("full_diff") && !is_format("json") && !is_format("github") {
        "`--full-diff` lengthens diffs, and `--quiet` shows none; leave one of them out"
    } else {
        return Ok(());
    };
    Err(RunError::Refused(why.to_owned()))
}

/// ` --name`, or nothing.
pub(super) fn switch(name: &str, is_on: bool) -> String {
    if is_on { format!(" --{name}") } else { String::new() }
}

/// ` --name value`, or nothing.
pub(super) fn flag(name: &str, value: Option<impl ToString>) -> String {
    value.map_or(String::new(), |value| format!(" --{name} {}", shell_word(value.to_string())))
}

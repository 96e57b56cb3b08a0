//! `casebook run`.

pub(super) mod review;
mod scenarios;

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use review::check_can_ask;
use scenarios::{ScenarioOptions, run_scenarios};

use super::context::Context;
use super::flags::{JudgingFlags, ReportFlags, one_of};
use super::session::{Blessing, Format};
use crate::bless::BlessMode;
use crate::exec::CommandLine;
use crate::project::own_command;
use crate::report::Rerun;
use crate::run::watch::{Watched, scenario_files, watch};
use crate::run::{Criterion, Outcome, RunError, Selection, Shard};

#[derive(clap::Args, Default)]
pub(super) struct Args {
    /// Scenario files, transcripts, folders, or cases as FILE::NAME or FILE:LINE [default: the project's scenarios/ and transcripts]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Write outputs into the scenarios. Bare, it is `all` for a solver and `missing` for a program
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "bare", ignore_case = true, value_parser = bless_mode())]
    bless: Option<BlessMode>,
    /// Show each wrong or missing expectation, and ask whether to replace it
    #[arg(long, conflicts_with_all = ["bless", "dry_run", "format"])]
    review: bool,
    /// Check and list the cases, but run nothing. With --bless, run them but write nothing
    #[arg(long, conflicts_with_all = ["junit", "score"])]
    dry_run: bool,
    /// Run again whenever a scenario or a source file changes
    #[arg(short, long)]
    watch: bool,

    /// Only the cases that failed last time
    #[arg(long, help_heading = "Selection")]
    failed: bool,
    /// Only cases whose name contains this text
    #[arg(long, value_name = "TEXT", help_heading = "Selection")]
    filter: Vec<String>,
    /// Only cases of this problem
    #[arg(long, value_name = "NAME", help_heading = "Selection")]
    problem: Vec<String>,
    /// Only cases with this tag
    #[arg(long, value_name = "TAG", help_heading = "Selection")]
    tag: Vec<String>,
    /// Leave out the cases whose name contains this text
    #[arg(long, value_name = "TEXT", help_heading = "Selection")]
    skip: Vec<String>,
    /// Leave out the cases with this tag
    #[arg(long, value_name = "TAG", help_heading = "Selection")]
    skip_tag: Vec<String>,
    /// Only the K-th of N parts of the suite
    #[arg(long, value_name = "K/N", help_heading = "Selection")]
    shard: Option<Shard>,

    /// The form of the report
    #[arg(long, default_value = "human", ignore_case = true, help_heading = "Report", value_parser = one_of([("human", Format::Human), ("json", Format::Json), ("github", Format::Github)]))]
    pub format: Format,
    /// Total the marks for each problem
    #[arg(long, help_heading = "Report")]
    score: bool,
    #[command(flatten)]
    report: ReportFlags,

    /// Judge this command or source file in place of the registered solver. It runs with your rights
    #[arg(long, value_name = "CMD", help_heading = "Outside programs")]
    program: Option<CommandLine>,
    #[command(flatten)]
    judging: JudgingFlags,
}

fn bless_mode() -> impl TypedValueParser<Value = BlessMode> {
    let names = [
        PossibleValue::new("bare").hide(true),
        PossibleValue::new("missing"),
        PossibleValue::new("all"),
    ];
    PossibleValuesParser::new(names).map(|name| match &*name.to_lowercase() {
        "missing" => BlessMode::Missing,
        "all" => BlessMode::All,
        _ => BlessMode::Cautious,
    })
}

impl Args {
    /// The arguments that run one file.
    pub fn for_file(path: PathBuf, program: Option<CommandLine>) -> Self {
        Self { paths: vec![path], program, ..Self::default() }
    }

    fn options(&self) -> ScenarioOptions {
        let mut selection = Selection::default();
        selection.shard = self.shard;
        selection.add(Criterion::Filter, &self.filter);
        selection.add(Criterion::Problem, &self.problem);
        selection.add(Criterion::Tag, &self.tag);
        selection.add(Criterion::Skip, &self.skip);
        selection.add(Criterion::SkipTag, &self.skip_tag);
        let paths = self.paths.clone();
        ScenarioOptions { paths, selection, only_failed: self.failed, totals_marks: self.score }
    }
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Outcome, RunError> {
    if args.review {
        check_can_ask()?;
    }
    let round = |watched: &mut Watched| {
        let overrides = args.judging.overrides(args.program.clone());
        let mut session = args.report.session(context, overrides, args.judging.limits.jobs());
        session.format = args.format;
        session.blessing = match args.bless {
            Some(mode) if args.dry_run => Some(Blessing::Preview(mode)),
            Some(mode) => Some(Blessing::Write(mode)),
            None => args.review.then_some(Blessing::Review),
        };
        session.keeps_failures = !args.dry_run;
        session.options.dry_run = args.dry_run && args.bless.is_none();
        session.style.dry_run = session.options.dry_run;
        session.style.layout.shows_marks = args.score;
        let after = args.judging.repeated(args.program.as_ref());
        session.style.rerun = Rerun { before: format!("{} run", own_command()), after };
        session.run(context, |runner| run_scenarios(runner, args.options(), watched))
    };
    if args.watch {
        watch(&mut context.console(), || scenario_files(&args.paths), round)
    } else {
        round(&mut Watched::default())
    }
}

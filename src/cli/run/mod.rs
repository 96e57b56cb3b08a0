//! `casebook run`.

mod projects;
mod scenarios;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use console::{Key, Term};
use projects::{ChosenProject, Wanted, choose_projects};
use scenarios::ScenarioRun;

use super::context::Context;
use super::flags::{JudgingFlags, ReportFlags, flag, one_of};
use crate::bless::{BlessMode, Blesser, Decision};
use crate::contest::report::Scoreboard;
use crate::exec::CommandLine;
use crate::project::own_executable::own_command;
use crate::project::{Overrides, Project};
use crate::report::formats::{Format, Reporter, Style};
use crate::report::{Colour, Rerun, paint};
use crate::run::watch::{Watched, scenario_files};
use crate::run::{
    Criterion, Outcome, Reviser, RunError, RunOptions, Runner, Selection, Shard, Sink,
};

#[derive(clap::Args, Default)]
pub(super) struct Args {
    /// Scenarios, transcripts, folders or cases [default: all]
    ///
    /// A case is named as FILE::NAME, or in a transcript as FILE:LINE. An input that `for_each` matches stands for its cases. The default is the project's scenarios/ and its transcripts
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Write outputs into the scenarios
    ///
    /// WHICH is `missing` or `all`. Without it, a solver's answers are replaced and a program's are only filled in
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "bare", ignore_case = true, value_parser = bless_mode(), hide_possible_values = true)]
    bless: Option<BlessMode>,
    /// Ask before replacing each wrong expectation
    #[arg(long, conflicts_with_all = ["bless", "dry_run", "format"])]
    review: bool,
    /// Check and list the cases, but run nothing. With --bless, run them but write nothing
    #[arg(long, conflicts_with_all = ["junit", "score"])]
    dry_run: bool,
    /// Run again whenever a scenario or a source changes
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

    /// Only this member of the Cargo workspace
    #[arg(short, long, value_name = "NAME", conflicts_with = "paths", help_heading = "Cargo")]
    package: Vec<String>,
    /// Build the package with these features, with commas or spaces between them
    #[arg(long, value_name = "NAMES", help_heading = "Cargo")]
    features: Vec<String>,

    /// The form of the report
    #[arg(long, default_value = "human", ignore_case = true, help_heading = "Report", value_parser = one_of([("human", Format::Human), ("json", Format::Json), ("github", Format::Github)]))]
    pub format: Format,
    #[command(flatten)]
    report: ReportFlags,

    /// Test this command or source file, with your rights
    #[arg(long, value_name = "CMD", help_heading = "Outside programs")]
    program: Option<CommandLine>,
    #[command(flatten)]
    judging: JudgingFlags,
    /// Total the marks for each problem
    #[arg(long, help_heading = "Contests")]
    score: bool,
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

    fn selection(&self) -> Selection {
        let mut selection = Selection::default();
        selection.shard = self.shard;
        selection.add(Criterion::Filter, &self.filter);
        selection.add(Criterion::Problem, &self.problem);
        selection.add(Criterion::Tag, &self.tag);
        selection.add(Criterion::Skip, &self.skip);
        selection.add(Criterion::SkipTag, &self.skip_tag);
        selection
    }

    fn projects(&self, context: &Context) -> Result<Vec<ChosenProject>, RunError> {
        let features = self.features.iter().flat_map(|list| list.split([',', ' ']));
        choose_projects(Wanted {
            paths: &self.paths,
            packages: &self.package,
            features: features.filter(|name| !name.is_empty()).map(String::from).collect(),
            is_own_command: !context.registry.is_only_built_in,
        })
    }

    fn blesser<'p>(&self, project: &'p Project, colour: Colour) -> Option<Box<dyn Reviser + 'p>> {
        let mode = if self.review { BlessMode::All } else { self.bless? };
        let mut blesser = Blesser::new(project, mode);
        blesser.set_preview(self.dry_run);
        if self.review {
            blesser.ask = Some(Box::new(move || ask_to_bless(colour)));
        }
        Some(Box::new(blesser))
    }
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Outcome, RunError> {
    if args.review {
        check_can_ask()?;
    }
    let round = |watched: &mut Watched| {
        let features = args.features.iter().map(|list| flag("features", Some(list)));
        let after = features.collect::<String>() + &args.judging.repeated(args.program.as_ref());
        let rerun = Rerun { before: format!("{} run", own_command()), after };
        let mut style = args.report.style(context, rerun);
        style.dry_run = args.dry_run && args.bless.is_none();
        style.layout.shows_marks = args.score;
        let junit = args.report.junit.as_deref();
        let mut reporter = Reporter::new(context.notifier, args.format, &style, junit)?;
        let outcome = run_once(args, context, &style, &mut reporter, watched);
        reporter.end(outcome)
    };
    let tests = || {
        let projects = args.projects(context).unwrap_or_default();
        projects.iter().flat_map(|project| scenario_files(project.root(), &project.paths)).collect()
    };
    context.repeat_if(args.watch, tests, round)
}

fn run_once(
    args: &Args,
    context: &Context,
    style: &Style,
    reporter: &mut Reporter,
    watched: &mut Watched,
) -> Result<Outcome, RunError> {
    let mut projects = args.projects(context)?;
    if args.score && projects.len() > 1 {
        return Err(RunError::Refused(
            "`--score` totals the marks of one project; choose one with `--package`".to_owned(),
        ));
    }
    let mut run = ScenarioRun::new(args.selection(), !args.dry_run);
    run.has_several_projects = projects.len() > 1;
    if args.failed {
        run.keep_failures(&mut projects, reporter);
    }
    let options = RunOptions { dry_run: style.dry_run, ..args.report.run_options(style) };
    let mut totals = Runner::new(args.judging.limits.jobs(), options, None);
    let mut projects = projects.into_iter().peekable();
    while let Some(ChosenProject { root, paths, features }) = projects.next() {
        let flags = Overrides { root, features, ..args.judging.overrides(args.program.clone()) };
        let project = &context.load_with_solvers(flags)?;
        run.note_problems_of(project, projects.peek().is_none())?;
        let builder =
            context.builder(project, args.judging.limits.jobs(), args.report.build_output());
        let mut runner = totals.with_reviser(args.blesser(project, context.notifier.colour));
        let sink: &mut dyn Sink = if args.score {
            &mut Scoreboard::new(project, reporter, style.layout)
        } else {
            reporter
        };
        run.run_project(&builder, &paths, &mut runner, sink, watched)?;
        if projects.peek().is_none() || !runner.summary().is_complete() {
            return run.finish(&mut runner, sink);
        }
        totals = runner.with_reviser(None);
    }
    run.finish(&mut totals, reporter)
}

fn check_can_ask() -> Result<(), RunError> {
    if io::stdin().is_terminal() && io::stdout().is_terminal() {
        return Ok(());
    }
    let why = "`--review` needs a terminal; without one, use `--bless --dry-run` and `--bless`";
    Err(RunError::Refused(why.to_owned()))
}

fn ask_to_bless(colour: Colour) -> io::Result<Decision> {
    let (terminal, palette) = (Term::stdout(), colour.for_stdout());
    let choices = [("a", "ccept"), ("r", "eject"), ("s", "kip"), ("q", "uit")];
    let choices = choices.map(|(key, rest)| format!("[{}]{rest}", paint(palette.notice, key)));
    terminal.write_str(&format!("  {}? ", choices.join("  ")))?;
    let (decision, word) = loop {
        match terminal.read_key_raw()? {
            Key::Char('a' | 'A' | 'y' | 'Y') => break (Decision::Accept, "accepted"),
            Key::Char('r' | 'R' | 'n' | 'N') => break (Decision::Decline, "rejected"),
            Key::Char('s' | 'S') => break (Decision::Decline, "skipped"),
            Key::Char('q' | 'Q' | '\x04') | Key::CtrlC | Key::Escape => {
                break (Decision::Quit, "quit");
            }
            _ => {}
        }
    };
    terminal.write_str(&format!("{word}\n\n"))?;
    Ok(decision)
}

//! `casebook run`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::flags::{self, JudgingFlags, ReportFlags, one_of};
use super::pipeline::{Pipeline, Stages};
use super::watch::{Watched, watch};
use super::{Context, Error, Status, review};
use crate::bless::{BlessMode, Blesser};
use crate::exec::CommandLine;
use crate::files::{absolute, name_of, relative_to};
use crate::project::{Commands, Project};
use crate::report::{Format, Rerun, Style, shell_word};
use crate::run::{
    CaseOutcome, Criterion, LastRun, RunOptions, SelectedSuite, Selection, Shard, Suite,
    SuiteContents, Summary, score_configured_groups,
};
use crate::scenario::{Discovery, ScenarioFile, discover};
use crate::text::{natural_order, quoted};

#[derive(clap::Args, Default)]
pub(super) struct Args {
    /// Scenario files, folders of them, or cases as FILE::NAME [default: the project's scenarios/]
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

    fn only_lists(&self) -> bool {
        self.dry_run && self.bless.is_none()
    }
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Status, Error> {
    if args.review {
        review::check_terminal()?;
    }
    if !args.watch {
        return run_once(args, context, &mut Watched::nothing());
    }
    let scenarios = || {
        let paths = if args.paths.is_empty() {
            &vec![crate::project::find_root().0.join(crate::scenario::SCENARIO_FOLDER)]
        } else {
            &args.paths
        };
        let found = paths.iter().filter_map(|path| discover(std::slice::from_ref(path)).ok());
        found.flat_map(|found| found.files).map(|file| file.path).collect()
    };
    watch(context, &scenarios, &mut |watched| run_once(args, context, watched))
}

fn run_once(args: &Args, context: &Context, watched: &mut Watched) -> Result<Status, Error> {
    let rerun = Rerun {
        before: format!("{} run", context.command()),
        after: args.judging.repeated(args.program.as_ref()),
    };
    let mut style = Style { dry_run: args.only_lists(), ..args.report.style(context, rerun) };
    style.layout.shows_marks = args.score;
    let mut pipeline = Pipeline::new(&style, &args.report)?;
    let outcome = run_suite(args, context, &style, &mut pipeline, watched);
    pipeline.conclude(outcome)
}

fn run_suite(
    args: &Args,
    context: &Context,
    style: &Style,
    pipeline: &mut Pipeline,
    watched: &mut Watched,
) -> Result<(), Error> {
    let commands = Commands { program: args.program.clone(), ..Commands::default() };
    let project = context.project(args.judging.overrides(commands))?;
    // A mistyped name among several would otherwise drop its cases in silence.
    args.problem.iter().try_for_each(|problem| project.check(problem)).map_err(Error::Usage)?;
    let mut last_run = LastRun::load(&project.root);
    let mut selection = selection(args);
    let Discovery { files, has_test_inputs, .. } =
        find_files(args, &project, &last_run, &mut selection, context)?;
    let mut suite = SelectedSuite::new(Suite::new(&project, files), selection);

    let builder = context.builder(&project, args.judging.limits.jobs(), args.report.show_output);
    if project.flags.commands.program.is_some()
        || project.problems().any(|it| it.has_commands())
        || project.flags.contest_io
        || args.watch
    {
        let contents = suite.contents();
        let problems: Vec<_> =
            contents.problems_in_shard.iter().map(|name| project.problem_or_new(name)).collect();
        check_programs(&project, &contents)?;
        watched.add(contents.side_files);
        let around_build = watched.before_build(
            &project,
            &problems,
            problems.iter().any(crate::project::ProblemConfig::has_commands),
        );
        suite
            .suite
            .set_up(&contents.problems_in_shard, (!args.only_lists()).then_some(&builder))?;
        watched.after_build(around_build, &builder);
    }

    let mode = args.bless.or(args.review.then_some(BlessMode::All));
    let options = RunOptions { dry_run: args.only_lists(), ..args.report.options(style) };
    let mut outcomes: BTreeMap<Arc<str>, Vec<(String, CaseOutcome)>> = BTreeMap::new();
    let stages = Stages {
        blesser: mode.map(|mode| {
            let mut blesser = Blesser::new(&project, mode);
            blesser.is_preview = args.dry_run;
            blesser
        }),
        asks: args.review,
        observe: &mut |result, _| {
            last_run.record(result);
            let has_groups = |name: &&Arc<str>| {
                args.score && project.problem(name).is_some_and(|it| !it.groups.is_empty())
            };
            if let Some(problem) = result.problem.as_ref().filter(has_groups) {
                outcomes
                    .entry(Arc::clone(problem))
                    .or_default()
                    .push((result.name.clone(), CaseOutcome::of(result)));
            }
            false
        },
    };
    let outcome = pipeline.run(&project, &builder, &suite, options, stages);
    let is_complete = outcome.is_ok()
        && !pipeline.summary.is_interrupted
        && pipeline.summary.stopped_by.is_none();
    if !args.dry_run {
        let is_whole = |file: &ScenarioFile| {
            is_complete && suite.selection.is_unfiltered() && file.only.is_empty()
        };
        let whole = std::cell::LazyCell::new(|| {
            suite
                .suite
                .files
                .iter()
                .filter(|file| is_whole(file))
                .map(ScenarioFile::name)
                .collect::<HashSet<_>>()
        });
        last_run.save(|file| whole.contains(file));
    }
    outcome?;

    pipeline.summary.has_other_shards = suite.has_other_shards();
    for (name, outcomes) in outcomes {
        let (score, warnings) =
            score_configured_groups(&project.problem_or_new(&name).groups, &outcomes);
        warnings.iter().for_each(|warning| pipeline.reporter.tell("warning", warning));
        pipeline.summary.problems.entry(name).or_default().points = Some(score);
    }
    let nothing_ran = why_nothing_ran(args, &suite, &pipeline.summary, has_test_inputs, context);
    for unmatched in
        suite.selection.unmatched().iter().filter(|_| is_complete && nothing_ran.is_none())
    {
        pipeline.reporter.tell("warning", unmatched);
    }
    pipeline.reporter.finish(&pipeline.summary)?;
    nothing_ran.map_or(Ok(()), |why| Err(Error::Usage(format!("no case was run: {why}"))))
}

fn selection(args: &Args) -> Selection {
    let mut selection = Selection::default();
    selection.shard = args.shard;
    selection.add(Criterion::Filter, &args.filter);
    selection.add(Criterion::Problem, &args.problem);
    selection.add(Criterion::Tag, &args.tag);
    selection.add(Criterion::Skip, &args.skip);
    selection.add(Criterion::SkipTag, &args.skip_tag);
    selection
}

fn find_files(
    args: &Args,
    project: &Project,
    last_run: &LastRun,
    selection: &mut Selection,
    context: &Context,
) -> Result<Discovery, Error> {
    if let Some(source) =
        args.paths.iter().find(|path| project.languages.is_source(path) && !path.is_dir())
    {
        let (command, source) = (context.command(), shell_word(name_of(source)));
        return Err(Error::Usage(format!(
            "{source} is a program, not a scenario. To judge it on the scenarios, or on any tests nearby:\n  {command} run --program {source}\n  {command} judge {source}"
        )));
    }
    let failed_files: BTreeSet<&str> =
        last_run.failed().filter(|_| args.failed).map(|case| case.file()).collect();
    if !failed_files.is_empty() {
        selection.names = Some(last_run.failed().map(|case| case.name.clone()).collect());
    } else if args.failed {
        context.tell("note", "no case failed last time, so all are run");
    }
    if args.paths.is_empty() && !failed_files.is_empty() {
        return Ok(discover(&failed_files.into_iter().map(PathBuf::from).collect::<Vec<_>>())?);
    }
    let paths = if args.paths.is_empty() { &vec![project.scenario_folder()] } else { &args.paths };
    let mut found = discover(paths).map_err(|error| {
        if args.paths.is_empty() && discover(&[".".into()]).is_ok_and(|it| it.has_test_inputs) {
            Error::Usage(format!("{error}; {}", about_test_files(context)))
        } else {
            error.into()
        }
    })?;
    if !project.root.as_os_str().is_empty() {
        // From within `scenarios/`, the way to a file need not lead up to the root and back down.
        let here = std::env::current_dir()?;
        found
            .files
            .iter_mut()
            .filter(|file| file.path.is_relative())
            .for_each(|file| file.path = relative_to(&absolute(&file.path), &here));
    }
    found.misnamed.sort_by(|a, b| natural_order(name_of(a).as_bytes(), name_of(b).as_bytes()));
    for path in &found.misnamed {
        context.tell(
            "warning",
            format_args!(
                "{} is not run, as its name does not end in `.toml`",
                quoted(name_of(path))
            ),
        );
    }
    Ok(found)
}

fn about_test_files(context: &Context) -> String {
    let command = context.command();
    format!(
        "there are .in files, which are tests but not scenarios. To judge a program on them, or to make scenarios of them:\n  {command} judge SOLUTION --tests FOLDER\n  {command} import FOLDER --problem NAME"
    )
}

fn check_programs(project: &Project, contents: &SuiteContents) -> Result<(), Error> {
    if contents.problems.len() > 1 && project.flags.commands.program.is_some() {
        let names: Vec<String> = contents.problems.iter().take(10).map(quoted).collect();
        let names = names.join(", ");
        return Err(Error::Usage(format!(
            "a program solves one problem, but these cases are of {names}; choose one with `--problem`"
        )));
    }
    let has_program = |name: &String| project.problem_or_new(name).commands.program.is_some();
    if project.flags.contest_io
        && !contents.problems.is_empty()
        && !contents.problems.iter().any(has_program)
    {
        Err(Error::Usage(flags::CONTEST_IO_NEEDS_PROGRAM.to_owned()))
    } else {
        Ok(())
    }
}

/// A run that checked nothing must not look like a success.
fn why_nothing_ran(
    args: &Args,
    suite: &SelectedSuite,
    summary: &Summary,
    has_test_inputs: bool,
    context: &Context,
) -> Option<String> {
    let ran = if args.only_lists() {
        summary.counts.total()
    } else {
        summary.ran() + summary.counts.invalid
    };
    if ran > 0 || summary.has_other_shards || summary.is_interrupted {
        None
    } else if suite.suite.files.is_empty() {
        let paths: Vec<String> = args.paths.iter().map(|path| name_of(Path::new(path))).collect();
        let paths = if paths.is_empty() {
            name_of(&suite.suite.project.scenario_folder())
        } else {
            paths.join(", ")
        };
        let advice = if has_test_inputs {
            format!("; {}", about_test_files(context))
        } else {
            String::new()
        };
        Some(format!("found no scenario file (*.toml) in {paths}{advice}"))
    } else if summary.counts.skipped > 0 {
        Some("every selected case is skipped".to_owned())
    } else {
        Some(
            ["none matches the selection".to_owned()]
                .into_iter()
                .chain(suite.selection.unmatched())
                .collect::<Vec<_>>()
                .join("; "),
        )
    }
}

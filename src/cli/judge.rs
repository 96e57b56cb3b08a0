//! `casebook judge`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::flags::{JudgingFlags, ReportFlags, flag, one_of};
use super::pipeline::{Pipeline, Stages};
use super::watch::{Watched, watch};
use super::{Context, Error, Status};
use crate::bless::{BlessMode, Blesser};
use crate::contest::{ContestProblem, Marking, SolutionResult, derive_time_limit};
use crate::exec::CommandLine;
use crate::files::name_of;
use crate::model::Verdict;
use crate::package::{Found, Kind, Package, Scoring, Search, choose_for};
use crate::project::{Builder, Commands, Project};
use crate::report::{
    Format, Rerun, Style, Verbosity, shell_word, solution_csv, solution_failures, solution_json,
    solution_table,
};
use crate::run::RunOptions;
use crate::text::{counted, did_you_mean, folded, quoted};

#[derive(clap::Args)]
#[command(
    after_help = "A package holds code: its checker, interactor, generators and solutions run with your rights, as your own solutions do."
)]
pub(super) struct Args {
    /// Source files, folders of them, executables or commands
    #[arg(value_name = "SOLUTION", required = true)]
    solutions: Vec<String>,
    /// A folder of tests, a contest package, a Companion or cph file, or a zip of any [default: the current folder]
    #[arg(long, value_name = "PATH")]
    tests: Option<PathBuf>,
    /// Of several problems there, the one to judge
    #[arg(long, value_name = "NAME")]
    problem: Option<String>,
    /// Only tests whose name contains this text
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Write the answer files that are missing, from the one solution given
    #[arg(long)]
    bless: bool,
    /// Judge again whenever a test or a source file changes
    #[arg(short, long)]
    watch: bool,
    /// The form of the report
    #[arg(long, default_value = "human", ignore_case = true, help_heading = "Report", value_parser = one_of([("human", Format::Human), ("json", Format::Json), ("csv", Format::Csv), ("github", Format::Github)]))]
    pub format: Format,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    judging: JudgingFlags,
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Status, Error> {
    let solutions = solutions(&args.solutions)?;
    if args.bless && solutions.len() > 1 {
        return Err(Error::Usage(
            "`--bless` takes its answers from one solution, so give only that".to_owned(),
        ));
    }
    let round = &mut |watched: &mut Watched| {
        let flags = flag("tests", args.tests.as_deref().map(name_of))
            + &flag("problem", args.problem.as_ref())
            + &args.judging.repeated(None);
        let rerun = Rerun {
            before: format!(
                "{} judge {}{flags} --filter",
                context.command(),
                shell_word(solutions[0].to_string())
            ),
            after: String::new(),
        };
        let mut style = args.report.style(context, rerun);
        style.layout.shows_marks = true;
        let mut pipeline = Pipeline::new(&style, &args.report)?;
        let outcome = judge(args, &solutions, context, &style, &mut pipeline, watched);
        pipeline.conclude(outcome)
    };
    if args.watch {
        watch(
            context,
            &|| super::watch::test_files(args.tests.as_deref().unwrap_or(".".as_ref())),
            round,
        )
    } else {
        round(&mut Watched::nothing())
    }
}

/// Windows' shells leave `students/*` for the program to expand.
fn solutions(given: &[String]) -> Result<Vec<CommandLine>, Error> {
    let mut solutions = Vec::new();
    for text in given {
        let path = Path::new(text);
        let matches = |entry: &PathBuf| {
            let [pattern, name] =
                [path, entry].map(|path| path.file_name().unwrap_or_default().to_string_lossy());
            !name.starts_with('.') && crate::text::glob_matches(&pattern, &name)
        };
        let entries = (text.contains('*') && !path.exists())
            .then(|| std::fs::read_dir(crate::files::folder_of(path)));
        let mut found: Vec<PathBuf> = entries
            .into_iter()
            .flatten()
            .flatten()
            .flatten()
            .map(|entry| path.with_file_name(entry.file_name()))
            .filter(matches)
            .collect();
        found.sort();
        if found.is_empty() {
            let command: CommandLine = text.parse().map_err(Error::Usage)?;
            let is_runnable = |word: &str| {
                crate::sys::local_program(word.as_ref(), "".as_ref()).is_some_and(|it| it.exists())
                    || crate::exec::find_on_path(word).is_some()
            };
            if !command.first_path().exists() && !is_runnable(&command.words()[0]) {
                return Err(Error::Usage(format!(
                    "cannot open {}: there is no such file or command",
                    quoted(text)
                )));
            }
            solutions.push(command);
        }
        solutions.extend(found.iter().map(|path| CommandLine::of_path(path)));
    }
    Ok(solutions)
}

/// Reads the tests at a path, and keeps only the problem that is named if one is.
pub(super) fn find_packages(
    path: &Path,
    problem: Option<&str>,
    project: &Project,
) -> Result<Found, Error> {
    let mut found = Search { scenarios: Some(&project.shared_folders) }.find(path)?;
    if found.packages.is_empty() {
        let forms = "scenarios, pairs such as 1.in and 1.out, a Kattis or Polygon package, or a Companion or cph file";
        return Err(Error::Usage(format!(
            "found no tests in {}; they may be {forms}",
            name_of(path)
        )));
    }
    if let Some(name) = problem {
        let suggestion =
            did_you_mean(name, found.packages.iter().map(|package| package.name.as_str()));
        found.packages.retain(|package| folded(&package.name) == folded(name));
        if found.packages.is_empty() {
            return Err(Error::Usage(format!(
                "found no problem {} in {}; {suggestion}",
                quoted(name),
                name_of(path)
            )));
        }
    }
    Ok(found)
}

/// Builds the problem's own programs, and names whatever of the package is not used.
pub(super) fn prepare(
    package: Package,
    project: &Project,
    builder: &Builder,
    context: &Context,
) -> Result<ContestProblem, Error> {
    package.notes.iter().for_each(|note| context.tell("warning", note));
    // A contest package says all that there is to say, whatever `casebook.toml` has under its name.
    let config = project.problem_or_new(if matches!(package.kind, Kind::Kattis | Kind::Polygon) {
        ""
    } else {
        &package.name
    });
    if config.wants_contest_files
        && config.contest_files.is_none()
        && package.contest_files.names().next().is_none()
    {
        return Err(Error::Usage(config.no_contest_files()));
    }
    Ok(ContestProblem::prepare(package, config, builder)?)
}

/// Gives a Kattis package that states no time limit one from its accepted solutions.
pub(super) fn settle_time_limit(
    problem: &mut ContestProblem,
    builder: &Builder,
    context: &Context,
) -> Result<(), Error> {
    if problem.package.kind == Kind::Kattis && problem.time_limit().is_none() {
        let name = problem.package.shown_as.clone();
        match derive_time_limit(problem, builder)? {
            Some(derived) => {
                context.tell("note", format_args!("{name} states no time limit, so it is {derived}"));
                problem.set_time_limit(derived.limit);
            }
            None => context.tell("warning", format_args!("{name} states no time limit, and has no accepted solution to derive one from; it is 10 s, unless you give `--time-limit`")),
        }
    }
    Ok(())
}

fn judge(
    args: &Args,
    solutions: &[CommandLine],
    context: &Context,
    style: &Style,
    pipeline: &mut Pipeline,
    watched: &mut Watched,
) -> Result<(), Error> {
    let project = context.project(args.judging.overrides(Commands::default()))?;
    watched.add(solutions.iter().flat_map(CommandLine::named_paths));
    let found = find_packages(
        args.tests.as_deref().unwrap_or(".".as_ref()),
        args.problem.as_deref(),
        &project,
    )?;
    let mut by_tests: BTreeMap<_, Vec<&CommandLine>> = BTreeMap::new();
    for solution in solutions {
        // In a command such as `python3 a.py`, the file is what the tests are named after.
        let path = solution
            .named_paths()
            .into_iter()
            .find(|path| path.exists())
            .unwrap_or(solution.first_path());
        let chosen = choose_for(&path, &found.packages, args.tests.is_some(), &|path| {
            project.languages.is_source(path)
        });
        by_tests.entry(chosen.map_err(Error::Usage)?).or_default().push(solution);
    }
    let builder = context.builder(&project, args.judging.limits.jobs(), args.report.show_output);
    let (is_alone, mut all_results) = (solutions.len() == 1, Vec::new());
    for ((package, chosen), commands) in by_tests {
        let mut problem = prepare(found.packages[package].clone(), &project, &builder, context)?;
        let tests = wanted_tests(args, &problem, chosen.as_deref(), context)?;
        if chosen.is_some() || found.packages.len() > 1 {
            let first = &problem.package.tests[tests[0]].file;
            context.tell(
                "note",
                format_args!(
                    "{} is judged on {}, from {first} on",
                    commands[0],
                    counted(tests.len(), "test")
                ),
            );
        }
        settle_time_limit(&mut problem, &builder, context)?;
        let products = watched.before_build(&project, std::slice::from_ref(&problem.config), true);
        let submissions = problem.submit(commands, &builder);
        watched.after_build(products, &builder);
        let submissions = submissions?;

        let (marking, mut current, mut results) =
            (Marking::new(&problem, &submissions, Some(tests)), None, Vec::new());
        let shows_cases = is_alone || style.verbosity == Verbosity::Verbose;
        let options = RunOptions { records_dialogue: shows_cases, ..args.report.options(style) };
        let observe = &mut |result: &crate::run::CaseResult,
                            reporter: &mut crate::report::Reporter| {
            reporter.solution = Some(submissions[marking.solution_of(result)].name.clone());
            if shows_cases {
                reporter.case(result, false)
            } else {
                _ = reporter.record(result)
            }
            if let Some(done) = marking.record(&mut current, result, false) {
                reporter.write(&if style.format == Format::Json {
                    solution_json(&done)
                } else {
                    String::new()
                });
                results.push(done);
            }
            true
        };
        let blesser = args.bless.then(|| Blesser::new(&project, BlessMode::Missing));
        pipeline.run(
            &project,
            &builder,
            &marking,
            options,
            Stages { blesser, asks: false, observe },
        )?;
        report_problem(&problem, &results, is_alone, style, pipeline);
        all_results.extend(results);
    }
    finish(&all_results, is_alone, style, pipeline)
}

fn wanted_tests(
    args: &Args,
    problem: &ContestProblem,
    chosen: Option<&[usize]>,
    context: &Context,
) -> Result<Vec<usize>, Error> {
    let tests = &problem.package.tests;
    let name = |index: usize| tests[index].name();
    let mut wanted: Vec<usize> =
        chosen.map_or_else(|| (0..tests.len()).collect(), <[usize]>::to_vec);
    let matches = |filter: &String, index: usize| name(index).contains(&name_of(filter.as_ref()));
    for filter in
        args.filter.iter().filter(|filter| !wanted.iter().any(|&index| matches(filter, index)))
    {
        context.tell("warning", format_args!("no test's name contains {}", quoted(filter)));
    }
    wanted.retain(|&index| {
        args.filter.is_empty() || args.filter.iter().any(|filter| matches(filter, index))
    });
    // A contestant's folder often has an input that is only for trying things by hand.
    if problem.package.kind == Kind::Pairs
        && !args.bless
        && problem.judging.interactor.is_none()
        && wanted.iter().any(|&index| tests[index].has_answer())
    {
        for index in wanted.extract_if(.., |&mut index| !tests[index].has_answer()) {
            context.tell(
                "warning",
                format_args!(
                    "{} has no answer file, so it is not judged; `--bless` writes one",
                    name(index)
                ),
            );
        }
    }
    if wanted.is_empty() {
        Err(Error::Usage(format!(
            "no case was run: {} has no test to judge",
            problem.package.shown_as
        )))
    } else {
        Ok(wanted)
    }
}

fn report_problem(
    problem: &ContestProblem,
    results: &[SolutionResult],
    is_alone: bool,
    style: &Style,
    pipeline: &mut Pipeline,
) {
    let totals = pipeline.summary.problems.entry(problem.package.name.as_str().into()).or_default();
    let has_points = matches!(problem.package.scoring, Scoring::ByGroups { .. })
        || results.iter().any(|result| !result.score.groups.is_empty());
    match results {
        [only] if is_alone && has_points => totals.points = Some(only.score.clone()),
        // Without points, the counts of the cases say it all.
        _ if totals.marks.fract() == 0.0 || !is_alone => totals.marked_cases = 0,
        _ => {}
    }
    if !is_alone && matches!(style.format, Format::Human | Format::Github) {
        let failures = if style.verbosity == Verbosity::Quiet {
            String::new()
        } else {
            solution_failures(results, "", &style.layout)
        };
        let sections = [solution_table(results, "", &style.layout), failures];
        sections
            .iter()
            .filter(|section| !section.is_empty())
            .for_each(|section| pipeline.reporter.write(&format!("{section}\n")));
    }
}

fn finish(
    results: &[SolutionResult],
    is_alone: bool,
    style: &Style,
    pipeline: &mut Pipeline,
) -> Result<(), Error> {
    let summary = &mut pipeline.summary;
    summary.checker_errors +=
        results.iter().filter(|result| result.verdict == Verdict::CheckerError).count();
    match style.format {
        Format::Csv => pipeline.reporter.write(&solution_csv(results)),
        Format::Human | Format::Github if !is_alone => {
            let count = |is_counted: fn(Verdict) -> bool| {
                results.iter().filter(|result| is_counted(result.verdict)).count()
            };
            let (passed, failed, skipped) = (
                count(|it| it == Verdict::Pass),
                count(Verdict::is_bad),
                count(|it| it == Verdict::Skipped),
            );
            let skipped = if skipped > 0 { format!(", {skipped} skipped") } else { String::new() };
            let remark = if summary.is_interrupted || summary.stopped_by.is_some() {
                "; the run was stopped before the rest"
            } else {
                ""
            };
            pipeline.reporter.write(&format!(
                "{}: {passed} passed, {failed} failed{skipped}{remark}\n",
                counted(results.len(), "solution")
            ));
        }
        _ => pipeline.reporter.finish(summary)?,
    }
    pipeline.reporter.flush()?;
    if summary.ran() + summary.counts.invalid == 0 && !summary.is_interrupted {
        Err(Error::Usage("no case was run: every solution or case is skipped".to_owned()))
    } else {
        Ok(())
    }
}

//! Finds, selects and runs a project's scenarios.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::exec::shell_word;
use crate::files::{absolute, name_of, relative_to};
use crate::project::own_executable::own_command;
use crate::project::{Builder, CONTEST_IO_NEEDS_PROGRAM, ProblemConfig, Project};
use crate::run::watch::Watched;
use crate::run::{
    Criterion, Label, LastRun, Outcome, Plan, RunError, RunOptions, Runner, Selection, Sink, Suite,
};
use crate::scenario::{Discovery, discover};
use crate::text::{natural_key, quoted};

#[derive(Default)]
pub(crate) struct ScenarioOptions {
    /// If there are none, the project's own folder is meant.
    pub paths: Vec<PathBuf>,
    pub selection: Selection,
    /// Only the cases that failed last time are wanted.
    pub only_failed: bool,
    /// The failures are kept for `--failed`.
    pub keeps_failures: bool,
}

pub(crate) fn run_scenarios(
    builder: &Builder,
    runner: &mut Runner,
    sink: &mut dyn Sink,
    mut options: ScenarioOptions,
    watched: &mut Watched,
) -> Result<Outcome, RunError> {
    let project = builder.project;
    // A mistyped name among several would otherwise drop its cases in silence.
    for problem in options.selection.values(Criterion::Problem) {
        project.check(problem).map_err(RunError::Refused)?;
    }
    let Discovery { files, has_test_inputs, .. } = find_files(project, sink, &mut options)?;
    let mut suite = Suite::new(project, files, options.selection);
    set_up(builder, runner.options(), &mut suite, watched)?;
    if options.keeps_failures {
        suite.run_and_remember(runner, sink)?;
    } else {
        runner.run(&suite, sink)?;
    }

    let (summary, selection) = (runner.summary(), &suite.selection);
    let unmatched = selection.unmatched().into_iter().map(|(_, message)| message);
    let has_listed = runner.options().dry_run && summary.counts.total() > 0;
    if !summary.has_checked_nothing() || has_listed || summary.has_other_shards {
        if summary.is_complete() {
            unmatched.for_each(|warning| sink.tell(Label::Warning, &warning));
        }
        return runner.finish(sink);
    }
    let why = if suite.parts() == 0 {
        let paths: Vec<String> =
            paths_or_default(&options.paths, project).iter().map(|it| name_of(it)).collect();
        let advice = if has_test_inputs { about_test_files() } else { how_to_start() };
        format!("found no scenario file (*.toml) in {}{advice}", paths.join(", "))
    } else if summary.counts.skipped > 0 {
        "every selected case is skipped".to_owned()
    } else if selection.is_everything() && selection.shard.is_none() {
        "each file is a transcript with no `$ ` command in a `console` block, or a scenario's side file".to_owned()
    } else {
        let unmatched = unmatched.map(|message| format!("; {message}"));
        format!("none matches the selection{}", unmatched.collect::<String>())
    };
    runner.finish(sink)?;
    Err(RunError::Refused(format!("no case was run: {why}")))
}

fn paths_or_default(paths: &[PathBuf], project: &Project) -> Vec<PathBuf> {
    if paths.is_empty() { vec![project.scenario_folder()] } else { paths.to_vec() }
}

/// A folder stands for the project's transcripts that lie in it, too.
fn with_transcripts(paths: &[PathBuf], project: &Project) -> Result<Vec<PathBuf>, RunError> {
    if paths.is_empty() {
        return Ok(project.default_paths()?);
    }
    let folders =
        Vec::from_iter(paths.iter().filter(|path| path.is_dir()).map(|path| absolute(path)));
    let mut transcripts = if folders.is_empty() { Vec::new() } else { project.transcripts()? };
    transcripts.retain(|path| folders.iter().any(|folder| absolute(path).starts_with(folder)));
    Ok([paths, &transcripts].concat())
}

fn find_files(
    project: &Project,
    sink: &mut dyn Sink,
    options: &mut ScenarioOptions,
) -> Result<Discovery, RunError> {
    let is_program = |path: &&PathBuf| project.languages.is_source(path) && !path.is_dir();
    if let Some(source) = options.paths.iter().find(is_program) {
        let (command, source) = (own_command(), shell_word(name_of(source)));
        return Err(RunError::Refused(format!(
            "{source} is a program, not a scenario. To judge it on the scenarios, or on any tests nearby:\n  {command} run --program {source}\n  {command} judge {source}"
        )));
    }
    if options.only_failed {
        let last_run = LastRun::load(&project.root);
        let files = last_run.failed_files();
        if files.is_empty() {
            sink.tell(Label::Note, "no case failed last time, so all are run");
        } else {
            options.selection.names = Some(last_run.names_to_run());
            if options.paths.is_empty() {
                return Ok(discover(&Vec::from_iter(files))?);
            }
        }
    }
    let has_test_inputs = || discover(&[".".into()]).is_ok_and(|here| here.has_test_inputs);
    let mut found = match discover(&with_transcripts(&options.paths, project)?) {
        Err(_) if options.paths.is_empty() && !project.scenario_folder().exists() => {
            let advice = if has_test_inputs() { about_test_files() } else { how_to_start() };
            let why = format!(
                "there is no {}/ folder here or above{advice}",
                name_of(&project.scenarios)
            );
            return Err(RunError::Refused(why));
        }
        found => found?,
    };
    if !project.root.as_os_str().is_empty() {
        // From within `scenarios/`, the way to a file need not lead up to the root and back down.
        let here = std::env::current_dir()?;
        for file in found.files.iter_mut().filter(|file| file.path.is_relative()) {
            file.path = relative_to(&absolute(&file.path), &here);
        }
    }
    let mut misnamed: Vec<String> = found.misnamed.iter().map(|path| name_of(path)).collect();
    misnamed.sort_by_cached_key(|name| natural_key(name));
    misnamed.dedup();
    for name in misnamed {
        let warning = format!("{} is not run, as its name does not end in `.toml`", quoted(name));
        sink.tell(Label::Warning, &warning);
    }
    Ok(found)
}

fn how_to_start() -> String {
    let command = own_command();
    let ways = [
        ("list", "shows the problems"),
        ("add PROBLEM", "asks for an input, and writes its scenario"),
        ("add NAME --program sol.cpp", "does that for a program of your own"),
        ("judge sol.cpp --tests FOLDER", "needs no scenarios, only tests such as 1.in and 1.out"),
    ];
    let lines = ways.map(|(words, what)| format!("\n  {command} {words:<28}  # {what}"));
    format!(". To start:{}", lines.concat())
}

fn about_test_files() -> String {
    let command = own_command();
    format!(
        "; there are .in files, which are tests but not scenarios. To judge a program on them, or to make scenarios of them:\n  {command} judge SOLUTION --tests FOLDER\n  {command} import FOLDER --problem NAME"
    )
}

/// Builds what the selected cases need. Finding that out takes reading them all first, so most runs do not.
fn set_up(
    builder: &Builder,
    options: &RunOptions,
    suite: &mut Suite,
    watched: &mut Watched,
) -> Result<(), RunError> {
    let project = builder.project;
    let has_commands = project.flags.commands.program.is_some()
        || project.problems().any(ProblemConfig::has_commands)
        || project.has_own_programs();
    if !has_commands && !project.flags.contest_io && !watched.is_active() {
        return Ok(());
    }
    watched.add_side_files(suite.read_ahead(builder.jobs));
    check_programs(project, &suite.problems_of(|_| true))?;
    let names = &suite.problems_of(|id| suite.selection.is_in_shard(id));
    let problems: Vec<_> = names.iter().map(|name| project.problem_or_new(name)).collect();
    if problems.iter().any(ProblemConfig::has_commands) {
        watched.add_sources(project, &problems);
    }
    suite.set_up(names, (!options.dry_run).then_some(builder))?;
    watched.add_built(project, &problems, builder);
    Ok(())
}

fn check_programs(project: &Project, problems: &BTreeSet<String>) -> Result<(), RunError> {
    if problems.len() > 1 && project.flags.commands.program.is_some() {
        let names = problems.iter().take(10).map(quoted).collect::<Vec<_>>().join(", ");
        return Err(RunError::Refused(format!(
            "a program solves one problem, but these cases are of {names}; choose one with `--problem`"
        )));
    }
    let has_program = |name: &String| project.problem_or_new(name).commands.program.is_some();
    if project.flags.contest_io && !problems.is_empty() && !problems.iter().any(has_program) {
        return Err(RunError::Refused(CONTEST_IO_NEEDS_PROGRAM.to_owned()));
    }
    Ok(())
}

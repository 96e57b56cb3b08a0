//! Finds, selects and runs a project's scenarios.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::projects::{ChosenProject, needs_met_in_workspace};
use crate::exec::shell_word;
use crate::files::{absolute, has_extension, name_of, read_text, relative_to};
use crate::project::needs::{Need, Needs};
use crate::project::own_executable::own_command;
use crate::project::{Builder, ProblemConfig, Project};
use crate::run::watch::Watched;
use crate::run::{
    Criterion, Label, LastRun, Outcome, Plan, RunError, RunOptions, Runner, Selection, Sink, Suite,
};
use crate::scenario::{Discovery, Loader, SideFileUsers, discover, is_transcript};
use crate::text::{natural_key, quoted};

/// A run over the scenarios of one project after another.
#[derive(Default)]
pub(super) struct ScenarioRun {
    selection: Selection,
    /// Only the cases that failed last time are wanted.
    only_failed: bool,
    /// The failures are kept for `--failed`.
    remembers_failures: bool,
    pub has_several_projects: bool,
    /// Those of the selection's problems that some project has.
    known_problems: BTreeSet<String>,
    /// The names of the folders and the files that have been searched.
    searched: Vec<String>,
    has_scenario_file: bool,
    has_test_inputs: bool,
}

impl ScenarioRun {
    pub fn new(selection: Selection, remembers_failures: bool) -> Self {
        Self { selection, remembers_failures, ..Self::default() }
    }

    /// Narrows the run to the cases that failed last time, if any did.
    pub fn keep_failures(&mut self, projects: &mut Vec<ChosenProject>, sink: &mut dyn Sink) {
        let has_failed =
            |it: &mut ChosenProject| !LastRun::load(&it.root()).failed_files().is_empty();
        let failed = Vec::from_iter(projects.extract_if(.., has_failed));
        self.only_failed = !failed.is_empty();
        if self.only_failed {
            *projects = failed;
        } else {
            sink.tell(Label::Note, "no case failed last time, so all are run");
        }
    }

    /// Refuses a problem that no project has. A mistyped name among several would drop its cases in silence.
    pub fn note_problems_of(&mut self, project: &Project, is_last: bool) -> Result<(), RunError> {
        for problem in self.selection.values(Criterion::Problem) {
            match project.check(problem) {
                Ok(()) => _ = self.known_problems.insert(problem.to_owned()),
                Err(why) if is_last && !self.known_problems.contains(problem) => {
                    return Err(RunError::Refused(why));
                }
                Err(_) => {}
            }
        }
        Ok(())
    }

    /// If there are no paths, all the project's cases are meant.
    pub fn run_project(
        &mut self,
        builder: &Builder,
        paths: &[PathBuf],
        runner: &mut Runner,
        sink: &mut dyn Sink,
        watched: &mut Watched,
    ) -> Result<(), RunError> {
        let project = builder.project;
        let named = &with_cases_of_inputs(project, paths);
        refuse_sources(project, named)?;
        let last_run = self.only_failed.then(|| LastRun::load(&project.root));
        self.selection.names = last_run.as_ref().map(LastRun::names_to_run);
        let found = match last_run {
            Some(last_run) if paths.is_empty() => {
                discover(&Vec::from_iter(last_run.failed_files()))?
            }
            _ => find_files(project, named, sink)?,
        };
        watched.add(found.files.iter().filter(|it| !it.only.is_empty()).map(|it| it.path.clone()));
        let mut suite = Suite::new(project, found.files, std::mem::take(&mut self.selection));
        // The other members' cases would hide that this one has lost its own.
        if suite.parts() == 0 && paths.is_empty() && project.flags.root.is_some() {
            let folder = name_of(&project.scenario_folder());
            return Err(RunError::Refused(format!("found no scenario file (*.toml) in {folder}")));
        }
        if must_read_ahead(project, watched) {
            watched.add_side_files(suite.read_ahead(builder.jobs));
            self.check_flags(&suite, paths).map_err(RunError::Refused)?;
            set_up(builder, runner.options(), &mut suite, watched)?;
        }
        if self.remembers_failures {
            suite.run_and_remember(runner, sink)?;
        } else {
            runner.run(&suite, sink)?;
        }
        self.searched.extend(paths.iter().map(|path| name_of(path)));
        self.searched.extend(paths.is_empty().then(|| name_of(&project.scenario_folder())));
        self.has_scenario_file |= suite.parts() > 0;
        self.has_test_inputs |= found.has_test_inputs;
        self.selection = suite.selection;
        Ok(())
    }

    /// Refuses a flag that does not suit the selected cases, or that has no effect on any of them.
    fn check_flags(&self, suite: &Suite, paths: &[PathBuf]) -> Result<(), String> {
        let (project, problems) = (suite.project, suite.problems_of(|_| true));
        if problems.len() > 1 && project.flags.commands.program.is_some() {
            let names = problems.iter().take(10).map(quoted).collect::<Vec<_>>().join(", ");
            return Err(format!(
                "a program solves one problem, but these cases are of {names}; choose one with `--problem`"
            ));
        }
        if problems.is_empty() || !project.flags.has_needs() {
            return Ok(());
        }
        let met_by = |name: &String| project.needs_met_by(&project.problem_or_new(name));
        let mut met: Needs = problems.iter().flat_map(met_by).collect();
        let (mut cases, mut has_scenario) = (0, false);
        suite.for_each_case(|_, entry| {
            cases += 1;
            has_scenario |= entry.case.as_ref().is_ok_and(|case| case.step().is_none());
        });
        if !has_scenario {
            met.remove(&Need::Scenario);
        }
        // A failure is run again with the flags of its whole run, which may have been meant for other
        // problems. Such a command names one case, as FILE::NAME, as FILE:LINE or by its file.
        let may_be_rerun =
            matches!(paths, [path] if !path.exists() || (path.is_file() && cases == 1));
        if may_be_rerun || self.only_failed || self.has_several_projects {
            met.extend(project.needs_met_by_any());
            met.extend(needs_met_in_workspace(&project.flags));
        }
        project.flags.check_needs(&met)
    }

    /// Sends the totals. A run that has checked nothing is an error.
    pub fn finish(self, runner: &mut Runner, sink: &mut dyn Sink) -> Result<Outcome, RunError> {
        let (summary, selection) = (runner.summary(), &self.selection);
        let unmatched = selection.unmatched().into_iter().map(|(_, message)| message);
        let has_listed = runner.options().dry_run && summary.counts.total() > 0;
        if !summary.has_checked_nothing() || has_listed || summary.has_other_shards {
            if summary.is_complete() {
                unmatched.for_each(|warning| sink.tell(Label::Warning, &warning));
            }
            return runner.finish(sink);
        }
        let why = if !self.has_scenario_file {
            let advice = if self.has_test_inputs { about_test_files() } else { how_to_start() };
            format!("found no scenario file (*.toml) in {}{advice}", self.searched.join(", "))
        } else if summary.counts.skipped > 0 {
            "every selected case is skipped".to_owned()
        } else if selection.is_all_failures() {
            "the cases that failed last time are gone, or have other names now".to_owned()
        } else if selection.is_everything() && selection.shard.is_none() {
            "each file is a transcript with no `$ ` command in a `console` block, or a scenario's side file".to_owned()
        } else {
            let unmatched = unmatched.map(|message| format!("; {message}"));
            format!("none matches the selection{}", unmatched.collect::<String>())
        };
        runner.finish(sink)?;
        Err(RunError::Refused(format!("no case was run: {why}")))
    }
}

/// An input, a data file or an outcome file stands for its cases, and a folder for those of such files too.
fn with_cases_of_inputs(project: &Project, paths: &[PathBuf]) -> Vec<PathBuf> {
    let loader = Loader::for_any_problem(&project.shared_folders);
    let mut users = SideFileUsers::new(project.users_folder(), loader);
    let mut named = Vec::new();
    for path in paths {
        let holds_cases = has_extension(path, &["toml"]) && names_problem(path);
        let cases =
            if holds_cases { Vec::new() } else { users.cases_of_inputs(path, &project.root) };
        named.extend(
            (cases.is_empty() || path.is_dir() || is_transcript(path)).then(|| path.clone()),
        );
        named.extend(cases);
    }
    named
}

/// Looking for the cases that use a file means reading the scenarios around it, which this spares.
fn names_problem(path: &Path) -> bool {
    !path.is_file() || read_text(path).is_ok_and(|text| text.to_lowercase().contains("problem"))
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

fn refuse_sources(project: &Project, paths: &[PathBuf]) -> Result<(), RunError> {
    let is_program = |path: &&PathBuf| project.languages.is_source(path) && !path.is_dir();
    if let Some(source) = paths.iter().find(is_program) {
        let (command, source) = (own_command(), shell_word(name_of(source)));
        return Err(RunError::Refused(format!(
            "{source} is a program, not a scenario. To judge it on the scenarios, or on any tests nearby:\n  {command} run --program {source}\n  {command} judge {source}"
        )));
    }
    Ok(())
}

fn find_files(
    project: &Project,
    paths: &[PathBuf],
    sink: &mut dyn Sink,
) -> Result<Discovery, RunError> {
    let has_test_inputs = || discover(&[".".into()]).is_ok_and(|here| here.has_test_inputs);
    let mut found = match discover(&with_transcripts(paths, project)?) {
        Err(_)
            if paths.is_empty()
                && project.flags.root.is_none()
                && !project.scenario_folder().exists() =>
        {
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

/// Finding out what the selected cases need takes reading them all first, so most runs do not.
fn must_read_ahead(project: &Project, watched: &Watched) -> bool {
    project.flags.commands.program.is_some()
        || project.problems().any(ProblemConfig::has_commands)
        || project.has_own_programs()
        || project.flags.has_needs()
        || watched.is_active()
}

/// Builds what the selected cases need, once they have been read ahead.
fn set_up(
    builder: &Builder,
    options: &RunOptions,
    suite: &mut Suite,
    watched: &mut Watched,
) -> Result<(), RunError> {
    let project = builder.project;
    let names = &suite.problems_of(|id| suite.selection.is_in_shard(id));
    let problems: Vec<_> = names.iter().map(|name| project.problem_or_new(name)).collect();
    if problems.iter().any(ProblemConfig::has_commands) {
        watched.add_sources(project, &problems);
    }
    suite.set_up(names, (!options.dry_run).then_some(builder))?;
    watched.add_built(project, &problems, builder);
    Ok(())
}

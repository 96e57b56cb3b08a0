//! Judges the user's solutions on whatever tests belong to each.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::marking::Marking;
use super::prepare::{find_packages, prepare};
use super::problem::ContestProblem;
use super::time_limit::settle_time_limit;
use crate::exec::{CommandLine, find_on_path};
use crate::files::{entries_of, folder_of, name_of};
use crate::package::{Kind, Scoring, choose_for};
use crate::run::{Event, Label, Outcome, ProblemScore, RunError, Runner, SolutionResult, Watched};
use crate::sys;
use crate::text::{counted, glob_matches, quoted};

pub(crate) struct JudgeOptions {
    pub solutions: Vec<CommandLine>,
    /// If the user has named none, they are looked for in the current folder.
    pub tests: Option<PathBuf>,
    pub problem: Option<String>,
    pub filters: Vec<String>,
}

impl JudgeOptions {
    pub fn tests_path(&self) -> &Path {
        self.tests.as_deref().unwrap_or(".".as_ref())
    }
}

/// The solutions that one argument stands for. Windows' shells leave `students/*` to be expanded here.
pub(crate) fn find_solutions(text: &str) -> Result<Vec<CommandLine>, RunError> {
    let path = Path::new(text);
    if text.contains('*') && !path.exists() {
        let pattern = path.file_name().unwrap_or_default().to_string_lossy();
        let mut entries = entries_of(folder_of(path));
        entries.sort();
        let mut found = Vec::new();
        for name in entries.iter().filter_map(|entry| entry.file_name()) {
            let shown = name.to_string_lossy();
            if !shown.starts_with('.') && glob_matches(&pattern, &shown) {
                found.push(CommandLine::of_path(&path.with_file_name(name)));
            }
        }
        if !found.is_empty() {
            return Ok(found);
        }
    }
    let command: CommandLine = text.parse().map_err(RunError::Refused)?;
    let word = &command.words()[0];
    let is_local = sys::local_program(word.as_ref(), "".as_ref()).is_some_and(|it| it.exists());
    if !command.first_path().exists() && !is_local && find_on_path(word).is_none() {
        let why = format!("cannot open {}: there is no such file or command", quoted(text));
        return Err(RunError::Refused(why));
    }
    Ok(vec![command])
}

pub(crate) fn judge(
    runner: &mut Runner,
    options: &JudgeOptions,
    watched: &mut Watched,
) -> Result<Outcome, RunError> {
    let (project, builder) = (runner.project, runner.builder);
    watched.add(options.solutions.iter().flat_map(CommandLine::named_paths));
    let found = find_packages(options.tests_path(), options.problem.as_deref(), project)?;
    let mut by_tests: BTreeMap<_, Vec<&CommandLine>> = BTreeMap::new();
    for solution in &options.solutions {
        // In a command such as `python3 a.py`, the file is what the tests are named after.
        let path = solution.named_paths().into_iter().find(|path| path.exists());
        let path = path.unwrap_or(solution.first_path());
        let is_source = &|path: &Path| project.languages.is_source(path);
        let chosen = choose_for(&path, &found.packages, options.tests.is_some(), is_source);
        by_tests.entry(chosen.map_err(RunError::Refused)?).or_default().push(solution);
    }
    for ((package, chosen), commands) in by_tests {
        let mut problem = prepare(runner, found.packages[package].clone())?;
        let is_a_choice = chosen.is_some() || found.packages.len() > 1;
        let tests = wanted_tests(runner, &problem, chosen, &options.filters)?;
        if is_a_choice {
            let (count, first) =
                (counted(tests.len(), "test"), &problem.package.tests[tests[0]].file);
            let note = format!("{} is judged on {count}, from {first} on", commands[0]);
            runner.sink.tell(Label::Note, &note);
        }
        settle_time_limit(runner, &mut problem)?;
        let configs = std::slice::from_ref(&problem.config);
        watched.add_sources(project, configs);
        let submissions = problem.submit(commands, builder);
        watched.add_built(project, configs, builder);
        let submissions = submissions?;

        let mut marking = Marking::new(&problem, &submissions);
        marking.tests = tests;
        let results = marking.run(runner)?;
        if let ([only], [_]) = (&results[..], &options.solutions[..]) {
            runner.summary.command.scores.extend(score_worth_showing(&problem, only));
        }
        runner.sink.event(&Event::ProblemJudged { results: &results, folder: "" })?;
    }
    let outcome = runner.finish()?;
    if runner.summary.has_checked_nothing() {
        return Err(RunError::Refused("no case was run: every solution or case is skipped".into()));
    }
    Ok(outcome)
}

/// Without points or partial credit, the counts of the cases say it all.
fn score_worth_showing(problem: &ContestProblem, result: &SolutionResult) -> Option<ProblemScore> {
    let mut score =
        ProblemScore::new(result.problem.as_str().into(), &result.outcomes, &result.score);
    if matches!(problem.package.scoring, Scoring::ByGroups { .. }) {
        score.points = Some(result.score.clone());
    }
    (score.points.is_some() || score.marks.fract() != 0.0).then_some(score)
}

/// `chosen` are the indices of the tests that belong to the solution, if those are only some.
fn wanted_tests(
    runner: &mut Runner,
    problem: &ContestProblem,
    chosen: Option<Vec<usize>>,
    filters: &[String],
) -> Result<Vec<usize>, RunError> {
    let tests = &problem.package.tests;
    let mut wanted = chosen.unwrap_or_else(|| (0..tests.len()).collect());
    let matches = |filter: &String, at: usize| tests[at].name().contains(&name_of(filter.as_ref()));
    for filter in filters {
        if !wanted.iter().any(|&at| matches(filter, at)) {
            let warning = format!("no test's name contains {}", quoted(filter));
            runner.sink.tell(Label::Warning, &warning);
        }
    }
    wanted.retain(|&at| filters.is_empty() || filters.iter().any(|filter| matches(filter, at)));
    // A contestant's folder often has an input that is only for trying things by hand.
    let needs_answers = runner.reviser.is_none() && problem.judging.interactor.is_none();
    let has_answer = |at: usize| tests[at].has_answer();
    if problem.package.kind == Kind::Pairs
        && needs_answers
        && wanted.iter().any(|&at| has_answer(at))
    {
        for at in wanted.extract_if(.., |&mut at| !has_answer(at)) {
            let why = "has no answer file, so it is not judged; `--bless` writes one";
            runner.sink.tell(Label::Warning, &format!("{} {why}", tests[at].name()));
        }
    }
    if wanted.is_empty() {
        let why = format!("no case was run: {} has no test to judge", problem.package.shown_as);
        return Err(RunError::Refused(why));
    }
    Ok(wanted)
}

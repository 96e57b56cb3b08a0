//! Judges the user's solutions on whatever tests belong to each.

use std::path::Path;

use super::class::{contents_of, find_class, mark_class};
use super::marking::{Marking, Timing};
use super::options::{JudgeOptions, warn_of_idle_debug};
use super::prepare::{SolutionCount, prepare_for_judging};
use super::problem::ContestProblem;
use super::selection::{assign_tests, search_tests};
use super::tally::mark;
use super::{Session, confinement, tell_some};
use crate::contest::package::{Found, PointsRule, WantedTests};
use crate::contest::results::SolutionResult;
use crate::contest::score::ProblemScore;
use crate::exec::CommandLine;
use crate::model::Verdict;
use crate::run::watch::Watched;
use crate::run::{Label, Outcome, RunError, Sink};
use crate::text::{counted, quoted};

pub(crate) fn judge(
    session: &mut Session,
    options: &JudgeOptions,
    watched: &mut Watched,
) -> Result<Outcome, RunError> {
    watched.add(options.solutions.iter().flat_map(CommandLine::named_paths));
    let mut found = search_tests(session.builder.project, options.tests.as_deref())?;
    let mut withheld_marks = 0;
    let class = if options.is_one_plain_source(&session.builder.project.languages) {
        None
    } else {
        find_class(session.builder, session.report, options, &mut found)?
    };
    let is_class = class.is_some();
    if let Some(class) = class {
        tell_some(session.report, Label::Warning, &found.warnings);
        watched.add_side_files(
            options.solutions.iter().map(CommandLine::first_path).filter(|path| path.is_dir()),
        );
        watched.add_side_files(options.decisions.clone());
        let class = mark_class(session, options, class)?;
        withheld_marks = class.students.iter().filter(|student| student.total().is_none()).count();
        session.report.class(&class)?;
    } else {
        judge_solutions(session, options, found, watched)?;
    }
    let Session { runner, report, .. } = session;
    if report.totals.run_alone > 0 {
        let cases = counted(report.totals.run_alone, "case");
        report.tell(Label::Note, &format!("{cases} came near the time limit, and ran again alone"));
    }
    let outcome = runner.finish(*report)?;
    if withheld_marks + report.totals.solutions.invalid > 0 {
        return Ok(Outcome::Untrusted);
    }
    // In a class, what is not judged is withheld, unless the teacher has decided its points.
    if !is_class && runner.summary().has_checked_nothing() {
        let why = "nothing was judged: every solution is skipped, or every case is skipped or has no answer; `--bless` writes answers from a solution that you trust";
        return Err(RunError::Refused(why.to_owned()));
    }
    let has_skipped = !is_class && report.totals.solutions.skipped > 0;
    Ok(if has_skipped { Outcome::Untrusted } else { outcome })
}

fn judge_solutions(
    session: &mut Session,
    options: &JudgeOptions,
    found: Found,
    watched: &mut Watched,
) -> Result<(), RunError> {
    let (project, builder) = (session.builder.project, session.builder);
    let wanted =
        WantedTests { place: options.tests.as_deref(), problem: options.problem.as_deref() };
    let assignments = assign_tests(project, session.report, wanted, found, &options.solutions)?;
    let count =
        if options.solutions.len() > 1 { SolutionCount::Several } else { SolutionCount::One };
    let timing =
        if count == SolutionCount::Several { Timing::RerunsCloseCalls } else { Timing::Plain };
    let packages = assignments.iter().map(|(package, _)| package);
    options.check_filters(packages.clone())?;
    let of_many = (count == SolutionCount::Several)
        .then(|| confinement::for_many(project, packages, options))
        .flatten();
    for (package, commands) in assignments {
        let (problem, tests) = prepare_for_judging(session, package, options, count)?;
        let is_source = |path: &Path| path.is_dir() || project.languages.is_source(path);
        if problem.package.solutions.options.restrictions.need_source()
            && let Some(command) = commands.iter().find(|it| !is_source(&it.first_path()))
        {
            return Err(RunError::Refused(format!(
                "{} limits the language or the size of a solution, so give the source file of {}",
                problem.package,
                quoted(command.to_string())
            )));
        }
        let configs = std::slice::from_ref(&problem.config);
        watched.add_sources(project, configs);
        let name = options.problem.as_ref().unwrap_or(&problem.package.name);
        let sandbox = match &options.solutions[..] {
            [only] => confinement::for_one(project, &problem.package, only)?,
            _ => of_many.clone(),
        };
        let submissions = problem.submit(commands, builder, sandbox.as_ref(), |folder| {
            contents_of(folder, name, &project.languages)
        });
        watched.add_built(project, configs, builder);
        let submissions = submissions?;
        for setup in submissions.iter().flat_map(|it| &it.setup) {
            warn_of_idle_debug(&problem.config, setup, session.report);
        }

        let plan = Marking::new(&problem, &submissions, tests, timing);
        let results = mark(&plan, &mut session.runner, Some(session.report))?;
        if let ([only], [_]) = (&results[..], &options.solutions[..]) {
            // No case shows a fault that lies in how they add up.
            if only.verdict == Verdict::CheckerError
                && let Some((name, why)) = &only.first_failure
                && *name == problem.package.location.shown_as
            {
                session.report.tell(Label::Error, &format!("{name}: {why}"));
            }
            session.report.scores.extend(score_worth_showing(&problem, only));
        }
        session.report.problem(&results, "")?;
    }
    Ok(())
}

/// Without points or partial credit, the counts of the cases say it all.
fn score_worth_showing(problem: &ContestProblem, result: &SolutionResult) -> Option<ProblemScore> {
    let mut score =
        ProblemScore::new(result.problem.as_str().into(), &result.outcomes, &result.score);
    if matches!(problem.package.scoring.rule, PointsRule::ByGroups { .. }) {
        score.points = Some(result.score.clone());
    }
    (result.has_mark() && (score.points.is_some() || score.marks.fract() != 0.0)).then_some(score)
}

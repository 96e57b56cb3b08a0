//! Marks a class on its problems, from the submissions as a learning platform hands them over.

mod download_names;
mod file_names;
mod find;
mod layout;
mod matching;
mod problem_names;
mod problems;
mod programs;
mod result;
mod roster;
mod submit;
mod work;

pub(super) use download_names::is_download;
pub(super) use find::{Class, find_class};
pub(super) use matching::contents_of;
use matching::{Marked, Match, Matcher};
use problem_names::ProblemNames;
pub(crate) use result::{ClassResult, StudentResult};
use submit::submit_all;
use work::Work;

use super::marking::{Marking, Timing};
use super::options::{JudgeOptions, warn_of_idle_flags};
use super::prepare::{SolutionCount, prepare_for_judging};
use super::tally::{Doubt, mark};
use super::{Session, confinement};
use crate::contest::results::SolutionResult;
use crate::exec::in_parallel;
use crate::run::RunError;
use crate::toolchain::Languages;

/// A student's match for each problem, and what the coach should know of them.
struct Matched {
    matches: Vec<Match>,
    notes: Vec<String>,
}

pub(super) fn mark_class(
    session: &mut Session,
    options: &JudgeOptions,
    mut class: Class,
) -> Result<ClassResult, RunError> {
    if session.runner.options().for_blessing {
        let why = "`--bless` takes its answers from one solution, so give only that";
        return Err(RunError::Refused(why.to_owned()));
    }
    session.report.begin_class()?;
    let sandbox = confinement::for_many(session.builder.project, class.problems.iter(), options);
    // A problem that cannot be judged should be found before any time is spent on the others.
    let mut problems = Vec::new();
    for package in std::mem::take(&mut class.problems) {
        problems.push(prepare_for_judging(
            session,
            package,
            &options.filters,
            SolutionCount::Several,
        )?);
    }
    let names = Vec::from_iter(problems.iter().map(|(problem, _)| problem.package.name.clone()));
    let languages = &session.builder.project.languages;
    let matched = in_parallel(session.builder.jobs, class.works.iter().collect(), |(), work| {
        match_all(work, &names, &class.names, languages)
    });
    let mut students = Vec::new();
    for ((student, work), matched) in class.students.iter().zip(&class.works).zip(&matched) {
        students.push(StudentResult {
            name: student.name.clone(),
            id: student.id.clone(),
            is_late: student.is_late,
            notes: matched.notes.clone(),
            folder: work.root.clone(),
            results: Vec::new(),
        });
    }
    for (index, (problem, tests)) in problems.into_iter().enumerate() {
        let submissions = submit_all(session, &problem, sandbox.as_ref(), &students, |at| {
            &matched[at].matches[index]
        })?;
        if let Some(setup) = submissions.iter().flat_map(|it| &it.setup).next() {
            warn_of_idle_flags(&problem.config, setup, session.report);
        }
        let plan = Marking::new(&problem, &submissions, tests, Timing::RerunsCloseCalls);
        let results = mark(&plan, &mut session.runner, Some(session.report), Doubt::WithholdsMark)?;
        let mut results = results.into_iter();
        for student in &mut students {
            let stopped = || SolutionResult {
                withheld: Some("the run was stopped before it".to_owned()),
                ..SolutionResult::new(&student.name, &names[index])
            };
            let result = results.next().unwrap_or_else(stopped);
            let denial = result.note_on_denial().zip(result.file.as_ref());
            student.notes.extend(denial.map(|(note, file)| format!("{file}: {note}")));
            student.results.push(result);
        }
    }
    Ok(ClassResult { problems: names, students })
}

fn match_all(
    work: &Work,
    problems: &[String],
    names: &ProblemNames,
    languages: &Languages,
) -> Matched {
    if let Some(why) = &work.refusal {
        let matches = problems.iter().map(|_| Match::Unclear(why.clone())).collect();
        return Matched { matches, notes: Vec::new() };
    }
    let marked = if problems.len() == 1 { Marked::OneProblem } else { Marked::SeveralProblems };
    let matcher = Matcher::new(&work.files, names, languages);
    let matches = Vec::from_iter((0..problems.len()).map(|problem| matcher.find(problem, marked)));
    let (mut notes, mut chosen) = (work.notes.clone(), Vec::new());
    for (found, problem) in matches.iter().zip(problems) {
        if let Match::Found(found) = found {
            chosen.push(found);
            if !found.is_named && names.count() > 1 {
                notes.push(format!(
                    "{} is taken for {problem}, as the only program",
                    found.shown_as
                ));
            }
        }
    }
    // The reason for a mark that is withheld names those files already.
    if !matches.iter().any(|it| matches!(it, Match::Unclear(_))) {
        notes.extend(matcher.left_out(&chosen));
    }
    Matched { matches, notes }
}

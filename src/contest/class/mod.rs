//! Marks a class on its problems, from the submissions as a learning platform hands them over.

mod download_names;
mod entries;
mod file_kind;
mod file_names;
mod find;
mod guesses;
mod layout;
mod matching;
mod one_folder;
mod problem_names;
mod problems;
mod programs;
mod result;
mod roster;
mod student_names;
mod submit;
mod work;

pub(super) use download_names::is_download;
pub(super) use find::{Class, find_class};
pub(super) use guesses::Guesses;
use matching::{Marked, Match, Matcher};
pub(super) use one_folder::contents_of;
use problem_names::ProblemNames;
pub(crate) use result::{ClassResult, StudentResult};
use submit::submit_all;
use work::Work;

use super::marking::{Marking, Timing};
use super::options::{JudgeOptions, warn_of_idle_flags};
use super::prepare::{SolutionCount, prepare_for_judging};
use super::tally::mark;
use super::{Session, confinement};
use crate::contest::results::SolutionResult;
use crate::exec::in_parallel;
use crate::run::RunError;
use crate::toolchain::Languages;

/// A student's match for each problem, and what the coach should know of them.
struct Matched {
    matches: Vec<Match>,
    note_on_unused: Option<String>,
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
        match_all(work, names.len(), &class.names, languages)
    });
    let mut students = Vec::new();
    for (student, work) in class.students.iter().zip(&class.works) {
        students.push(StudentResult {
            name: student.name.clone(),
            id: student.id.clone(),
            is_late: student.is_late,
            notes: Vec::new(),
            folder: work.root.clone(),
            results: Vec::new(),
        });
    }
    for (index, (problem, tests)) in problems.into_iter().enumerate() {
        let solutions = students.iter().zip(matched.iter().map(|it| &it.matches[index]));
        let submissions = submit_all(session, &problem, sandbox.as_ref(), solutions.collect())?;
        if let Some(setup) = submissions.iter().flat_map(|it| &it.setup).next() {
            warn_of_idle_flags(&problem.config, setup, session.report);
        }
        let plan = Marking::new(&problem, &submissions, tests, Timing::RerunsCloseCalls);
        let results = mark(&plan, &mut session.runner, Some(session.report))?;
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
    // The reason for a mark that is withheld names those files already.
    for (student, matched) in students.iter_mut().zip(matched).filter(|it| it.0.total().is_some()) {
        student.notes.extend(matched.note_on_unused);
    }
    Ok(ClassResult { problems: names, students })
}

/// `problems` is how many of those that have `names` are marked.
fn match_all(work: &Work, problems: usize, names: &ProblemNames, languages: &Languages) -> Matched {
    if let Some(why) = &work.refusal {
        let matches = (0..problems).map(|_| Match::Unclear(why.clone())).collect();
        return Matched { matches, note_on_unused: None };
    }
    let marked = if problems == 1 { Marked::OneProblem } else { Marked::SeveralProblems };
    let matcher = Matcher::new(&work.files, names, marked, languages);
    let matches = (0..problems).map(|problem| matcher.find(problem)).collect();
    Matched { matches, note_on_unused: matcher.note_on_unused() }
}

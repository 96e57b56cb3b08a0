//! Marks a class on its problems, from the submissions as a learning platform hands them over.

mod choices;
mod chosen;
mod decisions;
mod download_names;
mod entries;
mod file_kind;
mod file_names;
mod find;
mod gradebook;
mod guesses;
mod layout;
mod matching;
mod one_folder;
mod problem_names;
mod problems;
mod programs;
mod result;
mod roster;
mod student_matches;
mod student_names;
mod submit;
mod to_look_at;
mod work;

use choices::try_other_programs;
use download_names::Site;
pub(super) use download_names::is_download;
pub(super) use find::{Class, find_class};
pub(crate) use gradebook::FilledSheet;
pub(super) use gradebook::path_of_copy;
pub(super) use guesses::Guesses;
pub(super) use one_folder::contents_of;
pub(crate) use result::{Choice, ClassResult, StudentResult};
use student_matches::StudentMatches;
use submit::submit_all;
use to_look_at::{add_identical_programs, remarks_on_near_misses};

use super::marking::{Marking, Timing};
use super::options::{JudgeOptions, warn_of_idle_debug};
use super::prepare::{SolutionCount, prepare_for_judging};
use super::problem::ContestProblem;
use super::tally::{mark, max_points};
use super::{Session, confinement};
use crate::contest::results::SolutionResult;
use crate::exec::{Sandbox, in_parallel};
use crate::run::RunError;

/// One of the problems that the class is marked on.
struct MarkedProblem {
    /// Its place among them.
    index: usize,
    problem: ContestProblem,
    tests: Vec<usize>,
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
    options.check_filters(class.problems.iter())?;
    session.report.begin_class()?;
    let sandbox = confinement::for_many(session.builder.project, class.problems.iter(), options);
    // A problem that cannot be judged should be found before any time is spent on the others.
    let mut problems = Vec::new();
    for (index, package) in std::mem::take(&mut class.problems).into_iter().enumerate() {
        let (problem, tests) =
            prepare_for_judging(session, package, options, SolutionCount::Several)?;
        problems.push(MarkedProblem { index, problem, tests });
    }
    let languages = &session.builder.project.languages;
    let maxima = Vec::from_iter(problems.iter().map(|it| max_points(&it.problem, &it.tests)));
    let has_maximum = maxima.iter().copied().sum::<Option<f64>>().is_some_and(|most| most > 0.0);
    if class.gradebook.is_some() && !has_maximum {
        let why =
            "the marks cannot be scaled to the sheet, as these problems have no maximum of points";
        return Err(RunError::Refused(why.to_owned()));
    }
    let works = Vec::from_iter(class.students.iter().zip(&class.works));
    let matches = in_parallel(session.builder.jobs, works.clone(), |(), (student, work)| {
        StudentMatches::find(student, work, &maxima, &class.names, languages)
    });
    class.decisions.refuse(matches.iter().flat_map(|it| it.errors.clone()).collect())?;

    let mut students = Vec::new();
    for (student, work) in works {
        let notes = student.decisions.range(..problems.len());
        let on_sheet = student.row.and_then(|row| class.gradebook.as_ref()?.moodle_id(row));
        let in_download = (student.site == Some(Site::Moodle)).then_some(&*student.id);
        students.push(StudentResult {
            moodle_id: on_sheet.or(in_download).filter(|id| !id.is_empty()).map(String::from),
            name: student.name.clone(),
            id: student.id.clone(),
            is_late: student.is_late,
            notes: Vec::new(),
            to_look_at: Vec::new(),
            folder: work.root.clone(),
            results: Vec::new(),
            choices: Default::default(),
            teachers_notes: notes.filter_map(|(at, it)| Some((*at, it.note.clone()?))).collect(),
        });
    }
    for problem in &problems {
        mark_problem(session, problem, sandbox.as_ref(), &mut students, &matches)?;
    }
    let problems = Vec::from_iter(problems.into_iter().map(|it| it.problem.package.name));
    add_identical_programs(&mut students, &matches, &problems);
    // The reason for a mark that is withheld names those files already.
    for (student, matches) in students.iter_mut().zip(matches).filter(|it| it.0.total().is_some()) {
        student.notes.extend(matches.note_on_unused);
    }
    let rows = students.iter().zip(class.students.iter().map(|student| student.row));
    // Half a result must not take the place of an earlier whole one.
    let gradebook = class.gradebook.filter(|_| session.runner.summary().is_complete());
    let sheet = gradebook.map(|gradebook| gradebook.fill(rows, class.absent)).transpose()?;
    Ok(ClassResult { problems, students, sheet })
}

/// Adds each student's result on the problem.
fn mark_problem(
    session: &mut Session,
    MarkedProblem { index, problem, tests }: &MarkedProblem,
    sandbox: Option<&Sandbox>,
    students: &mut [StudentResult],
    matches: &[StudentMatches],
) -> Result<(), RunError> {
    let solutions = students.iter().zip(matches.iter().map(|it| &it.by_problem[*index].picked));
    let submissions = submit_all(session, problem, sandbox, solutions.collect())?;
    if let Some(setup) = submissions.iter().flat_map(|it| &it.setup).next() {
        warn_of_idle_debug(&problem.config, setup, session.report);
    }
    let plan = Marking::new(problem, &submissions, tests.clone(), Timing::RerunsCloseCalls)
        .finding_near_misses();
    let results = mark(&plan, &mut session.runner, Some(session.report))?;
    let (finished, mut results) = (results.len(), results.into_iter());
    let name = &problem.package.name;
    for (at, student) in students.iter_mut().enumerate() {
        let stopped = || SolutionResult {
            withheld: Some("the run was stopped before it".to_owned()),
            ..SolutionResult::new(&student.name, name)
        };
        let result = results.next().unwrap_or_else(stopped);
        let denial = result.note_on_denial().zip(result.file.as_ref());
        student.notes.extend(denial.map(|(note, file)| format!("{file}: {note}")));
        let by_decision = result.is_decided.then_some("its points are the teacher's");
        let note = student.teachers_notes.get(index).map(String::as_str).or(by_decision);
        student.notes.extend(note.map(|note| format!("{name}: {note}")));
        student.to_look_at.extend(remarks_on_near_misses(&result, &plan.near_misses(at)));
        student.results.push(result);
    }
    if finished == students.len() {
        try_other_programs(session, &plan, sandbox, *index, students, matches)?;
    }
    Ok(())
}

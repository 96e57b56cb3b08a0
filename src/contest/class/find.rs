//! Finds a class among the user's arguments, and gathers each student's files.

use std::collections::HashSet;
use std::path::PathBuf;

use super::decisions::Decisions;
use super::file_kind::FileKind;
use super::gradebook::Gradebook;
use super::layout::{ClassDetector, ClassEvidence};
use super::problem_names::{Naming, ProblemNames};
use super::problems::Problems;
use super::roster::{Roster, Student};
use super::work::Work;
use crate::contest::options::JudgeOptions;
use crate::contest::package::{Found, Package, separate_problems};
use crate::contest::selection::tell_table;
use crate::contest::tell_some;
use crate::exec::{ExecError, in_parallel};
use crate::files::absolute;
use crate::project::Builder;
use crate::run::{Label, RunError, Sink};
use crate::sys::{TemporaryFolder, temporary_folder};

pub(in crate::contest) struct Class {
    pub(super) students: Vec<Student>,
    /// Each student's.
    pub(super) works: Vec<Work>,
    /// Those that are marked. They have the first indices among the `names`.
    pub(super) problems: Vec<Package>,
    pub(super) names: ProblemNames,
    pub(super) decisions: Decisions,
    pub(super) gradebook: Option<Gradebook>,
    /// The students on that sheet who have handed in nothing, and have been given no points.
    pub(super) absent: Vec<String>,
    pub(super) _copies: TemporaryFolder,
}

/// `None` if the arguments are solutions, to be judged as they are.
pub(in crate::contest) fn find_class(
    builder: &Builder,
    sink: &mut dyn Sink,
    options: &JudgeOptions,
    found: &mut Found,
) -> Result<Option<Class>, RunError> {
    let is_asked_for = options.asks_for_class();
    let is_path = |path: &PathBuf| path.symlink_metadata().is_ok();
    let paths = Vec::from_iter(options.solutions.iter().map(|it| it.first_path()));
    if options.solutions.iter().any(|it| it.words().len() > 1) || !paths.iter().all(is_path) {
        let why = "the flags for a class are for files, folders and zip files, not for commands";
        return if is_asked_for { Err(RunError::Refused(why.to_owned())) } else { Ok(None) };
    }
    let mut packages = found.packages.clone();
    if options.tests.is_none() {
        leave_out_students_own(&mut packages, &paths);
    }
    let separate = separate_problems(&packages);
    // Tests that name no problem are of the one that their folder is named after.
    let mut names =
        ProblemNames::of(if separate.packages.is_empty() { &packages } else { &separate.packages });
    let languages = &builder.project.languages;
    let decisions =
        options.decisions.as_deref().map(Decisions::read).transpose()?.unwrap_or_default();
    decisions.add_names(&mut names, languages);
    let read_gradebook = |path| Gradebook::read(path, options.column.as_deref());
    let gradebook = options.gradebook.as_deref().map(read_gradebook).transpose()?;
    let not_submissions = options.teachers_files().map(|it| absolute(&it));
    let detector =
        ClassDetector { names: &names, languages, not_submissions: not_submissions.collect() };
    let has_several_problems = options.problem.is_none() && names.count() > 1;
    if !is_asked_for && !detector.is_class(&paths, has_several_problems)? {
        return Ok(None);
    }
    let evidence = if options.is_class {
        ClassEvidence::UserSaysSo
    } else if is_asked_for {
        ClassEvidence::Likely
    } else {
        ClassEvidence::Nothing
    };
    let entries = detector.entries(&paths, evidence)?;
    let roster = Roster::gather(&entries.all, &names, languages)?;
    if !options.is_class {
        roster.check_names_are_clear()?;
    }
    let mut students = roster.into_students(&entries.all);
    if students.is_empty() || packages.is_empty() {
        let why = if students.is_empty() {
            "found no submissions"
        } else {
            "found no tests for the class; `--tests` says where they are"
        };
        return Err(RunError::Refused(why.to_owned()));
    }
    if let Some(gradebook) = &gradebook {
        gradebook.enrol(&mut students)?;
    }
    let nobodys =
        entries.left_out.iter().map(|name| format!("{name} is no submission, and is left out"));
    tell_some(sink, Label::Note, &Vec::from_iter(nobodys));

    let copies = temporary_folder().map_err(ExecError::Io)?;
    let works =
        in_parallel(builder.jobs, students.iter().enumerate().collect(), |(), (at, student)| {
            Work::gather(&student.uploads, copies.path().join(at.to_string()), languages)
        });
    let mut works = works.into_iter().collect::<Result<Vec<_>, _>>().map_err(ExecError::Io)?;
    decisions.ignore_files(&mut works);
    let files = works.iter().flat_map(|work| &work.files).filter(|it| it.kind != FileKind::Note);
    let mut named = decisions.named_problems(&names);
    named.extend(files.filter_map(|file| Naming::of(&file.name, &names).problem()));
    let Problems { marked: problems, others } =
        Problems::choose(builder, sink, options, &packages, separate, named)?;
    problems.iter().for_each(|package| tell_table(sink, builder.project, package));
    found.warnings.retain(|it| !paths.iter().any(|path| it.starts_with(&*path.to_string_lossy())));
    let mut names = ProblemNames::of(problems.iter().chain(&others));
    decisions.add_names(&mut names, languages);
    decisions.hand_out(&mut students, &works, &names, languages)?;
    // Those who are only on the sheet come last, and have no files.
    let is_absent = |student: &Student| {
        let mut own = student.decisions.range(..problems.len());
        student.uploads.is_empty() && own.all(|(_, decision)| decision.settlement.is_none())
    };
    let absent = students.extract_if(.., |it| is_absent(it)).map(|it| it.name).collect();
    works.truncate(students.len());
    Ok(Some(Class {
        students,
        works,
        problems,
        names,
        decisions,
        gradebook,
        absent,
        _copies: copies,
    }))
}

/// A search of the current folder also finds the tests that students have handed in.
fn leave_out_students_own(packages: &mut Vec<Package>, submissions: &[PathBuf]) {
    let submissions = HashSet::<PathBuf>::from_iter(submissions.iter().map(|it| absolute(it)));
    let is_students =
        |file: &str| absolute(file.as_ref()).ancestors().any(|it| submissions.contains(it));
    for package in packages.iter_mut().filter(|it| !it.is_from_contest()) {
        package.tests.retain(|test| !is_students(&test.file));
    }
    packages.retain(|package| {
        if package.is_from_contest() {
            !is_students(&package.location.shown_as)
        } else {
            !package.tests.is_empty()
        }
    });
}

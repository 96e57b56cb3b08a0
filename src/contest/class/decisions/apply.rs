//! Finds what each entry of the decisions is about. An entry that matches nothing is an error.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::{Decisions, OtherName, Typed};
use crate::contest::class::file_kind::FileKind;
use crate::contest::class::problem_names::{Naming, ProblemNames};
use crate::contest::class::roster::Student;
use crate::contest::class::student_names::words_in_any_order;
use crate::contest::class::work::{Work, WorkFile};
use crate::contest::listed;
use crate::files::glob_matches;
use crate::run::RunError;
use crate::text::{Diagnostic, did_you_mean, quoted};
use crate::toolchain::Languages;

impl OtherName {
    /// `q1.py` means the same as `q1`.
    fn stem(&self, languages: &Languages) -> &str {
        let name = &self.name.text;
        let stem = name.rsplit_once('.').filter(|_| languages.is_source(name.as_ref()));
        stem.map_or(name, |(stem, _)| stem)
    }
}

fn problem_called(name: &str, at: &Typed, names: &ProblemNames) -> Result<usize, Diagnostic> {
    names.called(name).ok_or_else(|| {
        at.error(format!(
            "there is no problem {}; {}",
            quoted(name),
            did_you_mean(name, names.titles())
        ))
    })
}

fn is_covered(file: &WorkFile, glob: &str) -> bool {
    let glob = glob.trim_end_matches('/').to_lowercase();
    let path = file.name.iter().map(|part| part.to_string_lossy().to_lowercase());
    let (path, length) = (Vec::from_iter(path), glob.split('/').count());
    path.windows(length).any(|parts| glob_matches(&glob, &parts.join("/")))
}

impl Decisions {
    /// Adds the entries of `[names]` whose problems are among these.
    pub fn add_names(&self, names: &mut ProblemNames, languages: &Languages) {
        let known = self
            .names
            .iter()
            .filter_map(|it| Some((it.stem(languages), names.called(&it.problem)?)));
        for (name, problem) in Vec::from_iter(known) {
            names.add(name, problem);
        }
    }

    /// The problems that the students' entries name.
    pub fn named_problems(&self, names: &ProblemNames) -> BTreeSet<usize> {
        let decisions = self.students.iter().flat_map(|student| &student.decisions);
        decisions.filter_map(|decision| names.called(&decision.problem.text)).collect()
    }

    /// Makes the course's own files count as no part of anyone's work.
    pub fn ignore_files(&self, works: &mut [Work]) {
        for file in works.iter_mut().flat_map(|work| &mut work.files) {
            if self.ignored.iter().any(|glob| is_covered(file, &glob.text)) {
                file.kind = FileKind::Note;
            }
        }
    }

    /// Gives each student the decisions about them, and checks the entries that are for everyone.
    pub fn hand_out(
        &self,
        students: &mut [Student],
        works: &[Work],
        names: &ProblemNames,
        languages: &Languages,
    ) -> Result<(), RunError> {
        let files = || works.iter().flat_map(|work| &work.files);
        let mut errors = Vec::new();
        for entry in &self.names {
            errors.extend(problem_called(&entry.problem, &entry.name, names).err());
            let alone = ProblemNames::only(entry.stem(languages));
            if files().all(|file| Naming::of(Path::new(&file.shown_as), &alone) == Naming::Nameless)
            {
                errors.push(
                    entry
                        .name
                        .error(format!("no student's file is called {}", quoted(&entry.name.text))),
                );
            }
        }
        for glob in
            self.ignored.iter().filter(|glob| !files().any(|file| is_covered(file, &glob.text)))
        {
            errors.push(glob.error(format!("{} matches no student's file", quoted(&glob.text))));
        }
        let finder = StudentFinder::among(students);
        let mut decided = BTreeMap::new();
        for entry in &self.students {
            let student = finder.find(&entry.name).map_err(|error| errors.push(error)).ok();
            for decision in &entry.decisions {
                let problem = problem_called(&decision.problem.text, &decision.problem, names);
                let problem = problem.map_err(|error| errors.push(error)).ok();
                if let Some(earlier) =
                    student.zip(problem).and_then(|it| decided.insert(it, decision))
                {
                    let why = format!("line {} has decided this already", earlier.problem.line);
                    errors.push(decision.problem.error(why));
                }
            }
        }
        for ((student, problem), decision) in decided {
            students[student].decisions.insert(problem, decision.clone());
        }
        self.refuse(errors)
    }
}

struct StudentFinder<'a> {
    students: &'a [Student],
    by_exact_name: HashMap<&'a str, usize>,
    /// Each other way to write a student, and all those whom it fits.
    by_spelling: HashMap<String, BTreeSet<usize>>,
}

impl<'a> StudentFinder<'a> {
    fn among(students: &'a [Student]) -> Self {
        let mut by_spelling = HashMap::<_, BTreeSet<_>>::new();
        for (at, student) in students.iter().enumerate() {
            // A student's row gets the id once a namesake has handed in, and an entry must outlast that.
            let name = student.name_without_id();
            let on_sheet = student.name_on_sheet.as_deref().unwrap_or_default();
            for spelling in [name, &format!("{name} ({})", student.id), &student.id, on_sheet] {
                by_spelling.entry(words_in_any_order(spelling)).or_default().insert(at);
            }
        }
        by_spelling.remove("");
        let by_exact_name = students.iter().map(|student| &*student.name).zip(0..).collect();
        Self { students, by_exact_name, by_spelling }
    }

    fn find(&self, name: &Typed) -> Result<usize, Diagnostic> {
        let fitting = self.by_spelling.get(&words_in_any_order(&name.text)).into_iter().flatten();
        let typed = quoted(&name.text);
        match (self.by_exact_name.get(&*name.text), &Vec::from_iter(fitting)[..]) {
            (Some(at), _) | (None, &[at]) => Ok(*at),
            (None, []) => {
                let advice = did_you_mean(&name.text, self.students.iter().map(|it| &*it.name));
                Err(name.error(format!("there is no student {typed}; {advice}")))
            }
            (None, several) => {
                let names = listed(several.iter().map(|&&at| quoted(&self.students[at].name)));
                Err(name.error(format!("{typed} fits several students; write one of {names}")))
            }
        }
    }
}

//! The students of a class, each with all that they have handed in.

mod downloads;
mod own_names;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::decisions::Decision;
use super::download_names::Site;
use super::entries::Entry;
use super::problem_names::ProblemNames;
use super::work::Upload;
use crate::files::numbered;
use crate::run::RunError;
use crate::toolchain::Languages;

#[derive(Default)]
pub(super) struct Student {
    /// No other student of the class has it.
    pub name: String,
    /// The site whose download the student is in.
    pub site: Option<Site>,
    /// That site's number for the student, or nothing.
    pub id: String,
    pub is_late: bool,
    pub uploads: Vec<Upload>,
    /// The student's place among the rows of the gradebook, and their name there.
    pub row: Option<usize>,
    pub name_on_sheet: Option<String>,
    /// By the indices of their problems.
    pub decisions: BTreeMap<usize, Decision>,
}

impl Student {
    /// The name before it was told apart from a namesake's.
    pub fn name_without_id(&self) -> &str {
        self.name.strip_suffix(&format!(" ({})", self.id)).unwrap_or(&self.name)
    }
}

pub(super) struct Roster<'a> {
    names: &'a ProblemNames,
    languages: &'a Languages,
    students: Vec<Student>,
    /// Each student's place, by name and id.
    places: HashMap<(String, String), usize>,
    /// The problems of each student whose name has been cut out of those of files, by that name's key.
    cut_out: HashMap<String, BTreeSet<usize>>,
}

impl<'a> Roster<'a> {
    pub fn gather(
        entries: &[Entry],
        names: &'a ProblemNames,
        languages: &'a Languages,
    ) -> Result<Self, RunError> {
        let (places, cut_out) = Default::default();
        let mut roster = Self { names, languages, students: Vec::new(), places, cut_out };
        let others = roster.add_downloads(entries)?;
        roster.add_others(others);
        Ok(roster)
    }

    /// The students come in the order of their first entries.
    pub fn into_students(self, entries: &[Entry]) -> Vec<Student> {
        let mut students = self.students;
        let places = HashMap::<_, _>::from_iter(entries.iter().map(|it| &it.path).zip(0..));
        students.sort_by_key(|it| it.uploads.iter().map(|upload| places[&upload.path]).min());
        make_names_unique(&mut students);
        students.iter_mut().for_each(|student| keep_uploads_apart(&mut student.uploads));
        students
    }

    /// `key` is the same for all the entries of one student.
    fn student(&mut self, key: String, name: &str, id: &str) -> &mut Student {
        let place = *self.places.entry((key, id.to_owned())).or_insert(self.students.len());
        if place == self.students.len() {
            self.students.push(Student {
                name: name.to_owned(),
                id: id.to_owned(),
                ..Student::default()
            });
        }
        &mut self.students[place]
    }
}

/// Canvas hands over only a student's current files, so `part-1.py` and `part-2.py` are never two
/// versions of `part.py`. Names that would become the same stay as they were handed in.
fn keep_uploads_apart(uploads: &mut [Upload]) {
    let path = |upload: &Upload| (upload.folder.clone(), upload.name.clone());
    let mut counts = HashMap::<_, usize>::new();
    uploads.iter().for_each(|upload| *counts.entry(path(upload)).or_default() += 1);
    for upload in uploads.iter_mut().filter(|upload| counts[&path(upload)] > 1) {
        upload.name.clone_from(&upload.shown_as);
    }
}

/// Two students of one name are told apart by their ids, or else by a number.
fn make_names_unique(students: &mut [Student]) {
    let mut counts = HashMap::<String, usize>::new();
    students.iter().for_each(|it| *counts.entry(it.name.clone()).or_default() += 1);
    let mut taken = HashSet::new();
    for student in students {
        if counts[&student.name] > 1 && !student.id.is_empty() {
            student.name += &format!(" ({})", student.id);
        }
        let mut names = numbered(student.name.clone());
        student.name = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
    }
}

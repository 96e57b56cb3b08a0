//! The students of a class, each with all that they have handed in.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::download_names::DownloadName;
use super::file_names::{PlainName, without_canvas_suffix, without_copy_number};
use super::layout::{Entry, own_name};
use super::problem_names::{Naming, ProblemNames};
use super::work::Upload;
use crate::files::{absolute, folder_of, has_extension, name_of, numbered};
use crate::sys::is_executable;
use crate::text::folded;
use crate::toolchain::Languages;

#[derive(Default)]
pub(super) struct Student {
    /// No other student of the class has it.
    pub name: String,
    /// The platform's number for the student, or nothing.
    pub id: String,
    pub is_late: bool,
    pub uploads: Vec<Upload>,
}

pub(super) struct Roster<'a> {
    names: &'a ProblemNames,
    languages: &'a Languages,
    students: Vec<Student>,
    /// Each student's place, by name and id.
    places: HashMap<(String, String), usize>,
}

impl<'a> Roster<'a> {
    /// The students come in the order of their first entries.
    pub fn students(
        entries: &[Entry],
        names: &'a ProblemNames,
        languages: &'a Languages,
    ) -> Vec<Student> {
        let mut roster = Self { names, languages, students: Vec::new(), places: HashMap::new() };
        let mut nameless = Vec::new();
        for entry in entries {
            if !roster.add_download(entry) && !roster.add_named(entry) {
                nameless.push(entry);
            }
        }
        // `ann_lee.py` is not Ann's just because there is an `ann.py`, but `ann_report.pdf` is.
        let is_code = |entry: &&Entry| roster.is_code(&entry.path);
        let (code, documents): (Vec<_>, Vec<_>) = nameless.into_iter().partition(is_code);
        for group in [code, documents] {
            let owners = Vec::from_iter(group.iter().map(|entry| roster.owner_by_prefix(entry)));
            group.into_iter().zip(owners).for_each(|(entry, name)| roster.add_file(entry, &name));
        }
        let mut students = roster.students;
        let places = HashMap::<_, _>::from_iter(entries.iter().map(|it| &it.path).zip(0..));
        students.sort_by_key(|it| it.uploads.iter().map(|upload| places[&upload.path]).min());
        make_names_unique(&mut students);
        students.iter_mut().for_each(|student| keep_uploads_apart(&mut student.uploads));
        students
    }

    /// `key` is the same for all the entries of one student.
    fn add(&mut self, key: String, name: &str, id: &str, upload: Upload) -> &mut Student {
        let place = *self.places.entry((key, id.to_owned())).or_insert(self.students.len());
        if place == self.students.len() {
            self.students.push(Student {
                name: name.to_owned(),
                id: id.to_owned(),
                ..Student::default()
            });
        }
        self.students[place].uploads.push(upload);
        &mut self.students[place]
    }

    fn add_download(&mut self, entry: &Entry) -> bool {
        let whole = own_name(&entry.path);
        let (name, copy_number) =
            if entry.path.is_dir() { without_copy_number(&whole) } else { (&*whole, 0) };
        let Some(download) = DownloadName::parse(name) else { return false };
        let mut upload = Upload { order: copy_number, ..Upload::named(&entry.path, download.file) };
        if download.upload.is_some() {
            upload.name = self.meant_on_canvas(download.file);
        }
        let student = self.add(download.student.to_owned(), download.student, download.id, upload);
        student.is_late |= download.is_late;
        true
    }

    /// In `exercise-1.py`, the number is the student's own if it tells the problem.
    fn meant_on_canvas(&self, file: &str) -> String {
        let problem = |name: &str| Naming::of(name.as_ref(), self.names).problem();
        let has_uuid = |plain: &String| file.len() - plain.len() > 2;
        let is_meant = |plain: &String| has_uuid(plain) || problem(plain) == problem(file);
        without_canvas_suffix(file).filter(is_meant).unwrap_or(file.to_owned())
    }

    /// Adds a student's own folder, or a file such as `ada_sum.py`.
    fn add_named(&mut self, entry: &Entry) -> bool {
        let (path, whole) = (&entry.path, own_name(&entry.path));
        if path.is_dir() {
            let (name, order) = without_copy_number(&whole);
            // GitHub Classroom calls a student's folder `hw-ada`, and the one that holds them `hw-submissions`.
            let class = own_name(folder_of(&absolute(path)));
            let login =
                class.strip_suffix("submissions").and_then(|start| name.strip_prefix(start));
            let login = login.filter(|it| !it.is_empty()).unwrap_or(name);
            self.add_plain(entry, login, Upload { order, ..Upload::of(path) });
            return true;
        }
        let plain = PlainName::of(&whole, self.languages);
        let is_one_program = entry.is_typed && self.names.count() < 2;
        let mention = self.names.find(&plain.stem).filter(|it| !it.is_whole && !is_one_program);
        let Some(mention) = mention else { return false };
        let sides = [&plain.stem[..mention.place.start], &plain.stem[mention.place.end..]];
        let mut sides = sides.iter().map(|it| it.trim_matches(|c: char| !c.is_alphanumeric()));
        let name = sides.find(|side| !side.is_empty()).unwrap_or_default();
        self.add(folded(name), name, "", Upload::named(path, &whole));
        true
    }

    fn is_code(&self, path: &Path) -> bool {
        let plain = PlainName::of(&own_name(path), self.languages).file_name();
        has_extension(path, &["zip"]) || self.languages.is_source(plain.as_ref())
    }

    /// A file such as `ada_q3.py` is Ada's if she is known already, and else a new student's.
    fn owner_by_prefix(&self, entry: &Entry) -> String {
        let stem = PlainName::of(&own_name(&entry.path), self.languages).stem;
        let starts = stem.rmatch_indices(['_', '-', ' ']).map(|(at, _)| &stem[..at]);
        let is_known = |name: &&str| self.places.contains_key(&(folded(name), String::new()));
        std::iter::once(&*stem).chain(starts).find(is_known).unwrap_or(&stem).to_owned()
    }

    fn add_file(&mut self, entry: &Entry, student: &str) {
        let (mut upload, name) = (Upload::of(&entry.path), own_name(&entry.path));
        if has_extension(&entry.path, &["zip"]) {
            upload.order = PlainName::of(&name, self.languages).copy_number;
        } else {
            upload = Upload::named(&entry.path, &name);
            upload.is_executable = entry.is_typed && is_program(&entry.path);
        }
        self.add_plain(entry, student, upload);
    }

    fn add_plain(&mut self, entry: &Entry, name: &str, upload: Upload) {
        let is_known = self.places.contains_key(&(folded(name), String::new()));
        if entry.is_typed && !is_known {
            // Two paths that the user has typed are two rows, unless one is a further copy of the other.
            let plain = if entry.path.is_dir() {
                name.to_owned()
            } else {
                PlainName::of(&own_name(&entry.path), self.languages).file_name()
            };
            self.add(name_of(&entry.path.with_file_name(plain)), &name_of(&entry.path), "", upload);
        } else if entry.path.is_dir() {
            // Two folders whose names differ only in letter case are two students'.
            self.add(name.to_owned(), name, "", upload);
        } else {
            self.add(folded(name), name, "", upload);
        }
    }
}

/// Canvas hands over only a student's current files, so `part-1.py` and `part-2.py` are never two
/// versions of `part.py`. Names that would become the same stay as they were handed in.
fn keep_uploads_apart(uploads: &mut [Upload]) {
    let mut counts = HashMap::<String, usize>::new();
    uploads.iter().for_each(|it| *counts.entry(it.name.clone()).or_default() += 1);
    for upload in uploads.iter_mut().filter(|it| counts[&it.name] > 1) {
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

/// Some file systems mark every file as executable, even a PDF.
fn is_program(path: &Path) -> bool {
    is_executable(path)
        && (path.extension().is_none() || has_extension(path, &["exe", "sh", "out"]))
}

//! The students of a class, each with all that they have handed in.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::download_names::{DownloadName, Site};
use super::file_names::{PlainName, without_canvas_suffix, without_copy_number};
use super::layout::{Entry, own_name};
use super::problem_names::{Naming, ProblemNames};
use super::student_names::{name_key, possible_names};
use super::work::Upload;
use crate::contest::listed;
use crate::files::{absolute, folder_of, has_extension, name_of, numbered};
use crate::run::RunError;
use crate::sys::is_executable;
use crate::text::quoted;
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
        let (folders, files): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|it| it.path.is_dir());
        roster.add_folders(&folders);
        // `ann_lee.py` is not Ann's just because there is an `ann.py`, but `ann_report.pdf` is.
        let nameless = roster.add_files_named_after_problems(files);
        let is_code = |entry: &&Entry| roster.is_code(&entry.path);
        let (code, documents): (Vec<_>, Vec<_>) = nameless.into_iter().partition(is_code);
        for group in [code, documents] {
            let owners = Vec::from_iter(group.iter().map(|entry| roster.owner_of(entry)));
            group.into_iter().zip(owners).for_each(|(entry, name)| roster.add_file(entry, &name));
        }
        Ok(roster)
    }

    /// `ann_sum.py` and `ann_lee_maxi.py` may be one student's, as neither name has the other's problem.
    pub fn check_names_are_clear(&self) -> Result<(), RunError> {
        let name =
            |key: &String| quoted(&self.students[self.places[&(key.clone(), String::new())]].name);
        let mut pairs = BTreeSet::new();
        for (key, problems) in &self.cut_out {
            let parts = key.match_indices(' ').flat_map(|(at, _)| [&key[..at], &key[at + 1..]]);
            for other in parts.map(String::from).chain([key.replace(' ', "")]) {
                if self.cut_out.get(&other).is_some_and(|its| its.is_disjoint(problems)) {
                    pairs.insert(format!("{} and {}", name(&other), name(key)));
                }
            }
        }
        if pairs.is_empty() {
            return Ok(());
        }
        Err(RunError::Refused(format!(
            "the names of the files do not tell whether these are one student or two: {}\n  put one student's files into one folder, or give `--class` if they are two",
            listed(pairs)
        )))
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

    /// Gives back the entries that no course site has named.
    fn add_downloads<'e>(&mut self, entries: &'e [Entry]) -> Result<Vec<&'e Entry>, RunError> {
        let own_names = Vec::from_iter(entries.iter().map(|entry| own_name(&entry.path)));
        let (mut downloads, mut others) = (Vec::new(), Vec::new());
        for (entry, whole) in entries.iter().zip(&own_names) {
            let (name, copy_number) =
                if entry.path.is_dir() { without_copy_number(whole) } else { (&**whole, 0) };
            match DownloadName::parse(name) {
                Some(download) => downloads.push((entry, download, copy_number)),
                None => others.push(entry),
            }
        }
        let titles =
            blackboard_titles(downloads.iter().map(|(entry, download, _)| (*entry, download)));
        let is_receipt = |it: &DownloadName| it.site == Site::Blackboard && it.file.is_empty();
        downloads.sort_by_key(|(_, download, _)| is_receipt(download));
        let mut moodle_ids = HashMap::new();
        for (entry, download, copy_number) in downloads {
            let (mut name, mut id) = (download.student, download.id);
            let mut upload = Upload::of_entry(entry, download.file);
            upload.order = download.time + copy_number;
            match (download.site, &entry.problem_folder) {
                (Site::Canvas, _) => upload.name = self.meant_on_canvas(download.file),
                (Site::Blackboard, _) => name = username(name, titles[folder_of(&entry.path)]),
                // Moodle numbers the students anew in each assignment, so only their names join them.
                (Site::Moodle, Some(folder)) => {
                    if *moodle_ids.entry((folder, name)).or_insert(id) != id {
                        let (folder, name) = (quoted(folder), quoted(name));
                        return Err(RunError::Refused(format!(
                            "{folder} has two students called {name}, whom nothing tells apart in the other problems; mark one download at a time"
                        )));
                    }
                    id = "";
                }
                _ => {}
            }
            let student = self.student(name.to_owned(), name, id);
            student.site = Some(download.site);
            student.is_late |= download.is_late;
            // A receipt holds what was typed in, which is a comment unless there is nothing else.
            if !is_receipt(&download) {
                student.uploads.push(upload);
            } else if student.uploads.is_empty() {
                student.uploads.push(Upload::of_entry(entry, "receipt.txt"));
            }
        }
        Ok(others)
    }

    /// In `exercise-1.py`, the number is the student's own if it tells the problem.
    fn meant_on_canvas(&self, file: &str) -> String {
        let problem = |name: &str| Naming::of(name.as_ref(), self.names).problem();
        let has_uuid = |plain: &String| file.len() - plain.len() > 2;
        let is_meant = |plain: &String| has_uuid(plain) || problem(plain) == problem(file);
        without_canvas_suffix(file).filter(is_meant).unwrap_or(file.to_owned())
    }

    fn add_folders(&mut self, folders: &[&Entry]) {
        let mut spellings = HashMap::new();
        for entry in folders {
            let whole = own_name(&entry.path);
            let (name, order) = without_copy_number(&whole);
            // GitHub Classroom calls a student's folder `hw-ada`, and the one that holds them `hw-submissions`.
            let class = own_name(folder_of(&absolute(&entry.path)));
            let login =
                class.strip_suffix("submissions").and_then(|start| name.strip_prefix(start));
            let login = login.filter(|it| !it.is_empty()).unwrap_or(name);
            // Two folders side by side whose names differ only in letter case are two students'.
            let first = spellings
                .entry((&entry.problem_folder, name_key(login)))
                .or_insert(login.to_owned());
            let key = if first == login { name_key(login) } else { format!("{login}/") };
            self.add_own(entry, key, login, Upload { order, ..Upload::of_entry(entry, "") });
        }
    }

    /// Adds the files such as `ada_sum.py`, and gives back the others.
    fn add_files_named_after_problems<'e>(&mut self, files: Vec<&'e Entry>) -> Vec<&'e Entry> {
        let (mut named, mut others) = (Vec::new(), Vec::new());
        for entry in files {
            let stem = PlainName::of(&own_name(&entry.path), self.languages).stem;
            let stretches = possible_names(&stem, self.names).into_iter();
            let stretches = Vec::from_iter(stretches.map(|it| stem[it].to_owned()));
            let is_one_program = entry.is_typed && self.names.count() < 2;
            match self.names.find(&stem) {
                Some(mention) if !stretches.is_empty() && !is_one_program => {
                    named.push((entry, mention.problem, stretches));
                }
                _ => others.push(entry),
            }
        }
        // What all the names start with is the course's, as in `cs101_sum_ada.py`.
        let firsts = HashSet::<_>::from_iter(named.iter().map(|(.., it)| name_key(&it[0])));
        let starts_with_course = firsts.len() == 1 && named.iter().all(|(.., it)| it.len() > 1);
        for (entry, problem, stretches) in named {
            let name = &stretches[usize::from(starts_with_course)];
            let upload = self.upload_without(name, entry);
            self.cut_out.entry(name_key(name)).or_default().insert(problem);
            self.student(name_key(name), name, "").uploads.push(upload);
        }
        others
    }

    /// `ada_utils.py` is Ada's `utils.py`.
    fn upload_without(&self, student: &str, entry: &Entry) -> Upload {
        let whole = own_name(&entry.path);
        let rest = whole.strip_prefix(student).and_then(|it| it.strip_prefix(['_', '-', ' ']));
        let rest = rest.map(|it| it.trim_start_matches(['-', ' ']));
        let name = rest.filter(|it| !it.starts_with(['.', '('])).unwrap_or(&whole).to_owned();
        Upload { name, ..Upload::of_entry(entry, &whole) }
    }

    fn is_code(&self, path: &Path) -> bool {
        let plain = PlainName::of(&own_name(path), self.languages).file_name();
        has_extension(path, &["zip"]) || self.languages.is_source(plain.as_ref())
    }

    /// A file such as `ada_utils.py` is Ada's if she is known already, and else a new student's.
    fn owner_of(&self, entry: &Entry) -> String {
        let stem = PlainName::of(&own_name(&entry.path), self.languages).stem;
        let starts = stem.rmatch_indices(['_', '-', ' ']).map(|(at, _)| &stem[..at]);
        let is_known = |name: &&str| self.places.contains_key(&(name_key(name), String::new()));
        let known = std::iter::once(&*stem).chain(starts).find(is_known);
        match (known, &possible_names(&stem, self.names)[..]) {
            (Some(known), _) => known.to_owned(),
            (None, [only]) => stem[only.clone()].to_owned(),
            (None, _) => stem,
        }
    }

    fn add_file(&mut self, entry: &Entry, student: &str) {
        let mut upload = self.upload_without(student, entry);
        if has_extension(&entry.path, &["zip"]) {
            let order = PlainName::of(&upload.shown_as, self.languages).copy_number;
            upload = Upload { order, ..Upload::of_entry(entry, "") };
        } else {
            upload.is_executable = entry.is_typed && is_program(&entry.path);
        }
        self.add_own(entry, name_key(student), student, upload);
    }

    fn add_own(&mut self, entry: &Entry, key: String, name: &str, upload: Upload) {
        let is_known = self.places.contains_key(&(key.clone(), String::new()));
        let student = if entry.is_typed && !is_known {
            // Two paths that the user has typed are two rows, unless one is a further copy of the other.
            let plain = if entry.path.is_dir() {
                name.to_owned()
            } else {
                PlainName::of(&own_name(&entry.path), self.languages).file_name()
            };
            self.student(name_of(&entry.path.with_file_name(plain)), &name_of(&entry.path), "")
        } else {
            self.student(key, name, "")
        };
        student.uploads.push(upload);
    }
}

/// For each folder, the words that all its names from Blackboard start with, which are the assignment's title.
fn blackboard_titles<'e, 'n: 'e>(
    downloads: impl Iterator<Item = (&'e Entry, &'e DownloadName<'n>)>,
) -> HashMap<PathBuf, &'n str> {
    let mut titles = HashMap::new();
    for (entry, download) in downloads.filter(|(_, it)| it.site == Site::Blackboard) {
        let title = titles.entry(folder_of(&entry.path).to_owned()).or_insert(download.student);
        let mut starts = title.rmatch_indices('_').map(|(at, _)| &title[..=at]);
        *title = starts.find(|start| download.student.starts_with(start)).unwrap_or_default();
    }
    titles
}

/// Where several assignments lie together they have no title in common, and the last word has to do.
fn username<'n>(title_and_name: &'n str, title: &str) -> &'n str {
    let last_word = title_and_name.rsplit('_').next().unwrap_or_default();
    if title.is_empty() { last_word } else { &title_and_name[title.len()..] }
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

/// Some file systems mark every file as executable, even a PDF.
fn is_program(path: &Path) -> bool {
    is_executable(path)
        && (path.extension().is_none() || has_extension(path, &["exe", "sh", "out"]))
}

//! The students whose folders and files have been named by themselves, or by their teacher.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use super::Roster;
use crate::contest::class::entries::Entry;
use crate::contest::class::file_names::{PlainName, without_copy_number};
use crate::contest::class::layout::own_name;
use crate::contest::class::student_names::{name_key, possible_names};
use crate::contest::class::work::Upload;
use crate::contest::listed;
use crate::files::{absolute, folder_of, has_extension, name_of};
use crate::run::RunError;
use crate::sys::is_executable;
use crate::text::quoted;

impl Roster<'_> {
    pub(super) fn add_others(&mut self, entries: Vec<&Entry>) {
        let (folders, files): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|it| it.path.is_dir());
        self.add_folders(&folders);
        // `ann_lee.py` is not Ann's just because there is an `ann.py`, but `ann_report.pdf` is.
        let nameless = self.add_files_named_after_problems(files);
        let is_code = |entry: &&Entry| self.is_code(&entry.path);
        let (code, documents): (Vec<_>, Vec<_>) = nameless.into_iter().partition(is_code);
        for group in [code, documents] {
            let owners = Vec::from_iter(group.iter().map(|entry| self.owner_of(entry)));
            group.into_iter().zip(owners).for_each(|(entry, name)| self.add_file(entry, &name));
        }
    }

    /// `ann_sum.py` and `ann_lee_maxi.py` may be one student's, unless both names come with the same problems.
    pub fn check_names_are_clear(&self) -> Result<(), RunError> {
        let name =
            |key: &String| quoted(&self.students[self.places[&(key.clone(), String::new())]].name);
        let mut pairs = BTreeSet::new();
        for (key, problems) in &self.cut_out {
            let parts = key.match_indices(' ').flat_map(|(at, _)| [&key[..at], &key[at + 1..]]);
            for other in parts.map(String::from).chain([key.replace(' ', "")]) {
                if self.cut_out.get(&other).is_some_and(|its| its != problems) {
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

/// Some file systems mark every file as executable, even a PDF.
fn is_program(path: &Path) -> bool {
    is_executable(path)
        && (path.extension().is_none() || has_extension(path, &["exe", "sh", "out"]))
}

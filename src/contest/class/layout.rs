//! Decides whether the user's arguments are a class's submissions.
//!
//! A folder may also be one program, and a list of files is judged as it is, so each sign of a class
//! here is one that a single program or a plain list would not have.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::download_names::is_download;
use super::file_kind::{FileKind, is_header, is_settings};
use super::file_names::PlainName;
use super::problem_names::{Naming, ProblemNames};
use super::programs::Programs;
use super::student_names::possible_names;
use super::work::{WorkFile, files_below, is_clutter};
use crate::contest::listed;
use crate::contest::package::archived_names;
use crate::files::{absolute, entries_of, has_extension, name_of};
use crate::run::RunError;
use crate::text::natural_key;
use crate::toolchain::Languages;

/// So many of a folder's entries, and of each one's files, are enough to tell what it is.
const SAMPLE: usize = 50;

/// What a folder's entries look like.
pub(super) enum Holds {
    Students,
    OneSolution,
    /// It has a file such as `main.py` or `sum.py`, and these unrelated programs too.
    Either(Vec<String>),
}

impl Holds {
    pub fn is_class(&self, path: &Path) -> Result<bool, RunError> {
        let Self::Either(programs) = self else { return Ok(matches!(self, Self::Students)) };
        Err(RunError::Refused(format!(
            "it is not clear whether {} holds one solution or a class's, as it has the programs {}\n  give `--class` to mark each as a student's, or name the one to judge",
            name_of(path),
            listed(programs)
        )))
    }
}

/// How much tells that a folder is a class's, before anyone has looked into it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ClassEvidence {
    Nothing,
    /// It is a zip file, which is never taken as a program, or a flag for a class has been given.
    Likely,
    UserSaysSo,
}

pub(super) struct ClassDetector<'a> {
    pub names: &'a ProblemNames,
    pub languages: &'a Languages,
    /// The tests and the feedback may lie among the submissions. These paths are absolute.
    pub not_submissions: Vec<PathBuf>,
}

pub(super) fn own_name(path: &Path) -> String {
    name_of(absolute(path).file_name().unwrap_or_default().as_ref())
}

pub(super) fn is_zip(path: &Path) -> bool {
    has_extension(path, &["zip"]) && !path.is_dir()
}

impl ClassDetector<'_> {
    /// `has_several_problems` says that each student is to be marked on more than one.
    pub fn is_class(
        &self,
        paths: &[PathBuf],
        has_several_problems: bool,
    ) -> Result<bool, RunError> {
        let is_disguised = |path: &Path| {
            !self.languages.is_source(path)
                && self.languages.is_source(self.plain(path).file_name().as_ref())
        };
        if paths.iter().any(|it| is_zip(it) || is_disguised(it) || is_download(&own_name(it))) {
            return Ok(true);
        }
        let folders = || paths.iter().filter(|path| path.is_dir());
        let files = || folders().flat_map(|folder| files_below(folder).take(SAMPLE));
        let is_untidy = |path: PathBuf| {
            is_disguised(&path)
                || (self.languages.is_source(&path) && self.plain(&path).copy_number > 0)
        };
        let holds_only_zips = |folder: &PathBuf| {
            let files = Vec::from_iter(files_below(folder).take(SAMPLE));
            files.iter().any(|it| is_zip(it))
                && !files.iter().any(|it| self.languages.is_source(it))
        };
        let is_class = match paths {
            [only] if only.is_dir() => {
                let folder = self.unwrapped(only);
                self.are_problem_folders(&self.listing(&folder), ClassEvidence::Nothing)
                    || self.holds(&folder, ClassEvidence::Nothing).is_class(only)?
            }
            [_] => false,
            _ => {
                files().any(is_untidy)
                    || self.are_problem_folders(paths, ClassEvidence::Nothing)
                    || folders().any(|it| holds_only_zips(it) || self.holds_downloads(it))
            }
        };
        Ok(is_class || (has_several_problems && self.are_named_by_problem(paths)))
    }

    /// Whether there are folders such as `sum/ada.py` and `max/ada.py`, or a download for each problem.
    pub fn are_problem_folders(&self, paths: &[PathBuf], evidence: ClassEvidence) -> bool {
        let folders = Vec::from_iter(paths.iter().filter(|it| it.is_dir() || is_zip(it)));
        let is_named = |folder: &&PathBuf| {
            let stem = self.plain(folder).stem;
            let is_problems =
                || possible_names(&stem, self.names).is_empty() || self.holds_downloads(folder);
            self.names.find(&stem).is_some() && !is_download(&own_name(folder)) && is_problems()
        };
        let has_students = |folder: &&PathBuf| {
            matches!(self.holds(folder, evidence), Holds::Students | Holds::Either(_))
        };
        folders.len() > 1 && folders.iter().all(is_named) && folders.iter().any(has_students)
    }

    /// Whether there are folders such as `ada/sum.py`, or files such as `ada_sum.py` and `ada_max.py`.
    fn are_named_by_problem(&self, paths: &[PathBuf]) -> bool {
        let mut prefixed = BTreeSet::new();
        for path in paths {
            let stem = self.plain(path).stem;
            if path.is_dir() && !self.names.is_whole_name(&stem) {
                let below = |file: &Path| file.strip_prefix(path).unwrap_or(file).to_owned();
                let mut sources =
                    files_below(path).take(SAMPLE).filter(|it| self.languages.is_source(it));
                if sources.any(|file| Naming::of(&below(&file), self.names) != Naming::Nameless) {
                    return true;
                }
            } else if let Some(mention) = self.names.find(&stem).filter(|it| it.place.start > 0) {
                prefixed.insert(mention.problem);
            }
        }
        prefixed.len() > 1
    }

    pub fn may_be_work(&self, file: &Path) -> bool {
        !is_settings(file) && FileKind::of(file, self.languages).may_be_work()
    }

    pub fn plain(&self, path: &Path) -> PlainName {
        PlainName::of(&own_name(path), self.languages)
    }

    pub fn listing(&self, folder: &Path) -> Vec<PathBuf> {
        let mut paths = entries_of(folder);
        // A student's name may start with a dot. macOS keeps what it knows of a file `X` in `._X`.
        let is_students = |path: &Path| {
            let name = own_name(path);
            is_download(&name)
                && name.strip_prefix("._").is_none_or(|it| !path.with_file_name(it).exists())
        };
        paths.retain(|it| {
            (!is_clutter(it) || is_students(it)) && !self.not_submissions.contains(&absolute(it))
        });
        paths.sort_by_cached_key(|path| natural_key(path.as_os_str().as_encoded_bytes()));
        paths
    }

    /// A folder that only holds another stands for that one.
    pub fn unwrapped(&self, folder: &Path) -> PathBuf {
        let is_wrapped = |it: &Path| {
            it.is_dir() && !it.is_symlink() && !it.ends_with("src") && !is_download(&own_name(it))
        };
        match &self.listing(folder)[..] {
            [only] if is_wrapped(only) && !only.join(".git").exists() => self.unwrapped(only),
            _ => folder.to_owned(),
        }
    }

    pub fn holds_downloads(&self, path: &Path) -> bool {
        if is_zip(path) {
            archived_names(path).iter().any(|name| name.split('/').take(2).any(is_download))
        } else {
            entries_of(path).iter().any(|it| is_download(&own_name(it)))
        }
    }

    pub fn holds(&self, folder: &Path, evidence: ClassEvidence) -> Holds {
        let entries = self.listing(folder);
        let repositories = entries.iter().filter(|it| it.join(".git").exists()).count();
        let is_classroom = own_name(folder).ends_with("-submissions") || repositories > 1;
        if evidence == ClassEvidence::UserSaysSo || is_classroom || self.holds_downloads(folder) {
            return Holds::Students;
        }
        let sample = &entries[..entries.len().min(SAMPLE)];
        let files = sample.iter().flat_map(|entry| files_below(entry).take(SAMPLE));
        let files =
            Vec::from_iter(files.map(|path| WorkFile::in_place(path, folder, self.languages)));
        let programs = Programs::among(&files, self.names, self.languages);
        let has_zips = files.iter().filter(|it| is_zip(&it.name)).count() > 1;
        let could_be_work = |file: &Path| {
            let is_document =
                !self.languages.is_source(file) && !is_header(file) && self.may_be_work(file);
            let is_named =
                self.names.count() > 1 && self.names.find(&self.plain(file).stem).is_some();
            (is_document && (is_named || evidence == ClassEvidence::Likely))
                || (has_zips && is_zip(file))
        };
        let is_work = |entry: &&PathBuf| {
            programs.starts().any(|start| start.path.starts_with(entry))
                || files_below(entry).take(SAMPLE).any(|file| could_be_work(&file))
        };
        let folder_name = own_name(folder);
        let is_part_of_program = |entry: &&PathBuf| {
            let stem = self.plain(entry).stem;
            ["main", "src"].contains(&stem.to_lowercase().trim_matches('_'))
                || (self.names.find(&stem).is_some()
                    && possible_names(&stem, self.names).is_empty())
                || stem == folder_name
        };
        // A coach's own solution may lie among those of a class, but then the others are many.
        let parts = sample.iter().filter(is_part_of_program).count();
        let works = Vec::from_iter(sample.iter().filter(is_work));
        if works.len() > 1 + 8 * parts {
            Holds::Students
        } else if works.iter().filter(|it| !is_part_of_program(it)).count() > 1 {
            Holds::Either(works.iter().map(|it| own_name(it)).collect())
        } else {
            Holds::OneSolution
        }
    }
}

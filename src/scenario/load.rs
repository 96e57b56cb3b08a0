//! Loads a scenario file's cases, each either ready to run or invalid for a reason.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use super::resolve::{Purpose, Request, resolve};
use super::side_file::SideFileUse;
use super::target::Targets;
use super::transcript::load_transcript;
use super::{ScenarioFile, is_transcript};
use crate::files::{self, IgnoreRules};
use crate::model::{Case, FileSet};
use crate::text::{Diagnostic, did_you_mean, quoted};

/// A case, with what is needed to select it even if it is invalid.
#[derive(Debug)]
pub(crate) struct Entry {
    /// Its name or number within its file.
    pub label: Option<String>,
    /// As it is written. Without one, nothing can tell whether the entry is wanted.
    pub problem: Option<Arc<str>>,
    pub tags: Option<Arc<[String]>>,
    /// The reason for skipping it. A skipped case may be invalid, as it need not be finished.
    pub skip: Option<Arc<str>>,
    /// Its match of `for_each`.
    pub(super) matched: Option<Arc<Path>>,
    pub case: Result<Arc<Case>, Vec<Diagnostic>>,
    pub(super) targets: Option<Box<Targets>>,
}

impl Entry {
    /// The line of the case in its own file, or the first if it is invalid or a row.
    pub fn line(&self) -> usize {
        let place = self.case.as_ref().ok().and_then(|case| case.place());
        place.filter(|place| place.side_file.is_none()).map_or(1, |place| place.line)
    }

    /// Whether its match, its data file or its outcome file lies at or below a path.
    pub(super) fn comes_from(&self, path: &Path) -> bool {
        let mut files = Vec::from_iter(&self.matched);
        match &self.case {
            Ok(case) => {
                files.extend(case.origin().and_then(|origin| origin.place.side_file.as_ref()));
                files
                    .extend(case.sources.iter().flat_map(|all| all.iter()).map(|it| &it.file.path));
            }
            Err(errors) => files.extend(errors.iter().flat_map(|error| &error.place.side_file)),
        }
        files.iter().any(|file| file.starts_with(path))
    }

    pub(super) fn invalid_file(errors: Vec<Diagnostic>) -> Self {
        let (label, problem, tags, skip, matched, targets) = Default::default();
        Self { label, problem, tags, skip, matched, case: Err(errors), targets }
    }
}

/// Everything in one scenario file.
#[derive(Debug, Default)]
pub(crate) struct Loaded {
    pub entries: Vec<Entry>,
    pub warnings: Vec<Diagnostic>,
    /// Each side file, once for each key that names it, and once more if several cases share that key.
    pub side_files: Vec<SideFileUse>,
}

impl Loaded {
    pub fn warnings_in(&self, file: &str) -> Vec<String> {
        self.warnings.iter().map(|warning| format!("{file}:{warning}")).collect()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Loader<'a> {
    /// Says why a problem cannot be run, if it cannot.
    pub check_problem: &'a (dyn Fn(&str) -> Result<(), String> + Sync),
    /// The folders in which any scenario's side files may lie, with links resolved.
    pub shared_folders: &'a [PathBuf],
    pub defaults: &'a FileDefaults,
}

/// What `casebook.toml` says of the files of every case.
#[derive(Default)]
pub(crate) struct FileDefaults {
    /// Each transcript's folder starts with these.
    pub transcript_files: FileSet,
    pub ignored: IgnoreRules,
}

impl<'a> Loader<'a> {
    pub fn for_any_problem(shared_folders: &'a [PathBuf]) -> Self {
        static NO_DEFAULTS: LazyLock<FileDefaults> = LazyLock::new(FileDefaults::default);
        Self { check_problem: &|_| Ok(()), shared_folders, defaults: &NO_DEFAULTS }
    }

    pub fn load(&self, file: &ScenarioFile) -> Loaded {
        let text = match &file.obstacle {
            Some(obstacle) => Err(Diagnostic::new(&**obstacle)),
            None => files::read_raw(&file.path).map_err(|error| error.diagnostic()),
        };
        let mut loaded = match text {
            Ok(text) if is_transcript(&file.path) => {
                load_transcript(self, &file.path, &Arc::new(text))
            }
            Ok(text) => self.load_scenario(file, &Arc::new(text)),
            Err(error) => {
                Loaded { entries: vec![Entry::invalid_file(vec![error])], ..Loaded::default() }
            }
        };
        let is_broken = matches!(&loaded.entries[..], [Entry { label: None, problem: None, .. }]);
        if let Some(Err(errors)) = loaded.entries.first_mut().map(|entry| &mut entry.case)
            && is_broken
            && !files::has_extension(&file.path, &["toml"])
            && !is_transcript(&file.path)
            && file.obstacle.is_none()
        {
            errors.truncate(1);
            let advice = "this is not a scenario; if it is an input, `casebook solve` takes it";
            errors[0].message = format!("{advice} ({})", errors[0].message);
        }
        if !file.only.is_empty() && !is_broken {
            keep_named(&mut loaded.entries, &file.only);
        }
        loaded
    }

    fn load_scenario(&self, file: &ScenarioFile, text: &Arc<String>) -> Loaded {
        let load = |labels| {
            resolve(
                self,
                &file.path,
                text,
                Request { purpose: Purpose::Running, labels, planned: None },
            )
        };
        let loaded = load(&file.only);
        let is_named =
            |entry: &&Entry| file.only.contains(entry.label.as_deref().unwrap_or_default());
        // The advice on a mistyped name needs the names of all the cases.
        let has_all =
            loaded.entries.iter().filter(is_named).take(file.only.len()).count() == file.only.len();
        if has_all { loaded } else { load(const { &BTreeSet::new() }) }
    }
}

/// An empty name stands for the case that has none.
fn keep_named(entries: &mut Vec<Entry>, names: &BTreeSet<String>) {
    fn label(entry: &Entry) -> &str {
        entry.label.as_deref().unwrap_or_default()
    }
    let labels: HashSet<&str> = entries.iter().map(label).collect();
    let unknown = names.iter().find(|name| !labels.contains(name.as_str())).map(|name| {
        let advice = did_you_mean(name, entries.iter().filter_map(|entry| entry.label.as_deref()));
        let why = format!("no case is named {}; {advice}", quoted(name));
        Entry::invalid_file(vec![Diagnostic::new(why)])
    });
    entries.retain(|entry| names.contains(label(entry)));
    entries.extend(unknown);
}

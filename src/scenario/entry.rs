//! What loading a scenario file takes, and what it gives.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use super::side_file::SideFileUse;
use super::target::Targets;
use crate::files::IgnoreRules;
use crate::model::{Case, FileSet};
use crate::text::Diagnostic;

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
    pub case: Result<Arc<Case>, Vec<Diagnostic>>,
    pub(super) targets: Option<Box<Targets>>,
}

impl Entry {
    /// The line of the case, or the first of its file if it is invalid.
    pub fn line(&self) -> usize {
        self.case.as_ref().ok().and_then(|case| case.line()).unwrap_or(1)
    }

    pub(super) fn invalid_file(errors: Vec<Diagnostic>) -> Self {
        let (label, problem, tags, skip, targets) = Default::default();
        Self { label, problem, tags, skip, case: Err(errors), targets }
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
}

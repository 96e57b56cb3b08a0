//! Loads a scenario file's cases, each either ready to run or invalid for a reason.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::ScenarioFile;
use super::edit::Targets;
use super::resolve::resolve;
use crate::files;
use crate::model::Case;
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
    pub case: Result<Arc<Case>, Vec<Diagnostic>>,
    pub(super) targets: Option<Box<Targets>>,
}

impl Entry {
    pub(super) fn invalid_file(errors: Vec<Diagnostic>) -> Self {
        Self {
            label: None,
            problem: None,
            tags: None,
            skip: None,
            case: Err(errors),
            targets: None,
        }
    }
}

/// Everything in one scenario file.
#[derive(Debug, Default)]
pub(crate) struct Loaded {
    pub entries: Vec<Entry>,
    pub warnings: Vec<Diagnostic>,
    /// Each side file, once for each key that names it.
    pub side_files: Vec<SideFileUse>,
}

#[derive(Debug)]
pub(crate) struct SideFileUse {
    /// With links resolved.
    pub path: PathBuf,
    pub is_input: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Loader<'a> {
    /// Says why a problem cannot be run, if it cannot.
    pub check_problem: &'a (dyn Fn(&str) -> Result<(), String> + Sync),
    /// The folders in which any scenario's side files may lie, with links resolved.
    pub shared_folders: &'a [PathBuf],
}

impl Loader<'_> {
    pub fn load(&self, file: &ScenarioFile) -> Loaded {
        let text = match &file.obstacle {
            Some(obstacle) => Err(Diagnostic::new(&**obstacle)),
            None => files::read_raw(&file.path).map_err(|error| error.diagnostic()),
        };
        let mut loaded = match text {
            Ok(text) => resolve(self, &file.path, &Arc::new(text), false),
            Err(error) => {
                Loaded { entries: vec![Entry::invalid_file(vec![error])], ..Loaded::default() }
            }
        };
        let is_broken = matches!(&loaded.entries[..], [Entry { label: None, problem: None, .. }]);
        if let Some(Err(errors)) = loaded.entries.first_mut().map(|entry| &mut entry.case)
            && is_broken
            && !files::has_extension(&file.path, &["toml"])
            && file.obstacle.is_none()
        {
            errors.truncate(1);
            errors[0].message = format!(
                "this is not a scenario; if it is an input, `casebook solve` takes it ({})",
                errors[0].message
            );
        }
        if !file.only.is_empty() && !is_broken {
            keep_named(&mut loaded.entries, &file.only);
        }
        loaded
    }
}

/// An empty name stands for the case that has none.
fn keep_named(entries: &mut Vec<Entry>, names: &BTreeSet<String>) {
    fn label(entry: &Entry) -> &str {
        entry.label.as_deref().unwrap_or_default()
    }
    let labels: HashSet<&str> = entries.iter().map(label).collect();
    let unknown = names.iter().find(|name| !labels.contains(name.as_str())).map(|name| {
        let suggestion =
            did_you_mean(name, entries.iter().filter_map(|entry| entry.label.as_deref()));
        Entry::invalid_file(vec![Diagnostic::new(format!(
            "no case is named {}; {suggestion}",
            quoted(name)
        ))])
    });
    entries.retain(|entry| names.contains(label(entry)));
    entries.extend(unknown);
}

//! Loads a scenario file's cases, each either ready to run or invalid for a reason.

use std::sync::Arc;

use super::resolve::resolve;
use super::values::Tags;
use super::{Case, Loaded, ScenarioFile};
use crate::diagnostic::Diagnostic;
use crate::files;
use crate::text::{did_you_mean, quoted};

/// A case, with what is needed to select it even if it is invalid.
#[derive(Debug)]
pub(crate) struct Entry {
    /// Its name or number, in a file that has `[[case]]`.
    pub label: Option<String>,
    /// As it is written. Without one, nothing can tell whether the entry is wanted.
    pub problem: Option<Arc<str>>,
    pub tags: Option<Tags>,
    pub case: Result<Case, Diagnostic>,
}

impl Entry {
    fn invalid_file(diagnostic: Diagnostic) -> Self {
        Self { label: None, problem: None, tags: None, case: Err(diagnostic) }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Loader<'a> {
    /// Says why a problem cannot be run, if it cannot.
    pub check_problem: &'a (dyn Fn(&str) -> Result<(), String> + Sync),
    /// Whether cases keep their file's text and their place in it.
    pub for_blessing: bool,
}

impl Loader<'_> {
    pub fn load(&self, file: &ScenarioFile) -> Loaded {
        let text = match &file.obstacle {
            Some(obstacle) => Err(Diagnostic::new(&**obstacle)),
            None => files::read_raw(&file.path).map_err(|error| Diagnostic::unreadable(&error)),
        };
        let loaded = text.and_then(|text| resolve(self, &file.path, text));
        match loaded {
            Ok(loaded) if file.only.is_empty() => loaded,
            Ok(loaded) => Loaded { entries: keep_named(loaded.entries, &file.only), ..loaded },
            Err(diagnostic) => {
                Loaded { entries: vec![Entry::invalid_file(diagnostic)], ..Loaded::default() }
            }
        }
    }
}

fn keep_named(mut entries: Vec<Entry>, names: &[String]) -> Vec<Entry> {
    let labels = || entries.iter().filter_map(|entry| entry.label.as_deref());
    let unknown = names.iter().find(|name| !labels().any(|label| label == *name)).map(|name| {
        let message =
            format!("no case is named {}; {}", quoted(name), did_you_mean(name, labels()));
        Entry::invalid_file(Diagnostic::new(message))
    });
    entries.retain(|entry| entry.label.as_ref().is_some_and(|label| names.contains(label)));
    entries.extend(unknown);
    entries
}

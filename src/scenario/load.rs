//! Loads a scenario file's cases, each either ready to run or invalid for a reason.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::resolve::{Purpose, resolve};
use super::transcript::load_transcript;
use super::{Entry, Loaded, Loader, ScenarioFile, is_transcript};
use crate::files;
use crate::text::{Diagnostic, did_you_mean, quoted};

impl Loader<'_> {
    pub fn load(&self, file: &ScenarioFile) -> Loaded {
        let text = match &file.obstacle {
            Some(obstacle) => Err(Diagnostic::new(&**obstacle)),
            None => files::read_raw(&file.path).map_err(|error| error.diagnostic()),
        };
        let mut loaded = match text {
            Ok(text) if is_transcript(&file.path) => {
                load_transcript(self, &file.path, &Arc::new(text))
            }
            Ok(text) => resolve(self, &file.path, &Arc::new(text), Purpose::Running(&file.only)),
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

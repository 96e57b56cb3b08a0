//! Remembers which cases failed, for `--failed`.
//!
//! The list lives in the user's cache folder, so it stays out of version control and a read-only
//! checkout still runs. If it cannot be read or written, it is simply empty.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::{CaseResult, Event, RunError, Sink};
use crate::files::{self, folder_of, name_from_here, name_of};
use crate::project::cache_folder;
use crate::scenario::is_transcript;
use crate::sys::{self, Lock};
use crate::text::fingerprint;

/// A case's file, as an absolute path, and its label.
type Failure = (String, Option<String>);

#[derive(Default)]
pub(crate) struct LastRun {
    path: Option<PathBuf>,
    /// The earlier failures, each with its file and its name as seen from the current folder.
    earlier: Vec<(Failure, CaseResult)>,
    earlier_names: HashSet<String>,
    run_again: HashSet<String>,
    whole_files: HashSet<String>,
    failures: BTreeSet<Failure>,
}

fn read(path: &Path) -> BTreeSet<Failure> {
    fs::read(path).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default()
}

fn list_path(root: &Path) -> Option<PathBuf> {
    let root = files::resolve_folder(root).ok()?;
    Some(cache_folder()?.join("failed").join(fingerprint([root.as_os_str().as_encoded_bytes()])))
}

impl Sink for LastRun {
    fn event(&mut self, event: &Event) -> Result<(), RunError> {
        match event {
            Event::Case(result) => self.record(result),
            // A failure in such a file is of a case that is gone, unless it has just failed again.
            Event::RanWhole(files) if !self.earlier.is_empty() => {
                let whole = files.iter().filter(|file| file.only.is_empty());
                self.whole_files = whole.map(|file| file.name()).collect();
            }
            Event::Ended { .. } => self.save(),
            _ => {}
        }
        Ok(())
    }
}

impl LastRun {
    pub fn load(root: &Path) -> Self {
        let path = list_path(root);
        let mut earlier = Vec::new();
        for failure in path.as_deref().map(read).unwrap_or_default() {
            let (file, label) = &failure;
            let case = CaseResult::new(&name_from_here(file.as_ref()), label.as_deref(), None);
            earlier.push((failure, case));
        }
        let earlier_names = earlier.iter().map(|(_, case)| case.name.clone()).collect();
        Self { path, earlier, earlier_names, ..Self::default() }
    }

    /// The cases that failed, of the files that are still there.
    pub fn failed(&self) -> impl Iterator<Item = &CaseResult> {
        self.earlier.iter().map(|(_, case)| case).filter(|case| Path::new(case.file()).exists())
    }

    /// The names that select them. In a transcript that has been edited since, a line may now be another
    /// command's, so all of that is selected.
    pub fn names_to_run(&self) -> HashSet<String> {
        let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
        let saved = self.path.as_deref().and_then(modified);
        let has_moved = |file: &Path| is_transcript(file) && modified(file) > saved;
        self.failed()
            .map(|case| if has_moved(case.file().as_ref()) { case.file() } else { &case.name })
            .map(String::from)
            .collect()
    }

    fn record(&mut self, result: &CaseResult) {
        for name in [&result.name, result.file()] {
            if self.earlier_names.contains(name) {
                self.run_again.insert(name.to_owned());
            }
        }
        if result.verdict.is_bad() {
            let file = name_of(&files::absolute(result.file().as_ref()));
            self.failures.insert((file, result.label().map(String::from)));
        }
    }

    fn save(&mut self) {
        let Some(path) = &self.path else { return };
        if self.earlier.is_empty() && self.failures.is_empty() {
            return;
        }
        // Another shard may have saved its own failures meanwhile.
        let lock = fs::create_dir_all(folder_of(path))
            .and_then(|()| sys::open_folder_lock(folder_of(path)));
        let _ = lock.as_ref().map(|lock| sys::lock(lock, Lock::Exclusive));
        let before = read(path);
        let mut failures = before.clone();
        for (failure, case) in &self.earlier {
            if self.run_again.contains(&case.name)
                || self.whole_files.contains(case.file())
                || !Path::new(case.file()).exists()
            {
                failures.remove(failure);
            }
        }
        failures.append(&mut self.failures);
        if failures.is_empty() {
            let _ = fs::remove_file(path);
        } else if failures != before {
            let _ = postcard::to_stdvec(&failures).map(|bytes| fs::write(path, bytes));
        }
    }
}

//! Remembers which cases failed, for `--failed`.
//!
//! The list lives in the user's cache folder, so it stays out of version control and a read-only
//! checkout still runs. If it cannot be read or written, it is simply empty.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::CaseResult;
use crate::files::{self, folder_of, name_from_here, name_of};
use crate::project::{cache_folder, fingerprint};
use crate::sys::{self, Lock};

/// A case's file, as an absolute path, and its label.
type Failure = (String, Option<String>);

pub(crate) struct LastRun {
    path: Option<PathBuf>,
    /// The earlier failures, each with its file and its name as seen from the current folder.
    earlier: Vec<(Failure, CaseResult)>,
    earlier_names: HashSet<String>,
    run_again: HashSet<String>,
    failures: BTreeSet<Failure>,
}

fn read(path: &Path) -> BTreeSet<Failure> {
    fs::read(path).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default()
}

impl LastRun {
    pub fn load(root: &Path) -> Self {
        let key = sys::resolve(&root.join("."))
            .ok()
            .map(|root| fingerprint([root.as_os_str().as_encoded_bytes()]));
        let path = cache_folder().zip(key).map(|(cache, key)| cache.join("failed").join(key));
        let name = |failure: Failure| {
            let case =
                CaseResult::new(&name_from_here(failure.0.as_ref()), failure.1.as_deref(), None);
            (failure, case)
        };
        let earlier: Vec<_> = path.iter().flat_map(|path| read(path)).map(name).collect();
        let earlier_names = earlier.iter().map(|(_, case)| case.name.clone()).collect();
        Self { path, earlier, earlier_names, run_again: HashSet::new(), failures: BTreeSet::new() }
    }

    /// The cases that failed, of the files that are still there.
    pub fn failed(&self) -> impl Iterator<Item = &CaseResult> {
        self.earlier.iter().map(|(_, case)| case).filter(|case| Path::new(case.file()).exists())
    }

    pub fn record(&mut self, result: &CaseResult) {
        if !self.earlier.is_empty() {
            let known = [&result.name, result.file()]
                .into_iter()
                .filter(|name| self.earlier_names.contains(*name));
            self.run_again.extend(known.map(String::from));
        }
        if result.verdict.is_bad() {
            self.failures.insert((
                name_of(&files::absolute(result.file().as_ref())),
                result.label().map(String::from),
            ));
        }
    }

    /// `was_run_whole` tells whether every case of a file was run, so that its others are gone.
    pub fn save(self, was_run_whole: impl Fn(&str) -> bool) {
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
                || was_run_whole(case.file())
                || !Path::new(case.file()).exists()
            {
                failures.remove(failure);
            }
        }
        failures.extend(self.failures);
        if failures.is_empty() {
            let _ = fs::remove_file(path);
        } else if failures != before {
            let _ = postcard::to_stdvec(&failures).map(|bytes| fs::write(path, bytes));
        }
    }
}

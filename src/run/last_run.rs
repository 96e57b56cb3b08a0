//! Remembers which cases failed, under the command or the test harness, for `--failed`.
//!
//! The list lives in the user's cache folder, so it stays out of version control and a read-only
//! checkout still runs. If it cannot be read or written, it is simply empty.
//!
//! Shards and nextest's processes run at once. So each changes the list under a lock, and removes
//! only failures that it found there when it started and has since run again.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::{CaseId, CaseResult, Event, RunError, Sink};
use crate::files::{self, cache_folder, folder_of, name_from_here, name_of};
use crate::scenario::{ScenarioFile, is_transcript};
use crate::sys::{self, Lock};
use crate::text::fingerprint;

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Failure {
    /// From the root of the file system.
    file: String,
    label: Option<String>,
    /// A transcript's label is a line, which means this command only in the text of this fingerprint.
    transcript: Option<String>,
}

/// A failure of an earlier run, with its names as seen from the current folder.
struct EarlierFailure {
    saved: Failure,
    file: String,
    name: String,
}

#[derive(Default)]
pub(crate) struct LastRun {
    path: Option<PathBuf>,
    earlier: Vec<EarlierFailure>,
    earlier_names: HashSet<String>,
    /// The fingerprint of each transcript of this run, from before blessing could change it.
    transcripts: HashMap<String, String>,
    run_again: HashSet<String>,
    whole_files: HashSet<String>,
    failures: HashSet<Failure>,
    has_unsaved_failure: bool,
    /// Until this moment the list is saved only if the run ends.
    next_save: Option<Instant>,
}

/// Notes a run's failures, and passes its events on.
struct Recorder<'a> {
    last_run: &'a mut LastRun,
    next: &'a mut dyn Sink,
}

impl Sink for Recorder<'_> {
    /// A failure is saved before it is shown, as the user may press Ctrl-C on seeing it.
    fn event(&mut self, event: &Event) -> Result<(), RunError> {
        match event {
            Event::Case { result, .. } => self.last_run.record(result),
            Event::Progress { .. } => self.last_run.save_if_due(),
            Event::Ended { .. } => self.last_run.save(),
            _ => {}
        }
        self.next.event(event)
    }
}

impl LastRun {
    pub fn load(root: &Path) -> Self {
        let path = list_path(root);
        let mut earlier = Vec::new();
        for saved in path.as_deref().map(read_list).unwrap_or_default() {
            let file = name_from_here(saved.file.as_ref());
            let name = CaseId::new(&file, saved.label.as_deref(), None).name;
            earlier.push(EarlierFailure { saved, file, name });
        }
        let earlier_names = earlier.iter().map(|failure| failure.name.clone()).collect();
        Self { path, earlier, earlier_names, ..Self::default() }
    }

    /// The files that have failed, and are still there.
    pub fn failed_files(&self) -> BTreeSet<PathBuf> {
        let files = self.earlier.iter().map(|failure| PathBuf::from(&failure.file));
        files.filter(|file| file.exists()).collect()
    }

    /// The names that select the failures. In a transcript that has changed since, a line may now be
    /// another command's, so all of that transcript is selected.
    pub fn names_to_run(&self) -> HashSet<String> {
        let (mut names, mut fingerprints) = (HashSet::new(), HashMap::new());
        for EarlierFailure { saved, file, name } in &self.earlier {
            let now =
                fingerprints.entry(file).or_insert_with(|| transcript_fingerprint(file.as_ref()));
            names.insert(if saved.transcript == *now { name } else { file }.clone());
        }
        names
    }

    /// The sink for a run of these files. It must be made before blessing can change them.
    pub(super) fn recording<'a>(
        &'a mut self,
        files: &[ScenarioFile],
        next: &'a mut dyn Sink,
    ) -> impl Sink {
        for file in files {
            if let Some(fingerprint) = transcript_fingerprint(&file.path) {
                self.transcripts.insert(file.name(), fingerprint);
            }
        }
        Recorder { last_run: self, next }
    }

    /// These files have been run whole. So an earlier failure in one is of a case that has been deleted
    /// or moved, unless it has just failed again.
    pub(super) fn forget_deleted_cases(&mut self, files: &[ScenarioFile]) {
        if !self.earlier.is_empty() {
            let whole = files.iter().filter(|file| file.only.is_empty());
            self.whole_files = whole.map(|file| file.name()).collect();
        }
    }

    fn record(&mut self, result: &CaseResult) {
        if self.earlier_names.contains(&result.id.name) {
            self.run_again.insert(result.id.name.clone());
        }
        if result.verdict().is_bad() {
            self.has_unsaved_failure = true;
            self.failures.insert(Failure {
                file: name_of(&files::absolute(result.id.file().as_ref())),
                label: result.id.label().map(String::from),
                transcript: self.transcripts.get(result.id.file()).cloned(),
            });
        }
    }

    /// Whether this run has settled an earlier failure, so that only its own result counts.
    fn replaces(&self, EarlierFailure { saved, file, name }: &EarlierFailure) -> bool {
        let is_same_text = saved.transcript.as_ref() == self.transcripts.get(file);
        (is_same_text && self.run_again.contains(name))
            || self.whole_files.contains(file)
            || !Path::new(file).exists()
    }

    /// Ctrl-C ends the harness at once, so failures are saved as they come. That is kept to a
    /// hundredth of the run's time, however long the list grows.
    fn save_if_due(&mut self) {
        if self.has_unsaved_failure && self.next_save.is_none_or(|due| due <= Instant::now()) {
            let started = Instant::now();
            self.save();
            self.next_save = Some(started + started.elapsed() * 100);
        }
    }

    pub(super) fn save(&mut self) {
        self.has_unsaved_failure = false;
        let Some(path) = &self.path else { return };
        if self.earlier.is_empty() && self.failures.is_empty() {
            return;
        }
        let _lock = fs::create_dir_all(folder_of(path)).and_then(|()| lock_list(path));
        let before = read_list(path);
        let mut failures = before.clone();
        for failure in self.earlier.iter().filter(|failure| self.replaces(failure)) {
            failures.remove(&failure.saved);
        }
        failures.extend(self.failures.iter().cloned());
        if failures.is_empty() {
            let _ = fs::remove_file(path);
        } else if failures != before {
            let _ = write_list(path, &failures);
        }
    }
}

/// `None` for a file that is no transcript.
fn transcript_fingerprint(file: &Path) -> Option<String> {
    // Reading a pipe here would leave nothing in it for the run.
    if !is_transcript(file) || !file.is_file() {
        return None;
    }
    Some(fingerprint([files::read_bytes(file).ok()?]))
}

fn list_path(root: &Path) -> Option<PathBuf> {
    let root = files::resolve_folder(root).ok()?;
    Some(cache_folder()?.join("failed").join(fingerprint([root.as_os_str().as_encoded_bytes()])))
}

/// The lock lasts until the file that this gives is closed.
fn lock_list(path: &Path) -> io::Result<File> {
    let file = sys::open_folder_lock(folder_of(path))?;
    sys::lock(&file, Lock::Exclusive).map(|()| file)
}

fn read_list(path: &Path) -> HashSet<Failure> {
    fs::read(path).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default()
}

/// The list is replaced in one step, so that a process which is killed cannot spoil what others saved.
/// `files::replace` would also wait for the disk, and failures could then be saved far less often.
fn write_list(path: &Path, failures: &HashSet<Failure>) -> io::Result<()> {
    let draft = path.with_extension("draft");
    let bytes = postcard::to_stdvec(failures).map_err(io::Error::other)?;
    fs::write(&draft, &bytes)?;
    // Windows may refuse to replace a file that another process is reading.
    fs::rename(draft, path).or_else(|_| fs::write(path, bytes))
}

//! The folder that a program runs in, when each case has one of its own.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use walkdir::WalkDir;

use crate::files::has_extension;
use crate::model::ContestFiles;
use crate::sys::{self, FileVersion, TemporaryFolder, locked, temporary_folder};

/// The project's small files are copied, up to these limits, so that a program which writes to one
/// cannot spoil the original. All else is linked, which costs the same whatever its size.
const MOST_COPIED_FILES: usize = 200;
const MOST_COPIED_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Isolation {
    /// Each case's folder starts empty, as on a judge.
    Empty,
    /// It starts with all that the program's own folder holds.
    WithProjectFiles,
}

/// What each case of a program finds in its folder.
#[derive(Debug, Default)]
pub(super) struct Template {
    home: PathBuf,
    copied: Vec<OsString>,
    linked: Vec<OsString>,
    /// Folders whose case has ended. Restoring one costs far less than copying the files again.
    spare: Mutex<Vec<Filled>>,
}

#[derive(Debug)]
struct Filled {
    folder: TemporaryFolder,
    /// The state of each of the template's entries when it was put there.
    states: HashMap<OsString, State>,
}

type State = (FileVersion, Option<SystemTime>);

fn state_of(entry: &Metadata) -> State {
    (sys::file_version(entry), entry.modified().ok())
}

/// The folder of the case that is running.
pub(super) struct CaseFolder {
    pub path: PathBuf,
    filled: Option<Filled>,
    template: Arc<Template>,
}

impl Template {
    /// Everything in `home`, except for files of the names that a case reads and writes.
    pub fn of(home: &Path, contest_files: &ContestFiles) -> Self {
        let mut template = Self { home: home.to_owned(), ..Self::default() };
        let mut files = Vec::new();
        for entry in WalkDir::new(home).min_depth(1).max_depth(1).into_iter().flatten() {
            let name = entry.file_name().to_owned();
            if contest_files.names().any(|own| name.eq_ignore_ascii_case(own)) {
                continue;
            }
            match entry.path().metadata() {
                Ok(file) if file.is_file() => files.push((is_test(entry.path()), file.len(), name)),
                _ => template.linked.push(name),
            }
        }
        // There may be thousands of tests, and they must not use up the copies.
        files.sort();
        let mut copied_bytes = 0;
        for (_, size, name) in files {
            if template.copied.len() < MOST_COPIED_FILES && copied_bytes + size <= MOST_COPIED_BYTES
            {
                copied_bytes += size;
                template.copied.push(name);
            } else {
                template.linked.push(name);
            }
        }
        template
    }

    /// A folder that holds the template's entries as they first were, and nothing else.
    pub fn fresh_folder(self: &Arc<Self>) -> io::Result<CaseFolder> {
        let spare = locked(&self.spare).pop();
        let filled = match spare.map(|used| self.restore(used)) {
            Some(Ok(restored)) => restored,
            _ => self.restore(Filled { folder: temporary_folder()?, states: HashMap::new() })?,
        };
        let path = filled.folder.path().to_owned();
        Ok(CaseFolder { path, filled: Some(filled), template: Arc::clone(self) })
    }

    fn restore(&self, used: Filled) -> io::Result<Filled> {
        let mut states = HashMap::new();
        for entry in fs::read_dir(used.folder.path())? {
            let entry = entry?;
            let state = state_of(&entry.metadata()?);
            if used.states.get(&entry.file_name()) == Some(&state) {
                states.insert(entry.file_name(), state);
            } else {
                fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()))?;
            }
        }
        for (number, name) in self.copied.iter().chain(&self.linked).enumerate() {
            if states.contains_key(name) {
                continue;
            }
            let original = self.home.join(name);
            let target = used.folder.path().join(name);
            let placed = if number < self.copied.len() {
                copy_with_date(&original, &target)
            } else {
                sys::link(&original, &target).or_else(|_| copy_tree(&original, &target))
            };
            match placed {
                Ok(()) => _ = states.insert(name.clone(), state_of(&target.symlink_metadata()?)),
                // The program could not have used a file that has gone or is forbidden, either.
                Err(_) if File::open(&original).is_err() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Filled { states, ..used })
    }
}

impl Drop for CaseFolder {
    fn drop(&mut self) {
        if !self.template.copied.is_empty() || !self.template.linked.is_empty() {
            locked(&self.template.spare).extend(self.filled.take());
        }
    }
}

fn is_test(path: &Path) -> bool {
    has_extension(path, &["toml", "in", "out", "ans"]) && !sys::is_executable(path)
}

/// With the old date, a write shows even if it comes within the same tick of the clock as the copy.
fn copy_with_date(original: &Path, target: &Path) -> io::Result<()> {
    let mut source = File::open(original)?;
    let metadata = source.metadata()?;
    let mut copy = File::create(target)?;
    io::copy(&mut source, &mut copy)?;
    copy.set_modified(metadata.modified()?)?;
    copy.set_permissions(metadata.permissions())
}

/// Copies a file, or everything in a folder, over any files of the same names.
pub(super) fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        return fs::copy(from, to).map(drop);
    }
    for entry in WalkDir::new(from).follow_links(true) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        if entry.file_type().is_dir() {
            fs::create_dir_all(target)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}

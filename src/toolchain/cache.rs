//! Where builds are kept, outside the user's folders.
//!
//! Every run that uses the cache holds a shared lock on it, and only a run that finds itself alone
//! removes anything. So nothing is removed while it is being built or judged.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;

use walkdir::WalkDir;

use crate::files::{cache_folder, open_lock};
use crate::sys::{Lock, TemporaryFolder, remove_folder, temporary_folder};

/// The builds that were used longest ago are removed until the rest fit in this.
const SIZE_LIMIT: u64 = 1 << 30;

/// This file marks an entry as whole. It holds what was saved with it, and is touched on each use.
pub(super) const COMPLETE: &str = ".complete";

pub(super) struct Cache {
    pub folder: PathBuf,
    lock: Option<File>,
    has_grown: AtomicBool,
    /// This stands in if the user's cache folder cannot be written to.
    _temporary: Option<TemporaryFolder>,
}

/// A folder in the cache. Until it is dropped, no other thread or process works on it.
pub(super) struct CacheEntry<'a> {
    cache: &'a Cache,
    pub folder: PathBuf,
    _lock: File,
}

impl Cache {
    pub fn open() -> io::Result<Self> {
        let open = |folder: PathBuf, _temporary| {
            fs::create_dir_all(&folder)?;
            let lock = Some(open_lock(&folder.join("cache.lock"), Lock::Shared)?);
            io::Result::Ok(Self { folder, lock, has_grown: AtomicBool::new(false), _temporary })
        };
        if let Some(Ok(cache)) = cache_folder().map(|folder| open(folder.join("builds"), None)) {
            return Ok(cache);
        }
        let temporary = temporary_folder()?;
        open(temporary.path().to_owned(), Some(temporary))
    }

    pub fn entry(&self, key: &str) -> io::Result<CacheEntry<'_>> {
        self.entry_with(key, Lock::Exclusive)
    }

    pub fn entry_with(&self, key: &str, kind: Lock) -> io::Result<CacheEntry<'_>> {
        let _lock = open_lock(&self.folder.join(format!("{key}.lock")), kind)?;
        Ok(CacheEntry { cache: self, folder: self.folder.join(key), _lock })
    }

    fn trim(&self, size_limit: u64) -> io::Result<()> {
        let _alone = open_lock(&self.folder.join("cache.lock"), Lock::ExclusiveIfFree)?;
        let mut entries = Vec::new();
        for entry in fs::read_dir(&self.folder)?.flatten() {
            let path = entry.path();
            if path.is_dir() {
                let files =
                    WalkDir::new(&path).into_iter().flatten().flat_map(|file| file.metadata());
                let used = path.join(COMPLETE).metadata().and_then(|file| file.modified()).ok();
                entries.push((used, files.map(|file| file.len().max(4096)).sum::<u64>(), path));
            } else if path.extension() == Some("lock".as_ref()) && entry.file_name() != "cache.lock"
            {
                let _ = fs::remove_file(path);
            }
        }
        entries.sort();
        let mut total: u64 = entries.iter().map(|(_, size, _)| size).sum();
        for (used, size, path) in entries {
            if used.is_none() || total > size_limit {
                // The mark goes first, so that a removal which is cut short leaves nothing that looks whole.
                let _ = (fs::remove_file(path.join(COMPLETE)), remove_folder(&path));
                total -= size;
            }
        }
        Ok(())
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.lock = None;
        if self.has_grown.load(Relaxed) {
            let _ = self.trim(SIZE_LIMIT);
        }
    }
}

impl CacheEntry<'_> {
    /// What was saved with it, if it is whole.
    pub fn completed(&self) -> Option<Vec<u8>> {
        let path = self.folder.join(COMPLETE);
        let saved = fs::read(&path).ok()?;
        if let Ok(mark) = File::options().write(true).open(&path) {
            let _ = mark.set_modified(SystemTime::now());
        }
        Some(saved)
    }

    /// Removes anything that an unfinished build has left.
    pub fn begin(&self) -> io::Result<()> {
        self.cache.has_grown.store(true, Relaxed);
        let _ = remove_folder(&self.folder);
        fs::create_dir(&self.folder)
    }

    /// Lets the next run that finds itself alone remove it.
    pub fn discard(&self) {
        let _ = fs::remove_file(self.folder.join(COMPLETE));
    }

    pub fn complete(&self, saved: &[u8]) -> io::Result<()> {
        fs::write(self.folder.join(COMPLETE), saved)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_entries_go_first_and_only_when_nobody_else_is_running() {
        let temporary = temporary_folder().unwrap();
        let folder = temporary.path().to_owned();
        let cache =
            Cache { folder: folder.clone(), lock: None, has_grown: false.into(), _temporary: None };
        for (age, key) in [(30, "old"), (20, "used"), (10, "new")] {
            let entry = cache.entry(key).unwrap();
            entry.begin().and_then(|()| entry.complete(&[0; 100_000])).unwrap();
            let mark = File::options().write(true).open(entry.folder.join(COMPLETE)).unwrap();
            mark.set_modified(SystemTime::now() - std::time::Duration::from_secs(age)).unwrap();
        }
        assert!(cache.entry("used").unwrap().completed().is_some());
        let kept = || ["old", "used", "new"].map(|key| folder.join(key).exists());

        let other_run = open_lock(&folder.join("cache.lock"), Lock::Shared).unwrap();
        assert!(cache.trim(0).is_err() && kept() == [true; 3]);
        drop(other_run);
        cache.trim(150_000).unwrap();
        assert_eq!(kept(), [false, true, false]);
    }
}

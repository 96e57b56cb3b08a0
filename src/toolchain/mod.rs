//! Turns source files into programs: languages, compiling, and the build cache.
//!
//! `absent.rs` takes the place of this module without the `sources` feature.

mod blame;
mod build;
mod cache;
mod cached_build;
mod compile;
mod compiler;
mod confine;
mod debug;
mod dependencies;
mod entry_point;
mod headers;
mod java;
mod languages;
mod own_library;
mod precompiled;
mod python;
mod source_files;
mod sources;
mod tools;

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use cache::Cache;
pub(crate) use compiler::prerequisites;
use dependencies::Fingerprints;
pub(crate) use entry_point::{imported_words, is_test_or_marker, module_name};
pub(crate) use languages::Languages;
pub(crate) use sources::{Additions, BuildPurpose, LinkedGrader, ONLINE_JUDGE, Origin, Sources};
use tools::Tools;

use crate::exec::{BuildListener, BuildNotice, ExecError};
use crate::model::Limits;
use crate::sys::locked;
use crate::text::fingerprint;

pub(crate) const BUILD_LIMITS: Limits = Limits::new(Duration::from_secs(120), 8 << 30);

/// What the builds of one run share. Their programs stay in the cache at least until it is dropped.
pub(crate) struct Toolchain {
    languages: Languages,
    /// The project's root, where a `[language]` table's commands run.
    root: PathBuf,
    notify: BuildListener,
    files_read: Mutex<BTreeSet<PathBuf>>,
    /// A build whose dependencies are not known is used again only under the same id.
    run_id: String,
    fingerprints: Fingerprints,
    cache: OnceLock<io::Result<Cache>>,
    tools: Tools,
    /// For each language whose interpreter has been tried in the sandbox, why it does not start there.
    interpreters_tried: Mutex<HashMap<String, Option<String>>>,
    builds_waiting: AtomicU64,
}

impl Toolchain {
    pub fn new(languages: &Languages, root: &Path, notify: BuildListener) -> Self {
        Self {
            languages: languages.clone(),
            root: root.to_owned(),
            notify,
            files_read: Mutex::default(),
            // nextest starts a process for each test of one run.
            run_id: std::env::var("NEXTEST_RUN_ID").unwrap_or(fastrand::u128(..).to_string()),
            fingerprints: Fingerprints::default(),
            cache: OnceLock::new(),
            tools: Tools::default(),
            interpreters_tried: Mutex::default(),
            builds_waiting: AtomicU64::new(0),
        }
    }

    /// Notes how many more builds each core has before it, which tells whether precompiling a header pays.
    pub fn expect_builds(&self, for_each_core: usize) {
        self.builds_waiting.store(for_each_core as u64, Relaxed);
    }

    /// Every source file and header that a build has read.
    pub fn files_read(&self) -> BTreeSet<PathBuf> {
        locked(&self.files_read).clone()
    }

    /// A folder in the cache, and what `make` gave when it filled that folder for this key.
    pub fn cached<E: From<ExecError>>(
        &self,
        key: impl IntoIterator<Item = String>,
        make: impl FnOnce(&Path) -> Result<Vec<u8>, E>,
    ) -> Result<(PathBuf, Vec<u8>), E> {
        let key = fingerprint(key);
        let entry = self.cache().and_then(|cache| cache.entry(&key)).map_err(ExecError::Io)?;
        if let Some(saved) = entry.completed() {
            return Ok((entry.folder, saved));
        }
        entry.begin().map_err(ExecError::Io)?;
        let saved = make(&entry.folder)?;
        entry.complete(&saved).map_err(ExecError::Io)?;
        Ok((entry.folder, saved))
    }

    /// Tells the user what is being made.
    pub fn announce(&self, what: &str) {
        (self.notify)(BuildNotice::Started(what));
    }

    fn cache(&self) -> io::Result<&Cache> {
        let cache = self.cache.get_or_init(Cache::open).as_ref();
        cache.map_err(|error| io::Error::other(format!("cannot open the build cache: {error}")))
    }
}

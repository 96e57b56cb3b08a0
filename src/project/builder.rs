//! What all builds share: the cache, the tools that are installed, and the cores.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use super::Project;
use super::manifest::CargoTarget;
use crate::exec::{CommandLine, ExecError, Worker, in_parallel};
use crate::model::Limits;
use crate::toolchain::cache::Cache;
use crate::toolchain::dependencies::Fingerprints;
use crate::toolchain::languages::Languages;
use crate::toolchain::tools::Tools;

pub(crate) const BUILD_LIMITS: Limits = Limits::new(Duration::from_secs(120), 8 << 30);

#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "tests show no builds"))]
pub(crate) enum BuildNotice<'a> {
    Started(&'a str),
    /// What a build that succeeded has printed, such as its warnings.
    Output(&'a str, &'a [u8]),
}

/// The programs that it builds stay in the cache at least until it is dropped.
pub(crate) struct Builder {
    pub(crate) languages: Languages,
    /// The project's root, where a `[language]` table's commands run.
    pub(crate) root: PathBuf,
    pub jobs: usize,
    pub(crate) notify: Box<dyn Fn(BuildNotice) + Send + Sync>,
    pub(crate) commands_run: Mutex<Vec<(CommandLine, Option<String>)>>,
    pub(crate) cargo_options: Vec<String>,
    pub(crate) cargo_built: Mutex<HashMap<CargoTarget, PathBuf>>,
    /// Every source file and header that a build has read.
    pub files_read: Mutex<BTreeSet<PathBuf>>,
    /// A build whose dependencies are not known is used again only under the same id.
    pub(crate) run_id: String,
    pub(crate) fingerprints: Fingerprints,
    cache: OnceLock<io::Result<Cache>>,
    pub(crate) tools: Tools,
    waiting: AtomicU64,
}

impl Builder {
    pub fn new(
        project: &Project,
        jobs: usize,
        notify: impl Fn(BuildNotice) + Send + Sync + 'static,
    ) -> Self {
        let (commands_run, files_read, cache, tools, waiting) = Default::default();
        let (languages, root, notify) =
            (project.languages.clone(), project.root.clone(), Box::new(notify));
        // nextest starts a process for each test of one run.
        let run_id = std::env::var("NEXTEST_RUN_ID").unwrap_or(fastrand::u128(..).to_string());
        Self {
            languages,
            root,
            jobs,
            notify,
            commands_run,
            cargo_options: project.cargo.options.clone(),
            cargo_built: Mutex::default(),
            files_read,
            run_id,
            fingerprints: Fingerprints::default(),
            cache,
            tools,
            waiting,
        }
    }

    /// Does this for each item on all cores, as long as it takes building something.
    pub fn build_each<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        build: impl Fn(&mut Worker, T) -> R + Sync,
    ) -> Vec<R> {
        self.waiting.store(items.len() as u64, Relaxed);
        in_parallel(self.jobs, items, |worker, item| {
            let _ = self.waiting.fetch_update(Relaxed, Relaxed, |waiting| waiting.checked_sub(1));
            build(worker, item)
        })
    }

    /// A folder in the cache, and what `make` gave when it filled that folder for this key.
    pub fn cached<E: From<ExecError>>(
        &self,
        key: impl IntoIterator<Item = String>,
        make: impl FnOnce(&Path) -> Result<Vec<u8>, E>,
    ) -> Result<(PathBuf, Vec<u8>), E> {
        let key = crate::text::fingerprint(key);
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

    /// How many more builds each core has before it.
    pub(crate) fn builds_waiting(&self) -> u64 {
        self.waiting.load(Relaxed) / self.jobs as u64
    }

    pub(crate) fn cache(&self) -> io::Result<&Cache> {
        let cache = self.cache.get_or_init(Cache::open).as_ref();
        cache.map_err(|error| io::Error::other(format!("cannot open the build cache: {error}")))
    }
}

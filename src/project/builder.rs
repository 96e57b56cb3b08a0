//! What all builds share: the cache, the tools that are installed, and the cores.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use super::Project;
use super::cache::Cache;
use super::languages::{Language, Languages};
use crate::exec::{CommandLine, ExecError, Program, Worker, find_on_path, in_parallel};
use crate::model::{Ending, Execution, Limits};
use crate::sys::{self, locked};
use crate::text::{Excerpt, SharedBytes};

pub(super) const BUILD_LIMITS: Limits = Limits::new(Duration::from_secs(120), 8 << 30);

#[derive(Debug, thiserror::Error)]
pub(crate) enum BuildError {
    /// The compiler refused the program, and this is what it said.
    #[error("{0}")]
    Failed(String),
    /// The files are not one program in a known language. The reason speaks of them as "it".
    #[error("cannot build {name}: {why}")]
    NotAProgram { name: String, why: String },
    /// The program's compiler or interpreter is not installed, or cannot be started.
    #[error("{0}")]
    NoTool(String),
    /// The build could not be done, through no fault of the program.
    #[error("{0}")]
    Toolchain(String),
    #[error(transparent)]
    Exec(#[from] ExecError),
}

impl From<io::Error> for BuildError {
    fn from(error: io::Error) -> Self {
        Self::Exec(error.into())
    }
}

#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "tests show no builds"))]
pub(crate) enum BuildNotice<'a> {
    Started(&'a str),
    /// What a build that succeeded has printed, such as its warnings.
    Output(&'a str, &'a [u8]),
}

/// A compiler or an interpreter that is installed.
#[derive(Clone)]
pub(super) struct Tool {
    pub path: PathBuf,
    /// This differs for another version.
    pub identity: String,
}

/// The programs that it builds stay in the cache at least until it is dropped.
pub(crate) struct Builder {
    pub(super) languages: Languages,
    /// The project's root, where a `[language]` table's commands run.
    pub(super) root: PathBuf,
    pub jobs: usize,
    pub(super) notify: Box<dyn Fn(BuildNotice) + Send + Sync>,
    pub(super) commands_run: Mutex<Vec<(CommandLine, Option<String>)>>,
    /// Every source file and header that a build has read.
    pub files_read: Mutex<BTreeSet<PathBuf>>,
    /// A build whose dependencies are not known is used again only under the same id.
    pub(super) run_id: String,
    cache: OnceLock<io::Result<Cache>>,
    tools: Mutex<HashMap<String, Option<Tool>>>,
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
            files_read,
            run_id,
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
    #[cfg(feature = "cli")]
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
    pub(super) fn builds_waiting(&self) -> u64 {
        self.waiting.load(Relaxed) / self.jobs as u64
    }

    pub(super) fn cache(&self) -> io::Result<&Cache> {
        let cache = self.cache.get_or_init(Cache::open).as_ref();
        cache.map_err(|error| io::Error::other(format!("cannot open the build cache: {error}")))
    }

    /// What the first word of one of a language's commands stands for.
    pub(super) fn tool(
        &self,
        worker: &mut Worker,
        language: &Language,
        word: &str,
        preferred: Option<&str>,
    ) -> Result<Tool, BuildError> {
        let names = if word == "{tool}" { language.tools } else { &[word] };
        let mut tools = locked(&self.tools);
        let first = names.iter().filter(|&&name| Some(name) == preferred);
        for &name in first.chain(names) {
            let known = tools.entry(name.to_owned());
            if let Some(tool) = known.or_insert_with(|| find_tool(worker, name, &self.root)) {
                return Ok(tool.clone());
            }
        }
        let (language, names) = (&language.name, names.join("` or `"));
        let why = format!("the language {language} needs `{names}`, which is not installed");
        Err(BuildError::NoTool(why))
    }
}

fn find_tool(worker: &mut Worker, name: &str, root: &Path) -> Option<Tool> {
    let local =
        sys::local_program(name.as_ref(), root).and_then(|path| std::path::absolute(path).ok());
    let mut path = local.filter(|path| path.is_file()).or_else(|| find_on_path(name))?;
    let mut ask = |path: &Path, args: &[&str]| {
        let program = Program::new(name, vec![path.into()], root);
        let run = worker.run_helper(&program, args, &Default::default(), Limits::HELPER).ok()?;
        run.succeeded().then(|| String::from_utf8_lossy(&run.stdout).trim().to_owned())
    };
    // A version manager's stand-in for Python takes longer to start than most cases take to run.
    if name.starts_with("py") && path.components().any(|part| part.as_os_str() == "shims") {
        path = ask(&path, &["-c", "import sys; print(sys.executable)"])?.into();
    }
    // These two are often stand-ins as well, which stay the same file when the version changes.
    let version = match name {
        "rustc" => ask(&path, &["--version"])?,
        "go" => ask(&path, &["version"])?,
        _ => String::new(),
    };
    let (file, state) = (sys::resolve(&path).ok()?, sys::file_version(&path.metadata().ok()?));
    Some(Tool { path, identity: format!("{file:?} {state:?} {version}") })
}

/// How a build ended, with the first of its errors, as those matter the most.
pub(super) fn failure_of(what: &str, execution: &Execution) -> String {
    let said = SharedBytes::from([&*execution.stdout, &execution.stderr].concat()).with_lf();
    match &execution.ending {
        Ending::NotRun(why) => why.to_string(),
        ending => format!("{what} {ending}{}", Excerpt::ends_of(&said, 30, 5, 300).on_new_lines()),
    }
}

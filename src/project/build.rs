//! Turns a command or some source files into a program that is ready to run.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;
use std::{env, fs};

use super::cache::{Cache, fingerprint};
use super::compile::Compilation;
use super::languages::{Language, Languages};
use super::{Project, cargo};
use crate::exec::{CommandLine, ExecError, Program, Worker, find_on_path, in_parallel};
use crate::files::name_of;
use crate::model::{Ending, Execution, Limits, Sources};
use crate::sys::{self, locked};
use crate::text::Excerpt;

pub(super) const BUILD_LIMITS: Limits = Limits::new(Duration::from_secs(120), 8 << 30);

#[derive(Debug, thiserror::Error)]
pub(crate) enum BuildError {
    /// The compiler refused the program, and this is what it said.
    #[error("{0}")]
    Failed(String),
    /// The program's language is not known or not installed.
    #[error("{0}")]
    Unsupported(String),
    #[error(transparent)]
    Exec(#[from] ExecError),
}

impl From<io::Error> for BuildError {
    fn from(error: io::Error) -> Self {
        Self::Exec(error.into())
    }
}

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
        Self { languages, root, jobs, notify, commands_run, files_read, cache, tools, waiting }
    }

    /// The program for a command, whose first word may be a source file or a folder of them.
    pub fn program(
        &self,
        worker: &mut Worker,
        command: &CommandLine,
    ) -> Result<Program, BuildError> {
        self.program_from(worker, command, Sources { allows_scripts: true, ..Sources::default() })
    }

    /// `options` say how to build it, if it turns out to be source files.
    pub fn program_from(
        &self,
        worker: &mut Worker,
        command: &CommandLine,
        options: Sources,
    ) -> Result<Program, BuildError> {
        let (path, name) = (command.first_path(), &command.words()[0]);
        let is_bare =
            Path::new(name).components().count() == 1 && !matches!(name.as_str(), "." | "..");
        let is_installed = || is_bare && find_on_path(name).is_some();
        let mut words: Vec<OsString> = command.words().iter().map(OsString::from).collect();
        if (self.languages.is_source(&path) && path.is_file()) || (path.is_dir() && !is_installed())
        {
            words.splice(..1, self.build(worker, &Sources { path, ..options })?.words);
        } else if is_bare && let Some(own) = self.cargo_binary(worker, name, command.folder())? {
            words[0] = own.into();
        } else if is_bare && sys::is_executable(&path) && !is_installed() {
            words[0] = std::path::absolute(path)?.into();
        }
        Ok(Program::new(command.to_string(), words, command.folder()))
    }

    pub fn build(&self, worker: &mut Worker, sources: &Sources) -> Result<Program, BuildError> {
        let path = &sources.path;
        let is_script = || {
            let mut start = [0; 2];
            fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
                && start == *b"#!"
        };
        // Some file systems mark every file as executable, so that alone does not make a source a script.
        let runs_as_it_is = sys::is_executable(path)
            && (!self.languages.is_source(path) || (is_script() && !sources.is_from_package));
        let (words, version) = if runs_as_it_is {
            (
                vec![std::path::absolute(path)?.into()],
                format!("{:?}", sys::file_version(&path.metadata()?)),
            )
        } else {
            Compilation::plan(self, worker, sources)?.run(worker)?
        };
        let mut program = Program::new(name_of(path), words, "".as_ref());
        program.version = version;
        Ok(program)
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

    /// Builds several programs on all cores.
    pub fn build_all(&self, sources: Vec<&Sources>) -> Result<Vec<Program>, BuildError> {
        self.build_each(sources, |worker, it| self.build(worker, it)).into_iter().collect()
    }

    /// A folder in the cache, and what `make` gave when it filled that folder for this key.
    pub fn cached<E: From<ExecError>>(
        &self,
        key: impl IntoIterator<Item = String>,
        make: impl FnOnce(&Path) -> Result<Vec<u8>, E>,
    ) -> Result<(PathBuf, Vec<u8>), E> {
        let entry =
            self.cache().and_then(|cache| cache.entry(&fingerprint(key))).map_err(ExecError::Io)?;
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
        self.cache
            .get_or_init(Cache::open)
            .as_ref()
            .map_err(|error| io::Error::other(format!("cannot open the build cache: {error}")))
    }

    fn cargo_binary(
        &self,
        worker: &mut Worker,
        name: &str,
        folder: &Path,
    ) -> Result<Option<PathBuf>, BuildError> {
        if let Some(built) = cargo::built_for_tests(name) {
            return Ok(Some(built));
        }
        if !cargo::has_binary(folder, name) {
            return Ok(None);
        }
        let words = ["build", "--message-format", "json-render-diagnostics", "--bin", name]
            .map(OsString::from);
        let words =
            [env::var_os("CARGO").unwrap_or("cargo".into())].into_iter().chain(words).collect();
        let execution =
            self.run(worker, &Program::new(format!("cargo build --bin {name}"), words, folder))?;
        Ok(cargo::executable_in(&execution.stdout))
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
        let found = first.chain(names).find_map(|&name| {
            tools
                .entry(name.to_owned())
                .or_insert_with(|| find_tool(worker, name, &self.root))
                .clone()
        });
        found.ok_or_else(|| {
            let names = names.join("` or `");
            BuildError::Unsupported(format!(
                "the language {} needs `{names}`, which is not installed",
                language.name
            ))
        })
    }
}

fn find_tool(worker: &mut Worker, name: &str, root: &Path) -> Option<Tool> {
    let local =
        sys::local_program(name.as_ref(), root).and_then(|path| std::path::absolute(path).ok());
    let mut path = local.filter(|path| path.is_file()).or_else(|| find_on_path(name))?;
    let mut ask = |path: &Path, args: &[&str]| {
        let program = Program::new(name, vec![path.into()], root);
        let execution = worker.run_helper(&program, args, &Default::default(), Limits::HELPER).ok();
        execution
            .filter(Execution::succeeded)
            .map(|it| String::from_utf8_lossy(&it.stdout).trim().to_owned())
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
    let identity = format!(
        "{:?} {:?} {version}",
        sys::resolve(&path).ok()?,
        sys::file_version(&path.metadata().ok()?)
    );
    Some(Tool { path, identity })
}

/// How a build ended, with the first of its errors, as those matter the most.
pub(super) fn failure_of(what: &str, execution: &Execution) -> String {
    let said = crate::text::bytes_with_lf([&*execution.stdout, &execution.stderr].concat());
    match &execution.ending {
        Ending::NotRun(why) => why.to_string(),
        ending => format!("{what} {ending}{}", Excerpt::ends_of(&said, 30, 5, 300).on_new_lines()),
    }
}

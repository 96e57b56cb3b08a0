//! `--watch`.
//!
//! It compares the files' metadata a few times a second. Unlike change notifications, that needs
//! nothing special for an editor that saves through a rename, for links, or for mounted folders.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use walkdir::WalkDir;

use super::{Context, Error, Status, own_executable};
use crate::files::{absolute, has_extension, name_from_here};
use crate::project::{Builder, ProblemConfig, Project, find_root};
use crate::scenario::CONFIG_FILE;
use crate::sys::{self, FileVersion, interruption, locked};

const INTERVAL: Duration = Duration::from_millis(100);
/// A file that changes during this many runs in a row is being written by them.
const OUTPUT_STREAK: usize = 3;

/// `None` for what is not a file.
type Versions = BTreeMap<PathBuf, Option<FileVersion>>;

fn versions(paths: impl IntoIterator<Item = PathBuf>) -> Versions {
    let with_version = |path: PathBuf| {
        let file = path.metadata().ok().filter(|metadata| metadata.is_file());
        (absolute(&path), file.as_ref().map(sys::file_version))
    };
    paths.into_iter().map(with_version).collect()
}

/// The files that one run depends on. Each is noted before it is read, so that no change is lost.
pub(super) struct Watched(Option<Versions>);

impl Watched {
    /// For a run that is not being watched.
    pub fn nothing() -> Self {
        Self(None)
    }

    pub fn add(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        if let Some(seen) = &mut self.0 {
            seen.extend(versions(paths));
        }
    }

    /// Notes what the builds may read, and gives the files that they may make.
    pub fn before_build(
        &mut self,
        project: &Project,
        problems: &[ProblemConfig],
        runs_programs: bool,
    ) -> Vec<PathBuf> {
        if self.0.is_some() && runs_programs {
            // Nothing tells what `make` or a script's imports will read, so every source is watched.
            self.add(source_files(project));
            self.add(
                problems
                    .iter()
                    .flat_map(|problem| &problem.commands.build)
                    .flat_map(|command| command.named_paths()),
            );
        }
        let named = problems
            .iter()
            .flat_map(|problem| problem.commands.for_judging())
            .flat_map(|command| command.named_paths());
        named.filter(|path| !project.languages.is_source(path)).collect()
    }

    pub fn after_build(&mut self, products: Vec<PathBuf>, builder: &Builder) {
        self.add(products);
        if let Some(seen) = &mut self.0 {
            for (path, version) in versions(locked(&builder.files_read).iter().cloned()) {
                seen.entry(path).or_insert(version);
            }
        }
    }
}

/// The files at or under a path, other than hidden ones and those in a build's own folder.
fn files_under(path: &Path) -> Vec<PathBuf> {
    const MOST_ENTRIES: usize = 50_000;
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !((name.starts_with('.') && name != ".cph" && !name.ends_with(".prob"))
                || ["target", "node_modules", "__pycache__", "CMakeFiles"].contains(&&*name))
    };
    let walk = WalkDir::new(path).into_iter().filter_entry(is_searched);
    walk.flatten().take(MOST_ENTRIES).map(walkdir::DirEntry::into_path).collect()
}

fn source_files(project: &Project) -> Vec<PathBuf> {
    let is_source = |path: &PathBuf| {
        let is_recipe = ["Makefile", "makefile", "GNUmakefile", "CMakeLists.txt", "Cargo.toml"]
            .iter()
            .any(|name| path.ends_with(name));
        is_recipe
            || project.languages.is_source(path)
            || has_extension(path, &["h", "hpp", "hh", "hxx", "inc", "mk"])
    };
    files_under(&project.root.join(".")).into_iter().filter(is_source).collect()
}

/// The files at or under a path that may be tests. A log that the report goes to is not among them.
pub(super) fn test_files(path: &Path) -> Vec<PathBuf> {
    let is_output = |file: &Path| {
        let streams = [same_file::Handle::stdout(), same_file::Handle::stderr()];
        same_file::Handle::from_path(file)
            .is_ok_and(|file| streams.iter().flatten().any(|stream| *stream == file))
    };
    let is_report = |file: &Path| has_extension(file, &["xml"]) && !file.ends_with("problem.xml");
    files_under(path)
        .into_iter()
        .filter(|file| file.is_file() && !is_report(file) && !is_output(file))
        .collect()
}

type Listing<'a> = &'a dyn Fn() -> Vec<PathBuf>;

/// Does a round of work, and again after each change. `tests` lists the files that hold the cases.
pub(super) fn watch(
    context: &Context,
    tests: Listing,
    round: &mut dyn FnMut(&mut Watched) -> Result<Status, Error>,
) -> Result<Status, Error> {
    let executable = env::current_exe()?;
    let (mut running, mut streaks) = (versions([executable.clone()]), BTreeMap::new());
    let listed = || versions(tests().into_iter().chain([find_root().0.join(CONFIG_FILE)]));
    loop {
        let (tests, mut watched) = (listed(), Watched(Some(Versions::new())));
        watched.add(own_executable::sources_of(&executable));
        let is_current = bring_up_to_date(&executable, &mut running, context)?;
        watched.add([executable.clone()]);
        match is_current.then(|| round(&mut watched)) {
            Some(Err(error)) if error.is_closed_pipe() => return Err(error),
            Some(Err(error)) => context.tell("error", error),
            _ => {}
        }
        let mut others = watched.0.unwrap_or_default();
        if interruption().is_none() {
            forgive_outputs(&mut others, &mut streaks, context);
            context.tell("watching", "save a file to run again; Ctrl-C stops");
        }
        let Some(changed) = wait_for_change(&listed, &(tests, others)) else {
            return Ok(Status::Success);
        };
        crate::report::eprint("\n");
        context.tell("changed", name_from_here(&changed));
    }
}

/// Registered solvers are part of this executable. If their sources have changed it is built
/// again, and a new executable takes over. This tells whether the running one is still current.
fn bring_up_to_date(
    executable: &Path,
    running: &mut Versions,
    context: &Context,
) -> Result<bool, Error> {
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let newer = own_executable::sources_of(executable)
        .into_iter()
        .find(|source| modified(source) > modified(executable));
    if let Some(source) = newer {
        let Some(options) = own_executable::cargo_options(executable) else {
            context.tell(
                "waiting",
                format_args!(
                    "{} is newer than this program; build it again to go on",
                    name_from_here(&source)
                ),
            );
            return Ok(false);
        };
        let was_running = *running == versions([executable.to_owned()]);
        sys::make_replaceable(executable);
        if was_running {
            *running = versions([executable.to_owned()]);
        }
        let cargo = env::var_os("CARGO").unwrap_or("cargo".into());
        if !Command::new(cargo)
            .arg("build")
            .args(options)
            .status()
            .is_ok_and(|status| status.success())
        {
            context.tell("error", "the build failed, so no case was run");
            return Ok(false);
        }
    }
    if *running != versions([executable.to_owned()]) && executable.is_file() {
        let error = sys::continue_as(Command::new(executable).args(env::args_os().skip(1)));
        return Err(Error::Usage(format!(
            "cannot start the new {}: {error}",
            name_from_here(executable)
        )));
    }
    Ok(executable.is_file())
}

/// Keeps a file that the commands themselves write from setting off runs for ever.
fn forgive_outputs(seen: &mut Versions, streaks: &mut BTreeMap<PathBuf, usize>, context: &Context) {
    for (path, now) in versions(seen.keys().cloned().collect::<Vec<_>>()) {
        let streak = streaks.entry(path.clone()).or_insert(0);
        *streak = if seen[&path] == now { 0 } else { *streak + 1 };
        if *streak >= OUTPUT_STREAK {
            context.tell(
                "note",
                format_args!(
                    "{} changes during every run, so that is ignored",
                    name_from_here(&path)
                ),
            );
            seen.insert(path, now);
        }
    }
}

/// A file that has changed, once all are still again. `None` on a signal.
fn wait_for_change(listed: &dyn Fn() -> Versions, seen: &(Versions, Versions)) -> Option<PathBuf> {
    let differing = |a: &Versions, b: &Versions| {
        a.keys().chain(b.keys()).find(|path| a.get(*path) != b.get(*path)).cloned()
    };
    let mut previous = None;
    loop {
        let started = Instant::now();
        let now = (listed(), versions(seen.1.keys().cloned()));
        let changed = differing(&seen.0, &now.0).or_else(|| differing(&seen.1, &now.1));
        if changed.is_some() && previous.as_ref() == Some(&now) && interruption().is_none() {
            return changed;
        }
        previous = Some(now);
        // Looking at a large suite takes at most a tenth of a core.
        let next_look = Instant::now()
            + if changed.is_some() { INTERVAL / 2 } else { INTERVAL.max(started.elapsed() * 9) };
        while Instant::now() < next_look {
            if interruption().is_some() {
                return None;
            }
            std::thread::sleep(INTERVAL / 4);
        }
    }
}

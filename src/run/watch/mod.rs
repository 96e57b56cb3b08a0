//! `--watch`.
//!
//! It compares the files' metadata a few times a second. Unlike change notifications, that needs
//! nothing special for an editor that saves through a rename, for links, or for mounted folders.

mod files;

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use files::{Versions, looked_at_again, versions};
pub(crate) use files::{Watched, files_under, scenario_files};

use super::{Label, Outcome, RunError, Sink};
use crate::files::name_from_here;
use crate::project::find_root;
use crate::project::own_executable::{cargo_options, sources_of};
use crate::scenario::CONFIG_FILE;
use crate::sys::{self, interruption};

const INTERVAL: Duration = Duration::from_millis(100);
/// A file that changes during this many runs in a row is being written by them.
const OUTPUT_STREAK: usize = 3;

/// Does a round of work, and again after each change. `tests` lists the files that hold the cases.
pub(crate) fn watch(
    sink: &mut dyn Sink,
    clear_screen: impl Fn(),
    tests: impl Fn() -> Vec<PathBuf>,
    mut round: impl FnMut(&mut Watched) -> Result<Outcome, RunError>,
) -> Result<Outcome, RunError> {
    let executable = env::current_exe()?;
    let mut running = versions([executable.clone()]);
    let mut streaks = BTreeMap::new();
    let listed = || versions(tests().into_iter().chain([find_root().0.join(CONFIG_FILE)]));
    loop {
        let tests = listed();
        let mut watched = Watched(Some(versions(sources_of(&executable))));
        let is_current = bring_up_to_date(&executable, &mut running, sink)?;
        watched.add([executable.clone()]);
        if is_current && let Err(error) = round(&mut watched) {
            if error.is_closed_pipe() {
                return Err(error);
            }
            sink.tell(Label::Error, &error.to_string());
        }
        let mut others = watched.0.unwrap_or_default();
        if interruption().is_none() {
            forgive_outputs(&mut others, &mut streaks, sink);
            sink.tell(Label::Status("watching"), "save a file to run again; Ctrl-C stops");
        }
        let Some(changed) = wait_for_change(&listed, &(tests, others)) else {
            return Ok(Outcome::Success);
        };
        clear_screen();
        sink.tell(Label::Status("changed"), &name_from_here(&changed));
    }
}

/// Registered solvers are part of this executable. If their sources have changed it is built
/// again, and a new executable takes over. This tells whether the running one is still current.
fn bring_up_to_date(
    executable: &Path,
    running: &mut Versions,
    sink: &mut dyn Sink,
) -> Result<bool, RunError> {
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let is_newer = |source: &PathBuf| modified(source) > modified(executable);
    if let Some(source) = sources_of(executable).into_iter().find(is_newer) {
        let Some(options) = cargo_options(executable) else {
            let why = "is newer than this program; build it again to go on";
            sink.tell(Label::Status("waiting"), &format!("{} {why}", name_from_here(&source)));
            return Ok(false);
        };
        let was_running = *running == versions([executable.to_owned()]);
        sys::make_replaceable(executable);
        if was_running {
            *running = versions([executable.to_owned()]);
        }
        let cargo = env::var_os("CARGO").unwrap_or("cargo".into());
        let status = Command::new(cargo).arg("build").args(options).status();
        if !status.is_ok_and(|status| status.success()) {
            sink.tell(Label::Error, "the build failed, so no case was run");
            return Ok(false);
        }
    }
    if *running != versions([executable.to_owned()]) && executable.is_file() {
        let error = sys::continue_as(Command::new(executable).args(env::args_os().skip(1)));
        let name = name_from_here(executable);
        return Err(RunError::Refused(format!("cannot start the new {name}: {error}")));
    }
    Ok(executable.is_file())
}

/// Keeps a file that the commands themselves write from setting off runs for ever.
fn forgive_outputs(
    seen: &mut Versions,
    streaks: &mut BTreeMap<PathBuf, usize>,
    sink: &mut dyn Sink,
) {
    for (path, now) in looked_at_again(seen) {
        let streak = streaks.entry(path.clone()).or_insert(0);
        *streak = if seen[&path] == now { 0 } else { *streak + 1 };
        if *streak >= OUTPUT_STREAK {
            let why = "changes during every run, so that is ignored";
            sink.tell(Label::Note, &format!("{} {why}", name_from_here(&path)));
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
        let now = (listed(), looked_at_again(&seen.1));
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

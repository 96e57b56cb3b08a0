//! `casebook run --watch`.
//!
//! It compares the files' metadata a few times a second. Unlike change notifications, that needs
//! nothing special for an editor that saves through a rename, for links, or for mounted folders.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::run::{Args, Suite, conclude};
use super::{Context, Error, Status};
use crate::config::CONFIG_FILE;
use crate::exec::{CommandLine, ExecError, finish_on_signal, interruption};
use crate::files::{Stamp, stamp};
use crate::scenario::discover;

const INTERVAL: Duration = Duration::from_millis(100);
/// A file that changes during this many runs in a row is being written by them.
const OUTPUT_STREAK: usize = 3;

/// `None` for what is not a file.
type Stamps = BTreeMap<PathBuf, Option<Stamp>>;

fn stamps(paths: impl IntoIterator<Item = PathBuf>) -> Stamps {
    let stamped = |path: PathBuf| {
        let file = path.metadata().ok().filter(|metadata| metadata.is_file());
        (path, file.as_ref().map(stamp))
    };
    paths.into_iter().map(stamped).collect()
}

fn scenario_stamps(args: &Args) -> Stamps {
    let found = args.paths.iter().filter_map(|path| discover(std::slice::from_ref(path)).ok());
    stamps(found.flat_map(|found| found.files).map(|file| file.path).chain([CONFIG_FILE.into()]))
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Status, Error> {
    finish_on_signal().map_err(ExecError::Worker)?;
    let mut streaks = BTreeMap::new();
    loop {
        // Each file is stamped before it is read, so that a change during the run is not lost.
        let scenarios = scenario_stamps(args);
        let mut others = Stamps::new();
        let suite = Suite::find(args, context).and_then(|mut suite| {
            let (built_from, run_with) = named_files(&suite);
            others = stamps(built_from.into_iter().chain(suite.survey.side_files.keys().cloned()));
            suite.build(args, context)?;
            others.extend(stamps(run_with));
            Ok(suite)
        });
        match conclude(suite, args, context) {
            Err(error) if error.is_closed_pipe() => return Err(error),
            Err(error) => context.tell("error", error),
            Ok(_) => {}
        }
        if interruption().is_none() {
            forgive_outputs(&mut others, &mut streaks, context);
            context.tell("watching", "save a file to run again; Ctrl-C stops");
        }
        let Some(changed) = wait_for_change(args, (scenarios, others)) else {
            return Ok(Status::Success);
        };
        crate::report::eprint("\n");
        context.tell("changed", changed.display());
    }
}

/// The words of the build commands and of the others, any of which may name a file.
fn named_files(suite: &Suite) -> (BTreeSet<PathBuf>, BTreeSet<PathBuf>) {
    let setups =
        || suite.survey.problems_in_shard.iter().filter_map(|problem| suite.setups.get(problem));
    let programs = setups().filter_map(|setup| Some(&setup.program.as_ref()?.command));
    let checkers = setups().filter_map(|setup| Some(&setup.checker.as_ref()?.command));
    let builds = setups().filter_map(|setup| setup.build.as_ref());
    (builds.flat_map(inputs_of).collect(), programs.chain(checkers).flat_map(inputs_of).collect())
}

fn inputs_of(command: &CommandLine) -> Vec<PathBuf> {
    // The script of `sh -c '…'` names files too.
    let split = |word: &String| match Path::new(word).exists() {
        true => vec![word.clone()],
        false => shlex::split(word).unwrap_or_default(),
    };
    let words: Vec<String> = command.words().iter().flat_map(split).collect();
    let is_output = |at: usize| at > 0 && ["-o", ">", ">>"].contains(&words[at - 1].as_str());
    let path = |word: &str| PathBuf::from(word.trim_start_matches("./").trim_end_matches(';'));
    (0..words.len()).filter(|&at| !is_output(at)).map(|at| path(&words[at])).collect()
}

/// Keeps a file that the commands themselves write from setting off runs for ever.
fn forgive_outputs(seen: &mut Stamps, streaks: &mut BTreeMap<PathBuf, usize>, context: &Context) {
    for (path, now) in stamps(seen.keys().cloned().collect::<Vec<_>>()) {
        let streak = streaks.entry(path.clone()).or_insert(0);
        *streak = if seen[&path] == now { 0 } else { *streak + 1 };
        if *streak >= OUTPUT_STREAK {
            context.tell(
                "note",
                format_args!("{} changes during every run, so that is ignored", path.display()),
            );
            seen.insert(path, now);
        }
    }
}

/// A file that has changed, once all are still again. `None` on a signal.
fn wait_for_change(args: &Args, seen: (Stamps, Stamps)) -> Option<PathBuf> {
    let differing = |a: &Stamps, b: &Stamps| {
        a.keys().chain(b.keys()).find(|path| a.get(*path) != b.get(*path)).cloned()
    };
    let mut previous = None;
    loop {
        let started = Instant::now();
        let now = (scenario_stamps(args), stamps(seen.1.keys().cloned()));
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

//! Starts an outside program from a worker, and sees that nothing of it is left.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Child, Command};
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use super::bounds::BoundsCheck;
use super::shared::Shared;
use super::watchdog::{Subject, Watchdog};
use crate::exec::protocol::{Launch, ProgramResult, Record};
use crate::exec::surroundings::start_in;
use crate::model::LimitExceeded;
use crate::sys::{DEFAULT_VARIABLES, confined_command, is_executable, locked};

pub(super) fn run(
    launch: Launch,
    streams: [File; 3],
    shared: &Shared,
) -> io::Result<Record<'static>> {
    let bounds = launch.confinement.clone().map(BoundsCheck::new);
    let child = match start(&launch, streams, shared) {
        Ok(child) => child,
        Err(error) => return Ok(Record::ProgramNotStarted(why_not_started(&launch, &error))),
    };
    let (limits, subject) = (launch.limits, Subject::Program { launch: launch.number });
    let mut watchdog = Watchdog::start(subject, limits, Instant::now());
    watchdog.bounds = bounds;
    *locked(&shared.watchdog) = Some(watchdog);
    shared.log.header().program.store(child.id(), SeqCst);
    let ended = shared.descendants.wait(child)?;
    shared.log.header().program.store(0, SeqCst);
    let watchdog = locked(&shared.watchdog).take().ok_or(ErrorKind::NotFound)?;
    if shared.descendants.is_asked_to_end() {
        // The program was killed along with its worker, and must not be blamed for that.
        shared.descendants.end_with_worker();
    }

    let (time, memory) = (ended.cpu.max(watchdog.cpu), ended.peak_memory.max(watchdog.peak_memory));
    // The system reports no peak below the worker's own, and counts pages only roughly. So a peak
    // that is no higher than that says only that the program used no more.
    let is_own_peak = memory > limits.memory && memory > shared.own.usage()?.peak + (1 << 20);
    let at_exit = limits.check(time, if is_own_peak { memory } else { watchdog.peak_memory }, 0);
    let at_exit = at_exit.or_else(|| watchdog.bounds.as_ref()?.check_files(&[]));
    let exceeded = match watchdog.exceeded {
        Some(LimitExceeded::WallClock { .. }) | None => at_exit.or(watchdog.exceeded),
        live => live,
    };
    let (exit, was_stopped) = (ended.exit, watchdog.was_stopped);
    Ok(Record::ProgramEnded(ProgramResult { exit, exceeded, was_stopped, time, memory }))
}

/// The worker's copies of the streams close when this returns.
fn start(launch: &Launch, streams: [File; 3], shared: &Shared) -> io::Result<Child> {
    let attempt =
        || shared.descendants.start(command_for(launch, &streams)?, launch.confinement.as_ref());
    // A file that has just been written can be open for an instant in another process that is starting.
    for _ in 0..50 {
        match attempt() {
            Err(error) if error.kind() == ErrorKind::ExecutableFileBusy => {
                std::thread::sleep(Duration::from_millis(10))
            }
            started => return started,
        }
    }
    attempt()
}

fn command_for(launch: &Launch, [stdin, stdout, stderr]: &[File; 3]) -> io::Result<Command> {
    let mut command = match &launch.confinement {
        Some(confinement) => {
            let mut command = confined_command(&launch.program, confinement);
            command.env_clear();
            command
        }
        None => Command::new(&launch.program),
    };
    command.args(&launch.arguments);
    start_in(&mut command, launch.folder.as_ref());
    command.envs(DEFAULT_VARIABLES.iter().copied().filter(|it| std::env::var_os(it.0).is_none()));
    for (name, value) in &launch.variables {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command.stdin(stdin.try_clone()?).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    Ok(command)
}

fn why_not_started(launch: &Launch, error: &io::Error) -> String {
    let program = Path::new(&launch.program);
    let path = Path::new(&launch.folder).join(program);
    let is_file = path.is_file();
    match error.kind() {
        ErrorKind::NotFound if program.components().count() == 1 && is_file => {
            format!("it is not on the PATH; did you mean `./{}`?", program.display())
        }
        ErrorKind::NotFound if is_file => {
            "the interpreter on its `#!` line was not found".to_owned()
        }
        ErrorKind::PermissionDenied if launch.confinement.is_some() && (!is_file || is_executable(&path)) => {
            "the sandbox cannot read it or its interpreter; give `--allow-read` the folder in which that is installed".to_owned()
        }
        ErrorKind::PermissionDenied if is_file => {
            "the file is not executable; compile it, or name its interpreter first".to_owned()
        }
        _ => error.to_string(),
    }
}

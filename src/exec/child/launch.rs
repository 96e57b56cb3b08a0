//! Starts an outside command from a worker, and sees that nothing of it is left.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::sync::Mutex;
use std::time::Duration;

use rustix::process::{
    Pid, Resource, Rlimit, Signal, getpid, getrlimit, kill_process_group, setrlimit,
};

use super::meter::Meter;
use crate::exec::channels::Channels;
use crate::exec::procfs;
use crate::exec::protocol::{Exited, Launch, Record, STACK_SIZE};

/// Held while a command starts, so that none can start after the last sweep for descendants.
static LAUNCHING: Mutex<()> = Mutex::new(());

pub(super) fn forbid_launches() {
    std::mem::forget(LAUNCHING.lock());
}

/// Programs inherit the limit, so deep recursion works for them as it does on a judge.
pub(super) fn raise_stack_limit() {
    let maximum = getrlimit(Resource::Stack).maximum;
    let current = Some(maximum.unwrap_or(u64::MAX).min(STACK_SIZE as u64));
    let _ = setrlimit(Resource::Stack, Rlimit { current, maximum });
}

pub(super) fn run(
    launch: Launch,
    channels: &Channels,
    meter: &Meter,
) -> io::Result<Record<'static>> {
    if !procfs::lists_children() {
        let reason = "limits cannot be enforced on a kernel without CONFIG_PROC_CHILDREN";
        return Ok(Record::NotStarted(reason.to_owned()));
    }
    let mut command = Command::new(&launch.program);
    command
        .args(launch.arguments)
        .stdin(channels.input.try_clone()?)
        .stdout(channels.output.try_clone()?)
        .process_group(0);
    if let Some(folder) = launch.folder {
        command.current_dir(folder);
    }
    let spawned = {
        let _launching = LAUNCHING.lock();
        command.spawn()
    };
    let pid = match spawned {
        Ok(child) => Pid::from_child(&child),
        Err(error) => {
            return Ok(Record::NotStarted(why_not_started(launch.program.as_ref(), &error)));
        }
    };
    // The kernel counts pages only roughly.
    let memory_floor = meter.own_peak()? + (1 << 20);
    let main = wait(pid.as_raw_nonzero().get(), 0)?.ok_or(io::ErrorKind::NotFound)?;
    let _ = kill_process_group(pid, Signal::KILL);
    let time = main.cpu + reap_descendants();
    Ok(Record::Exited(Exited { exit: main.status.into(), time, memory: main.peak, memory_floor }))
}

fn why_not_started(program: &std::path::Path, error: &io::Error) -> String {
    let is_bare_name = program.components().count() == 1;
    match error.kind() {
        io::ErrorKind::NotFound if is_bare_name && program.is_file() => {
            format!("it is not on the PATH; did you mean `./{}`?", program.display())
        }
        io::ErrorKind::NotFound if program.is_file() => {
            "the interpreter on its `#!` line was not found; does the line end in CRLF?".to_owned()
        }
        io::ErrorKind::PermissionDenied if program.is_file() => {
            "the file is not executable; compile it, or name its interpreter first".to_owned()
        }
        _ => error.to_string(),
    }
}

/// Kills whatever is left below the worker, which adopts orphans, and gives its CPU time.
pub(super) fn reap_descendants() -> Duration {
    let mut cpu = Duration::ZERO;
    // The error that ends this is that there are no children.
    while let Ok(reaped) = wait(-1, libc::WNOHANG) {
        match reaped {
            Some(reaped) => cpu += reaped.cpu,
            None => {
                procfs::kill_descendants(getpid());
                std::thread::sleep(Duration::from_micros(200));
            }
        }
    }
    cpu
}

struct Reaped {
    status: ExitStatus,
    cpu: Duration,
    peak: u64,
}

#[expect(unsafe_code, reason = "no safe wrapper of `wait4` gives the child's resource usage")]
fn wait(pid: libc::pid_t, options: libc::c_int) -> io::Result<Option<Reaped>> {
    let mut status = 0;
    // SAFETY: `rusage` is all integers, so zeros are valid, and both pointers outlive the call.
    let (reaped, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(pid, &raw mut status, options, &raw mut usage), usage)
    };
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    match reaped {
        ..0 => match io::Error::last_os_error() {
            error if error.kind() == io::ErrorKind::Interrupted => wait(pid, options),
            error => Err(error),
        },
        0 => Ok(None),
        _ => Ok(Some(Reaped {
            status: ExitStatus::from_raw(status),
            cpu: time(usage.ru_utime) + time(usage.ru_stime),
            peak: (usage.ru_maxrss as u64) << 10,
        })),
    }
}

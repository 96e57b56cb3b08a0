//! What Linux and macOS share.

mod channel;
mod descendants;
mod files;
mod pump;
mod shell;
mod signals;
mod worker;

#[cfg_attr(all(target_os = "linux", not(casebook_posix)), path = "linux.rs")]
#[cfg_attr(not(all(target_os = "linux", not(casebook_posix))), path = "posix.rs")]
mod back_end;

#[cfg_attr(target_os = "linux", path = "procfs.rs")]
#[cfg_attr(target_os = "macos", path = "libproc.rs")]
mod process_table;

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

pub(crate) use back_end::*;
pub(crate) use channel::{Channel, pipe};
pub(crate) use descendants::*;
pub(crate) use files::*;
pub(crate) use pump::Pump;
use rustix::process::Pid;
use rustix::time::{ClockId, clock_gettime};
pub(crate) use shell::*;
pub(crate) use signals::{exit_at_once, handle_signals};
pub(crate) use worker::{WorkerChannels, WorkerProcess};

use super::Exit;

/// The processes below `root`, each after its parent.
fn descendants_of(root: Pid) -> Vec<Pid> {
    some_descendants_of(root, usize::MAX)
}

/// The same, but the search ends once it has found more than `enough`. A program that multiplies
/// can start processes faster than they can be listed.
pub(super) fn some_descendants_of(root: Pid, enough: usize) -> Vec<Pid> {
    let mut found = vec![root];
    let mut visited = 0;
    while let Some(&pid) = found.get(visited).filter(|_| found.len() - 1 <= enough) {
        found.extend(process_table::children(pid));
        visited += 1;
    }
    found.split_off(1)
}

/// The CPU time and the peak memory in a `rusage`.
fn read_rusage(usage: &libc::rusage) -> (Duration, u64) {
    // macOS counts `ru_maxrss` in bytes, and Linux in KiB.
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    (time(usage.ru_utime) + time(usage.ru_stime), usage.ru_maxrss as u64 * unit)
}

fn rusage_of(who: libc::c_int) -> (Duration, u64) {
    // SAFETY: `rusage` holds only integers, so zeros are valid, and the pointer outlives the call.
    read_rusage(&unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(who, &raw mut usage);
        usage
    })
}

/// The CPU time that the calling thread has used.
pub(crate) fn thread_cpu() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

fn describe_exit(status: ExitStatus) -> Exit {
    let Some(signal) = status.signal() else { return Exit::Code(status.code().unwrap_or(0)) };
    let name = signal_hook::low_level::signal_name(signal).unwrap_or("a signal");
    let meaning = match signal {
        libc::SIGSEGV | libc::SIGBUS => ", a bad memory access or a stack overflow",
        libc::SIGABRT => ", an abort",
        libc::SIGFPE => ", usually a division by zero",
        libc::SIGXFSZ => ", as a file grew past `ulimit -f`",
        _ => "",
    };
    let description = format!("killed by {name} (signal {signal}){meaning}");
    if signal == libc::SIGKILL || ENDING_A_WORKER.contains(&signal) {
        Exit::Killed(description)
    } else {
        Exit::Fault(description)
    }
}

/// A worker catches these, so that it can take its descendants along.
const ENDING_A_WORKER: [libc::c_int; 4] =
    [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM];

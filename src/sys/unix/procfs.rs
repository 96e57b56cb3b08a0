//! What `/proc` says of running processes. A process that has just ended reads as nothing.

use std::fs;
use std::path::Path;
use std::time::Duration;

use rustix::process::Pid;

use crate::sys::Sample;

pub(super) fn read(pid: Pid, file: &str) -> String {
    // A process's name, which some of these files hold, need not be UTF-8.
    let bytes = fs::read(format!("/proc/{}/{file}", pid.as_raw_nonzero())).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The file of this name for each of the process's threads.
pub(super) fn read_for_threads(pid: Pid, file: &str) -> impl Iterator<Item = String> {
    let listing = fs::read_dir(format!("/proc/{}/task", pid.as_raw_nonzero()));
    let threads = listing.into_iter().flat_map(|entries| entries.filter_map(Result::ok));
    threads.map(move |thread| read(pid, &format!("task/{}/{file}", thread.file_name().display())))
}

/// The fields of a `stat` file, starting with the third, which is the state.
fn after_name(stat: &str) -> impl Iterator<Item = &str> {
    stat.rsplit_once(')').map_or("", |(_, rest)| rest).split_whitespace()
}

/// Says why processes cannot be followed on this system, if they cannot.
pub(super) fn check() -> Result<(), &'static str> {
    if Path::new("/proc/thread-self/children").exists() {
        Ok(())
    } else {
        Err("limits cannot be enforced on a kernel without CONFIG_PROC_CHILDREN")
    }
}

pub(super) fn children(pid: Pid) -> Vec<Pid> {
    let listed: String = read_for_threads(pid, "children").collect();
    listed.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect()
}

/// Gives the numbers in a process's `stat` file, by their places as proc_pid_stat(5) counts them.
fn stat_fields(pid: Pid) -> impl Fn(usize) -> u64 {
    let stat = read(pid, "stat");
    let fields: Vec<u64> = after_name(&stat).map(|field| field.parse().unwrap_or(0)).collect();
    move |number| fields.get(number - 3).copied().unwrap_or(0)
}

/// The CPU time includes that of the children which it has waited for.
pub(super) fn info(pid: Pid) -> Sample {
    let field = stat_fields(pid);
    let ticks: u64 = (14..=17).map(&field).sum();
    let cpu = Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
    let resident = field(24) * rustix::param::page_size() as u64;
    Sample { cpu, resident, transfers: transfers(pid), ..Sample::default() }
}

/// How many times it has read or written. A kernel that keeps no such count gives 0.
fn transfers(pid: Pid) -> u64 {
    let counts = read(pid, "io");
    let count = |line: &str| {
        let number = line.strip_prefix("syscr: ").or_else(|| line.strip_prefix("syscw: "))?;
        number.parse::<u64>().ok()
    };
    counts.lines().filter_map(count).sum()
}

/// How many threads are running or waiting for a core.
pub(super) fn runnable_threads(pid: Pid) -> usize {
    read_for_threads(pid, "stat").filter(|stat| after_name(stat).next() == Some("R")).count()
}

pub(super) fn thread_count(pid: Pid) -> u64 {
    stat_fields(pid)(20)
}

//! What `/proc` says of running processes. One that has just ended reads as nothing.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

fn read(pid: Pid, file: &str) -> String {
    // A process's name, which some of these files hold, need not be UTF-8.
    let bytes = fs::read(format!("/proc/{}/{file}", pid.as_raw_nonzero())).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}

fn threads(pid: Pid) -> impl Iterator<Item = String> {
    let entries = fs::read_dir(format!("/proc/{}/task", pid.as_raw_nonzero()));
    entries.into_iter().flatten().filter_map(|entry| entry.ok()?.file_name().into_string().ok())
}

/// The fields of a `stat` file from the third, the state, on.
fn after_name(stat: &str) -> impl Iterator<Item = &str> {
    stat.rsplit_once(')').map_or("", |(_, rest)| rest).split_whitespace()
}

/// The bytes in a line such as `VmRSS:   12 kB`.
pub(super) fn memory_field(text: &str, name: &str) -> Option<u64> {
    let value = text.split_once(name)?.1.split_whitespace().next()?;
    value.parse::<u64>().ok().map(|kibibytes| kibibytes << 10)
}

pub(super) fn lists_children() -> bool {
    static LISTS: LazyLock<bool> = LazyLock::new(|| {
        Path::new(&format!("/proc/self/task/{}/children", std::process::id())).exists()
    });
    *LISTS
}

pub(super) fn descendants(root: Pid) -> Vec<Pid> {
    let mut found = vec![root];
    let mut visited = 0;
    while let Some(&pid) = found.get(visited) {
        for thread in threads(pid) {
            let children = read(pid, &format!("task/{thread}/children"));
            found.extend(
                children.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)),
            );
        }
        visited += 1;
    }
    found.split_off(1)
}

pub(super) fn kill_descendants(root: Pid) {
    for pid in descendants(root) {
        let _ = kill_process(pid, Signal::KILL);
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub cpu: Duration,
    /// The CPU time of the children that it has waited for.
    pub children_cpu: Duration,
    pub resident: u64,
}

pub(super) fn usage(pid: Pid) -> Usage {
    let stat = read(pid, "stat");
    let fields: Vec<u64> = after_name(&stat).map(|field| field.parse().unwrap_or(0)).collect();
    // Numbered as in proc_pid_stat(5).
    let field = |number: usize| fields.get(number - 3).copied().unwrap_or(0);
    let time =
        |ticks| Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
    Usage {
        cpu: time(field(14) + field(15)),
        children_cpu: time(field(16) + field(17)),
        resident: field(24) * rustix::param::page_size() as u64,
    }
}

/// Resident memory in which each shared page is divided among its sharers. Slow to read.
pub(super) fn proportional_memory(pid: Pid) -> u64 {
    memory_field(&read(pid, "smaps_rollup"), "\nPss:").unwrap_or(0)
}

/// Whether a thread is running, or waiting for a core to run on.
pub(super) fn is_runnable(pid: Pid) -> bool {
    threads(pid)
        .any(|thread| after_name(&read(pid, &format!("task/{thread}/stat"))).next() == Some("R"))
}

/// The memory of the main thread's stack.
pub(super) fn main_stack_memory(pid: Pid) -> u64 {
    memory_field(&read(pid, "status"), "\nVmStk:").unwrap_or(0)
}

/// The resident memory of the mapping that holds `address`.
pub(super) fn mapping_memory(pid: Pid, address: u64) -> u64 {
    fn mapping(line: &str) -> Option<Range<u64>> {
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        Some(u64::from_str_radix(start, 16).ok()?..u64::from_str_radix(end, 16).ok()?)
    }
    let maps = read(pid, "smaps");
    let is_elsewhere = |line: &&str| !mapping(line).is_some_and(|range| range.contains(&address));
    maps.lines().skip_while(is_elsewhere).find_map(|line| memory_field(line, "Rss:")).unwrap_or(0)
}

//! Measures what a running program has written.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use crate::sys::Confinement;

/// An empty file counts as this much, so that there is a bound on the number of files too.
const SMALLEST_SIZE: u64 = 4096;

/// The size of the files that have changed since `start` in the writable folders, and of those that
/// the processes hold open without a name.
pub(crate) fn written_since(
    start: SystemTime,
    confinement: &Confinement,
    processes: &[u32],
) -> u64 {
    let start = start.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let mut sizes = HashMap::new();
    let mut count = |file: Metadata| {
        // A program can set a file's time of modification, but not its time of change.
        if Duration::new(file.ctime() as u64, file.ctime_nsec() as u32) >= start {
            sizes.insert((file.dev(), file.ino()), file.len().max(SMALLEST_SIZE));
        }
    };
    let mut has_closed_folder = false;
    for entry in confinement.writable.iter().flat_map(WalkDir::new) {
        match entry.and_then(|entry| entry.metadata()) {
            Ok(file) => count(file),
            Err(error) => {
                has_closed_folder |=
                    error.io_error().is_none_or(|error| error.kind() != ErrorKind::NotFound)
            }
        }
    }
    processes.iter().flat_map(|&id| nameless_files(id)).for_each(count);
    let seen = sizes.into_values().fold(0, u64::saturating_add);
    // Files can be hidden in a folder that cannot be listed, so then every write counts.
    if has_closed_folder { seen.max(processes.iter().flat_map(bytes_sent).sum()) } else { seen }
}

/// Only Linux tells of these.
fn nameless_files(process: u32) -> impl Iterator<Item = Metadata> {
    let open = fs::read_dir(format!("/proc/{process}/fd")).into_iter().flatten().flatten();
    open.flat_map(|entry| entry.path().metadata()).filter(|it| it.is_file() && it.nlink() == 0)
}

/// All that a process has written, be it to a pipe. Only Linux tells this.
fn bytes_sent(process: &u32) -> Option<u64> {
    let counts = fs::read_to_string(format!("/proc/{process}/io")).ok()?;
    counts.lines().find_map(|line| line.strip_prefix("wchar: "))?.parse().ok()
}

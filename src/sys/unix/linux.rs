//! The Linux back end: in-memory files, adopted orphans, and the details in `/proc`.

use std::fs::{self, File};
use std::io::{self, PipeReader, PipeWriter};
use std::ops::Range;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;
use std::time::Duration;

use rustix::fs::{FallocateFlags, MemfdFlags, OFlags};
use rustix::mm::{Advice, madvise};
use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, getpgid, getpgrp, getpid, kill_process,
    set_child_subreaper, waitid,
};

use super::{descendants_of, process_table as procfs, rusage_of};
use crate::sys::{OwnUsage, Sample};

/// Unlike the executable's path, this stays the same program when that file is rebuilt.
pub(super) fn own_executable() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

pub(crate) fn scratch_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("casebook", MemfdFlags::CLOEXEC)?.into())
}

/// Frees the memory behind a part of a scratch file that nobody will read.
pub(crate) fn discard_range(file: &File, range: Range<u64>) {
    let flags = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
    let _ = rustix::fs::fallocate(file, flags, range.start, range.end - range.start);
}

/// Makes room for bytes that are about to be read. Filling fresh memory a small page at a time
/// takes longer than solving most inputs, so this asks for huge pages.
pub(crate) fn reserve(buffer: &mut Vec<u8>, additional: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    buffer.reserve_exact(additional);
    let spare = buffer.spare_capacity_mut();
    let aligned = spare.as_ptr().align_offset(HUGE_PAGE);
    if let Some(pages) = spare.get_mut(aligned..).filter(|pages| pages.len() >= HUGE_PAGE) {
        let length = pages.len() - pages.len() % HUGE_PAGE;
        // SAFETY: the range lies within the buffer, and this advice changes no content.
        let _ = unsafe { madvise(pages.as_mut_ptr().cast(), length, Advice::LinuxHugepage) };
    }
}

/// Keeps a worker's descendants from outliving it.
///
/// The worker adopts their orphans, so that it can find them all. It cannot act on SIGKILL, so it
/// also holds a pipe whose closing makes the kernel kill the running program's process group.
pub(super) struct OrphanGuard(PipeReader, PipeWriter);

impl OrphanGuard {
    pub fn new() -> io::Result<Self> {
        const F_SETSIG: libc::c_int = 10;
        // Started through /proc, the process would otherwise be listed as `exe`.
        rustix::thread::set_name(c"casebook")?;
        set_child_subreaper(Some(getpid()))?;
        let (reader, writer) = io::pipe()?;
        // The kernel may close either end first, and then signals the owner of the other.
        for end in [reader.as_fd(), writer.as_fd()] {
            // SAFETY: this command takes an integer, and the descriptor is open.
            unsafe { libc::fcntl(end.as_raw_fd(), F_SETSIG, libc::SIGKILL) };
            rustix::fs::fcntl_setfl(end, OFlags::ASYNC)?;
        }
        Ok(Self(reader, writer))
    }

    pub fn cover(&self, group: Pid) {
        for end in [self.0.as_raw_fd(), self.1.as_raw_fd()] {
            // SAFETY: this command takes an integer, and the descriptor is open.
            unsafe { libc::fcntl(end, libc::F_SETOWN, -group.as_raw_nonzero().get()) };
        }
    }
}

/// The runner's means to end what a killed worker has left, even outside its process group.
///
/// The runner adopts such orphans. Nothing tells whose they were, so this rules out the runner's
/// other children, which a shell or the user's own `main` may have started.
pub(super) struct OrphanReaper {
    /// The processes that were below the runner, and below no worker, before this worker started.
    bystanders: Vec<Pid>,
}

impl OrphanReaper {
    /// This comes before the worker starts. The list of `workers` must be locked.
    pub fn new(workers: &[Pid]) -> io::Result<Self> {
        set_child_subreaper(Some(getpid()))?;
        let with_descendants = |child| descendants_of(child).into_iter().chain([child]);
        Ok(Self { bystanders: children_other_than(workers).flat_map(with_descendants).collect() })
    }

    /// This comes after the worker has been reaped. The list of `workers` must be locked.
    pub fn kill_orphans(&self, workers: &[Pid]) {
        let is_orphan = |pid: &Pid| {
            !self.bystanders.contains(pid) && getpgid(Some(*pid)).is_ok_and(|it| it != getpgrp())
        };
        // Each one that ends leaves its own children to the runner, for the next round.
        loop {
            let orphans = children_other_than(workers).filter(is_orphan);
            let killed =
                Vec::from_iter(orphans.filter(|&it| kill_process(it, Signal::KILL).is_ok()));
            if killed.is_empty() {
                return;
            }
            for pid in killed {
                let _ =
                    rustix::io::retry_on_intr(|| waitid(WaitId::Pid(pid), WaitIdOptions::EXITED));
            }
        }
    }
}

fn children_other_than(workers: &[Pid]) -> impl Iterator<Item = Pid> {
    procfs::children(getpid()).into_iter().filter(|pid| !workers.contains(pid))
}

/// Reads a worker's own usage through files that stay open, which is several times quicker.
pub(crate) struct OwnMeter {
    status: File,
    threads: File,
}

impl OwnMeter {
    /// No thread or process can be started in less time than this.
    pub const THREAD_CHECK_AFTER: Duration = Duration::from_micros(5);

    pub fn new() -> io::Result<Self> {
        // This forgets the peak of whatever preceded `casebook::main`, where the kernel allows.
        let _ = fs::write("/proc/self/clear_refs", "5");
        let (status, threads) = (File::open("/proc/self/status")?, File::open("/proc/self/task")?);
        Ok(Self { status, threads })
    }

    pub fn usage(&self) -> io::Result<OwnUsage> {
        let mut buffer = [0; 8192];
        let length = self.status.read_at(&mut buffer, 0)?;
        let status = String::from_utf8_lossy(&buffer[..length]);
        let resident = memory_field(&status, "\nVmRSS:")
            .ok_or_else(|| io::Error::other("/proc reports no memory"))?;
        let peak = memory_field(&status, "\nVmHWM:").unwrap_or(resident);
        let (children_cpu, children_peak) = rusage_of(libc::RUSAGE_CHILDREN);
        let cpu = rusage_of(libc::RUSAGE_SELF).0 + children_cpu;
        Ok(OwnUsage { cpu, resident, peak, children_peak })
    }

    /// A number that goes up by one for each thread.
    pub fn threads(&self) -> u64 {
        self.threads.metadata().map_or(0, |folder| folder.nlink())
    }
}

/// The bytes in a line such as `VmRSS:   12 kB`.
fn memory_field(text: &str, name: &str) -> Option<u64> {
    let value = text.split_once(name)?.1.split_whitespace().next()?;
    value.parse::<u64>().ok().map(|kibibytes| kibibytes << 10)
}

fn pids(sample: &Sample) -> impl Iterator<Item = Pid> {
    sample.processes.iter().filter_map(|&id| Pid::from_raw(id as i32))
}

/// Resident memory in which each shared page counts once. It is slow to read.
pub(crate) fn unshared_memory(sample: &Sample) -> u64 {
    pids(sample).filter_map(|pid| memory_field(&procfs::read(pid, "smaps_rollup"), "\nPss:")).sum()
}

pub(crate) fn main_stack_memory(sample: &Sample) -> u64 {
    pids(sample).filter_map(|pid| memory_field(&procfs::read(pid, "status"), "\nVmStk:")).sum()
}

/// Whether a thread is known to be waiting for input from a pipe.
pub(crate) fn is_reading_pipe(sample: &Sample) -> bool {
    let mut waits = pids(sample).flat_map(|pid| procfs::read_for_threads(pid, "wchan"));
    waits.any(|function| function.ends_with("pipe_read") || function == "pipe_wait")
}

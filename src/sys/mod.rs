//! Everything that differs between operating systems.
//!
//! `unix/` and `windows/` offer the same names. Within `unix/`, `linux.rs` and `posix.rs` are the
//! two back ends; `--cfg casebook_posix` selects the second on Linux, so that it can be tested.

#![allow(unsafe_code, reason = "this is the boundary with the operating system")]

#[cfg(any(not(target_os = "linux"), casebook_posix))]
mod basic;
mod sandbox;
mod temporary;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::fmt;
use std::io::Write;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub(crate) use sandbox::{Bounds, Confinement, confined_command, system_paths, written_since};
use serde::{Deserialize, Serialize};
pub(crate) use temporary::{
    TemporaryFolder, names_temporary_folder, open_up, remove_entry, remove_folder, temporary_folder,
};
#[cfg(unix)]
pub(crate) use unix::*;
#[cfg(windows)]
pub(crate) use windows::*;

/// Tells a new process that it is a worker, and where to find its channels.
const WORKER_VARIABLE: &str = "CASEBOOK_WORKER";

/// The stack of a solver or a program. Only the part that is used takes memory.
const STACK_SIZE: u64 = 1 << 30;

/// Whether nothing that a program has started can outlive it. POSIX loses a process that leaves its group.
pub(crate) const ENDS_ALL_DESCENDANTS: bool =
    cfg!(any(windows, all(target_os = "linux", not(casebook_posix))));

/// How a process ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Exit {
    Code(i32),
    /// A fault of its own, such as a bad memory access, in words.
    Fault(String),
    /// A request to end, such as SIGTERM, which usually comes from another process.
    Killed(String),
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exited with code {code}"),
            Self::Fault(description) | Self::Killed(description) => f.write_str(description),
        }
    }
}

/// A program that has ended, with all that it started.
pub(crate) struct EndedProgram {
    pub exit: Exit,
    pub cpu: Duration,
    pub peak_memory: u64,
}

/// What some running processes are using at one moment.
#[derive(Default)]
pub(crate) struct Sample {
    pub cpu: Duration,
    pub resident: u64,
    /// How many reads and writes they have made, where CPU time is too coarse to show a short one.
    pub transfers: u64,
    /// Whether a thread is running or waiting for a core. `None` if the system does not tell.
    pub is_runnable: Option<bool>,
    pub processes: Vec<u32>,
}

/// How many processes a program has, and how many threads those have in all.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tasks {
    pub processes: usize,
    pub threads: usize,
}

/// What a worker has used so far.
#[derive(Clone, Copy, Default)]
pub(crate) struct OwnUsage {
    /// This includes the children that have ended.
    pub cpu: Duration,
    pub resident: u64,
    pub peak: u64,
    /// The highest peak of any child that has ended.
    pub children_peak: u64,
}

/// Where the bytes that a program writes to one of its streams are collected.
pub(crate) type Collector = Arc<Mutex<dyn Write + Send>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lock {
    Shared,
    Exclusive,
    /// Fails at once if anyone else holds the lock.
    ExclusiveIfFree,
}

/// What Ctrl-C does. A second Ctrl-C always ends the process at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OnInterrupt {
    /// It only asks the work to stop, so that what is known can be reported.
    Finish,
    Exit,
}

static INTERRUPTION: AtomicU8 = AtomicU8::new(0);

/// The exit code that an interruption calls for, once there has been one.
pub(crate) fn interruption() -> Option<u8> {
    Some(INTERRUPTION.load(SeqCst)).filter(|&code| code != 0)
}

static EXIT_DELAY: Mutex<()> = Mutex::new(());

/// Until the result is dropped, a signal waits before it ends the process.
pub(crate) fn delay_exit() -> MutexGuard<'static, ()> {
    locked(&EXIT_DELAY)
}

fn interrupt(code: u8, response: OnInterrupt) {
    // This is long enough to finish, and it ends a report that is stuck on a pipe nobody reads.
    const GRACE: Duration = Duration::from_secs(5);
    if INTERRUPTION.swap(code, SeqCst) != 0 || response == OnInterrupt::Exit {
        exit_after_interruption();
    }
    std::thread::spawn(|| {
        std::thread::sleep(GRACE);
        exit_after_interruption()
    });
}

/// Ends this process without waiting for its threads. Each worker then ends itself and its programs.
pub(crate) fn exit_after_interruption() -> ! {
    let _delay = delay_exit();
    temporary::remove_all();
    exit_at_once(INTERRUPTION.load(SeqCst).into())
}

/// A file's bytes, without reading them.
pub(crate) fn map_file(file: &std::fs::File) -> std::io::Result<memmap2::Mmap> {
    // SAFETY: this holds unless the user rewrites the file during the moment in which it is being
    // solved. That can spoil or end this one command, which writes nothing before it has an answer.
    unsafe { memmap2::Mmap::map(file) }
}

/// Locks a mutex even if a thread panicked while holding it, as that panic is reported anyway.
pub(crate) fn locked<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! Starts this executable again as a worker, and lets that worker find its channels.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::PoisonError;

use rustix::fs::OFlags;
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, getpgrp, getpid, kill_process, kill_process_group, waitid,
};

use super::back_end::OrphanReaper;
use super::channel::NEW_DESCRIPTORS;
use super::signals::WORKERS;
use super::{Channel, back_end, descendants_of, describe_exit};
use crate::sys::{Exit, WORKER_VARIABLE, locked};

/// The runner's side of a worker.
pub(crate) struct WorkerProcess {
    child: Child,
    orphans: OrphanReaper,
    pub requests: Channel,
    /// The worker reads this even while it is busy.
    pub stops: Channel,
}

impl WorkerProcess {
    /// The command that starts this executable again, with the same arguments.
    pub fn this_executable() -> io::Result<Command> {
        let mut command = Command::new(back_end::own_executable()?);
        let mut arguments = std::env::args_os();
        command.arg0(arguments.next().unwrap_or_default()).args(arguments);
        Ok(command)
    }

    /// The worker shares `log`, and its standard output and error are appended to `printed`.
    pub fn spawn(mut command: Command, log: &File, printed: &File) -> io::Result<Self> {
        rustix::fs::fcntl_setfl(printed, OFlags::APPEND)?;
        let _no_new_pipes = NEW_DESCRIPTORS.write().unwrap_or_else(PoisonError::into_inner);
        let (requests, far_requests) = UnixStream::pair()?;
        let (stops, far_stops) = UnixStream::pair()?;
        let inherited = [far_requests.as_raw_fd(), far_stops.as_raw_fd(), log.as_raw_fd()];
        let [first, second, third] = inherited;
        let channels = format!("{} {first} {second} {third}", socket_identity(first));
        command
            .env(WORKER_VARIABLE, channels)
            .stdin(Stdio::null())
            .stdout(printed.try_clone()?)
            .stderr(printed.try_clone()?)
            // This keeps the terminal's Ctrl-C away, which would look like a crash.
            .process_group(0);
        let keep_open = move || {
            // SAFETY: the descriptors stay open until the child has started.
            let borrowed = inherited.map(|fd| unsafe { BorrowedFd::borrow_raw(fd) });
            borrowed.into_iter().try_for_each(|fd| Ok(fcntl_setfd(fd, FdFlags::empty())?))
        };
        // SAFETY: between fork and exec this only calls `fcntl`, which is async-signal-safe.
        unsafe { command.pre_exec(keep_open) };
        let mut workers = locked(&WORKERS);
        let orphans = OrphanReaper::new(&workers)?;
        let child = command.spawn()?;
        workers.push(Pid::from_child(&child));
        Ok(Self { child, orphans, requests: Channel::new(requests), stops: Channel::new(stops) })
    }

    /// The worker is left unreaped, so that its id cannot pass to another process yet.
    pub fn has_ended(&mut self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        !matches!(waitid(WaitId::Pid(Pid::from_child(&self.child)), options), Ok(None))
    }

    /// Kills whatever is left of the worker, and of a program that it was running.
    pub fn end(&mut self, program: Option<u32>) -> Exit {
        let worker = Pid::from_child(&self.child);
        for pid in descendants_of(worker) {
            let _ = kill_process(pid, Signal::KILL);
        }
        for group in program.and_then(|id| Pid::from_raw(id as i32)).into_iter().chain([worker]) {
            let _ = kill_process_group(group, Signal::KILL);
        }
        // The wait comes before the lock, so that other workers can start meanwhile. The worker is
        // reaped under the lock, as another thread would take an unlisted child for an orphan.
        let unreaped = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        let _ = rustix::io::retry_on_intr(|| waitid(WaitId::Pid(worker), unreaped));
        let mut workers = locked(&WORKERS);
        workers.retain(|&pid| pid != worker);
        let exit =
            self.child.wait().map_or_else(|error| Exit::Killed(error.to_string()), describe_exit);
        // A worker that exits normally has ended its descendants, wherever they have gone.
        if exit != Exit::Code(0) {
            self.orphans.kill_orphans(&workers);
        }
        exit
    }
}

/// The worker's side.
pub(crate) struct WorkerChannels {
    pub requests: Channel,
    pub stops: Channel,
    pub log: File,
}

impl WorkerChannels {
    /// `None` if this process was not started as a worker.
    ///
    /// The answer must not depend on the runner being alive, or an orphaned worker would run the
    /// user's command line. Whatever a solver starts inherits the variable too, but it either
    /// lacks the socket or is not the leader of its process group.
    pub fn inherit() -> Option<io::Result<Self>> {
        let value = std::env::var(WORKER_VARIABLE).ok()?;
        let (identity, descriptors) = value.split_once(' ')?;
        let descriptors = descriptors.split(' ').map(|fd| fd.parse().ok());
        let [requests, stops, log] = descriptors.collect::<Option<Vec<_>>>()?.try_into().ok()?;
        let adopt = |descriptor: RawFd| {
            // SAFETY: the runner opened it for this process, and it is adopted once.
            let owned = unsafe { OwnedFd::from_raw_fd(descriptor) };
            fcntl_setfd(&owned, FdFlags::CLOEXEC).map(|()| owned)
        };
        (identity == socket_identity(requests) && getpgrp() == getpid()).then(|| {
            let (requests, stops) = (Channel::new(adopt(requests)?), Channel::new(adopt(stops)?));
            Ok(Self { requests, stops, log: adopt(log)?.into() })
        })
    }
}

/// The kind and inode of what a descriptor refers to. Both read as zero if it is closed.
fn socket_identity(descriptor: RawFd) -> String {
    // SAFETY: `stat` holds only integers, and `fstat` merely fails on a closed descriptor.
    let status = unsafe {
        let mut status: libc::stat = std::mem::zeroed();
        libc::fstat(descriptor, &raw mut status);
        status
    };
    format!("{}:{}", status.st_mode & libc::S_IFMT, status.st_ino)
}

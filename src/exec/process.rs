//! The life of one worker process: starting it, waiting on it, ending it.

use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use super::channels::Channels;
use super::protocol::{self, Record, Request, WORKER_VARIABLE};
use super::{Exit, procfs};

pub(super) enum Wake {
    /// The request is finished.
    Done,
    Died,
    Tick,
}

pub(super) struct Process {
    child: Child,
    socket: UnixStream,
    pub channels: Channels,
    log_read: usize,
    exit: Option<Exit>,
}

impl Process {
    pub fn spawn() -> io::Result<Self> {
        let channels = Channels::new()?;
        let (socket, far_end) = UnixStream::pair()?;
        let Channels { input, output, log, printed } = &channels;
        let inherited =
            [far_end.as_raw_fd(), input.as_raw_fd(), output.as_raw_fd(), log.file.as_raw_fd()];
        let descriptors = inherited.map(|fd| fd.to_string()).join(" ");

        // Unlike the executable's path, this stays the same program when that is rebuilt.
        let mut command = Command::new("/proc/self/exe");
        let mut arguments = std::env::args_os();
        command
            .arg0(arguments.next().unwrap_or_default())
            .args(arguments)
            .env(WORKER_VARIABLE, format!("{} {descriptors}", std::process::id()))
            .stdin(Stdio::null())
            .stdout(printed.try_clone()?)
            .stderr(printed.try_clone()?)
            // Out of reach of the terminal's Ctrl-C, which would look like a crash.
            .process_group(0);
        inherit(&mut command, inherited);
        Ok(Self { child: command.spawn()?, socket, channels, log_read: 0, exit: None })
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub fn send(&mut self, request: &Request) -> io::Result<()> {
        self.log_read = 0;
        match protocol::send(&self.socket, request) {
            // Waiting will find it dead, and its last words tell more than this error.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            sent => sent,
        }
    }

    pub fn wait(&self, timeout: Duration) -> Wake {
        let mut socket = [PollFd::new(&self.socket, PollFlags::IN)];
        match poll(&mut socket, Timespec::try_from(timeout).ok().as_ref()) {
            Ok(1..) if matches!((&self.socket).read(&mut [0]), Ok(1)) => Wake::Done,
            Ok(1..) => Wake::Died,
            // A process that it forked may be holding the socket open.
            _ if self.has_died() => Wake::Died,
            _ => Wake::Tick,
        }
    }

    /// Leaves it unreaped, so that its id cannot pass to another process yet.
    pub fn has_died(&self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        !matches!(waitid(WaitId::Pid(self.pid()), options), Ok(None))
    }

    /// Hands `take` each record that has been logged since the last time.
    pub fn read_log(
        &mut self,
        mut take: impl FnMut(Record, &Channels) -> io::Result<()>,
    ) -> io::Result<()> {
        let bytes = self.channels.log.read_from(self.log_read);
        self.log_read += bytes.len();
        let mut unread = &bytes[..];
        while !unread.is_empty() {
            let (record, rest) = postcard::take_from_bytes(unread).map_err(io::Error::other)?;
            take(record, &self.channels)?;
            unread = rest;
        }
        Ok(())
    }

    /// Ends the worker and everything below it, and tells how the worker ended.
    pub fn end(&mut self) -> Exit {
        if let Some(exit) = self.exit {
            return exit;
        }
        // On this hang-up the worker kills and reaps its descendants, which only it can do fully.
        let _ = self.socket.shutdown(Shutdown::Write);
        let tidied = (0..2).any(|_| matches!(self.wait(Duration::from_secs(1)), Wake::Died));
        if !tidied {
            procfs::kill_descendants(self.pid());
        }
        let _ = kill_process_group(self.pid(), Signal::KILL);
        *self.exit.insert(self.child.wait().map_or(Exit::Signal(libc::SIGKILL), Exit::from))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

/// Lets this one child, and none that another thread starts, inherit the descriptors.
#[expect(unsafe_code, reason = "the standard library passes on only descriptors 0 to 2")]
fn inherit(command: &mut Command, descriptors: [RawFd; 4]) {
    let keep_open = move || {
        // SAFETY: the caller keeps the descriptors open until the child has started.
        let borrowed = descriptors.map(|fd| unsafe { BorrowedFd::borrow_raw(fd) });
        borrowed.into_iter().try_for_each(|fd| Ok(fcntl_setfd(fd, FdFlags::empty())?))
    };
    // SAFETY: between fork and exec this only calls `fcntl`, which is async-signal-safe.
    unsafe { command.pre_exec(keep_open) };
}

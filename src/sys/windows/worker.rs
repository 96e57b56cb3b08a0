//! Starts this executable again as a worker, and lets that worker find its channels.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, Stdio};

use windows_sys::Win32::Foundation::DuplicateHandle;
use windows_sys::Win32::Storage::FileSystem::{FILE_APPEND_DATA, FILE_GENERIC_READ};
use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

use super::channel::{adopt, copy_handle};
use super::{Channel, check, describe_exit, own, pipe, this_process};
use crate::sys::{Exit, WORKER_VARIABLE};

/// The runner's side of a worker.
pub(crate) struct WorkerProcess {
    child: Child,
    pub requests: Channel,
    /// The worker reads this even while it is busy.
    pub stops: Channel,
}

impl WorkerProcess {
    /// The command that starts this executable again, with the same arguments.
    pub fn this_executable() -> io::Result<Command> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(std::env::args_os().skip(1));
        Ok(command)
    }

    /// The worker shares `log`, and its standard output and error are appended to `printed`.
    ///
    /// Its handles are copied into it once it has started, and their numbers are all that it gets
    /// on its standard input. Unlike inheriting them, that lets no other child get hold of them.
    pub fn spawn(mut command: Command, log: &File, printed: &File) -> io::Result<Self> {
        let mut child = command
            .env(WORKER_VARIABLE, "1")
            .stdin(Stdio::piped())
            .stdout(appending(printed)?)
            .stderr(appending(printed)?)
            // This keeps the console's Ctrl-C away, which would look like a crash.
            .creation_flags(CREATE_NEW_PROCESS_GROUP)
            .spawn()?;
        let mut numbers = Vec::new();
        let mut hand_over = |file: &File| {
            let handle = file.as_raw_handle().addr();
            copy_handle(handle, this_process(), child.as_raw_handle())
                .map(|copy| numbers.extend(copy.to_ne_bytes()))
        };
        hand_over(log)?;
        let mut connect = || {
            let ((far_reader, writer), (reader, far_writer)) = (pipe()?, pipe()?);
            hand_over(&far_reader)?;
            hand_over(&far_writer)?;
            Channel::new(reader, writer, Some(child.as_handle().try_clone_to_owned()?))
        };
        let (requests, stops) = (connect()?, connect()?);
        child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?.write_all(&numbers)?;
        Ok(Self { child, requests, stops })
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    /// Kills the worker. Its job object then closes, which kills whatever it had started.
    pub fn end(&mut self, _program: Option<u32>) -> Exit {
        let _ = self.child.kill();
        self.child.wait().map_or_else(|error| Exit::Killed(error.to_string()), describe_exit)
    }
}

/// A handle that can only append, so that its writes ignore the position that the runner's reads
/// move.
fn appending(file: &File) -> io::Result<File> {
    let (process, handle, mut copy) = (this_process(), file.as_raw_handle(), std::ptr::null_mut());
    let access = FILE_APPEND_DATA | FILE_GENERIC_READ;
    // SAFETY: the handles are valid, and the copy is new.
    unsafe {
        check(DuplicateHandle(process, handle, process, &raw mut copy, access, 0, 0))?;
        Ok(own(copy)?.into())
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
    pub fn inherit() -> Option<io::Result<Self>> {
        std::env::var_os(WORKER_VARIABLE)?;
        // SAFETY: on Windows, changing the environment is safe in any number of threads.
        unsafe { std::env::remove_var(WORKER_VARIABLE) };
        Some(Self::read_handles())
    }

    fn read_handles() -> io::Result<Self> {
        let next = || {
            let mut number = [0; size_of::<usize>()];
            io::stdin().read_exact(&mut number)?;
            // SAFETY: the runner copied this handle into this process, and names it once.
            io::Result::Ok(unsafe { adopt(usize::from_ne_bytes(number)) })
        };
        let log = next()?;
        let connect = || Channel::new(next()?, next()?, None);
        Ok(Self { requests: connect()?, stops: connect()?, log })
    }
}

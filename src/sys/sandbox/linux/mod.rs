//! The sandbox on Linux. It needs no root and no namespaces.
//!
//! Landlock decides which files a program can open, and seccomp refuses the system calls that
//! Landlock does not cover. A few calls are safe for some files or processes and not for others.
//! seccomp cannot tell which, so it hands those to a supervisor, which is a thread of the worker.
//!
//! Loading a seccomp filter costs almost half as much as a small program's whole run. So one thread
//! loads it once and then starts every confined program, which inherits it.

mod calls;
mod files;
mod filter;
mod pacing;
mod request;
mod stand_ins;
mod supervisor;
#[path = "../written.rs"]
mod written;

use std::ffi::OsStr;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;

pub(crate) use files::system_paths;
use files::{FileRules, own_process_folder};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, capabilities, set_capabilities};
use supervisor::Supervisor;
pub(crate) use written::written_since;

use super::Confinement;
use crate::sys::locked;

/// Nothing is set up until the first confined program starts.
#[derive(Default)]
pub(crate) struct Launcher(Mutex<Option<FilteredThread>>);

/// The worker's side of the thread that has the seccomp filter.
struct FilteredThread {
    commands: Sender<Command>,
    children: Receiver<io::Result<Child>>,
    file_rules: FileRules,
    /// There is none if the system has a supervisor of its own.
    supervisor: Option<Arc<Supervisor>>,
    /// The filter lets a call with this number through, which spares each start a request.
    group_key: u64,
    /// Landlock knows a folder by its inode, and one in `/proc` keeps that only while it is open.
    process_folder: Option<OwnedFd>,
}

pub(crate) fn confined_command(program: &OsStr, _confinement: &Confinement) -> Command {
    Command::new(program)
}

impl Launcher {
    /// Starts the command in a process group of its own.
    pub fn spawn(&self, command: Command, confinement: &Arc<Confinement>) -> io::Result<Child> {
        let mut thread = locked(&self.0);
        let thread = match &mut *thread {
            Some(thread) => thread,
            none => none.insert(FilteredThread::start()?),
        };
        thread.spawn(command, confinement)
    }

    /// Lets the running program start no further process, so that it can be ended.
    pub fn forbid_starts(&self) {
        locked(&self.0)
            .iter()
            .flat_map(|thread| &thread.supervisor)
            .for_each(|it| it.stop_serving());
    }
}

impl FilteredThread {
    fn start() -> io::Result<Self> {
        let file_rules = FileRules::new()?;
        close_inherited_files_on_exec()?;
        let (commands, waiting) = mpsc::channel::<Command>();
        let (started, children) = mpsc::channel();
        let (loaded, listener) = mpsc::channel();
        let (signals, group_key) = (file_rules.signal_guard(), fastrand::u64(..));
        thread::Builder::new().spawn(move || {
            let listener = drop_privileges().and_then(|()| filter::load(signals, group_key));
            let _ = loaded.send((listener, rustix::thread::gettid().as_raw_pid()));
            for mut command in waiting {
                let _ = started.send(command.spawn());
            }
        })?;
        let (listener, id) = listener.recv().map_err(io::Error::other)?;
        let supervisor = listener?.map(|listener| Supervisor::start(listener, id)).transpose()?;
        Ok(Self { commands, children, file_rules, supervisor, group_key, process_folder: None })
    }

    fn spawn(&mut self, mut command: Command, confinement: &Arc<Confinement>) -> io::Result<Child> {
        self.supervisor.iter().for_each(|supervisor| supervisor.expect(confinement));
        let mut rules = Some(self.file_rules.for_program(confinement)?);
        // The watchdog must see a file pass the bound, so the system stops it only beyond that.
        let largest = confinement.bounds.written.saturating_add(1 << 20).min(i64::MAX as u64);
        let largest = Some(getrlimit(Resource::Fsize).current.unwrap_or(largest).min(largest));
        let group_key = self.group_key;
        let confine = move || {
            // SAFETY: the call takes only numbers.
            if unsafe { libc::syscall(libc::SYS_setpgid, 0, 0, group_key) } != 0 {
                return Err(io::Error::last_os_error());
            }
            setrlimit(Resource::Fsize, Rlimit { current: largest, maximum: largest })?;
            setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
            files::enforce(rules.take().ok_or(io::ErrorKind::InvalidInput)?)
        };
        // SAFETY: between fork and exec this only makes system calls, and allocates nothing.
        unsafe { command.pre_exec(confine) };
        self.commands.send(command).map_err(io::Error::other)?;
        let child = self.children.recv().map_err(io::Error::other)??;
        self.process_folder = own_process_folder(child.id());
        Ok(child)
    }
}

/// Landlock has no say over a file that is open already, such as one that the user's shell has left open.
fn close_inherited_files_on_exec() -> io::Result<()> {
    // SAFETY: the call takes only numbers, and closes nothing in this process.
    let result =
        unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Root keeps only its right to pass over files' permissions, which gets no program past Landlock.
fn drop_privileges() -> io::Result<()> {
    let mut sets = capabilities(None)?;
    for set in [&mut sets.effective, &mut sets.permitted, &mut sets.inheritable] {
        *set &= CapabilitySet::DAC_OVERRIDE;
    }
    Ok(set_capabilities(None, sets)?)
}

//! Decides the system calls that are safe only on a program's own files and processes.
//!
//! A process is named by a number, which cannot change while the call waits, so the kernel may go on
//! with such a call. A path can change. So the supervisor opens the file, checks where that lies, and
//! does the work on the open file itself.

use std::fs::{self, Permissions};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Barrier, Mutex};
use std::thread;

use libc::{AT_FDCWD, AT_SYMLINK_NOFOLLOW};
use rustix::fs::{AtFlags, CWD, Mode, OFlags, Timespec, Timestamps};
use rustix::io::Errno;
use rustix::net::SocketAddrUnix;
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, getegid, geteuid, getpgid, getpid};

use super::calls::{CHANGING_A_PROCESS, SIGNALLING, STARTING_A_TASK};
use super::pacing::{Pacer, restart_after_child_signal};
use super::request::{Answer, Request, path_in, prefer_callers_core};
use super::stand_ins;
use crate::sys::unix::some_descendants_of;
use crate::sys::{Confinement, locked};

/// What the supervisor shares with the threads that start programs and end them.
///
/// A program's own start is a request too, and the C library holds its allocator's locks throughout
/// `fork`. So from [`Self::expect`] until it has answered that request, the supervisor allocates nothing.
pub(super) struct Supervisor {
    /// The id of the thread that starts the programs.
    starting_thread: i32,
    /// This is locked while a program's request is being answered.
    confinement: Mutex<Arc<Confinement>>,
    /// A program has started, and is not yet being ended.
    is_serving: AtomicBool,
    has_started: Barrier,
}

impl Supervisor {
    /// It answers requests for as long as the worker lives.
    pub fn start(listener: OwnedFd, starting_thread: i32) -> io::Result<Arc<Self>> {
        let (confinement, is_serving) = Default::default();
        let supervisor = Arc::new(Self {
            starting_thread,
            confinement,
            is_serving,
            has_started: Barrier::new(2),
        });
        let own = Arc::clone(&supervisor);
        thread::Builder::new().spawn(move || own.serve(&listener))?;
        supervisor.has_started.wait();
        Ok(supervisor)
    }

    /// This comes before each program starts.
    pub fn expect(&self, confinement: &Arc<Confinement>) {
        self.stop_serving();
        *locked(&self.confinement) = Arc::clone(confinement);
    }

    /// Refuses every further request of the running program.
    pub fn stop_serving(&self) {
        self.is_serving.store(false, SeqCst);
    }

    fn serve(&self, listener: &OwnedFd) {
        prefer_callers_core(listener);
        let (mut pacer, is_serving) = (Pacer::default(), || self.is_serving.load(SeqCst));
        self.has_started.wait();
        loop {
            match Request::receive(listener) {
                Ok(request) if request.thread == self.starting_thread => {
                    self.is_serving.store(true, SeqCst);
                    request.answer(Ok(Answer::Continue));
                }
                Ok(request) => {
                    let confinement = locked(&self.confinement);
                    let answer = if !is_serving() {
                        Err(Errno::PERM.into())
                    } else if STARTING_A_TASK.contains(&request.call) {
                        pacer.wait_for_room(confinement.bounds, is_serving)
                    } else {
                        decide(&request, &confinement)
                    };
                    request.answer(answer);
                }
                // The caller was interrupted or killed before its request was taken.
                Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::EINTR)) => {}
                Err(_) => return,
            }
        }
    }
}

fn decide(request: &Request, confinement: &Confinement) -> io::Result<Answer> {
    let (home, number) = (Path::new(&confinement.home), |place| request.number(place));
    let own_file = |folder, path: &Path, flags| {
        OwnFile::open(&request.own_view(folder, path), flags, confinement)
    };
    let by_number = || own_file(number(0), "".as_ref(), 0);
    let by_path = |flags| own_file(AT_FDCWD, &request.path(0)?, flags);
    let in_folder = |flags| own_file(number(0), &request.path(1)?, flags);
    let done = match request.call {
        libc::SYS_fchmod => by_number()?.set_mode(number(1)),
        libc::SYS_fchmodat => in_folder(0)?.set_mode(number(2)),
        libc::SYS_fchown => by_number()?.keep_owner([1, 2].map(number)),
        libc::SYS_fchownat => in_folder(number(4))?.keep_owner([2, 3].map(number)),
        libc::SYS_truncate if request.arguments[1] > confinement.bounds.written => {
            Err(Errno::FBIG.into())
        }
        libc::SYS_truncate => by_path(0)?.truncate(request.arguments[1]),
        libc::SYS_utimensat if request.arguments[1] == 0 => by_number()?.set_times(request),
        libc::SYS_utimensat => in_folder(number(3))?.set_times(request),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chmod => by_path(0)?.set_mode(number(1)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chown | libc::SYS_lchown => {
            by_path(AT_SYMLINK_NOFOLLOW)?.keep_owner([1, 2].map(number))
        }
        libc::SYS_connect => {
            let address =
                request.bytes(1, size_of::<libc::sockaddr_un>().min(number(2) as usize))?;
            // The path follows the family. An abstract name starts with a zero, and so reads as no path.
            let path = path_in(address.get(size_of::<libc::sa_family_t>()..).unwrap_or_default());
            own_file(AT_FDCWD, path, 0)?.connect(request)
        }
        libc::SYS_rt_sigaction => return restart_after_child_signal(request),
        libc::SYS_openat => return stand_ins::open(request, 1, home),
        libc::SYS_linkat => return stand_ins::link(request, [1, 3], home),
        libc::SYS_unlinkat => return stand_ins::unlink(request, 1, home),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_open => return stand_ins::open(request, 0, home),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_link => return stand_ins::link(request, [0, 1], home),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_unlink => return stand_ins::unlink(request, 0, home),
        _ => return check_process(request, confinement).map(|()| Answer::Continue),
    };
    done.map(|()| Answer::Done)
}

fn check_process(request: &Request, confinement: &Confinement) -> io::Result<()> {
    let target = request.number(0);
    // A program starts in a new group and can join only its own, so no such group has another member.
    let is_own_group = |group: i32| {
        let mut members = some_descendants_of(getpid(), confinement.bounds.processes).into_iter();
        members.any(|process| getpgid(Some(process)).is_ok_and(|it| it.as_raw_pid() == group))
    };
    let is_safe = match request.call {
        libc::SYS_setsid => true,
        libc::SYS_setpgid => {
            let group = request.number(1);
            group == 0 || is_own_group(group) || is_own_process(group)?
        }
        libc::SYS_kill if target < -1 => {
            return if is_own_group(target.wrapping_neg()) {
                Ok(())
            } else {
                Err(Errno::SRCH.into())
            };
        }
        call if SIGNALLING.contains(&call) || CHANGING_A_PROCESS.contains(&call) => {
            target > 0 && is_own_process(target)?
        }
        _ => false,
    };
    if is_safe { Ok(()) } else { Err(Errno::PERM.into()) }
}

/// Whether a process or a thread descends from this worker, which runs one program at a time.
fn is_own_process(id: i32) -> io::Result<bool> {
    let first_parent = status_field(id, "PPid:").ok_or(Errno::SRCH)?;
    let mut ancestors = std::iter::successors(Some(first_parent), |&it| status_field(it, "PPid:"));
    Ok(ancestors.any(|ancestor| ancestor == getpid().as_raw_pid()))
}

fn status_field(process: i32, name: &str) -> Option<i32> {
    // The process's name comes first, and need not be UTF-8. The kernel escapes any line end in it.
    let status = fs::read(format!("/proc/{process}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    status.lines().find_map(|line| line.strip_prefix(name))?.trim().parse().ok()
}

/// A file that lies within a folder which the program may change.
struct OwnFile {
    file: OwnedFd,
    /// It is such a folder itself. That serves later cases too, so a change to it only seems to succeed.
    is_top: bool,
}

impl OwnFile {
    /// `flags` are those of a call such as `utimensat`.
    fn open(path: &Path, flags: i32, confinement: &Confinement) -> io::Result<Self> {
        let mut options = OFlags::PATH | OFlags::CLOEXEC;
        options.set(OFlags::NOFOLLOW, flags & AT_SYMLINK_NOFOLLOW != 0);
        let file = Self { file: rustix::fs::open(path, options, Mode::empty())?, is_top: false };
        let place = fs::read_link(file.path())?;
        let mut folders = confinement.writable.iter();
        if !folders.clone().any(|folder| place.starts_with(folder)) {
            return Err(Errno::PERM.into());
        }
        Ok(Self { is_top: folders.any(|folder| place == *folder), ..file })
    }

    /// This leads to the open file, whatever has become of its name.
    fn path(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.file.as_raw_fd()).into()
    }

    fn set_mode(&self, mode: i32) -> io::Result<()> {
        let mode = Permissions::from_mode(mode as u32 & 0o1777);
        if self.is_top { Ok(()) } else { fs::set_permissions(self.path(), mode) }
    }

    /// A file cannot be given away, but `cp -p` and `tar` give it the owner that it has.
    fn keep_owner(&self, [user, group]: [i32; 2]) -> io::Result<()> {
        let keeps = |asked: i32, own: u32| asked == -1 || asked as u32 == own;
        let is_kept = keeps(user, geteuid().as_raw()) && keeps(group, getegid().as_raw());
        if is_kept { Ok(()) } else { Err(Errno::PERM.into()) }
    }

    fn truncate(&self, length: u64) -> io::Result<()> {
        // Opening a pipe would otherwise wait for its reader.
        let flags = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let file = rustix::fs::open(self.path(), flags, Mode::empty())?;
        Ok(rustix::fs::ftruncate(file, length)?)
    }

    /// The request's third argument points to the two times, or is null for the present.
    fn set_times(&self, request: &Request) -> io::Result<()> {
        if self.is_top {
            return Ok(());
        }
        let mut numbers = [0, libc::UTIME_NOW, 0, libc::UTIME_NOW];
        if request.arguments[2] != 0 {
            let bytes = request.bytes(2, size_of_val(&numbers))?;
            let given =
                Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| i64::from_ne_bytes(it)));
            numbers = given.try_into().map_err(|_| Errno::FAULT)?;
        }
        let time = |at: usize| Timespec { tv_sec: numbers[at], tv_nsec: numbers[at + 1] };
        let times = Timestamps { last_access: time(0), last_modification: time(2) };
        Ok(rustix::fs::utimensat(CWD, self.path(), &times, AtFlags::empty())?)
    }

    /// Connects the socket that is the request's first argument to this one.
    fn connect(&self, request: &Request) -> io::Result<()> {
        let process = status_field(request.thread, "Tgid:").and_then(Pid::from_raw);
        let process =
            rustix::process::pidfd_open(process.ok_or(Errno::SRCH)?, PidfdFlags::empty())?;
        let socket =
            rustix::process::pidfd_getfd(process, request.number(0), PidfdGetfdFlags::empty())?;
        Ok(rustix::net::connect(socket, &SocketAddrUnix::new(self.path())?)?)
    }
}

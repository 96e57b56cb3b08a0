//! A system call that waits for the supervisor, and the kernel's means to read it and to answer it.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;

pub(super) struct Request<'a> {
    listener: &'a OwnedFd,
    id: u64,
    /// The id of the thread that has made the call.
    pub thread: i32,
    pub call: i64,
    pub arguments: [u64; 6],
}

pub(super) enum Answer {
    /// The kernel goes on with the call. Another thread can change the memory that the call points to
    /// before then, so this must never rest on a path being safe.
    Continue,
    /// The supervisor has done the work, and the call returns 0.
    Done,
    /// The call returns this file, which was asked for with these flags.
    Opened(OwnedFd, OFlags),
}

impl<'a> Request<'a> {
    /// Waits for the next one.
    pub fn receive(listener: &'a OwnedFd) -> io::Result<Self> {
        // SAFETY: the structure holds only integers, and the kernel wants it filled with zeros.
        let mut notice: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this is the structure that the request takes.
        unsafe { control(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice) }?;
        let libc::seccomp_notif { id, pid, data, .. } = notice;
        Ok(Self { listener, id, thread: pid as i32, call: data.nr.into(), arguments: data.args })
    }

    /// An argument that the kernel takes as an `int`.
    pub fn number(&self, place: usize) -> i32 {
        self.arguments[place] as i32
    }

    /// At most this many of the bytes that an argument points to.
    pub fn bytes(&self, place: usize, most: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; most];
        let memory = File::open(format!("/proc/{}/mem", self.thread))?;
        let length = memory.read_at(&mut bytes, self.arguments[place])?;
        bytes.truncate(length);
        Ok(bytes)
    }

    /// Changes the bytes that an argument points to.
    pub fn overwrite(&self, place: usize, bytes: &[u8]) -> io::Result<()> {
        let memory = File::options().write(true).open(format!("/proc/{}/mem", self.thread))?;
        // The open file stays with its process, but by now the id could have passed to another.
        // SAFETY: this request takes the id of a call.
        unsafe { control(self.listener, libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut { self.id }) }?;
        memory.write_all_at(bytes, self.arguments[place])
    }

    pub fn path(&self, place: usize) -> io::Result<PathBuf> {
        Ok(path_in(&self.bytes(place, libc::PATH_MAX as usize)?).to_owned())
    }

    /// A path by which this process reaches what the caller means by `path`, within the folder that
    /// the caller has open as `folder`.
    pub fn own_view(&self, folder: i32, path: &Path) -> PathBuf {
        let caller = Path::new("/proc").join(self.thread.to_string());
        let start =
            if folder == libc::AT_FDCWD { "cwd".to_owned() } else { format!("fd/{folder}") };
        match path.strip_prefix("/proc/self") {
            Ok(rest) => caller.join(rest),
            Err(_) if path.as_os_str().is_empty() => caller.join(start),
            Err(_) => caller.join(start).join(path),
        }
    }

    /// The caller may have been killed meanwhile, and then nobody waits for the answer.
    pub fn answer(self, answer: io::Result<Answer>) {
        let mut response = libc::seccomp_notif_resp { id: self.id, val: 0, error: 0, flags: 0 };
        let filled_in = answer.and_then(|answer| {
            match answer {
                Answer::Continue => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
                Answer::Done => {}
                Answer::Opened(file, flags) => response.val = self.hand_over(&file, flags)?.into(),
            }
            Ok(())
        });
        if let Err(error) = filled_in {
            response.error = -error.raw_os_error().unwrap_or(libc::EPERM);
        }
        // SAFETY: this is the structure that the request takes.
        let _ = unsafe { control(self.listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response) };
    }

    /// Gives the caller a copy of the file, and tells its number there.
    fn hand_over(&self, file: &OwnedFd, flags: OFlags) -> io::Result<i32> {
        let mut addition = libc::seccomp_notif_addfd {
            id: self.id,
            flags: 0,
            srcfd: file.as_raw_fd() as u32,
            newfd: 0,
            newfd_flags: (flags & OFlags::CLOEXEC).bits(),
        };
        // SAFETY: this is the structure that the request takes.
        unsafe { control(self.listener, libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut addition) }
    }
}

/// From Linux 6.6, the supervisor can take over the core of a caller, which is much quicker than waking another.
pub(super) fn prefer_callers_core(listener: &OwnedFd) {
    const SYNC_WAKE_UP: u64 = 1;
    // SAFETY: this request takes a number.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
}

/// The path that ends at the first zero.
pub(super) fn path_in(bytes: &[u8]) -> &Path {
    OsStr::from_bytes(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).as_ref()
}

/// # Safety
///
/// `T` must be the structure that the kernel reads or writes for this request.
unsafe fn control<T>(listener: &OwnedFd, request: libc::Ioctl, data: &mut T) -> io::Result<i32> {
    // SAFETY: the caller vouches for the structure, which outlives the call.
    match unsafe { libc::ioctl(listener.as_raw_fd(), request, std::ptr::from_mut(data)) } {
        ..0 => Err(io::Error::last_os_error()),
        result => Ok(result),
    }
}

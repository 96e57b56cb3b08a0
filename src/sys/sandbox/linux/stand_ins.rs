//! Lets a program's home stand in for the two shared folders that the C library uses whatever `TMPDIR`
//! says: `/tmp` for `tmpfile`, and `/dev/shm` for the semaphores of Python's `multiprocessing`.
//!
//! Any other path is left to Landlock.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};

use super::request::{Answer, Request};

/// The path is the argument at `place`, and its flags and its mode follow it.
pub(super) fn open(request: &Request, place: usize, home: &Path) -> io::Result<Answer> {
    let flags = OFlags::from_bits_retain(request.number(place + 1) as u32);
    let path = if flags.contains(OFlags::TMPFILE) {
        request.path(place).is_ok_and(|path| path == Path::new("/tmp")).then(|| home.to_owned())
    } else {
        shared_memory(request, place, home)
    };
    let Some(path) = path else { return Ok(Answer::Continue) };
    // A link that the program has left under this name could lead anywhere.
    let own_flags = (flags - OFlags::PATH) | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(Answer::Opened(rustix::fs::open(path, own_flags, Mode::RUSR | Mode::WUSR)?, flags))
}

pub(super) fn link(request: &Request, places: [usize; 2], home: &Path) -> io::Result<Answer> {
    match places.map(|place| shared_memory(request, place, home)) {
        [Some(old), Some(new)] => Ok(rustix::fs::link(old, new).map(|()| Answer::Done)?),
        _ => Ok(Answer::Continue),
    }
}

pub(super) fn unlink(request: &Request, place: usize, home: &Path) -> io::Result<Answer> {
    match shared_memory(request, place, home) {
        Some(path) => std::fs::remove_file(path).map(|()| Answer::Done),
        None => Ok(Answer::Continue),
    }
}

/// The file in the home that stands in for an argument, if that names one in `/dev/shm`.
fn shared_memory(request: &Request, place: usize, home: &Path) -> Option<PathBuf> {
    let path = request.path(place).ok().filter(|it| it.parent() == Some("/dev/shm".as_ref()))?;
    let mut name = OsString::from(".shm-");
    name.push(path.file_name()?);
    Some(home.join(name))
}

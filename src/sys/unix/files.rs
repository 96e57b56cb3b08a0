//! Files: their identity, permissions, locks and names.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, FlockOperation};
use tempfile::TempPath;

use crate::sys::Lock;

/// Differs once a file has been written to or replaced.
pub(crate) type FileVersion = (u64, u64, i64, i64);

pub(crate) fn file_version(file: &Metadata) -> FileVersion {
    (file.ino(), file.len(), file.ctime(), file.ctime_nsec())
}

pub(crate) fn has_other_hard_links(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.nlink() > 1)
}

/// Makes a file or a folder appear under another name too, without copying it.
pub(crate) fn link(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

pub(crate) fn symbolic_link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

pub(crate) fn has_run_bit(file: &Metadata) -> bool {
    file.mode() & 0o111 != 0
}

pub(crate) fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && has_run_bit(&file))
}

pub(crate) fn make_executable(path: &Path) -> io::Result<()> {
    std::fs::set_permissions(path, Permissions::from_mode(0o755))
}

/// Makes a file or a folder read-only, which its owner can undo and root can ignore.
pub(crate) fn discourage_writing(path: &Path) -> io::Result<()> {
    std::fs::set_permissions(path, Permissions::from_mode(path.metadata()?.mode() & 0o555))
}

pub(crate) fn is_owned_by_user(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|file| file.uid() == rustix::process::geteuid().as_raw())
}

/// Whether the path names a stream that this process already has, even if that leads to a file.
pub(crate) fn is_open_stream(path: &Path) -> bool {
    let streams = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    streams.iter().any(|stream| path.starts_with(stream))
}

/// The absolute path, with links resolved.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

/// The same for a path from a folder whose links are resolved already.
///
/// On Linux only a link changes a name, so the folders above need not be looked at for each of a suite's
/// files. macOS also gives a name the letter case that it has on the disk.
pub(crate) fn resolve_from(folder: &Path, path: &Path) -> io::Result<PathBuf> {
    let mut resolved = folder.to_owned();
    let is_as_written = cfg!(target_os = "linux")
        && !path.as_os_str().as_encoded_bytes().ends_with(b"/")
        && path.components().all(|part| {
            resolved.push(part);
            matches!(part, std::path::Component::Normal(_))
                && resolved.symlink_metadata().is_ok_and(|it| !it.is_symlink())
        });
    if is_as_written { Ok(resolved) } else { resolve(&folder.join(path)) }
}

/// The path's bytes, with `/` between its parts.
pub(crate) fn portable_bytes(path: &Path) -> Cow<'_, [u8]> {
    path.as_os_str().as_encoded_bytes().into()
}

pub(crate) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    OsString::from_vec(bytes.to_vec()).into()
}

/// Reads without moving the file's position, which a worker shares.
pub(crate) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}

/// Gives a new file the permissions that any program's would get, in place of private ones.
pub(crate) fn use_ordinary_permissions(builder: &mut tempfile::Builder) {
    builder.permissions(Permissions::from_mode(0o666));
}

/// Fails if the file is write-protected, which a rename would ignore.
pub(crate) fn check_writable(path: &Path) -> io::Result<()> {
    Ok(rustix::fs::access(path, Access::WRITE_OK)?)
}

/// Makes a draft as like the file it will replace as can be.
pub(crate) fn inherit_permissions(draft: &File, old: &Metadata) -> io::Result<()> {
    // Only root can give a file away. Anyone else becomes its owner, as with any editor.
    let _ = std::os::unix::fs::fchown(draft, Some(old.uid()), Some(old.gid()));
    draft.set_permissions(old.permissions())
}

pub(crate) fn replace_with(draft: TempPath, target: &Path) -> io::Result<()> {
    draft.persist(target).map_err(|failure| failure.error)
}

/// The lock lasts until the file is closed.
pub(crate) fn lock(file: &File, kind: Lock) -> io::Result<()> {
    let operation = match kind {
        Lock::Shared => FlockOperation::LockShared,
        Lock::Exclusive => FlockOperation::LockExclusive,
        Lock::ExclusiveIfFree => FlockOperation::NonBlockingLockExclusive,
    };
    Ok(rustix::io::retry_on_intr(|| rustix::fs::flock(file, operation))?)
}

/// Opens something to lock that stands for a folder, and leaves nothing in that folder.
pub(crate) fn open_folder_lock(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Where the user's programs keep what they can make again.
pub(crate) fn user_cache_folder() -> Option<PathBuf> {
    let usual = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    chosen.filter(|folder| folder.is_absolute()).or_else(|| Some(std::env::home_dir()?.join(usual)))
}

/// How much a worker has printed. Its standard error is a scratch file.
pub(crate) fn own_stderr_length() -> io::Result<u64> {
    Ok(rustix::fs::seek(io::stderr(), rustix::fs::SeekFrom::End(0))?)
}

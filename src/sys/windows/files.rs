//! Files: their identity, permissions, locks and names.

use std::borrow::Cow;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::{FileExt, MetadataExt};
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::time::Duration;

use tempfile::TempPath;
use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, LocalFree};
use windows_sys::Win32::Security::Authorization::{GetNamedSecurityInfoW, SE_FILE_OBJECT};
use windows_sys::Win32::Security::{
    CheckTokenMembership, EqualSid, GetTokenInformation, OWNER_SECURITY_INFORMATION, PSID,
    TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, GetFileInformationByHandle, GetFileSizeEx, LOCKFILE_EXCLUSIVE_LOCK,
    LOCKFILE_FAIL_IMMEDIATELY, LockFileEx,
};
use windows_sys::Win32::System::IO::OVERLAPPED;
use windows_sys::Win32::System::Threading::OpenProcessToken;

use super::{check, own, this_process};
use crate::sys::Lock;

/// Differs once a file has been written to or replaced.
pub(crate) type FileVersion = (u64, u64);

pub(crate) fn file_version(file: &Metadata) -> FileVersion {
    (file.len(), file.last_write_time())
}

pub(crate) fn has_other_hard_links(path: &Path) -> bool {
    let Ok(file) = File::open(path) else { return false };
    let mut information = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is valid, and the structure outlives the call.
    unsafe { GetFileInformationByHandle(file.as_raw_handle(), &raw mut information) };
    information.nNumberOfLinks > 1
}

/// Makes a file or a folder appear under another name too, without copying it. Symbolic links are
/// not for every user here, but junctions and hard links are.
pub(crate) fn link(original: &Path, link: &Path) -> io::Result<()> {
    if !original.is_dir() {
        return fs::hard_link(original, link);
    }
    junction::create(original, link)?;
    // Wine reports success, and leaves an empty folder.
    if link.is_symlink() { Ok(()) } else { Err(io::ErrorKind::Unsupported.into()) }
}

pub(super) const EXECUTABLE_EXTENSIONS: [&str; 4] = ["exe", "com", "bat", "cmd"];

pub(crate) fn is_executable(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    EXECUTABLE_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        && path.is_file()
}

/// A file's name alone makes it executable here.
pub(crate) fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}

/// A read-only folder takes new files here all the same, and a read-only file is hard to remove.
pub(crate) fn discourage_writing(_: &Path) -> io::Result<()> {
    Ok(())
}

/// The owner may be the user, or a group that the user is acting in, such as the administrators.
pub(crate) fn is_owned_by_user(path: &Path) -> bool {
    let name: Vec<u16> = path.as_os_str().encode_wide().chain([0]).collect();
    let (mut owner, mut descriptor, mut is_member) = (null_mut(), null_mut(), 0);
    // SAFETY: the name ends in a zero. The owner points into the descriptor, which is freed last.
    unsafe {
        let error = GetNamedSecurityInfoW(
            name.as_ptr(),
            SE_FILE_OBJECT,
            OWNER_SECURITY_INFORMATION,
            &raw mut owner,
            null_mut(),
            null_mut(),
            null_mut(),
            &raw mut descriptor,
        );
        if error == 0 && !owner.is_null() {
            CheckTokenMembership(null_mut(), owner, &raw mut is_member);
            is_member |= i32::from(is_user(owner).unwrap_or(false));
        }
        LocalFree(descriptor);
    }
    is_member != 0
}

/// # Safety
///
/// The identifier must be valid.
unsafe fn is_user(identifier: PSID) -> io::Result<bool> {
    // This has the alignment of `TOKEN_USER`, and room for the longest identifier after it.
    let (mut token, mut user, mut length) = (null_mut(), [0_usize; 32], 0);
    // SAFETY: the token's handle is new, and the call writes at most the size that it is given.
    unsafe {
        check(OpenProcessToken(this_process(), TOKEN_QUERY, &raw mut token))?;
        let (token, size) = (own(token)?, size_of_val(&user) as u32);
        let place = user.as_mut_ptr().cast();
        check(GetTokenInformation(token.as_raw_handle(), TokenUser, place, size, &raw mut length))?;
        Ok(EqualSid((*place.cast::<TOKEN_USER>()).User.Sid, identifier) != 0)
    }
}

/// Whether the path names a device that is written to like a stream.
pub(crate) fn is_open_stream(path: &Path) -> bool {
    ["NUL", "CON"].iter().any(|device| path.as_os_str().eq_ignore_ascii_case(device))
}

/// The absolute path, with links resolved. It has no `\\?\`, which many programs cannot read.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// [`resolve`] for a path from a folder whose links are resolved already.
pub(crate) fn resolve_from(folder: &Path, path: &Path) -> io::Result<PathBuf> {
    resolve(&folder.join(path))
}

/// The path's bytes, with `/` between its parts.
pub(crate) fn portable_bytes(path: &Path) -> Cow<'_, [u8]> {
    path.to_string_lossy().replace('\\', "/").into_bytes().into()
}

pub(crate) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

pub(crate) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.seek_read(buffer, offset)
}

/// A new file takes its folder's permissions here, as any program's would.
pub(crate) fn use_ordinary_permissions(_: &mut tempfile::Builder) {}

/// Fails if the file is write-protected.
pub(crate) fn check_writable(path: &Path) -> io::Result<()> {
    let is_protected = path.metadata()?.permissions().readonly();
    if is_protected { Err(io::ErrorKind::PermissionDenied.into()) } else { Ok(()) }
}

/// A draft gets its permissions from its folder here.
pub(crate) fn inherit_permissions(_draft: &File, _old: &Metadata) -> io::Result<()> {
    Ok(())
}

/// A file cannot be renamed over while a program holds it open without sharing deletion. A virus
/// scanner soon lets go. An editor does not, but most editors do share writing.
pub(crate) fn replace_with(mut draft: TempPath, target: &Path) -> io::Result<()> {
    let is_held = |error: &io::Error| {
        [ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION]
            .contains(&(error.raw_os_error().unwrap_or(0) as u32))
    };
    for _ in 0..10 {
        match draft.persist(target) {
            Err(failure) if is_held(&failure.error) => draft = failure.path,
            result => return result.map_err(|failure| failure.error),
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    let content = fs::read(&draft)?;
    let mut file = match File::options().write(true).open(target) {
        Err(error) if is_held(&error) => {
            let advice = "another program holds it open; close it there and try again";
            return Err(io::Error::other(advice));
        }
        opened => opened?,
    };
    // Growing the file comes first, so that a full disk is met before any old byte is lost.
    file.set_len(file.metadata()?.len().max(content.len() as u64))?;
    io::Write::write_all(&mut file, &content)?;
    file.set_len(content.len() as u64)
}

/// The lock lasts until the file is closed.
pub(crate) fn lock(file: &File, kind: Lock) -> io::Result<()> {
    let flags = match kind {
        Lock::Shared => 0,
        Lock::Exclusive => LOCKFILE_EXCLUSIVE_LOCK,
        Lock::ExclusiveIfFree => LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY,
    };
    let mut from_start = OVERLAPPED::default();
    // SAFETY: the handle is valid and synchronous, so the structure outlives its use.
    check(unsafe { LockFileEx(file.as_raw_handle(), flags, 0, 1, 0, &raw mut from_start) })
}

/// Opens something to lock that stands for a folder. Windows cannot lock a folder itself, so one
/// file stands for them all.
pub(crate) fn open_folder_lock(_folder: &Path) -> io::Result<File> {
    let path = std::env::temp_dir().join("casebook.lock");
    File::options().write(true).create(true).truncate(false).open(path)
}

/// Where the user's programs keep what they can make again.
pub(crate) fn user_cache_folder() -> Option<PathBuf> {
    std::env::var_os("LOCALAPPDATA").map(PathBuf::from)
}

/// How much a worker has printed. Its standard error is a scratch file.
pub(crate) fn own_stderr_length() -> io::Result<u64> {
    let mut length = 0;
    // SAFETY: the call checks the handle, and `length` outlives it.
    check(unsafe { GetFileSizeEx(io::stderr().as_raw_handle(), &raw mut length) })?;
    Ok(length as u64)
}

/// Windows lets only some users make these.
pub(crate) fn symbolic_link(target: &Path, link: &Path) -> io::Result<()> {
    if link.with_file_name(target).is_dir() {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
}

/// Here a file's extension tells whether it can be run.
pub(crate) fn has_run_bit(_file: &Metadata) -> bool {
    false
}

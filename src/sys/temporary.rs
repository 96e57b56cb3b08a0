//! Temporary folders, which are removed even if a program has made parts of them read-only, or a
//! signal leaves no time to drop them.

use std::fs::Permissions;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, io};

/// The start of the names of this process's folders. Its id would not do, as containers may share
/// a temporary folder.
static PREFIX: LazyLock<String> =
    LazyLock::new(|| format!("casebook-{:016x}", fastrand::Rng::new().u64(..)));

/// With its links resolved, as a program that runs there finds it.
static PARENT: LazyLock<PathBuf> =
    LazyLock::new(|| super::resolve(&env::temp_dir()).unwrap_or_else(|_| env::temp_dir()));

/// A folder that is removed when this is dropped. tempfile's own gives up at a read-only folder.
#[derive(Debug)]
pub(crate) struct TemporaryFolder(PathBuf);

pub(crate) fn temporary_folder() -> io::Result<TemporaryFolder> {
    Ok(TemporaryFolder(tempfile::Builder::new().prefix(&*PREFIX).tempdir_in(&*PARENT)?.keep()))
}

/// Whether the text holds the name of one of these folders, which no later run will have.
pub(crate) fn names_temporary_folder(text: &[u8]) -> bool {
    memchr::memmem::find(text, PREFIX.as_bytes()).is_some()
}

impl TemporaryFolder {
    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for TemporaryFolder {
    fn drop(&mut self) {
        let _ = remove_folder(&self.0);
    }
}

pub(super) fn remove_all() {
    for entry in fs::read_dir(&*PARENT).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()) {
            let _ = remove_folder(&entry.path());
        }
    }
}

/// Removes a folder, whatever a program has made of it.
pub(crate) fn remove_folder(folder: &Path) -> io::Result<()> {
    open_up(folder);
    fs::remove_dir_all(folder)
}

/// Removes a file, a link or a folder, but never what a link leads to.
pub(crate) fn remove_entry(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|_| remove_folder(path))
}

/// Lets the owner list and change every folder at or below `root`, and moves up those that lie too deep.
/// Walking a folder takes an open file for each level, and running out of those would fail other cases.
///
/// Links are not followed and files are left alone, as either may be shared with the user's project.
/// walkdir cannot do this, as it opens a folder before its caller can change the permissions.
pub(crate) fn open_up(root: &Path) {
    const LONGEST_PATH: usize = 512;
    let mut unvisited = vec![root.to_owned()];
    while let Some(mut path) = unvisited.pop() {
        let Some(found) = path.symlink_metadata().ok().filter(|it| it.is_dir()) else { continue };
        let opened = with_owners_rights(found.permissions());
        if opened != found.permissions() {
            let _ = fs::set_permissions(&path, opened);
        }
        if path.as_os_str().len() > root.as_os_str().len() + LONGEST_PATH {
            let higher = root.join(fastrand::u128(..).to_string());
            if fs::rename(&path, &higher).is_ok() {
                path = higher;
            }
        }
        let entries = fs::read_dir(&path).into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir()));
        unvisited.extend(folders.map(|entry| entry.path()));
    }
}

#[cfg(unix)]
fn with_owners_rights(permissions: Permissions) -> Permissions {
    use std::os::unix::fs::PermissionsExt;
    Permissions::from_mode(permissions.mode() | 0o700)
}

#[cfg(windows)]
#[allow(clippy::permissions_set_readonly_false, reason = "this only clears an attribute here")]
fn with_owners_rights(mut permissions: Permissions) -> Permissions {
    permissions.set_readonly(false);
    permissions
}

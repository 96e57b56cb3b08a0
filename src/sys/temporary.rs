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

/// A folder that is removed when this is dropped. tempfile's own gives up at a read-only folder.
#[derive(Debug)]
pub(crate) struct TemporaryFolder(PathBuf);

pub(crate) fn temporary_folder() -> io::Result<TemporaryFolder> {
    Ok(TemporaryFolder(tempfile::Builder::new().prefix(&*PREFIX).tempdir()?.keep()))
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
        remove(&self.0);
    }
}

pub(super) fn remove_all() {
    for entry in fs::read_dir(env::temp_dir()).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()) {
            remove(&entry.path());
        }
    }
}

fn remove(folder: &Path) {
    if fs::remove_dir_all(folder).is_err() {
        restore_permissions(folder);
        let _ = fs::remove_dir_all(folder);
    }
}

/// Lets the owner list and change every folder at or below `root`.
///
/// Links are not followed and files are left alone, as either may be shared with the user's project.
/// walkdir cannot do this, as it opens a folder before its caller can change the permissions.
fn restore_permissions(root: &Path) {
    let mut unvisited = vec![root.to_owned()];
    while let Some(path) = unvisited.pop() {
        if let Ok(found) = path.symlink_metadata()
            && found.is_dir()
        {
            let _ = fs::set_permissions(&path, with_owners_rights(found.permissions()));
            let entries = fs::read_dir(&path).into_iter().flatten().flatten();
            unvisited.extend(entries.map(|entry| entry.path()));
        }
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

//! Temporary folders, which are removed even if a signal leaves no time to drop them.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs, io};

use tempfile::TempDir;

/// The start of the names of this process's folders. Its id would not do, as containers may share
/// a temporary folder.
static PREFIX: LazyLock<String> =
    LazyLock::new(|| format!("casebook-{:016x}", fastrand::Rng::new().u64(..)));

/// Its path has no links, so it is the one that a program which runs there finds for itself.
pub(crate) fn temporary_folder() -> io::Result<TempDir> {
    static PARENT: LazyLock<PathBuf> =
        LazyLock::new(|| super::resolve(&env::temp_dir()).unwrap_or(env::temp_dir()));
    tempfile::Builder::new().prefix(&*PREFIX).tempdir_in(&*PARENT)
}

pub(super) fn remove_all() {
    for entry in fs::read_dir(env::temp_dir()).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

//! Temporary folders, which are removed even if a signal leaves no time to drop them.

use std::sync::LazyLock;
use std::{env, fs, io};

use tempfile::TempDir;

/// The start of the names of this process's folders. Its id would not do, as containers may share
/// a temporary folder.
static PREFIX: LazyLock<String> =
    LazyLock::new(|| format!("casebook-{:016x}", fastrand::Rng::new().u64(..)));

pub(crate) fn temporary_folder() -> io::Result<TempDir> {
    tempfile::Builder::new().prefix(&*PREFIX).tempdir()
}

pub(super) fn remove_all() {
    for entry in fs::read_dir(env::temp_dir()).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

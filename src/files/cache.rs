//! The folder in which casebook keeps what it needs between runs, outside the user's projects.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::sys::{self, Lock};

pub(crate) fn cache_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("CASEBOOK_CACHE_DIR").filter(|folder| !folder.is_empty());
    let folder =
        chosen.map(PathBuf::from).or_else(|| Some(sys::user_cache_folder()?.join("casebook")))?;
    std::path::absolute(folder).ok()
}

/// Opens a file that serves as a lock between processes. The lock lasts until the file is closed.
pub(crate) fn open_lock(path: &Path, kind: Lock) -> io::Result<File> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    sys::lock(&file, kind).map(|()| file)
}

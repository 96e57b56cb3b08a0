//! Replaces a scenario, a transcript or a side file, unless it has changed since it was read.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::quote::side_file_bytes;
use crate::files::{self, Replacement, SIZE_LIMIT, folder_of};
use crate::judge::is_binary;
use crate::model::LineEnds;
use crate::sys::{self, Lock};

#[derive(Debug, thiserror::Error)]
pub(crate) enum EditError {
    #[error("the file changed after it was loaded")]
    Changed,
    #[error("the file has another hard link, which replacing it would cut off")]
    HardLinked,
    #[error("the new file would not read back as intended")]
    Garbled,
    #[error("the new file would be larger than the limit of 256 MiB")]
    TooLarge,
    #[error("cannot write the file: {0}")]
    Write(#[from] io::Error),
}

/// A file that is being changed. Until this is dropped, no other casebook edits it.
pub(super) struct LockedFile {
    pub path: PathBuf,
    pub text: Arc<String>,
    _lock: File,
}

impl LockedFile {
    pub fn open(path: &Path) -> Result<Self, EditError> {
        let lock = sys::open_folder_lock(folder_of(&sys::resolve(path)?))?;
        // Some network file systems have no locks. The check before writing still guards those.
        let _ = sys::lock(&lock, Lock::Exclusive);
        let text = Arc::new(files::read_raw(path).map_err(|_| EditError::Changed)?);
        Ok(Self { path: path.to_owned(), text, _lock: lock })
    }

    pub fn replace(self, text: &str) -> Result<(), EditError> {
        if text.len() as u64 > SIZE_LIMIT {
            return Err(EditError::TooLarge);
        }
        let replacement = prepare(&self.path, text.as_bytes())?;
        match files::read_raw(&self.path) {
            Ok(now) if now == *self.text => Ok(replacement.commit()?),
            _ => Err(EditError::Changed),
        }
    }
}

/// A text keeps the side file's line ends and BOM. A file that has no line end yet gets `newline`.
pub(crate) fn rewrite_side_file(
    path: &Path,
    old: Option<&Metadata>,
    content: &[u8],
    line_ends: LineEnds,
    newline: &str,
) -> Result<(), EditError> {
    let stored = match str::from_utf8(content) {
        Ok(text) if !is_binary(content) || line_ends != LineEnds::KeptWithBom => {
            side_file_bytes(text, line_ends, &(files::read_raw(path).unwrap_or_default() + newline))
        }
        _ => content.to_vec(),
    };
    std::fs::create_dir_all(folder_of(path))?;
    let replacement = prepare(path, &stored)?;
    if path.metadata().ok().as_ref().map(sys::file_version) != old.map(sys::file_version) {
        return Err(EditError::Changed);
    }
    Ok(replacement.commit()?)
}

fn prepare(path: &Path, content: &[u8]) -> Result<Replacement, EditError> {
    if sys::has_other_hard_links(path) {
        return Err(EditError::HardLinked);
    }
    Ok(Replacement::prepare(path, content)?)
}

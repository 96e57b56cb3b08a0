//! A scenario or a transcript that is being blessed, and what it is to become.

use std::collections::HashMap;
use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::files::{self, ChangeError, Changes, Node, SIZE_LIMIT, folder_of};
use crate::model::Case;
use crate::sys::{self, Lock};
use crate::text::SharedBytes;

#[derive(Debug, thiserror::Error)]
pub(crate) enum EditError {
    #[error("the file changed after it was loaded")]
    Changed,
    #[error("the new file would not read back as intended")]
    Garbled,
    #[error("the new file would be larger than the limit of 256 MiB")]
    TooLarge,
    #[error(transparent)]
    Write(#[from] ChangeError),
}

/// A case's name or number within its file, as the run knows it.
pub(crate) type CaseLabel = Option<String>;

/// A file as it will be, which has been read back and found to differ only where it should.
pub(crate) struct Revision {
    /// This is empty if the file stays as it is.
    pub changes: Changes,
    pub cases: HashMap<CaseLabel, Arc<Case>>,
}

/// Until this is dropped, no other casebook edits the file.
pub(super) struct LockedFile {
    /// As the run has found it.
    pub path: PathBuf,
    /// With links resolved.
    resolved: PathBuf,
    pub text: Arc<String>,
    metadata: Metadata,
    _lock: File,
}

impl LockedFile {
    pub fn open(path: &Path) -> Result<Self, EditError> {
        let resolved = sys::resolve(path).map_err(|_| EditError::Changed)?;
        let lock = sys::open_folder_lock(folder_of(&resolved))
            .map_err(|error| ChangeError::Io(resolved.clone(), error))?;
        // Some network file systems have no locks. The check before writing still guards those.
        let _ = sys::lock(&lock, Lock::Exclusive);
        let metadata = resolved.metadata().map_err(|_| EditError::Changed)?;
        let text = Arc::new(files::read_raw(&resolved).map_err(|_| EditError::Changed)?);
        Ok(Self { path: path.to_owned(), resolved, text, metadata, _lock: lock })
    }

    /// The changes that give the file this text.
    pub fn changes_for(&self, text: &Arc<String>) -> Result<Changes, EditError> {
        let mut changes = Changes::default();
        if text.len() as u64 > SIZE_LIMIT {
            return Err(EditError::TooLarge);
        } else if *text != self.text {
            let new = Node::file(SharedBytes::within(text, text));
            changes.set(&self.resolved, Some(self.metadata.clone()), Some(new))?;
        }
        Ok(changes)
    }
}

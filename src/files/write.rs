//! Writes a file whole or not at all.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::folder_of;
use crate::sys;

/// A draft is hidden, so that one which a kill leaves behind is never taken for a scenario.
const DRAFT_PREFIX: &str = ".casebook-";

/// Writes a new file, and any folders that it needs. It fails if the path is taken.
pub(crate) fn create(path: &Path, content: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder_of(path))?;
    draft_in(folder_of(path), content)?.persist_noclobber(path).map_err(|failure| failure.error)
}

/// Writes or replaces a file, through any symbolic link. A stream or a device is appended to.
pub(crate) fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    if sys::is_open_stream(path) || path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return fs::File::options().append(true).open(path)?.write_all(content);
    }
    Replacement::prepare(path, content)?.commit()
}

/// New content that is safely on disk, ready to take a file's place in one step.
pub(super) struct Replacement {
    draft: TempPath,
    target: PathBuf,
}

impl Replacement {
    pub fn prepare(path: &Path, content: &[u8]) -> io::Result<Self> {
        let Ok(old) = path.metadata() else {
            let target = fs::read_link(path).map_or(path.into(), |to| folder_of(path).join(to));
            return Ok(Self { draft: draft_in(folder_of(&target), content)?, target });
        };
        sys::check_writable(path)?;
        let target = sys::resolve(path)?;
        let draft = open_draft(folder_of(&target), content)?;
        sys::inherit_permissions(draft.as_file(), &old)?;
        Ok(Self { draft: draft.into_temp_path(), target })
    }

    pub fn commit(self) -> io::Result<()> {
        sys::replace_with(self.draft, &self.target)
    }
}

pub(super) fn is_draft(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes())
}

/// The file is closed, as there may be more drafts than a process can keep open.
pub(super) fn draft_in(folder: &Path, content: &[u8]) -> io::Result<TempPath> {
    open_draft(folder, content).map(NamedTempFile::into_temp_path)
}

fn open_draft(folder: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    sys::use_ordinary_permissions(builder.prefix(DRAFT_PREFIX));
    // The error's own text has the draft's random name, which would only confuse.
    let draft = builder.tempfile_in(folder).map_err(|it| io::Error::from(it.kind()))?;
    draft.as_file().write_all(content)?;
    draft.as_file().sync_data()?;
    Ok(draft)
}

//! Reading users' files within a limit, and writing them whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::text::{BOM, count_newlines, with_lf};

/// The largest scenario, input or side file.
pub(crate) const SIZE_LIMIT: u64 = 256 << 20;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is larger than the limit of 256 MiB")]
    TooLarge,
    #[error("line {line} is not UTF-8 text; save the file as UTF-8")]
    NotUtf8 { line: usize },
}

/// A file's text exactly as it is saved.
pub(crate) fn read_raw(path: &Path) -> Result<String, ReadError> {
    read_raw_from(&File::open(path)?)
}

pub(crate) fn read_raw_from(file: &File) -> Result<String, ReadError> {
    // Most files end within this, which saves asking for their size.
    const SMALL: u64 = 1000;
    let mut bytes = Vec::with_capacity(SMALL as usize);
    if file.take(SMALL).read_to_end(&mut bytes)? as u64 == SMALL {
        let size = file.metadata()?.len();
        if size > SIZE_LIMIT {
            return Err(ReadError::TooLarge);
        }
        crate::exec::reserve(&mut bytes, size as usize);
        file.take(SIZE_LIMIT + 1 - SMALL).read_to_end(&mut bytes)?;
    }
    if bytes.len() as u64 > SIZE_LIMIT {
        return Err(ReadError::TooLarge);
    }
    decode(bytes)
}

fn decode(bytes: Vec<u8>) -> Result<String, ReadError> {
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        ReadError::NotUtf8 { line: count_newlines(valid) + 1 }
    })
}

/// A file's text without its BOM, and with CRLF read as LF.
pub(crate) fn read_text(path: &Path) -> Result<String, ReadError> {
    read_raw(path).map(normalised)
}

/// Whether [`normalised`] is sure to change nothing.
pub(crate) fn is_normalised(text: &str) -> bool {
    !text.starts_with(BOM) && memchr::memchr(b'\r', text.as_bytes()).is_none()
}

pub(crate) fn normalised(mut raw: String) -> String {
    if raw.starts_with(BOM) {
        raw.drain(..BOM.len());
    }
    with_lf(raw.into())
}

/// Writes a new file, and any folders that it needs. It fails if the path is taken.
pub(crate) fn create(path: &Path, content: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder_of(path))?;
    draft(path, content)?.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
}

/// Writes or replaces a file, through any symbolic link.
pub(crate) fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    // A device or a pipe, such as `/dev/stdout`, must not be renamed over.
    if path.starts_with("/dev/fd") || path.starts_with("/dev/stdout") || is_special(path) {
        return File::options().append(true).open(path)?.write_all(content);
    }
    Replacement::prepare(path, content)?.commit()
}

fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

/// New content that is safely on disk, ready to take a file's place in one step.
pub(crate) struct Replacement {
    draft: NamedTempFile,
    target: PathBuf,
}

impl Replacement {
    pub fn prepare(path: &Path, content: &[u8]) -> io::Result<Self> {
        let Ok(old) = path.metadata() else {
            let target = fs::read_link(path).map_or(path.into(), |to| folder_of(path).join(to));
            return Ok(Self { draft: draft(&target, content)?, target });
        };
        // A rename would ignore the file's own write protection.
        rustix::fs::access(path, rustix::fs::Access::WRITE_OK)?;
        let target = path.canonicalize()?;
        let draft = draft(&target, content)?;
        // Only root can give a file away; anyone else becomes its owner, as with any editor.
        let _ = std::os::unix::fs::fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
        draft.as_file().set_permissions(old.permissions())?;
        Ok(Self { draft, target })
    }

    pub fn commit(self) -> io::Result<()> {
        self.draft.persist(self.target).map(drop).map_err(|failure| failure.error)
    }
}

/// A hidden file beside `target`, so that one left by a kill is never taken for a scenario.
fn draft(target: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let draft = tempfile::Builder::new()
        .prefix(".casebook-")
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder_of(target))
        // The draft's random name would only confuse the message.
        .map_err(|error| io::Error::from(error.kind()))?;
    draft.as_file().write_all(content)?;
    draft.as_file().sync_data()?;
    Ok(draft)
}

/// Differs once a file has been written to or replaced.
pub(crate) type Stamp = (u64, u64, i64, i64);

pub(crate) fn stamp(file: &fs::Metadata) -> Stamp {
    (file.ino(), file.len(), file.ctime(), file.ctime_nsec())
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|e| found.eq_ignore_ascii_case(e)))
}

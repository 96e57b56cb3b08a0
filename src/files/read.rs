//! Reads a user's file, up to a limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use walkdir::WalkDir;

use crate::sys;
use crate::text::{BOM, Diagnostic, count_newlines, fingerprint};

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
    #[error(
        "it is UTF-16, as PowerShell's `>` writes; save it as UTF-8, or write it with `| Out-File -Encoding utf8 FILE`"
    )]
    Utf16,
}

impl ReadError {
    /// This error, as one in the file that could not be read.
    pub fn diagnostic(&self) -> Diagnostic {
        let line = if let Self::NotUtf8 { line } = self { *line } else { 1 };
        Diagnostic::at_line(Some(line), format!("cannot read the file: {self}"))
    }
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, ReadError> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > SIZE_LIMIT {
        return Err(ReadError::TooLarge);
    }
    read_bytes_from(file, size as usize)
}

pub(crate) fn read_bytes_from(stream: impl Read, likely_size: usize) -> Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::new();
    sys::reserve(&mut bytes, likely_size);
    stream.take(SIZE_LIMIT + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > SIZE_LIMIT { Err(ReadError::TooLarge) } else { Ok(bytes) }
}

/// Says why the bytes are not UTF-8, if they are not.
pub(crate) fn check_text(bytes: &[u8]) -> Result<(), ReadError> {
    str::from_utf8(bytes).map(drop).map_err(|error| why_not_text(bytes, error))
}

fn why_not_text(bytes: &[u8], error: std::str::Utf8Error) -> ReadError {
    match bytes {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => ReadError::Utf16,
        _ => ReadError::NotUtf8 { line: count_newlines(&bytes[..error.valid_up_to()]) + 1 },
    }
}

/// A file's text exactly as it is saved.
pub(crate) fn read_raw(path: &Path) -> Result<String, ReadError> {
    String::from_utf8(read_bytes(path)?)
        .map_err(|error| why_not_text(error.as_bytes(), error.utf8_error()))
}

/// A file's text without its BOM, and with CRLF read as LF.
pub(crate) fn read_text(path: &Path) -> Result<String, ReadError> {
    let text = read_raw(path)?;
    Ok(text.strip_prefix(BOM).unwrap_or(&text).replace("\r\n", "\n"))
}

/// This differs once any file at or under the path has been added, renamed, changed or removed.
pub(crate) fn fingerprint_of_tree(path: &Path) -> String {
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().flatten();
    fingerprint(entries.filter(|entry| entry.file_type().is_file()).map(|file| {
        let name = file.path().strip_prefix(path).unwrap_or(path).as_os_str();
        fingerprint([name.as_encoded_bytes(), &std::fs::read(file.path()).unwrap_or_default()])
    }))
}

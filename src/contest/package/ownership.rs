//! Tells the files that an import has written from the user's own, so that an update loses nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::PackageError;
use crate::files::{self, name_of};
use crate::text::{SharedBytes, fingerprint};

/// Each line of this file has the fingerprint and the name of a file that was imported.
const RECORD_FILE: &str = ".imported";

/// What has been imported into one folder.
pub(super) struct Record {
    folder: PathBuf,
    fingerprints: BTreeMap<String, String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Author {
    Import,
    /// The file was imported, and the user has edited it since.
    Both,
    User,
}

/// The content without what a checkout or an editor may change.
pub(super) fn as_text(content: SharedBytes) -> SharedBytes {
    content.without_bom().with_lf()
}

impl Record {
    pub fn of(folder: &Path) -> Self {
        let text = files::read_text(&folder.join(RECORD_FILE));
        let lines = text.iter().flat_map(|text| text.lines()).filter_map(|it| it.split_once(' '));
        let fingerprints = lines.map(|(print, name)| (name.into(), print.into())).collect();
        Self { folder: folder.to_owned(), fingerprints }
    }

    fn name(&self, path: &Path) -> String {
        let path = files::absolute(path);
        name_of(path.strip_prefix(files::absolute(&self.folder)).unwrap_or(&path))
    }

    /// A file that has no record is the user's, whatever it holds.
    pub fn author(&self, path: &Path) -> Author {
        let content = files::read_bytes(path).unwrap_or_default();
        let Some(recorded) = self.fingerprints.get(&self.name(path)) else { return Author::User };
        if *recorded == fingerprint([as_text(content.into())]) {
            Author::Import
        } else {
            Author::Both
        }
    }

    pub fn has(&self, path: &Path) -> bool {
        self.fingerprints.contains_key(&self.name(path))
    }

    pub fn add(&mut self, path: &Path, content: SharedBytes) {
        self.fingerprints.insert(self.name(path), fingerprint([as_text(content)]));
    }

    pub fn save(&self) -> Result<(), PackageError> {
        let path = self.folder.join(RECORD_FILE);
        let lines = self.fingerprints.iter().map(|(name, print)| format!("{print} {name}\n"));
        let text: String = lines.collect();
        if text.is_empty() || files::read_text(&path).is_ok_and(|old| old == text) {
            return Ok(());
        }
        files::replace(&path, text.as_bytes())
            .map_err(|source| PackageError::Write { path, source })
    }
}

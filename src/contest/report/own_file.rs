//! Writes a file again in each marking, unless someone else has written or edited it.
//!
//! A sheet has no room for a signature, so a hidden record beside the file has the fingerprint of
//! what was written.

use std::path::{Path, PathBuf};

use crate::files::{self, name_of, numbered};
use crate::run::{Label, RunError, Sink};
use crate::text::fingerprint;

/// Gives the path that the content has been written to, which is the next free one if this is taken.
pub(super) fn save(
    wanted: &Path,
    content: &[u8],
    sink: &mut dyn Sink,
) -> Result<PathBuf, RunError> {
    let [stem, extension] =
        [wanted.file_stem(), wanted.extension()].map(|it| it.unwrap_or_default().display());
    let (mut names, new) = (numbered(stem.to_string()), fingerprint([content]));
    loop {
        let name = format!("{}.{extension}", names.next().unwrap_or_default());
        let [path, record] =
            [&name, &format!(".{name}.casebook")].map(|it| wanted.with_file_name(it));
        let whose = || match files::read_bytes(&path).map(|old| fingerprint([old])) {
            Ok(old) if old == new || files::read_text(&record).is_ok_and(|it| it == old) => {
                OldFile::Ours
            }
            _ => OldFile::Foreign,
        };
        if write_unless_foreign(&path, content, whose, "the new one", sink)? {
            files::replace(&record, new.as_bytes()).map_err(RunError::writing(&record))?;
            return Ok(path);
        }
    }
}

/// What a plain file is that lies where casebook is about to write.
pub(super) enum OldFile {
    /// It has the very content that is to be written.
    UpToDate,
    Ours,
    /// Someone else has written it, or has edited it since.
    Foreign,
}

/// Gives false if what lies there is kept. The warning for that calls the content `what`.
pub(super) fn write_unless_foreign(
    path: &Path,
    content: &[u8],
    whose: impl FnOnce() -> OldFile,
    what: &str,
    sink: &mut dyn Sink,
) -> Result<bool, RunError> {
    let old =
        path.symlink_metadata().map(|it| if it.is_file() { whose() } else { OldFile::Foreign });
    let written = match old {
        Err(_) => files::create(path, content),
        Ok(OldFile::UpToDate) => Ok(()),
        Ok(OldFile::Ours) => files::replace(path, content),
        Ok(OldFile::Foreign) => {
            let why = "is kept, as casebook did not write it or it has been edited";
            let warning = format!("{} {why}; {what} gets the next free name", name_of(path));
            sink.tell(Label::Warning, &warning);
            return Ok(false);
        }
    };
    written.map(|()| true).map_err(RunError::writing(path))
}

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
        let is_ours = || {
            let is_plain_file = !path.is_symlink() && path.is_file();
            let old = is_plain_file.then(|| files::read_bytes(&path).ok()).flatten();
            let old = old.map(|old| fingerprint([old]));
            old.is_some_and(|old| old == new || files::read_text(&record).is_ok_and(|it| it == old))
        };
        let written = if path.symlink_metadata().is_err() {
            files::create(&path, content)
        } else if is_ours() {
            files::replace(&path, content)
        } else {
            let why = "is kept, as casebook did not write it or it has been edited; the new one gets the next free name";
            sink.tell(Label::Warning, &format!("{} {why}", name_of(&path)));
            continue;
        };
        written.map_err(RunError::writing(&path))?;
        files::replace(&record, new.as_bytes()).map_err(RunError::writing(&record))?;
        return Ok(path);
    }
}

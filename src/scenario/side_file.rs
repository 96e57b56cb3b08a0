//! Finds the files that `input_file` and `expected_file` name.

use std::io;
use std::path::{Path, PathBuf};

use crate::files::{ReadError, SIZE_LIMIT, folder_of};
use crate::model::{FileForm, SideFile};
use crate::sys;
use crate::text::Diagnostic;

/// The file need not exist yet, but its folder must. `folder` is the scenario's own, and `place`
/// is an error at the key that lacks only its reason.
pub(super) fn locate(
    folder: &Path,
    shared: &[PathBuf],
    name: &str,
    place: Diagnostic,
) -> Result<SideFile, Diagnostic> {
    let name = name.trim();
    let beside = resolve(&folder.join(name));
    let is_shared = |path: &PathBuf| shared.iter().any(|folder| path.starts_with(folder));
    // A shared file may be named from its folder, or from the folder above as in `inputs/1.txt`.
    let bases = shared.iter().flat_map(|folder| folder.ancestors().take(2));
    let mut elsewhere =
        bases.filter_map(|base| sys::resolve(&base.join(name)).ok()).filter(is_shared);
    let path = match beside {
        Ok(path) if shared.is_empty() || path.exists() => Ok(path),
        beside => elsewhere.next().map_or(beside, Ok),
    };
    let path = path.map_err(|error| {
        let advice = if name.contains('\\') { "; write `/` between folders" } else { "" };
        place.because(format_args!("{error}{advice}"))
    })?;
    if !path.starts_with(folder) && !is_shared(&path) {
        return Err(place.because(
            "a side file must lie in or below the scenario's folder, once links are resolved, \
             or in a folder that `shared_files` in casebook.toml names",
        ));
    }
    match path.metadata().ok() {
        Some(metadata) if !metadata.is_file() => Err(place.because("it is not a regular file")),
        Some(metadata) if metadata.len() > SIZE_LIMIT => Err(place.because(ReadError::TooLarge)),
        metadata => Ok(SideFile { path, form: FileForm::Utf8, metadata, place }),
    }
}

fn resolve(path: &Path) -> io::Result<PathBuf> {
    match (sys::resolve(path), path.file_name()) {
        (Err(error), Some(name))
            if error.kind() == io::ErrorKind::NotFound
                && !path.is_symlink()
                && !name.as_encoded_bytes().contains(&b'\\') =>
        {
            Ok(sys::resolve(folder_of(path))?.join(name))
        }
        (resolved, _) => resolved,
    }
}

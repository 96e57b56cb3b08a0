//! The files that `input_file` and `expected_file` name.

use std::io;
use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use crate::files::{self, ReadError, SIZE_LIMIT, folder_of};
use crate::text::quoted;

#[derive(Debug)]
pub(crate) struct SideFile {
    /// With links resolved.
    pub path: PathBuf,
    /// As it was when the scenario was loaded. `None` if the file does not exist.
    pub metadata: Option<std::fs::Metadata>,
    /// An error at the key, whose message says which file cannot be read and lacks only the reason.
    place: Diagnostic,
}

impl SideFile {
    /// Finds the file that a scenario names. It need not exist yet, but its folder must.
    pub(super) fn locate(
        scenario: &Path,
        name: &str,
        at_key: Diagnostic,
    ) -> Result<Self, Diagnostic> {
        let place = Diagnostic { message: format!("cannot read {}", quoted(name)), ..at_key };
        let fail = |reason: &dyn std::fmt::Display| because(&place, reason);
        // A linked scenario's side files lie beside the file itself, not beside the link.
        let scenario = scenario.canonicalize().map_err(|error| fail(&error))?;
        let folder = folder_of(&scenario);
        let path =
            resolve(&folder.join(name.trim())).map_err(|error| match name.contains('\\') {
                true => fail(&format_args!("{error}; write `/` between folders")),
                false => fail(&error),
            })?;
        if !path.starts_with(folder) {
            return Err(fail(
                &"a side file must lie in or below the scenario's folder, once links are resolved",
            ));
        }
        match path.metadata().ok() {
            Some(metadata) if !metadata.is_file() => Err(fail(&"it is not a regular file")),
            Some(metadata) if metadata.len() > SIZE_LIMIT => Err(fail(&ReadError::TooLarge)),
            metadata => Ok(Self { path, metadata, place }),
        }
    }

    pub(super) fn missing(&self) -> Option<Diagnostic> {
        self.metadata.is_none().then(|| because(&self.place, &"there is no such file"))
    }

    pub(super) fn length(&self) -> usize {
        self.metadata.as_ref().map_or(0, |metadata| metadata.len() as usize)
    }

    pub(super) fn read(&self) -> Result<String, Diagnostic> {
        files::read_text(&self.path).map_err(|error| because(&self.place, &error))
    }
}

fn because(place: &Diagnostic, reason: &dyn std::fmt::Display) -> Diagnostic {
    Diagnostic { message: format!("{}: {reason}", place.message), ..place.clone() }
}

fn resolve(path: &Path) -> io::Result<PathBuf> {
    match (path.canonicalize(), path.file_name()) {
        (Err(error), Some(name))
            if error.kind() == io::ErrorKind::NotFound
                && !path.is_symlink()
                && !name.as_encoded_bytes().contains(&b'\\') =>
        {
            Ok(folder_of(path).canonicalize()?.join(name))
        }
        (resolved, _) => resolved,
    }
}

//! Reads and writes in a folder that a program has been free to change.
//!
//! The program may have left a link or a pipe under any name. casebook has more rights than a confined
//! program, so it must follow no link out of the folder, and it must not wait for a pipe.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use super::folder_of;
use crate::sys;

/// The folder's path must have its links resolved. Names are taken from it, unless they are absolute.
#[derive(Clone, Copy)]
pub(crate) struct ProgramFolder<'a>(pub &'a Path);

impl ProgramFolder<'_> {
    fn resolve(self, path: &Path) -> Option<PathBuf> {
        sys::resolve(path).ok().filter(|resolved| resolved.starts_with(self.0))
    }

    /// The regular file within the folder that a name leads to.
    pub fn file(self, name: impl AsRef<Path>) -> Option<PathBuf> {
        Some(self.0.join(name)).filter(|it| it.is_file()).and_then(|it| self.resolve(&it))
    }

    /// At most `limit` bytes. `None` if the name leads to no such file, or to one that cannot be read.
    pub fn read(self, name: impl AsRef<Path>, limit: u64) -> io::Result<Option<Vec<u8>>> {
        let mut content = Vec::new();
        match self.file(name).map(File::open) {
            None => Ok(None),
            Some(Err(error)) if error.kind() == ErrorKind::PermissionDenied => Ok(None),
            Some(file) => file?.take(limit).read_to_end(&mut content).map(|_| Some(content)),
        }
    }

    /// Removes whatever has the name, but never what a link leads to.
    pub fn remove(self, name: impl AsRef<Path>) {
        let path = self.0.join(name);
        if path.symlink_metadata().is_ok() && self.resolve(folder_of(&path)).is_some() {
            let _ = sys::remove_entry(&path);
        }
    }

    /// Puts a new file in the place of whatever has the name.
    pub fn write(self, name: impl AsRef<Path>, content: &[u8]) -> io::Result<()> {
        let path = self.0.join(name);
        if self.resolve(folder_of(&path)).is_none() {
            return Err(io::Error::other("a link leads out of the case's folder"));
        }
        self.remove(&path);
        File::create_new(path)?.write_all(content)
    }
}

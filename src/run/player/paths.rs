//! Reads and writes the files that a transcript names, and keeps each path within its folder.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::{Player, not_run};
use crate::files::{self, Node, ProgramFolder, ReadError, folder_of};
use crate::model::{Ending, Execution, OutputFile, Stage};
use crate::sys;
use crate::text::{SharedBytes, quoted};

/// Why a file or a folder cannot be used.
pub(super) enum PathFault {
    Leaves,
    Io(String),
}

impl From<io::Error> for PathFault {
    fn from(error: io::Error) -> Self {
        Self::Io(error.kind().to_string())
    }
}

impl Player {
    pub(super) fn write_file(&mut self, inner: &Path, content: &SharedBytes) -> io::Result<()> {
        let (path, node) = (self.folder.cwd.join(inner), Node::file(content.clone()));
        let existing =
            folder_of(&path).ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(&path);
        if !sys::resolve(existing)?.starts_with(&self.folder.root) {
            return Err(io::Error::other("a link leads out of the transcript's folder"));
        }
        fs::create_dir_all(folder_of(&path))?;
        // A link that a program has left in its place must not be followed.
        let _ = fs::remove_file(&path);
        node.create(&path)?;
        let from_root = path.strip_prefix(&self.folder.root).unwrap_or(inner);
        Arc::make_mut(&mut self.folder.files).insert(from_root, node).map_err(io::Error::other)
    }

    pub(super) fn read(&self, name: &str) -> Result<SharedBytes, PathFault> {
        let path = self.resolve(name)?;
        if !path.is_file() {
            return Err(PathFault::Io("it is not a regular file".to_owned()));
        }
        files::read_bytes(&path)
            .map(SharedBytes::from)
            .map_err(|error| PathFault::Io(error.to_string()))
    }

    /// Where a stream is to be written, which is a regular file or nothing yet.
    pub(super) fn resolve_output(&self, name: &str) -> Result<PathBuf, PathFault> {
        let path = self.resolve_new(name)?;
        if path.exists() && !path.is_file() {
            return Err(PathFault::Io("it is not a regular file".to_owned()));
        }
        Ok(path)
    }

    pub(super) fn write_output(&self, file: &OutputFile, stream: &[u8]) -> Result<(), PathFault> {
        let path = self.resolve_output(&file.name)?;
        let old = if file.appends && path.exists() {
            self.read(&file.name)?
        } else {
            SharedBytes::default()
        };
        if (old.len() + stream.len()) as u64 > files::SIZE_LIMIT {
            return Err(PathFault::Io(ReadError::TooLarge.to_string()));
        }
        // The file is made afresh, as a program may have made it a second name of one outside the folder.
        let permissions = path.metadata().map(|old| old.permissions());
        ProgramFolder(&self.folder.root).write(&path, &[&old, stream].concat())?;
        Ok(permissions.map_or(Ok(()), |permissions| fs::set_permissions(path, permissions))?)
    }

    /// What a name stands for, if that exists within the transcript's folder.
    pub(super) fn resolve(&self, name: &str) -> Result<PathBuf, PathFault> {
        self.follow_links(&self.path_of(name)?)
    }

    /// The same for a name of which only the folder need exist.
    pub(super) fn resolve_new(&self, name: &str) -> Result<PathBuf, PathFault> {
        let path = self.path_of(name)?;
        match path.file_name() {
            Some(last) if path.symlink_metadata().is_err() => {
                Ok(self.follow_links(folder_of(&path))?.join(last))
            }
            _ => self.follow_links(&path),
        }
    }

    fn path_of(&self, name: &str) -> Result<PathBuf, PathFault> {
        let mut path = self.folder.cwd.clone();
        for part in Path::new(name).components() {
            match part {
                Component::CurDir => {}
                Component::Normal(part) => path.push(part),
                Component::ParentDir if path != self.folder.root => _ = path.pop(),
                _ => return Err(PathFault::Leaves),
            }
        }
        Ok(path)
    }

    fn follow_links(&self, path: &Path) -> Result<PathBuf, PathFault> {
        match sys::resolve(path) {
            Ok(path) if path.starts_with(&self.folder.root) => Ok(path),
            Ok(_) => Err(PathFault::Leaves),
            // The system's own words for it would make a transcript differ between systems.
            Err(_) => Err(PathFault::Io("there is no such file or folder".to_owned())),
        }
    }
}

pub(super) fn failed(stage: &Stage, name: &str, fault: PathFault) -> Execution {
    match fault {
        PathFault::Leaves => {
            not_run(format!("{} leads out of the transcript's folder", quoted(name)))
        }
        PathFault::Io(why) => Execution {
            stderr: format!("{}: {name}: {why}\n", stage.program).into(),
            ..Execution::empty(Ending::Exited(1))
        },
    }
}

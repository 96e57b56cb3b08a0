//! The words of a program's command, and which of them are paths.
//!
//! That is decided once, when the command is built. A word that casebook has supplied, such as a
//! Java class's name, is thus never mistaken for a folder that happens to have the same name.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    /// A word that is the same in whichever folder the program runs.
    Plain(OsString),
    Path(PathWord),
}

/// A word that names a file or a folder, and so may need its whole path in another folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PathWord {
    pub(super) written: PathBuf,
    pub(super) whole: PathBuf,
    pub(super) is_file: bool,
}

impl Word {
    /// A word that the user has written. It is a path if it is no option, and names something in `folder`.
    pub fn written(text: &str, folder: &Path) -> Self {
        if !text.is_empty()
            && !text.starts_with('-')
            // The word stays as it is written, as `cp` and `rsync` give `d/.` a meaning of its own.
            && let Ok(whole) = std::path::absolute(folder.join(".")).map(|folder| folder.join(text))
            && let Ok(found) = whole.metadata()
        {
            return Self::Path(PathWord { written: text.into(), whole, is_file: found.is_file() });
        }
        Self::Plain(text.into())
    }

    pub fn text(&self) -> &OsStr {
        match self {
            Self::Plain(text) => text,
            Self::Path(path) => path.written.as_os_str(),
        }
    }
}

impl<T: Into<OsString>> From<T> for Word {
    fn from(text: T) -> Self {
        Self::Plain(text.into())
    }
}

impl PathWord {
    pub(super) fn leads_upwards(&self) -> bool {
        self.written.components().any(|part| part == Component::ParentDir)
    }

    /// The first of its parts that is a name, if the path is relative and has one.
    pub(super) fn first_name(&self) -> Option<&Path> {
        match self.written.components().find(|part| *part != Component::CurDir)? {
            Component::Normal(name) => Some(name.as_ref()),
            _ => None,
        }
    }

    /// This is false for a bare name, `.` and `..`, which may be meant for a folder of the case.
    pub(super) fn has_folder_and_name(&self) -> bool {
        self.written.to_string_lossy().contains(std::path::is_separator)
            && self.written.file_name().is_some()
    }
}

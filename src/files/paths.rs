//! Paths, and how reports write them.

use std::io;
use std::path::{Path, PathBuf};

use crate::sys;
use crate::text::visible_bytes;

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The folder's path with links resolved. An empty path, such as a project's root can be, stands for
/// the current folder.
pub(crate) fn resolve_folder(folder: &Path) -> io::Result<PathBuf> {
    sys::resolve(&folder.join("."))
}

/// The paths of what a folder holds, as far as it can be read.
pub(crate) fn entries_of(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = std::fs::read_dir(folder) else { return Vec::new() };
    entries.flatten().map(|entry| entry.path()).collect()
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|e| found.eq_ignore_ascii_case(e)))
}

/// Whether both paths lead to one regular file, through any kind of link.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

/// The path as reports write it, which is the same on every system.
pub(crate) fn name_of(path: &Path) -> String {
    String::from_utf8(sys::portable_bytes(path).into_owned())
        .unwrap_or_else(|error| visible_bytes(error.as_bytes()))
}

/// The path from the root, with any `..` at its start resolved. Other links are left as they are.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    use std::path::Component::{CurDir, ParentDir};
    let mut whole = std::env::current_dir().unwrap_or_default();
    let mut parts = path.components().peekable();
    while let Some(part) = parts.next_if(|part| matches!(part, ParentDir | CurDir)) {
        if part == ParentDir {
            whole.pop();
        }
    }
    whole.extend(parts);
    whole
}

/// The name of an absolute path, as seen from the current folder.
pub(crate) fn name_from_here(path: &Path) -> String {
    name_of(&relative_to(path, &std::env::current_dir().unwrap_or_default()))
}

/// The way from `folder` to `path`. Both must be absolute, and `folder` must have no links in it.
pub(crate) fn relative_to(path: &Path, folder: &Path) -> PathBuf {
    let from_ancestor = |(levels, ancestor): (usize, &Path)| {
        let below = path.strip_prefix(ancestor).ok()?;
        Some(std::iter::repeat_n("..".as_ref(), levels).chain(below).collect())
    };
    folder.ancestors().enumerate().find_map(from_ancestor).unwrap_or_else(|| path.to_owned())
}

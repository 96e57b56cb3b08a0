//! Paths, how reports write them, and names for new files that are safe on every system.

use std::ffi::OsStr;
use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::sys;
use crate::text::{Place, clipped, fingerprint, visible_bytes};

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

pub(crate) fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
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

/// The text, with each path that starts with the folder written as from there.
pub(crate) fn without_folder(text: &str, folder: &Path) -> String {
    let as_system_writes = format!("{}{MAIN_SEPARATOR}", folder.display());
    text.replace(&as_system_writes, "").replace(&(name_of(folder) + "/"), "")
}

/// The name of the file that a place is in. `own_file` is that of the scenario or the transcript.
pub(crate) fn file_of(place: &Place, own_file: &str) -> String {
    place.side_file.as_deref().map_or_else(|| own_file.to_owned(), name_from_here)
}

/// The way from `folder` to `path`. Both must be absolute, and `folder` must have no links in it.
pub(crate) fn relative_to(path: &Path, folder: &Path) -> PathBuf {
    let from_ancestor = |(levels, ancestor): (usize, &Path)| {
        let below = path.strip_prefix(ancestor).ok()?;
        Some(std::iter::repeat_n("..".as_ref(), levels).chain(below).collect())
    };
    folder.ancestors().enumerate().find_map(from_ancestor).unwrap_or_else(|| path.to_owned())
}

/// A short name that is safe as part of a file's name on every system, and is not hidden.
pub(crate) fn file_stem(name: &str) -> String {
    let words =
        name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let stem: String =
        words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(60).collect();
    if stem.is_empty() { "case".to_owned() } else { portable_name(&stem) }
}

/// `stem`, `stem-2`, `stem-3` and so on, to pick a free name from.
pub(crate) fn numbered(stem: String) -> impl Iterator<Item = String> {
    (1..).map(move |copy| if copy == 1 { stem.clone() } else { format!("{stem}-{copy}") })
}

/// The name, with its middle left out if it comes near the 255 bytes that file systems allow. That
/// leaves room for what a compiler adds. Names that have the same stem still do afterwards.
pub(crate) fn shortened_name(name: &str) -> String {
    const LONGEST_STEM: usize = 210;
    const LONGEST_EXTENSION: usize = 12;
    let dot = name.rfind('.').filter(|dot| name.len() - dot <= LONGEST_EXTENSION);
    let (stem, extension) = name.split_at(dot.unwrap_or(name.len()));
    if stem.len() <= LONGEST_STEM {
        return name.to_owned();
    }
    let (start, end) = (clipped(stem, 140), &stem[clipped(stem, stem.len() - 56).len()..]);
    format!("{start}~{}~{end}{extension}", &fingerprint([stem])[..8])
}

/// The name, changed only as far as Windows requires. The same rules apply on every system, so
/// that a repository made on one can be checked out on the others.
pub(crate) fn portable_name(name: &str) -> String {
    let is_forbidden = |c: char| c.is_control() || "<>:\"/\\|?*".contains(c);
    let name = name.trim_start().trim_end_matches([' ', '.']).replace(is_forbidden, "_");
    let first = name.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let is_port =
        |port| first.strip_prefix(port).is_some_and(|n| matches!(n.as_bytes(), [b'0'..=b'9']));
    let is_device =
        ["con", "prn", "aux", "nul"].contains(&&*first) || is_port("com") || is_port("lpt");
    if is_device || first.is_empty() { format!("_{name}") } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_that_windows_forbids_are_changed() {
        let names = ["a:b?", "CON", "aux.1", "com1", "com10", "x. ", "s2.1-01", ".."];
        let changed = ["a_b_", "_CON", "_aux.1", "_com1", "com10", "x", "s2.1-01", "_"];
        assert_eq!(names.map(portable_name), changed);
    }
}

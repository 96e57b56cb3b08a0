//! Sets of paths in which each stands for all that lies below it too.

use std::collections::{BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirEntry};
use std::ops::Bound::{Included, Unbounded};
use std::path::{Path, PathBuf};

use crate::files::{absolute, folder_of};
use crate::sys;

/// Its paths have their links resolved. They are kept as text, which compares many times faster than
/// paths do, as a set may hold every test of a package.
#[derive(Clone, Debug, Default)]
pub(super) struct PathSet(BTreeSet<OsString>);

impl PathSet {
    /// A path that does not exist yet is resolved as far as it does.
    pub fn resolving(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        // Thousands of tests may share a folder, which is then resolved only once.
        let mut folders = HashMap::new();
        let resolve = |path: PathBuf| match path.file_name().filter(|_| !path.is_symlink()) {
            Some(name) => {
                let folder = folders.entry(folder_of(&path).as_os_str().to_owned());
                folder.or_insert_with_key(|it| resolve_existing_part(it.as_ref())).join(name)
            }
            None => resolve_existing_part(&path),
        };
        Self(paths.into_iter().map(resolve).map(OsString::from).collect())
    }

    pub fn extend(&mut self, resolved: impl IntoIterator<Item = impl Into<OsString>>) {
        self.0.extend(resolved.into_iter().map(Into::into));
    }

    pub fn iter(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(Path::new)
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.0.contains(path.as_os_str())
    }

    /// Whether the path is one of these, or lies below one.
    pub fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|ancestor| self.contains(ancestor))
    }

    /// Whether the folder is one of these, or has one below it.
    pub fn reaches_into(&self, folder: &Path) -> bool {
        self.contains(folder) || self.below(folder).next().is_some()
    }

    /// The way from the folder to each of these that lies below it.
    fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        // The separator at the end keeps `tests-old` from coming between `tests` and `tests/1.in`.
        let later = self.0.range::<OsStr, _>((Included(folder.join("").as_os_str()), Unbounded));
        later.map_while(move |path| Path::new(path).strip_prefix(folder).ok())
    }

    /// Paths that together stand for all of `path` but those of this set that lie at or below it.
    ///
    /// A sandbox can only allow, so a folder that holds one of these gives way to its other entries. A
    /// link among those is left out, as what it leads to is allowed or not by its own place.
    pub fn cut_from(&self, path: PathBuf) -> Vec<PathBuf> {
        let (mut kept, mut waiting) = (Vec::new(), vec![path]);
        while let Some(path) = waiting.pop() {
            if !self.reaches_into(&path) {
                kept.push(path);
            } else if self.contains(&path) {
                continue;
            } else if let Ok(entries) = fs::read_dir(&path) {
                let is_link = |entry: &DirEntry| entry.file_type().is_ok_and(|it| it.is_symlink());
                waiting.extend(entries.flatten().filter(|it| !is_link(it)).map(|it| it.path()));
            } else {
                // `/home` often cannot be listed, though the way through it is known.
                let names =
                    BTreeSet::from_iter(self.below(&path).filter_map(|it| it.iter().next()));
                waiting.extend(names.into_iter().map(|name| path.join(name)));
            }
        }
        kept
    }
}

fn resolve_existing_part(path: &Path) -> PathBuf {
    let whole = absolute(path);
    let resolve = |part: &Path| {
        let (resolved, rest) = (sys::resolve(part).ok()?, whole.strip_prefix(part).ok()?);
        Some(resolved.iter().chain(rest).collect())
    };
    whole.ancestors().find_map(resolve).unwrap_or(whole)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_with_a_hole_gives_way_to_its_other_entries() {
        let temporary = sys::temporary_folder().unwrap();
        let root = sys::resolve(temporary.path()).unwrap();
        for folder in ["a/tests", "a/tests-old", "a/lib", "b/c"] {
            std::fs::create_dir_all(root.join(folder)).unwrap();
        }
        let holes =
            PathSet::resolving(["a/tests", "a-b", "b/../a/absent/x"].map(|name| root.join(name)));
        // A resolved path has the system's own separators.
        let resolved = |name: &str| PathBuf::from_iter(root.iter().chain(Path::new(name)));
        let kept = |name: &str| BTreeSet::from_iter(holes.cut_from(resolved(name)));
        assert_eq!(kept(""), ["a/lib", "a/tests-old", "b"].map(|name| root.join(name)).into());
        assert_eq!(kept("a/tests"), [].into());
        assert!(holes.covers(&resolved("a/tests/1.ans")));
        assert!(!holes.covers(&resolved("a/tests-old")));
    }
}

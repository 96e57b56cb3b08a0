//! Sets of paths in which each stands for all that lies below it too.

use std::collections::{BTreeSet, HashMap};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use crate::files::{absolute, folder_of};
use crate::sys;

/// Each path with its links resolved. One that does not exist yet is resolved as far as it does.
pub(super) fn resolve_all(paths: impl IntoIterator<Item = PathBuf>) -> BTreeSet<PathBuf> {
    // Thousands of tests may share a folder, which is then resolved only once.
    let mut folders = HashMap::new();
    let resolve = |path: PathBuf| match path.file_name().filter(|_| !path.is_symlink()) {
        Some(name) => {
            let folder = folders.entry(folder_of(&path).to_owned());
            folder.or_insert_with_key(|folder| resolve_existing_part(folder)).join(name)
        }
        None => resolve_existing_part(&path),
    };
    paths.into_iter().map(resolve).collect()
}

fn resolve_existing_part(path: &Path) -> PathBuf {
    let whole = absolute(path);
    let resolve = |part: &Path| {
        let (resolved, rest) = (sys::resolve(part).ok()?, whole.strip_prefix(part).ok()?);
        Some(resolved.iter().chain(rest).collect())
    };
    whole.ancestors().find_map(resolve).unwrap_or(whole)
}

pub(super) fn is_within(path: &Path, set: &BTreeSet<PathBuf>) -> bool {
    path.ancestors().any(|ancestor| set.contains(ancestor))
}

/// Paths that together stand for all of `path` but the `holes` that lie at or below it.
///
/// A sandbox can only allow, so a folder that has a hole gives way to its other entries. A link
/// among those is left out, as what it leads to is allowed or not by its own place.
pub(super) fn without(path: PathBuf, holes: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let (mut kept, mut waiting) = (Vec::new(), vec![path]);
    while let Some(path) = waiting.pop() {
        let later = holes.range::<Path, _>((Bound::Included(&*path), Bound::Unbounded));
        let below = later.map_while(|hole| hole.strip_prefix(&path).ok());
        match below.clone().next() {
            None => kept.push(path),
            Some(rest) if rest.as_os_str().is_empty() => {}
            Some(_) => match std::fs::read_dir(&path) {
                Ok(entries) => {
                    let is_link =
                        |it: &std::fs::DirEntry| it.file_type().is_ok_and(|it| it.is_symlink());
                    waiting.extend(entries.flatten().filter(|it| !is_link(it)).map(|it| it.path()));
                }
                // `/home` often cannot be listed, though the way through it is known.
                Err(_) => {
                    let names = BTreeSet::from_iter(below.filter_map(|rest| rest.iter().next()));
                    waiting.extend(names.into_iter().map(|name| path.join(name)));
                }
            },
        }
    }
    kept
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
        let holes = resolve_all(["a/tests", "b/../a/absent/x"].map(|name| root.join(name)));
        let kept = |name: &str| {
            BTreeSet::from_iter(without(root.iter().chain(Path::new(name)).collect(), &holes))
        };
        assert_eq!(kept(""), ["a/lib", "a/tests-old", "b"].map(|name| root.join(name)).into());
        assert_eq!(kept("a/tests"), [].into());
        assert!(is_within(&root.join("a/tests/1.ans"), &holes));
        assert!(!is_within(&root.join("a/tests-old"), &holes));
    }
}

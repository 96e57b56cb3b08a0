//! Holds what a program has left in its folder against what its case expects.

use std::path::{Path, PathBuf};

use super::files::{Contrast, exact_contrast, text_in};
use super::{FaultKind, FileFault, Requirements, Stream};
use crate::files::{Node, name_of};
use crate::model::{Execution, LineEnds};
use crate::text::SharedBytes;

impl Requirements {
    /// In the order of their paths.
    pub fn file_faults(&self, execution: &Execution) -> Vec<FileFault> {
        let (Some(wanted), Some(folder)) = (&self.files, &execution.folder) else {
            return Vec::new();
        };
        let (before, after) = (&folder.before, &folder.after);
        let mut faults = Vec::new();
        let mut add = |path: &PathBuf, kind, contrast| {
            let expected = wanted.expected.as_ref().and_then(|tree| tree.get(path));
            let node = after.get(path).or(expected).or(before.get(path));
            let is_folder = node.is_some_and(Node::is_folder);
            faults.push(FileFault { path: path.clone(), is_folder, kind, contrast })
        };
        for path in wanted.removed.listed().filter(|path| after.get(path).is_some()) {
            add(path, FaultKind::Kept, None);
        }
        let Some(expected) = &wanted.expected else { return faults };
        let is_compared =
            |(path, node): &(&PathBuf, &Node)| !wanted.ignored.cover(path, node.is_folder());
        for (path, node) in expected.iter().filter(is_compared) {
            match after.get(path) {
                None => add(path, FaultKind::Missing, exact_contrast(path, Some(node), None)),
                Some(found) => {
                    if let Some(contrast) = self.contrast(path, node, found, execution) {
                        add(path, FaultKind::Differs, Some(contrast));
                    }
                }
            }
        }
        let is_unlisted =
            |entry: &(&PathBuf, &Node)| expected.get(entry.0).is_none() && is_compared(entry);
        for (path, found) in after.iter().filter(is_unlisted) {
            match before.get(path) {
                Some(old) if old.is_same(found) => {}
                Some(old) => {
                    add(path, FaultKind::Changed, exact_contrast(path, Some(old), Some(found)))
                }
                // A new folder is judged by what it holds, if it holds anything.
                None if found.is_folder() && !after.is_empty_folder(path) => {}
                None => add(path, FaultKind::Added, exact_contrast(path, None, Some(found))),
            }
        }
        // In reverse, what a folder held comes before the folder. Naming one of those says enough.
        let mut last_named: Option<&PathBuf> = None;
        for (path, old) in before.iter().rev().filter(is_unlisted) {
            let is_explained = last_named.is_some_and(|named| named.starts_with(path));
            if after.get(path).is_none() && !wanted.removed.allow(path) && !is_explained {
                add(path, FaultKind::Removed, exact_contrast(path, Some(old), None));
                last_named = Some(path);
            }
        }
        faults.sort_by(|a, b| a.path.cmp(&b.path));
        faults
    }

    /// Texts are compared as the output is, and all else exactly.
    fn contrast(
        &self,
        path: &Path,
        expected: &Node,
        found: &Node,
        execution: &Execution,
    ) -> Option<Contrast> {
        let (Some(old), Some(new)) = (self.text_of(expected), self.text_of(found)) else {
            let differs = !expected.is_same(found);
            return differs.then(|| exact_contrast(path, Some(expected), Some(found)))?;
        };
        let old = self.settings.line_ends().apply(&old);
        self.difference(Stream::File(name_of(path)), &old, &new, execution).map(Contrast::Lines)
    }

    /// A text file's content, without a BOM that does not count.
    pub fn text_of(&self, node: &Node) -> Option<SharedBytes> {
        let text = text_in(node)?.clone();
        Some(if self.settings.line_ends() == LineEnds::KeptWithBom {
            text
        } else {
            text.without_bom()
        })
    }
}

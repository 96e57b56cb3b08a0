//! Holds what a program has left in its folder against what its case expects.

use std::path::{Path, PathBuf};

use super::{Difference, Requirements, Stream};
use crate::files::{Globs, Node, Tree, name_of};
use crate::model::{Compare, Execution, LineEnds, Settings};
use crate::text::{SharedBytes, counted, quoted};

#[derive(Clone, Debug)]
pub(crate) struct FileRequirements {
    /// If there are any, every other change is a fault too.
    pub expected: Option<Tree>,
    pub removed: Vec<PathBuf>,
    pub ignored: Globs,
}

impl FileRequirements {
    /// Whether the verdict depends on what lies at this path.
    pub fn concern(&self, path: &Path) -> bool {
        self.removed.iter().any(|removed| removed.starts_with(path))
            || (self.expected.is_some() && !self.ignored.cover(path))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FaultKind {
    /// It is expected, and is not there.
    Missing,
    /// It is expected, with other content.
    Differs,
    /// It is expected to be gone.
    Kept,
    Added,
    Changed,
    Removed,
}

impl FaultKind {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::Differs => "differs",
            Self::Kept => "kept",
            Self::Added => "added",
            Self::Changed => "changed",
            Self::Removed => "removed",
        }
    }
}

#[derive(Debug)]
pub(crate) struct FileFault {
    pub path: PathBuf,
    pub kind: FaultKind,
    pub(super) contrast: Option<Contrast>,
}

/// How what lies at a path differs from what should.
#[derive(Debug)]
pub(super) enum Contrast {
    Lines(Difference),
    Words(String),
}

impl FileFault {
    pub(super) fn headline(&self) -> String {
        let what = match self.kind {
            FaultKind::Missing => "is missing",
            FaultKind::Differs => "is not as expected",
            FaultKind::Kept => "was not removed",
            FaultKind::Added => "was added",
            FaultKind::Changed => "was changed",
            FaultKind::Removed => "was removed",
        };
        format!("the file {} {what}", quoted(name_of(&self.path)))
    }
}

pub(crate) fn is_binary(content: &[u8]) -> bool {
    content.contains(&0) || str::from_utf8(content).is_err()
}

impl Requirements {
    /// In the order of their paths.
    pub fn file_faults(&self, execution: &Execution) -> Vec<FileFault> {
        let (Some(wanted), Some(folder)) = (&self.files, &execution.folder) else {
            return Vec::new();
        };
        let (before, after) = (&folder.before, &folder.after);
        let mut faults = Vec::new();
        let mut add = |path: &PathBuf, kind, contrast| {
            faults.push(FileFault { path: path.clone(), kind, contrast })
        };
        for path in wanted.removed.iter().filter(|path| after.get(path).is_some()) {
            add(path, FaultKind::Kept, None);
        }
        let Some(expected) = &wanted.expected else { return faults };
        for (path, node) in expected.iter().filter(|(path, _)| !wanted.ignored.cover(path)) {
            match after.get(path) {
                None => add(path, FaultKind::Missing, exact_contrast(path, Some(node), None)),
                Some(found) => {
                    if let Some(contrast) = self.contrast(path, node, found, execution) {
                        add(path, FaultKind::Differs, Some(contrast));
                    }
                }
            }
        }
        let is_unlisted = |(path, node): &(&PathBuf, &Node)| {
            !node.is_folder() && expected.get(path).is_none() && !wanted.ignored.cover(path)
        };
        for (path, found) in after.iter().filter(is_unlisted) {
            match before.get(path) {
                Some(old) if old.is_same(found) => {}
                Some(old) => {
                    add(path, FaultKind::Changed, exact_contrast(path, Some(old), Some(found)))
                }
                None => add(path, FaultKind::Added, exact_contrast(path, None, Some(found))),
            }
        }
        for (path, old) in before.iter().filter(is_unlisted) {
            let is_listed = wanted.removed.iter().any(|removed| path.starts_with(removed));
            match after.get(path) {
                None if !is_listed => {
                    add(path, FaultKind::Removed, exact_contrast(path, Some(old), None))
                }
                Some(Node::Folder) => add(
                    path,
                    FaultKind::Changed,
                    exact_contrast(path, Some(old), Some(&Node::Folder)),
                ),
                _ => {}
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
        if expected.is_same(found) {
            return None;
        }
        let (Some(old), Some(new)) = (self.text_of(expected), self.text_of(found)) else {
            return exact_contrast(path, Some(expected), Some(found));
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

fn text_in(node: &Node) -> Option<&SharedBytes> {
    match node {
        Node::File { content, .. } if !is_binary(content) => Some(content),
        _ => None,
    }
}

/// How two nodes that are not the same differ. `None` stands for nothing at all.
fn exact_contrast(path: &Path, old: Option<&Node>, new: Option<&Node>) -> Option<Contrast> {
    let nothing = SharedBytes::default();
    if let [Some(old), Some(new)] = [old, new].map(|node| node.map_or(Some(&nothing), text_in)) {
        let bytes = Settings { compare: Some(Compare::Bytes), ..Settings::default() };
        return Difference::between(Stream::File(name_of(path)), &bytes, Vec::new, old, new)
            .map(Contrast::Lines);
    }
    let (Some(old), Some(new)) = (old, new) else {
        return old.or(new).map(describe).map(Contrast::Words);
    };
    let mut words = format!("expected {}, got {}", describe(old), describe(new));
    if let (Node::File { content: old, .. }, Node::File { content: new, .. }) = (old, new) {
        let at = old.iter().zip(new.iter()).take_while(|(a, b)| a == b).count();
        let [old, new] = [old, new]
            .map(|it| it.get(at).map_or("the end".to_owned(), |byte| format!("0x{byte:02x}")));
        words += &format!("; the first difference is at offset {at}, with {new} in place of {old}");
    }
    Some(Contrast::Words(words))
}

fn describe(node: &Node) -> String {
    match node {
        Node::File { content, .. } if is_binary(content) => {
            format!("a binary file of {}", counted(content.len(), "byte"))
        }
        Node::File { content, .. } => format!("a text of {}", counted(content.len(), "byte")),
        Node::Folder => "a folder".to_owned(),
        Node::Link(target) => format!("a link to {}", quoted(name_of(target))),
        Node::Special => "a pipe, a socket or a device".to_owned(),
    }
}

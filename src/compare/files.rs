//! What a case expects of the files in its folder, and the ways in which they can be wrong.

use std::path::{Path, PathBuf};

use super::{Difference, Stream};
use crate::files::{IgnoreRules, Node, Tree, name_of};
use crate::model::{Compare, Removals, Settings};
use crate::text::{SharedBytes, counted, quoted};

#[derive(Clone, Debug)]
pub(crate) struct FileRequirements {
    /// If there are any, every other change is a fault too.
    pub expected: Option<Tree>,
    pub removed: Removals,
    pub ignored: IgnoreRules,
}

impl FileRequirements {
    /// Whether the verdict depends on what lies at this path.
    pub fn concern(&self, path: &Path, is_folder: bool) -> bool {
        self.removed.reach_into(path)
            || (self.expected.is_some() && !self.ignored.cover(path, is_folder))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FaultKind {
    /// The file is expected, and is not there.
    Missing,
    /// The file is expected, with other content.
    Differs,
    /// The file is expected to be gone.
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
    /// A folder lies at the path, or else is missing from it.
    pub(super) is_folder: bool,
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
    pub(super) fn difference(&self) -> Option<&Difference> {
        if let Some(Contrast::Lines(difference)) = &self.contrast { Some(difference) } else { None }
    }

    pub(super) fn headline(&self) -> String {
        let what = match self.kind {
            FaultKind::Missing => "is missing",
            FaultKind::Differs => "is not as expected",
            FaultKind::Kept => "was not removed",
            FaultKind::Added => "was added",
            FaultKind::Changed => "was changed",
            FaultKind::Removed => "was removed",
        };
        let noun = if self.is_folder { "folder" } else { "file" };
        format!("the {noun} {} {what}", quoted(name_of(&self.path)))
    }
}

pub(crate) fn is_binary(content: &[u8]) -> bool {
    content.contains(&0) || str::from_utf8(content).is_err()
}

pub(super) fn text_in(node: &Node) -> Option<&SharedBytes> {
    match node {
        Node::File { content, .. } if !is_binary(content) => Some(content),
        _ => None,
    }
}

/// How two nodes that are not the same differ. `None` stands for nothing at all.
pub(super) fn exact_contrast(
    path: &Path,
    old: Option<&Node>,
    new: Option<&Node>,
) -> Option<Contrast> {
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
        let [old, new] = [old, new].map(|bytes| {
            bytes.get(at).map_or("the end".to_owned(), |byte| format!("0x{byte:02x}"))
        });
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

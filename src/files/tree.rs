//! The contents of a folder, held in memory.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::Bound;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::write::is_draft;
use super::{SIZE_LIMIT, folder_of, name_of};
use crate::sys;
use crate::text::{SharedBytes, quoted};

const MOST_ENTRIES: usize = 100_000;

/// A file of this name only keeps an empty folder in Git, and is never part of a tree.
pub(crate) const KEEP_FILE: &str = ".keep";

#[derive(Clone, Debug)]
pub(crate) enum Node {
    File {
        content: SharedBytes,
        is_executable: bool,
    },
    Folder,
    /// A symbolic link, which is never followed.
    Link(PathBuf),
    /// Something that cannot be opened safely, such as a pipe.
    Special,
}

impl Node {
    pub fn file(content: SharedBytes) -> Self {
        Self::File { content, is_executable: false }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder)
    }

    /// Only contents count, as a checkout on Windows has no run bits.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File { content: a, .. }, Self::File { content: b, .. }) => **a == **b,
            (Self::Link(a), Self::Link(b)) => a == b,
            (Self::Folder, Self::Folder) => true,
            _ => false,
        }
    }

    /// Makes this at a path where there is nothing yet. A folder may be there already.
    pub fn create(&self, path: &Path) -> io::Result<()> {
        match self {
            Self::File { content, is_executable } => {
                File::create_new(path)?.write_all(content)?;
                if *is_executable { sys::make_executable(path) } else { Ok(()) }
            }
            Self::Folder => fs::create_dir_all(path),
            Self::Link(target) => sys::symbolic_link(target, path),
            Self::Special => Err(io::ErrorKind::Unsupported.into()),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum TreeError {
    #[error("there are more than 256 MiB or 100,000 files, which is the limit for a case's folder")]
    TooLarge,
    #[error("{}: {source}", quoted(name_of(path)))]
    Io { path: PathBuf, source: io::Error },
    #[error("{} is a link that leads out of the case's folder", quoted(name_of(.0)))]
    LeavingLink(PathBuf),
    #[error("{} is not a regular file", quoted(name_of(.0)))]
    Special(PathBuf),
    #[error("{} is given both as a file and as a folder", quoted(name_of(.0)))]
    FileAndFolder(PathBuf),
}

/// Each folder that holds a node is a node too, and comes before it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    nodes: BTreeMap<PathBuf, Node>,
    /// The folders that hold something which was not wanted when the tree was read.
    partly_read: HashSet<PathBuf>,
    bytes: u64,
}

impl Tree {
    pub fn get(&self, path: &Path) -> Option<&Node> {
        self.nodes.get(path)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&PathBuf, &Node)> {
        self.nodes.iter()
    }

    pub fn has_nodes_below(&self, folder: &Path) -> bool {
        let mut later = self.nodes.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        later.next().is_some_and(|(path, _)| path.starts_with(folder))
    }

    /// Whether a folder held nothing at all, not even what was left out of the tree.
    pub fn is_empty_folder(&self, folder: &Path) -> bool {
        !self.has_nodes_below(folder) && !self.partly_read.contains(folder)
    }

    /// A file takes the place of another of the same path.
    pub fn insert(&mut self, path: &Path, node: Node) -> Result<(), TreeError> {
        for folder in path.ancestors().skip(1).filter(|it| !it.as_os_str().is_empty()) {
            if !self.nodes.entry(folder.to_owned()).or_insert(Node::Folder).is_folder() {
                return Err(TreeError::FileAndFolder(folder.to_owned()));
            }
        }
        if self.get(path).is_some_and(|old| old.is_folder() != node.is_folder()) {
            return Err(TreeError::FileAndFolder(path.to_owned()));
        }
        self.put(path.to_owned(), node)
    }

    fn put(&mut self, path: PathBuf, node: Node) -> Result<(), TreeError> {
        if let Node::File { content, .. } = &node {
            self.bytes += content.len() as u64;
        }
        self.nodes.insert(path, node);
        if self.bytes > SIZE_LIMIT || self.nodes.len() > MOST_ENTRIES {
            Err(TreeError::TooLarge)
        } else {
            Ok(())
        }
    }

    /// All that a folder holds, as far as it is wanted. `is_wanted` is given a path, and whether that
    /// is a folder. A folder that is not wanted is not entered.
    pub fn read(folder: &Path, is_wanted: impl Fn(&Path, bool) -> bool) -> Result<Self, TreeError> {
        let inner = |path: &Path| path.strip_prefix(folder).unwrap_or(path).to_owned();
        let mut partly_read = HashSet::new();
        let is_taken = |entry: &walkdir::DirEntry| {
            if entry.file_name() == KEEP_FILE {
                return false;
            }
            let path = inner(entry.path());
            let is_taken = is_wanted(&path, entry.file_type().is_dir());
            if !is_taken {
                partly_read.extend(path.parent().map(Path::to_owned));
            }
            is_taken
        };
        let mut tree = Self::default();
        for entry in WalkDir::new(folder).min_depth(1).into_iter().filter_entry(is_taken) {
            let entry = entry.map_err(|error| {
                let path = inner(error.path().unwrap_or(folder));
                TreeError::Io {
                    path,
                    source: error.into_io_error().unwrap_or(io::ErrorKind::Other.into()),
                }
            })?;
            let (path, kind) = (inner(entry.path()), entry.file_type());
            let node = if kind.is_dir() {
                Node::Folder
            } else if kind.is_file() {
                tree.read_file(entry.path(), &path)?
            } else {
                fs::read_link(entry.path()).map_or(Node::Special, Node::Link)
            };
            tree.put(path, node)?;
        }
        Ok(Self { partly_read, ..tree })
    }

    /// A folder that the user keeps in the project.
    pub fn read_stored(folder: &Path) -> Result<Self, TreeError> {
        Self::read(folder, |path, _| !is_left_out_of_stored(path))
    }

    /// This tree with a new node, or with none, at each of these paths.
    pub fn with(&self, changed: &BTreeMap<PathBuf, Option<Node>>) -> Result<Self, TreeError> {
        let kept = self.iter().filter(|(path, _)| !changed.contains_key(*path));
        let new = changed.iter().filter_map(|(path, node)| Some((path, node.as_ref()?)));
        let mut tree = Self::default();
        for (path, node) in kept.chain(new).filter(|(path, _)| !path.as_os_str().is_empty()) {
            tree.insert(path, node.clone())?;
        }
        Ok(tree)
    }

    /// Adds a file, or all that a folder holds, under a path. It refuses what cannot be copied safely.
    pub fn insert_from(
        &mut self,
        path: &Path,
        source: &Path,
        is_folder: bool,
    ) -> Result<(), TreeError> {
        if !is_folder {
            return self.insert(path, self.read_file(source, path)?);
        }
        if !path.as_os_str().is_empty() {
            self.insert(path, Node::Folder)?;
        }
        for (inner, node) in Self::read_stored(source)?.nodes {
            match &node {
                Node::Link(target) if !stays_inside(&inner, target) => {
                    return Err(TreeError::LeavingLink(inner));
                }
                Node::Special => return Err(TreeError::Special(inner)),
                _ => self.insert(&path.join(inner), node)?,
            }
        }
        Ok(())
    }

    fn read_file(&self, source: &Path, path: &Path) -> Result<Node, TreeError> {
        let failed = |source| TreeError::Io { path: path.to_owned(), source };
        let file = File::open(source).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        if self.bytes + metadata.len() > SIZE_LIMIT {
            return Err(TreeError::TooLarge);
        }
        let mut content = Vec::with_capacity(metadata.len() as usize);
        file.take(metadata.len()).read_to_end(&mut content).map_err(failed)?;
        Ok(Node::File { content: content.into(), is_executable: sys::has_run_bit(&metadata) })
    }
}

/// Whether a file in a folder of the project is there for Git's sake, or is a draft that a kill has left.
pub(crate) fn is_left_out_of_stored(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name == KEEP_FILE || is_draft(name))
}

/// Whether a link stays within its tree, wherever that is copied to. `..` is allowed only at the start
/// of its target, as after another link it could lead anywhere.
pub(crate) fn stays_inside(link: &Path, target: &Path) -> bool {
    let parts = || target.components().filter(|part| *part != Component::CurDir);
    let climb = parts().take_while(|part| *part == Component::ParentDir).count();
    let depth = folder_of(link).components().filter(|part| *part != Component::CurDir).count();
    climb <= depth && parts().skip(climb).all(|part| matches!(part, Component::Normal(_)))
}

/// Reads a path within a case's folder, by the same rules on every system. `.` gives the empty path.
pub(crate) fn inner_path(name: &str) -> Result<PathBuf, String> {
    let parts = || name.split(['/', '\\']).filter(|part| !["", "."].contains(part));
    // Windows drops the spaces and dots at the end of a name, and takes `C:` for a root.
    let leaves =
        |part: &str| part.trim_matches(['.', ' ']).is_empty() || part.chars().nth(1) == Some(':');
    if name.starts_with(['/', '\\']) || parts().any(leaves) {
        Err(format!("{} leads out of the case's folder", quoted(name)))
    } else if name.contains(['\\', '\0']) {
        Err(format!("{} is not a path; write `/` between folders", quoted(name)))
    } else {
        Ok(parts().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_and_no_link_leaves_the_folder() {
        for name in ["..", "a/../../b", "/a", "\\a", "C:a", "a/C:/b", "a/.. /b", "a\\b"] {
            assert!(inner_path(name).is_err(), "{name}");
        }
        assert_eq!(inner_path("./a//b..c/").unwrap(), Path::new("a/b..c"));
        for (link, target, wanted) in [
            ("a", "b/c", true),
            ("d/a", "../b", true),
            ("a", "../b", false),
            ("d/a", "../../b", false),
            ("a", "other-link/..", false),
            ("a", "/b", false),
        ] {
            assert_eq!(stays_inside(link.as_ref(), target.as_ref()), wanted, "{link} {target}");
        }
    }
}

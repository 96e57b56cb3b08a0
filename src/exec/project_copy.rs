//! What a program finds in a case's folder that stands in for its project's.
//!
//! Nothing there leads to an original, so no write can reach one. Each case gets copies of its own of
//! the small things. The large ones are copied once for the whole run, and each case gets links to those.

use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

use super::Access;
use crate::files::{Node, Tree, entries_of, has_extension, name_of};
use crate::sys::{self, TemporaryFolder, temporary_folder};

const FOR_EACH_CASE: Size = Size { files: 200, bytes: 16 << 20 };
const FOR_THE_RUN: Size = Size { files: 20_000, bytes: 1 << 30 };

#[derive(Debug)]
pub(crate) struct ProjectCopy {
    pub(super) tree: Tree,
    /// The names of the project's entries that were too large to copy.
    pub(super) left_out: Vec<String>,
    large_files: TemporaryFolder,
}

#[derive(Clone, Copy, Default)]
struct Size {
    files: usize,
    bytes: u64,
}

impl Size {
    /// Takes that much from what is left, if there is room for it.
    fn take(&mut self, wanted: Self) -> bool {
        let has_room = wanted.files <= self.files && wanted.bytes <= self.bytes;
        if has_room {
            *self = Self { files: self.files - wanted.files, bytes: self.bytes - wanted.bytes };
        }
        has_room
    }
}

/// A file at the top of the project, or a folder there with all that it holds.
struct Entry {
    path: PathBuf,
    /// The entry itself comes first. The list ends early if it is too long to be copied.
    parts: Vec<walkdir::DirEntry>,
    size: Size,
}

impl Entry {
    fn at(path: PathBuf, access: Option<&Access>) -> Self {
        // A link must not bring a confined program what it could not read itself.
        let is_readable =
            |path: &Path| access.is_none_or(|it| !path.is_symlink() || it.can_read(path));
        let is_wanted = |part: &walkdir::DirEntry| {
            let is_data = part.file_type().is_file()
                || (part.path().is_dir() && !is_made_by_a_tool(part.path()));
            is_data && is_readable(part.path())
        };
        let walk = WalkDir::new(&path).follow_links(true).into_iter().filter_entry(is_wanted);
        let parts = Vec::from_iter(walk.flatten().take(FOR_THE_RUN.files + 1));
        let files = parts.iter().flat_map(walkdir::DirEntry::metadata).filter(|it| it.is_file());
        let size = Size { files: parts.len(), bytes: files.map(|file| file.len()).sum() };
        Self { path, parts, size }
    }

    fn is_test(&self) -> bool {
        has_extension(&self.path, &["toml", "in", "out", "ans"]) && !sys::is_executable(&self.path)
    }
}

/// Git's folder, a cache such as Cargo's `target`, and a virtual environment are large, and hold no data.
fn is_made_by_a_tool(folder: &Path) -> bool {
    folder.ends_with(".git")
        || ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(|it| folder.join(it).exists())
}

impl ProjectCopy {
    /// `scenarios` is a folder that no case needs a copy of its own of, however small it is.
    pub fn of(project: &Path, scenarios: &Path, access: Option<&Access>) -> io::Result<Self> {
        let mut entries =
            Vec::from_iter(entries_of(project).into_iter().map(|path| Entry::at(path, access)));
        entries.retain(|entry| !entry.parts.is_empty());
        // There may be thousands of tests, and they must not use up the copies.
        entries.sort_by_cached_key(|it| (it.is_test(), it.size.bytes, it.path.clone()));
        let (mut tree, mut left_out) = (Tree::default(), Vec::new());
        let large_files = temporary_folder()?;
        let (mut room_in_case, mut room_in_run) = (FOR_EACH_CASE, FOR_THE_RUN);
        let inner = |path: &Path| path.strip_prefix(project).unwrap_or(path).to_owned();
        for Entry { path, parts, size } in entries {
            let name = inner(&path);
            let nodes: Vec<(PathBuf, Node)> = if name != scenarios && room_in_case.take(size) {
                parts
                    .iter()
                    .filter_map(|part| Some((inner(part.path()), node_for(part)?)))
                    .collect()
            } else if room_in_run.take(size) {
                copy_read_only(&parts, |path| large_files.path().join(inner(path)))?;
                vec![(name.clone(), Node::Link(large_files.path().join(name)))]
            } else {
                left_out.push(name_of(&name));
                continue;
            };
            for (path, node) in nodes {
                tree.insert(&path, node).map_err(io::Error::other)?;
            }
        }
        Ok(Self { tree, left_out, large_files })
    }

    pub(super) fn folder(&self) -> &Path {
        self.large_files.path()
    }
}

/// `None` for a file that has gone or is forbidden, which the program could not have used either.
fn node_for(part: &walkdir::DirEntry) -> Option<Node> {
    if part.file_type().is_dir() {
        return Some(Node::Folder);
    }
    let content = fs::read(part.path()).ok()?.into();
    Some(Node::File { content, is_executable: sys::is_executable(part.path()) })
}

/// The cases share these copies, so none may leave anything in them for the next.
fn copy_read_only(
    parts: &[walkdir::DirEntry],
    copy_of: impl Fn(&Path) -> PathBuf,
) -> io::Result<()> {
    let mut copies = Vec::new();
    for part in parts {
        let copy = copy_of(part.path());
        if part.file_type().is_dir() {
            fs::create_dir_all(&copy)?;
        } else if fs::File::open(part.path()).is_ok() {
            fs::copy(part.path(), &copy)?;
        } else {
            continue;
        }
        copies.push(copy);
    }
    copies.iter().try_for_each(|copy| sys::discourage_writing(copy))
}

//! The temporary folder that a case's files are copied into, and that is looked at afterwards.
//!
//! Making and deleting files is most of what a quick case costs. So the next case takes the folder over,
//! and writes over the files whose names it shares.

use std::collections::HashMap;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use crate::files::{Node, Tree, entries_of, has_extension};
use crate::model::ContestFiles;
use crate::sys::{self, TemporaryFolder, temporary_folder};

pub(crate) struct CaseFolder {
    _outer: TemporaryFolder,
    /// With links resolved, as a program that runs there finds it.
    pub root: PathBuf,
    /// All that casebook has put there.
    pub files: Arc<Tree>,
    /// Where programs start. It lies within the folder.
    pub cwd: PathBuf,
    /// Those that each path had when it was made. The root's path is empty.
    permissions: HashMap<PathBuf, Permissions>,
    uses: u64,
}

impl CaseFolder {
    /// A folder that holds these files and nothing else. `used` is one whose case has ended.
    pub fn new(files: &Arc<Tree>, cwd: &Path, used: Option<Self>) -> io::Result<Self> {
        let mut folder = match used.map(|used| used.cleared_for(files)) {
            Some(Ok(folder)) => folder,
            _ => Self::empty()?,
        };
        for (inner, node) in files.iter() {
            if !folder.permissions.contains_key(inner) {
                let path = folder.root.join(inner);
                match node {
                    // Only the files of a project are linked from outside the folder.
                    Node::Link(original) if original.is_absolute() => {
                        sys::link(original, &path).or_else(|_| copy_tree(original, &path))?;
                    }
                    node => node.create(&path)?,
                }
                folder.permissions.insert(inner.clone(), path.symlink_metadata()?.permissions());
            }
        }
        Ok(Self {
            cwd: folder.root.iter().chain(cwd).collect(),
            files: Arc::clone(files),
            ..folder
        })
    }

    fn empty() -> io::Result<Self> {
        let outer = temporary_folder()?;
        let root = sys::resolve(outer.path())?.join("0");
        fs::create_dir(&root)?;
        let permissions = [(PathBuf::new(), root.metadata()?.permissions())].into();
        Ok(Self {
            _outer: outer,
            cwd: root.clone(),
            root,
            files: Arc::default(),
            permissions,
            uses: 0,
        })
    }

    /// Leaves only what is among the new files, with its new content. The folder gets a new name, so that
    /// nothing which a program has cached by its paths can apply again.
    fn cleared_for(mut self, files: &Tree) -> io::Result<Self> {
        self.uses += 1;
        let root = self.root.with_file_name(self.uses.to_string());
        fs::rename(std::mem::replace(&mut self.root, root), &self.root)?;
        let old = std::mem::take(&mut self.permissions);
        if !self.keep("".as_ref(), &Node::Folder, files, &old)? {
            return Err(io::Error::other("a program has changed the folder itself"));
        }
        Ok(self)
    }

    /// Makes what lies at a path into the new node, if that can then not be told from a fresh one.
    fn keep(
        &mut self,
        inner: &Path,
        new: &Node,
        files: &Tree,
        old: &HashMap<PathBuf, Permissions>,
    ) -> io::Result<bool> {
        let path = self.root.iter().chain(inner).collect::<PathBuf>();
        let now = path.symlink_metadata()?;
        if old.get(inner) != Some(&now.permissions()) {
            return Ok(false);
        }
        match new {
            Node::File { content, is_executable: false }
                if now.is_file()
                    && !sys::has_run_bit(&now)
                    && !sys::has_other_hard_links(&path) =>
            {
                let mut file = File::options().write(true).open(&path)?;
                file.write_all(content)?;
                // Emptying it first would make some file systems write it to disk. An empty one must be dated.
                if now.len() > content.len() as u64 || content.is_empty() {
                    file.set_len(content.len() as u64)?;
                }
            }
            Node::Link(target) if fs::read_link(&path).is_ok_and(|found| found == *target) => {}
            Node::Folder if now.is_dir() => {
                for entry in fs::read_dir(&path)? {
                    let entry = entry?;
                    let below = inner.join(entry.file_name());
                    if !files
                        .get(&below)
                        .map_or(Ok(false), |new| self.keep(&below, new, files, old))?
                    {
                        fs::remove_file(entry.path())
                            .or_else(|_| fs::remove_dir_all(entry.path()))?;
                    }
                }
            }
            _ => return Ok(false),
        }
        self.permissions.insert(inner.to_owned(), now.permissions());
        Ok(true)
    }
}

/// Copies a file, or everything in a folder, over any files of the same names.
pub(super) fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        return fs::copy(from, to).map(drop);
    }
    for entry in WalkDir::new(from).follow_links(true) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        if entry.file_type().is_dir() {
            fs::create_dir_all(target)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}

/// What a program finds in its folder if that stands in for `home`. Files of the names that a case
/// reads and writes are left out.
///
/// Small files are copied, so that a program which writes to one cannot spoil the original. All else
/// is linked, which costs the same whatever its size.
pub(super) fn stand_in_for(home: &Path, streams: &ContestFiles) -> Tree {
    const MOST_COPIED_FILES: usize = 200;
    const MOST_COPIED_BYTES: u64 = 16 << 20;
    let size_of =
        |path: &Path| path.metadata().ok().filter(Metadata::is_file).map(|file| file.len());
    let is_test = |path: &Path| {
        has_extension(path, &["toml", "in", "out", "ans"]) && !sys::is_executable(path)
    };
    let mut paths = entries_of(home);
    // There may be thousands of tests, and they must not use up the copies.
    paths.sort_by_cached_key(|path| (is_test(path), size_of(path), path.clone()));
    let (mut tree, mut files_left, mut bytes_left) =
        (Tree::default(), MOST_COPIED_FILES, MOST_COPIED_BYTES);
    for path in paths {
        let name = PathBuf::from(path.file_name().unwrap_or_default());
        if streams.names().any(|stream| name.as_os_str().eq_ignore_ascii_case(stream)) {
            continue;
        }
        let node = match size_of(&path) {
            Some(size) if files_left > 0 && size <= bytes_left => {
                // The program could not have used a file that has gone or is forbidden, either.
                let Ok(content) = fs::read(&path) else { continue };
                files_left -= 1;
                bytes_left -= size;
                Node::File { content: content.into(), is_executable: sys::is_executable(&path) }
            }
            _ => Node::Link(path),
        };
        // A tree keeps what is past its limits, and those are for the files of scenarios.
        let _ = tree.insert(&name, node);
    }
    tree
}

//! The temporary folder that a case's files are copied into, and that is looked at afterwards.
//!
//! Making and deleting files is most of what a quick case costs. So the next case takes the folder over,
//! and writes over the files whose names it shares.

use std::collections::HashMap;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use crate::files::{Node, Tree};
use crate::model::CasePlace;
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
                    // Only the run's copies of a project's large files are linked from outside the folder.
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

    pub fn place(&self) -> CasePlace<'_> {
        CasePlace { root: &self.root, cwd: &self.cwd }
    }

    fn empty() -> io::Result<Self> {
        let outer = temporary_folder()?;
        let root = outer.path().join("0");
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
        let home = home_beside(&self.root);
        if home.exists() {
            sys::remove_folder(&home)?;
        }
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
                        sys::remove_entry(&entry.path())?;
                    }
                }
            }
            _ => return Ok(false),
        }
        self.permissions.insert(inner.to_owned(), now.permissions());
        Ok(true)
    }
}

/// The home of a confined program whose case's folder will be judged, and so must hold nothing else.
pub(super) fn home_beside(root: &Path) -> PathBuf {
    root.with_file_name("home")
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

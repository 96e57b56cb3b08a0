//! Changes several files and folders together, or none of them.
//!
//! All new content is first written to drafts. What is then left to do is little more than renaming,
//! and each step of that can be undone.

use std::collections::BTreeMap;
use std::fs::{self, Metadata, Permissions};
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::write::{Replacement, draft_in};
use super::{Node, name_from_here};
use crate::sys;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ChangeError {
    #[error("{} changed after it was loaded", name_from_here(.0))]
    Changed(PathBuf),
    #[error("{} has another hard link, which replacing it would cut off", name_from_here(.0))]
    HardLinked(PathBuf),
    #[error("cannot write {}: {}", name_from_here(.0), .1)]
    Io(PathBuf, io::Error),
    #[error("{cause}; and {} could not be put back as it was", name_from_here(path))]
    NotUndone { cause: Box<Self>, path: PathBuf },
}

struct Change {
    /// What must still lie at the path when it is changed.
    old: Option<Metadata>,
    new: Option<Node>,
}

/// A plan, by absolute paths that have no links in them. A folder can go only with all that it holds.
#[derive(Default)]
pub(crate) struct Changes(BTreeMap<PathBuf, Change>);

impl Changes {
    /// Plans for `new` to take the place of `old`. `None` stands for nothing at all.
    pub fn set(
        &mut self,
        path: &Path,
        old: Option<Metadata>,
        new: Option<Node>,
    ) -> Result<(), ChangeError> {
        let change = Change { old, new };
        if change.rewrites_file() && sys::has_other_hard_links(path) {
            return Err(ChangeError::HardLinked(path.to_owned()));
        }
        self.0.insert(path.to_owned(), change);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn deleted_files(&self) -> impl Iterator<Item = &Path> {
        let is_deleted = |change: &Change| {
            change.new.is_none() && change.old.as_ref().is_some_and(Metadata::is_file)
        };
        self.0.iter().filter(move |(_, change)| is_deleted(change)).map(|(path, _)| &**path)
    }

    /// What is planned at the path and below it.
    pub fn within<'c>(
        &'c self,
        top: &'c Path,
    ) -> impl Iterator<Item = (&'c Path, Option<&'c Node>)> {
        let later = self.0.range::<Path, _>((Bound::Included(top), Bound::Unbounded));
        let inside = later.take_while(move |(path, _)| path.starts_with(top));
        inside.map(|(path, change)| (&**path, change.new.as_ref()))
    }

    /// Writes the drafts. They are removed again if the result is dropped.
    pub fn stage(&self) -> Result<Staged, ChangeError> {
        let mut steps = Vec::new();
        let failed = |path: &Path, error| ChangeError::Io(path.to_owned(), error);
        // What a folder holds goes before the folder does.
        for (path, change) in self.0.iter().rev().filter(|(_, change)| !change.rewrites_file()) {
            let Some(old) = &change.old else { continue };
            let action = self.removal(path, old).map_err(|error| failed(path, error))?;
            steps.push(StagedChange { path: path.clone(), old: Some(old.clone()), action });
        }
        for (path, change) in &self.0 {
            let Some(new) = &change.new else { continue };
            let lasting = self.lasting_folder_above(path);
            let new_folders = path.ancestors().skip(1).take_while(|folder| *folder != lasting);
            for folder in Vec::from_iter(new_folders).into_iter().rev() {
                steps.push(StagedChange {
                    path: folder.to_owned(),
                    old: None,
                    action: Action::MakeFolder,
                });
            }
            let old = change.old.clone().filter(|_| change.rewrites_file());
            let action = match new {
                Node::File { content, .. } if old.is_some() => {
                    Replacement::prepare(path, content).map(Action::Replace)
                }
                Node::File { content, .. } => draft_in(lasting, content).map(Action::Create),
                Node::Folder => Ok(Action::MakeFolder),
                Node::Link(target) => Ok(Action::Link(target.clone())),
                Node::Special => Err(io::ErrorKind::Unsupported.into()),
            };
            steps.push(StagedChange {
                path: path.clone(),
                old,
                action: action.map_err(|error| failed(path, error))?,
            });
        }
        Ok(Staged(steps))
    }

    fn removal(&self, path: &Path, old: &Metadata) -> io::Result<Action> {
        if old.is_dir() {
            return Ok(Action::RemoveFolder(old.permissions()));
        }
        if old.is_file() {
            sys::check_writable(path)?;
        }
        draft_in(self.lasting_folder_above(path), b"").map(Action::MoveAside)
    }

    /// The nearest folder above the path that is there both before and after the changes.
    fn lasting_folder_above<'p>(&self, path: &'p Path) -> &'p Path {
        let is_changed = |folder: &Path| folder.ancestors().any(|part| self.0.contains_key(part));
        path.ancestors()
            .skip(1)
            .find(|folder| !is_changed(folder) && folder.is_dir())
            .unwrap_or(path)
    }
}

impl Change {
    fn rewrites_file(&self) -> bool {
        self.old.as_ref().is_some_and(Metadata::is_file)
            && matches!(self.new, Some(Node::File { .. }))
    }
}

/// Changes whose drafts are written.
#[derive(Default)]
pub(crate) struct Staged(Vec<StagedChange>);

struct StagedChange {
    path: PathBuf,
    old: Option<Metadata>,
    action: Action,
}

enum Action {
    /// The file takes the place of this draft, and so goes only once every step has been taken.
    MoveAside(TempPath),
    RemoveFolder(Permissions),
    /// Another step may have made the folder already.
    MakeFolder,
    Create(TempPath),
    Link(PathBuf),
    Replace(Replacement),
}

enum Undo {
    Nothing,
    MoveBack(TempPath),
    MakeFolder(Permissions),
    RemoveFolder,
    RemoveFile,
    Rewrite(Vec<u8>),
}

impl Staged {
    pub fn append(&mut self, mut later: Self) {
        self.0.append(&mut later.0);
    }

    /// Takes every step. If one fails, those before it are undone.
    pub fn commit(self) -> Result<(), ChangeError> {
        let _delay = sys::delay_exit();
        let mut taken: Vec<(PathBuf, Undo)> = Vec::new();
        for step in self.0 {
            let path = step.path.clone();
            match step.take() {
                Ok(undo) => taken.push((path, undo)),
                Err(mut error) => {
                    for (path, undo) in taken.into_iter().rev() {
                        if undo.perform(&path).is_err() {
                            error = ChangeError::NotUndone { cause: Box::new(error), path };
                        }
                    }
                    return Err(error);
                }
            }
        }
        Ok(())
    }
}

impl StagedChange {
    fn take(self) -> Result<Undo, ChangeError> {
        let Self { path, old, action } = self;
        // A folder's version changes with what it holds, and removing one fails unless it is empty.
        if let Some(old) = old.filter(|old| !old.is_dir())
            && !path
                .symlink_metadata()
                .is_ok_and(|now| sys::file_version(&now) == sys::file_version(&old))
        {
            return Err(ChangeError::Changed(path));
        }
        action.perform(&path).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => ChangeError::Changed(path),
            _ => ChangeError::Io(path, error),
        })
    }
}

impl Action {
    fn perform(self, path: &Path) -> io::Result<Undo> {
        match self {
            Self::MoveAside(draft) => fs::rename(path, &draft).map(|()| Undo::MoveBack(draft)),
            Self::RemoveFolder(permissions) => {
                fs::remove_dir(path).map(|()| Undo::MakeFolder(permissions))
            }
            Self::MakeFolder if path.is_dir() => Ok(Undo::Nothing),
            Self::MakeFolder => fs::create_dir(path).map(|()| Undo::RemoveFolder),
            Self::Create(draft) => {
                draft.persist_noclobber(path).map_err(|failure| failure.error)?;
                Ok(Undo::RemoveFile)
            }
            Self::Link(target) => sys::symbolic_link(&target, path).map(|()| Undo::RemoveFile),
            Self::Replace(replacement) => {
                let content = fs::read(path)?;
                replacement.commit().map(|()| Undo::Rewrite(content))
            }
        }
    }
}

impl Undo {
    fn perform(self, path: &Path) -> io::Result<()> {
        match self {
            Self::Nothing => Ok(()),
            // If the file cannot be moved back, it stays under the draft's name.
            Self::MoveBack(draft) => fs::rename(draft.keep()?, path),
            Self::MakeFolder(permissions) => {
                fs::create_dir(path).and_then(|()| fs::set_permissions(path, permissions))
            }
            Self::RemoveFolder => fs::remove_dir(path),
            Self::RemoveFile => fs::remove_file(path),
            Self::Rewrite(content) => Replacement::prepare(path, &content)?.commit(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::{Tree, name_of};

    fn listing(folder: &Path) -> Vec<String> {
        let line = |(path, node): (&PathBuf, &Node)| match node {
            Node::File { content, .. } => format!("{}={}", name_of(path), content.escape_ascii()),
            _ => format!("{}/", name_of(path)),
        };
        Tree::read(folder, |_, _| true).unwrap().iter().map(line).collect()
    }

    /// Each obstacle is a file that someone writes after the drafts are made, in the way of one step.
    #[test]
    fn either_every_step_is_taken_or_none() {
        for obstacle in [None, Some("d/e/new"), Some("d/e/gone"), Some("same"), Some("z")] {
            let folder = tempfile::tempdir().unwrap();
            let path = |name: &str| folder.path().join(name);
            fs::create_dir_all(path("d/e")).unwrap();
            ["d/e/gone", "file", "same"]
                .iter()
                .for_each(|name| fs::write(path(name), "old").unwrap());
            let mut changes = Changes::default();
            let file = || Some(Node::file("new".into()));
            for (name, new) in [
                ("d", file()),
                ("d/e", None),
                ("d/e/gone", None),
                ("file", Some(Node::Folder)),
                ("file/f/g", file()),
                ("same", file()),
                ("z", file()),
            ] {
                changes.set(&path(name), path(name).symlink_metadata().ok(), new).unwrap();
            }
            let staged = changes.stage().unwrap();
            let Some(obstacle) = obstacle else {
                staged.commit().unwrap();
                let wanted = ["d=new", "file/", "file/f/", "file/f/g=new", "same=new", "z=new"];
                assert_eq!(listing(folder.path()), wanted);
                continue;
            };
            fs::write(path(obstacle), "another's").unwrap();
            let mut before = listing(folder.path());
            before.retain(|line| !line.starts_with(".casebook-"));
            assert!(staged.commit().is_err(), "{obstacle}");
            assert_eq!(listing(folder.path()), before, "{obstacle}");
        }
    }
}

//! Plans the changes to a case's side files, and to its folders of expected files.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use super::Refusal;
use super::expected_files::NewNodes;
use crate::compare::is_binary;
use crate::files::{
    self, ChangeError, Changes, KEEP_FILE, Node, Tree, entries_of, is_left_out_of_stored,
    name_from_here,
};
use crate::model::{LineEnds, SideFile};
use crate::scenario::side_file_bytes;
use crate::text::SharedBytes;

pub(super) struct SideFilePlanner {
    pub changes: Changes,
    pub line_ends: LineEnds,
    /// The line end for a file that has none yet.
    pub newline: &'static str,
}

impl SideFilePlanner {
    /// Plans for a side file to hold an output or a standard error.
    pub fn set_stream(&mut self, file: &SideFile, content: &[u8]) -> Result<(), Refusal> {
        let stored = match str::from_utf8(content) {
            Ok(text) if !is_binary(content) || self.line_ends != LineEnds::KeptWithBom => {
                self.stored_text(&file.path, text)
            }
            _ => content.to_vec().into(),
        };
        Ok(self.changes.set(&file.path, file.metadata.clone(), Some(Node::file(stored)))?)
    }

    /// Plans for an expected file. `old` is what must still lie at its path.
    pub fn set_file(
        &mut self,
        path: &Path,
        old: Option<Metadata>,
        content: &SharedBytes,
    ) -> Result<(), Refusal> {
        let stored = match str::from_utf8(content) {
            Ok(text) if !is_binary(content) => self.stored_text(path, text),
            _ => content.clone(),
        };
        Ok(self.changes.set(path, old, Some(Node::file(stored)))?)
    }

    /// A text keeps the line ends and the BOM of the file that it replaces.
    fn stored_text(&self, path: &Path, text: &str) -> SharedBytes {
        let model = files::read_raw(path).unwrap_or_default() + self.newline;
        side_file_bytes(text, self.line_ends, &model).into()
    }

    /// Plans for a folder of expected files, which lie under `mount` in the case's folder. Each that
    /// changes must still be as it was in `old`.
    pub fn set_folder(
        &mut self,
        folder: &Path,
        mount: &Path,
        nodes: &NewNodes,
        old: &Tree,
    ) -> Result<(), Refusal> {
        let changed = || Refusal::from(ChangeError::Changed(folder.to_owned()));
        let now = if folder.exists() {
            Tree::read_stored(folder).map_err(|_| changed())?
        } else {
            Tree::default()
        };
        let mut inner_nodes = NewNodes::new();
        for (path, new) in nodes {
            let Ok(inner) = path.strip_prefix(mount) else { continue };
            let is_unchanged = match (now.get(inner), old.get(path)) {
                (Some(now), Some(old)) => now.is_same(old),
                (now, old) => inner.as_os_str().is_empty() || (now.is_none() && old.is_none()),
            };
            if !is_unchanged {
                return Err(changed());
            }
            inner_nodes.insert(inner.to_owned(), new.clone());
        }
        for (inner, new) in inner_nodes.iter().filter(|(inner, _)| !inner.as_os_str().is_empty()) {
            let path = folder.join(inner);
            // Below a link that is about to go, the path would lead to something else.
            let old = now.get(inner).and_then(|_| path.symlink_metadata().ok());
            if now.get(inner).is_some_and(Node::is_folder) {
                if new.as_ref().is_some_and(Node::is_folder) {
                    continue;
                }
                self.clear_folder(folder, inner, &inner_nodes)?;
            }
            match new {
                Some(Node::File { content, .. }) => self.set_file(&path, old, content)?,
                _ => self.changes.set(&path, old, new.clone())?,
            }
        }
        let after = now.with(&inner_nodes).map_err(|why| Refusal::Rule(why.to_string()))?;
        self.keep_empty_folders(folder, &after, &inner_nodes)
    }

    /// Plans to remove casebook's own files from a folder that goes. Any other must be going too.
    fn clear_folder(&mut self, top: &Path, inner: &Path, nodes: &NewNodes) -> Result<(), Refusal> {
        let folder = top.join(inner);
        for entry in entries_of(&folder) {
            if is_left_out_of_stored(&entry) {
                self.changes.set(&entry, entry.symlink_metadata().ok(), None)?;
            } else if !entry.strip_prefix(top).is_ok_and(|inner| nodes.contains_key(inner)) {
                let [folder, entry] = [&folder, &entry].map(|path| name_from_here(path));
                return Err(Refusal::Rule(format!(
                    "{folder} has to go, but holds {entry}, which is not compared; move or delete that first"
                )));
            }
        }
        Ok(())
    }

    /// Git keeps no empty folder, so each one that the changes leave gets a file.
    fn keep_empty_folders(
        &mut self,
        top: &Path,
        after: &Tree,
        nodes: &NewNodes,
    ) -> Result<(), Refusal> {
        for inner in nodes.keys().flat_map(|path| path.ancestors().take(2)) {
            let is_folder =
                inner.as_os_str().is_empty() || after.get(inner).is_some_and(Node::is_folder);
            let keep_file: PathBuf = [top, inner, KEEP_FILE.as_ref()].into_iter().collect();
            if is_folder && !after.has_nodes_below(inner) && keep_file.symlink_metadata().is_err() {
                self.changes.set(&keep_file, None, Some(Node::file(SharedBytes::default())))?;
            }
        }
        Ok(())
    }
}

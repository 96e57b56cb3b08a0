//! Works out how a case's expected files must change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::compare::{FaultKind, FileRequirements, Requirements};
use crate::files::{Node, Tree, stays_inside};
use crate::model::Removals;
use crate::run::Produced;

/// What is to be expected at each path. `None` is for a path that is no longer listed.
pub(super) type NewNodes = BTreeMap<PathBuf, Option<Node>>;

#[derive(Default)]
pub(super) struct FileChanges {
    pub nodes: NewNodes,
    /// The new `expected_removed`, if that changes.
    pub removed: Option<BTreeSet<PathBuf>>,
    /// The expected files as they were when the case ran.
    pub old: Tree,
}

impl FileChanges {
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty() && self.removed.is_none()
    }

    pub fn of(
        Produced { case, requirements, execution, .. }: &Produced,
    ) -> Result<Self, &'static str> {
        let (Some(old), Some(folder)) = (&requirements.files, &execution.folder) else {
            return Ok(Self::default());
        };
        let is_gone = |path: &&PathBuf| folder.after.get(path).is_none();
        let mut removed = BTreeSet::from_iter(old.removed.listed().filter(is_gone).cloned());
        let allowed = match old.removed {
            Removals::Listed { .. } => Removals::of(removed.clone()),
            Removals::Any => Removals::Any,
        };
        let files =
            Some(Arc::new(FileRequirements { removed: allowed.clone(), ..(**old).clone() }));
        let faults = Requirements { files, ..requirements.clone() }.file_faults(execution);

        let mut changes = Self { old: old.expected.clone().unwrap_or_default(), ..Self::default() };
        for fault in faults.iter().filter(|fault| fault.kind != FaultKind::Removed) {
            changes.nodes.insert(fault.path.clone(), None);
            // A folder that was expected only through its files must be listed itself once it is empty.
            if let Some(parent) = fault.path.parent()
                && folder.after.get(parent).is_some_and(Node::is_folder)
                && folder.after.is_empty_folder(parent)
            {
                changes.nodes.insert(parent.to_owned(), None);
            }
        }
        // A side file that is missing is made even if no fault shows that, as for a file that is unchanged.
        for (path, text) in case.expected_files().into_iter().flat_map(|files| &files.sources) {
            if text.side_file().is_some_and(|file| file.metadata.is_none()) {
                changes.nodes.insert(path.clone(), None);
            }
        }
        for (path, new) in &mut changes.nodes {
            *new = match folder.after.get(path) {
                None if path.as_os_str().is_empty() => Some(Node::Folder),
                Some(Node::Special) => {
                    return Err("the program has left a pipe, a socket or a device");
                }
                Some(Node::Link(target)) if !stays_inside(path, target) => {
                    return Err("the program has left a link that leads out of its folder");
                }
                found => found.map(|found| {
                    let Some(text) = requirements.text_of(found) else { return found.clone() };
                    let old = changes
                        .old
                        .get(path)
                        .and_then(|old| requirements.text_of(old))
                        .unwrap_or_default();
                    Node::file(
                        requirements.expectation_for(&old.with_lf(), &text, execution).into(),
                    )
                }),
            };
        }
        for path in faults.iter().map(|fault| &fault.path) {
            // A folder that has gone is listed in place of all that it held.
            let has_gone = |part: &&Path| {
                folder.before.get(part).is_some() && folder.after.get(part).is_none()
            };
            if let Some(topmost) = path.ancestors().filter(has_gone).last()
                && !allowed.allow(topmost)
            {
                removed.insert(topmost.to_owned());
            }
        }
        let all = removed.clone();
        if !all.iter().eq(old.removed.listed()) {
            removed.retain(|path| !path.ancestors().skip(1).any(|folder| all.contains(folder)));
        }
        changes.removed = (!removed.iter().eq(old.removed.listed())).then_some(removed);
        Ok(changes)
    }
}

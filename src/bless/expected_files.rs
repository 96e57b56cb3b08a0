//! Works out how a case's expected files must change, and changes a folder of them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::files::{self, KEEP_FILE, Node, Tree, entries_of, folder_of, stays_inside};
use crate::judge::{FaultKind, FileRequirements, Requirements, is_binary};
use crate::model::{LineEnds, Removals};
use crate::run::Produced;
use crate::scenario::{EditError, rewrite_side_file};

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
        }
        // A side file that is missing is made even if no fault shows that, as for a file that is unchanged.
        let sources =
            case.command.iter().flat_map(|it| &it.expected_files).flat_map(|it| &it.sources);
        for (path, _) in
            sources.filter(|(_, text)| text.side_file().is_some_and(|it| it.metadata.is_none()))
        {
            changes.nodes.insert(path.clone(), None);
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

/// How texts are stored in side files.
#[derive(Clone, Copy)]
pub(super) struct TextForm {
    pub line_ends: LineEnds,
    pub newline: &'static str,
}

impl TextForm {
    /// Writes an expected file in one step. `old` is the file as it must still be.
    pub fn write(
        self,
        path: &Path,
        old: Option<&fs::Metadata>,
        content: &[u8],
    ) -> Result<(), EditError> {
        let line_ends = if is_binary(content) { LineEnds::KeptWithBom } else { self.line_ends };
        rewrite_side_file(path, old, content, line_ends, self.newline)
    }
}

/// Changes a folder of expected files, one whole file at a time. In the case's folder, those lie under
/// `mount`. Nothing is touched if any of them is no longer as it was in `old`.
pub(super) fn rewrite_folder(
    folder: &Path,
    mount: &Path,
    nodes: &NewNodes,
    old: &Tree,
    form: TextForm,
) -> Result<(), EditError> {
    let now = if folder.exists() {
        Tree::read(folder, |_, _| true).map_err(|_| EditError::Changed)?
    } else {
        Tree::default()
    };
    let changes = Vec::from_iter(
        nodes.iter().filter_map(|(path, new)| Some((path.strip_prefix(mount).ok()?, path, new))),
    );
    let is_unchanged = |inner: &Path, path: &Path| match (now.get(inner), old.get(path)) {
        (Some(now), Some(old)) => now.is_same(old),
        (now, old) => inner.as_os_str().is_empty() || (now.is_none() && old.is_none()),
    };
    if !changes.iter().all(|(inner, path, _)| is_unchanged(inner, path)) {
        return Err(EditError::Changed);
    }
    // What a folder holds goes before the folder does.
    for (inner, _, new) in changes.iter().rev() {
        let path = folder.join(inner);
        match (now.get(inner), new) {
            (None, _) | (Some(Node::File { .. }), Some(Node::File { .. })) => {}
            (Some(Node::Folder), _) => {
                let _ = fs::remove_file(path.join(KEEP_FILE));
                fs::remove_dir(path)?;
            }
            _ => fs::remove_file(path)?,
        }
    }
    for (inner, _, new) in changes {
        let path = folder.join(inner);
        match new {
            Some(Node::File { content, .. }) => {
                form.write(&path, path.metadata().ok().as_ref(), content)?
            }
            Some(other) => {
                fs::create_dir_all(folder_of(&path)).and_then(|()| other.create(&path))?
            }
            None => {}
        }
    }
    if entries_of(folder).is_empty() {
        files::create(&folder.join(KEEP_FILE), b"")?;
    }
    Ok(())
}

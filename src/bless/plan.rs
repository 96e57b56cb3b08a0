//! Works out in memory every edit that a proposal takes, and refuses it whole if one is not allowed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Refusal;
use super::expected_files::NewNodes;
use super::proposal::Proposal;
use super::side_files::SideFilePlanner;
use crate::compare::is_binary;
use crate::files::{Changes, Node, SIZE_LIMIT, name_from_here, name_of};
use crate::model::{Compare, Expectation, ExpectationKey, LineEnds, SideFile, Text, WantedExit};
use crate::scenario::{
    EditError, FileRole, InlineValue, KeyChange, Restated, RowValue, ScenarioEdit, SideFileUsers,
    Target, TranscriptEdit, inline_files, restate, stored_form,
};
use crate::text::SharedBytes;

/// What blessing one case takes. What goes into its own file is held by the edit of that file.
pub(super) struct EditPlan {
    /// The keys and the files that change, as a report names them.
    names: Vec<String>,
    pub edits_own_file: bool,
    /// The changes to side files and folders.
    pub changes: Changes,
    /// The side files among them that hold the output or standard error.
    pub streams: Vec<(ExpectationKey, Arc<SideFile>)>,
}

enum Write {
    Inline(KeyChange),
    Stream(ExpectationKey, Arc<SideFile>, Vec<u8>),
    /// An outcome file or a marked input, with all its new text.
    Restated(Restated),
    /// A side file that an expected file comes from.
    File(Arc<SideFile>, SharedBytes),
    /// A folder of expected files, and the path under which they lie in the case's folder.
    Folder(Arc<SideFile>, PathBuf, NewNodes),
}

impl Write {
    /// The side file that is written, and what that is to its case.
    fn side_file(&self) -> Option<(&SideFile, FileRole)> {
        match self {
            Self::Inline(_) => None,
            Self::Restated(Restated { file, role, .. }) => Some((file, *role)),
            Self::Stream(_, file, _) | Self::File(file, _) | Self::Folder(file, ..) => {
                Some((file, FileRole::Answer))
            }
        }
    }
}

impl EditPlan {
    pub fn for_scenario(
        edit: &mut ScenarioEdit,
        proposal: &Proposal,
        users: &mut SideFileUsers,
    ) -> Result<Self, Refusal> {
        let writes = ScenarioPlanner { proposal, edit }.writes()?;
        let plan = Self::of(&writes, proposal, edit.newline(), users)?;
        for write in writes {
            match write {
                Write::Inline(change) => edit.set(&proposal.label, proposal.case(), change)?,
                Write::Restated(Restated { file, text, .. }) => {
                    edit.set_side_file(&proposal.label, &file.path, &text)
                }
                _ => {}
            }
        }
        Ok(plan)
    }

    pub fn for_command(
        edit: &mut TranscriptEdit,
        proposal: &Proposal,
        users: &mut SideFileUsers,
    ) -> Result<Self, Refusal> {
        let step = proposal.case().step().ok_or(EditError::Changed)?;
        let mut plan =
            Self::of(&file_writes(proposal)?.side_files, proposal, edit.newline(), users)?;
        let output = proposal.texts.first().map(|(_, text)| as_text(text)).transpose()?;
        edit.set(&proposal.label, step.index, proposal.exit_code, output)?;
        let own = [proposal.exit_code.map(|_| "the exit code"), output.map(|_| "the output")];
        plan.edits_own_file = own.iter().any(Option::is_some);
        plan.names.splice(..0, own.into_iter().flatten().map(String::from));
        Ok(plan)
    }

    /// What changes, in words. Deleted files are named, as one may be the user's own that Git does not hold.
    pub fn describe(&self) -> String {
        const MOST_NAMES: usize = 5;
        let changed = self.names.join(" and ");
        let mut deleted = self.changes.deleted_files().map(name_from_here);
        let named = Vec::from_iter(deleted.by_ref().take(MOST_NAMES)).join(", ");
        match deleted.count() {
            _ if named.is_empty() => changed,
            0 => format!("{changed}, deleting {named}"),
            more => format!("{changed}, deleting {named} and {more} more"),
        }
    }

    fn of(
        writes: &[Write],
        proposal: &Proposal,
        newline: &'static str,
        users: &mut SideFileUsers,
    ) -> Result<Self, Refusal> {
        let mut planner = SideFilePlanner {
            changes: Changes::default(),
            line_ends: proposal.line_ends(),
            newline,
        };
        let (mut names, mut streams, mut edits_own_file) = (Vec::new(), Vec::new(), false);
        for write in writes {
            if let Some((file, role)) = write.side_file() {
                if let Some(objection) = users.objection(&file.path, role) {
                    return Err(Refusal::Rule(objection));
                }
                names.push(name_from_here(&file.path));
            }
            match write {
                Write::Inline(change) => {
                    names.push(format!("`{}`", change.key.name()));
                    edits_own_file = true;
                }
                Write::Stream(key, file, text) => {
                    planner.set_stream(file, text)?;
                    streams.push((*key, Arc::clone(file)));
                }
                Write::Restated(Restated { file, text, .. }) => {
                    let new = Node::file(SharedBytes::within(text, text));
                    planner.changes.set(&file.path, file.metadata.clone(), Some(new))?
                }
                Write::File(file, content) => {
                    planner.set_file(&file.path, file.metadata.clone(), content)?
                }
                Write::Folder(folder, mount, nodes) => {
                    planner.set_folder(&folder.path, mount, nodes, &proposal.files.old)?
                }
            }
        }
        Ok(Self { names, edits_own_file, changes: planner.changes, streams })
    }
}

struct ScenarioPlanner<'p, 'a> {
    proposal: &'p Proposal,
    edit: &'p ScenarioEdit<'a>,
}

impl ScenarioPlanner<'_, '_> {
    /// New keys that go in one place are written in this order.
    fn writes(&self) -> Result<Vec<Write>, Refusal> {
        let Proposal { exit_code, texts, files, produced, .. } = self.proposal;
        let is_in_scenario = |key| self.proposal.case().source_of(key).is_none();
        // Where other expectations are kept elsewhere, an empty output needs no key of its own.
        let is_implied = |key, text: &[u8]| {
            let is_side_file =
                matches!(self.edit.target(&self.proposal.label, key), Some(Target::SideFile(_)));
            text.is_empty() && self.proposal.case().sources.is_some() && !is_side_file
        };
        let texts = Vec::from_iter(
            texts.iter().filter(|(key, text)| is_in_scenario(*key) && !is_implied(*key, text)),
        );
        let mut writes = self.restated()?;
        if let Some(paths) = &files.removed {
            let paths = InlineValue::Paths(paths.iter().map(|path| name_of(path)).collect());
            writes.push(self.inline(ExpectationKey::Removed, paths)?);
        }
        if let Some(code) = exit_code.filter(|_| is_in_scenario(ExpectationKey::ExitCode)) {
            writes.push(
                self.inline(ExpectationKey::ExitCode, InlineValue::Exit(WantedExit::Code(code)))?,
            );
        }
        for (key, text) in &texts {
            writes.push(self.of_text(*key, text)?);
        }
        // A comparison must stand beside a new rejection, so that all of that is compared.
        if texts.iter().any(|(key, _)| *key == ExpectationKey::Rejection) {
            let comparison = produced.requirements.settings.compare.unwrap_or(Compare::Lines);
            let name = InlineValue::Text(comparison.name().to_owned());
            let write = self.inline(ExpectationKey::Comparison, name)?;
            if matches!(&write, Write::Inline(change) if change.place.is_new()) {
                writes.push(write);
            }
        }
        let FileWrites { side_files, table } = file_writes(self.proposal)?;
        writes.extend(side_files);
        writes.extend(table.map(|table| self.inline(ExpectationKey::Files, table)).transpose()?);
        Ok(writes)
    }

    /// The writes for the expectations that are kept in an outcome file or in the input.
    fn restated(&self) -> Result<Vec<Write>, Refusal> {
        let (Proposal { exit_code, texts, .. }, case) = (self.proposal, self.proposal.case());
        let code = |code| (ExpectationKey::ExitCode, InlineValue::Exit(WantedExit::Code(code)));
        let mut values = Vec::from_iter(exit_code.map(code));
        for (key, text) in texts {
            if case.source_of(*key).is_some() {
                values.push((
                    *key,
                    InlineValue::Text(stored_form(as_text(text)?, self.proposal.line_ends())),
                ));
            } else if *key == ExpectationKey::Rejection
                && case.source_of(ExpectationKey::Output).is_some()
            {
                return Err("a rejection needs `outcome_file`, or a marker for `expected_error` in `inline`".into());
            }
        }
        let restated = restate(case, values, self.edit.newline()).map_err(Refusal::Rule)?;
        if restated.iter().any(|it| it.text.len() as u64 > SIZE_LIMIT) {
            return Err(EditError::TooLarge.into());
        }
        Ok(restated.into_iter().map(Write::Restated).collect())
    }

    fn inline(&self, key: ExpectationKey, value: InlineValue) -> Result<Write, Refusal> {
        match self.edit.target(&self.proposal.label, key) {
            Some(Target::Inline(place)) => Ok(Write::Inline(KeyChange { key, place, value })),
            Some(Target::Fixed(why)) => Err(Refusal::Rule(format!("{why} (`{}`)", key.name()))),
            Some(Target::SideFile(_)) | None => Err(EditError::Changed.into()),
        }
    }

    fn of_text(&self, key: ExpectationKey, text: &[u8]) -> Result<Write, Refusal> {
        let (case, line_ends) = (self.proposal.case(), self.proposal.line_ends());
        let Some(Target::SideFile(now)) = self.edit.target(&self.proposal.label, key) else {
            return self.inline(key, InlineValue::Text(stored_form(as_text(text)?, line_ends)));
        };
        if line_ends != LineEnds::KeptWithBom {
            as_text(text)?;
        }
        // The file must still be as it was when the case was run, which may be absent.
        let file = match (key, &case.expectation, &case.expected_stderr) {
            (ExpectationKey::Rejection, ..) => {
                return Err("a rejection cannot take the place of `expected_file`".into());
            }
            (ExpectationKey::Output, Expectation::Output(Text::File(file)), _)
            | (ExpectationKey::Stderr, _, Some(Text::File(file))) => Arc::clone(file),
            _ if now.metadata.is_some() => return Err(EditError::Changed.into()),
            _ => now,
        };
        Ok(Write::Stream(key, file, text.to_vec()))
    }
}

#[derive(Default)]
struct FileWrites {
    side_files: Vec<Write>,
    /// The new table of `expected_files`, if that changes.
    table: Option<InlineValue>,
}

/// Each change goes to the side file or the folder that its path comes from, or else into the table.
fn file_writes(proposal: &Proposal) -> Result<FileWrites, Refusal> {
    let Some(set) = proposal.case().expected_files() else {
        return Ok(FileWrites::default());
    };
    let (mut writes, mut table) = (Vec::new(), inline_files(set));
    let mut by_folder = vec![NewNodes::new(); set.sources.len()];
    let nodes = &proposal.files.nodes;
    for (path, new) in nodes {
        let is_folder = |mount: &Path, file: &SideFile| {
            file.is_folder()
                || (file.metadata.is_none() && matches!(nodes.get(mount), Some(Some(Node::Folder))))
        };
        let source = set.sources.iter().enumerate().rfind(|(_, (mount, text))| {
            mount == path
                || (path.starts_with(mount)
                    && text.side_file().is_some_and(|file| is_folder(mount, file)))
        });
        match (source.and_then(|(at, (mount, text))| Some((at, mount, text.side_file()?))), new) {
            (Some((at, mount, file)), _)
                if is_folder(mount, file) && (mount != path || new.is_some()) =>
            {
                by_folder[at].insert(path.clone(), new.clone());
            }
            (_, None) => _ = table.remove(&name_of(path)),
            (Some((.., file)), Some(Node::File { content, .. })) => {
                writes.push(Write::File(Arc::clone(file), content.clone()))
            }
            (None, Some(Node::File { content, .. })) if !is_binary(content) => {
                table.insert(
                    name_of(path),
                    RowValue::Text(stored_form(as_text(content)?, proposal.line_ends())),
                );
            }
            (None, Some(Node::Folder)) => _ = table.insert(name_of(path), RowValue::Folder),
            _ => {
                return Err("a table holds only text files; give `expected_files` a folder".into());
            }
        }
    }
    for ((mount, text), nodes) in
        set.sources.iter().zip(by_folder).filter(|(_, nodes)| !nodes.is_empty())
    {
        writes.extend(
            text.side_file().map(|folder| Write::Folder(Arc::clone(folder), mount.clone(), nodes)),
        );
    }
    let table = (table != inline_files(set)).then_some(InlineValue::Files(table));
    Ok(FileWrites { side_files: writes, table })
}

pub(super) fn as_text(content: &[u8]) -> Result<&str, Refusal> {
    str::from_utf8(content).map_err(|_| "the output is not UTF-8".into())
}

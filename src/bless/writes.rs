//! Turns a proposal into writes, and refuses it whole if any of them is not allowed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::expected_files::{NewNodes, TextForm, rewrite_folder};
use super::proposal::Proposal;
use crate::files::{Node, name_from_here, name_of};
use crate::judge::is_binary;
use crate::model::{Expectation, LineEnds, SideFile, Text, WantedExit};
use crate::scenario::{
    EditError, ExpectationKey, InlineValue, Place, RowValue, ScenarioEdit, SideFileUsers, Target,
    inline_files, rewrite_side_file, stored_form,
};

/// Why a proposal was not written.
#[derive(Clone)]
pub(super) enum Refusal {
    /// Blessing does not do this. The case keeps its verdict.
    Rule(String),
    /// The file changed or cannot be written, so the run cannot be trusted.
    Fault(String),
}

impl From<EditError> for Refusal {
    fn from(error: EditError) -> Self {
        match error {
            EditError::Write(_) | EditError::Changed => Self::Fault(error.to_string()),
            _ => Self::Rule(error.to_string()),
        }
    }
}

impl From<&str> for Refusal {
    fn from(rule: &str) -> Self {
        Self::Rule(rule.to_owned())
    }
}

pub(super) fn as_text(content: &[u8]) -> Result<&str, Refusal> {
    str::from_utf8(content).map_err(|_| "the output is not UTF-8".into())
}

pub(super) enum Write {
    Inline(ExpectationKey, Place, InlineValue),
    /// The side file of the output or of standard error.
    Stream(Arc<SideFile>, Vec<u8>),
    /// A side file that an expected file comes from.
    File(Arc<SideFile>, Vec<u8>),
    /// A folder of expected files, and the path under which they lie in the case's folder.
    Folder(Arc<SideFile>, PathBuf, NewNodes),
}

impl Write {
    pub fn side_file(&self) -> Option<&SideFile> {
        match self {
            Self::Inline(..) => None,
            Self::Stream(file, _) | Self::File(file, _) | Self::Folder(file, ..) => Some(file),
        }
    }

    /// The key or the file that it changes.
    pub fn name(&self) -> String {
        match self {
            Self::Inline(key, ..) => format!("`{}`", key.name()),
            Self::Stream(file, _) | Self::File(file, _) | Self::Folder(file, ..) => {
                name_from_here(&file.path)
            }
        }
    }

    /// Writes a side file. What is inline is left to the edit of the scenario.
    pub fn perform(&self, proposal: &Proposal, newline: &'static str) -> Result<(), EditError> {
        let form = TextForm { line_ends: proposal.line_ends, newline };
        match self {
            Self::Inline(..) => Ok(()),
            Self::Stream(file, text) => {
                rewrite_side_file(&file.path, file.metadata.as_ref(), text, form.line_ends, newline)
            }
            Self::File(file, content) => form.write(&file.path, file.metadata.as_ref(), content),
            Self::Folder(folder, mount, nodes) => {
                rewrite_folder(&folder.path, mount, nodes, &proposal.files.old, form)
            }
        }
    }
}

pub(super) struct Planner<'p, 'a> {
    pub proposal: &'p Proposal,
    pub edit: &'p ScenarioEdit<'a>,
    pub label: &'p Option<String>,
}

impl Planner<'_, '_> {
    pub fn plan(&self, users: &mut SideFileUsers) -> Result<Vec<Write>, Refusal> {
        let Proposal { exit_code, texts, files, .. } = self.proposal;
        let mut writes = Vec::new();
        if let Some(paths) = &files.removed {
            let paths = InlineValue::Paths(paths.iter().map(|path| name_of(path)).collect());
            writes.push(self.inline(ExpectationKey::Removed, paths)?);
        }
        if let Some(code) = *exit_code {
            writes.push(
                self.inline(ExpectationKey::ExitCode, InlineValue::Exit(WantedExit::Code(code)))?,
            );
        }
        for (key, text) in texts {
            writes.push(self.of_text(*key, text)?);
        }
        let FileWrites { side_files, table } = file_writes(self.proposal)?;
        writes.extend(side_files);
        writes.extend(table.map(|table| self.inline(ExpectationKey::Files, table)).transpose()?);
        allowed(writes, users)
    }

    fn inline(&self, key: ExpectationKey, value: InlineValue) -> Result<Write, Refusal> {
        match self.edit.target(self.label, key) {
            Some(Target::Inline(place)) => Ok(Write::Inline(key, place, value)),
            Some(Target::Fixed(why)) => Err(Refusal::Rule(format!("{why} (`{}`)", key.name()))),
            Some(Target::SideFile(_)) | None => Err(EditError::Changed.into()),
        }
    }

    fn of_text(&self, key: ExpectationKey, text: &[u8]) -> Result<Write, Refusal> {
        let Proposal { case, line_ends, .. } = self.proposal;
        let Some(Target::SideFile(now)) = self.edit.target(self.label, key) else {
            return self.inline(key, InlineValue::Text(stored_form(as_text(text)?, *line_ends)));
        };
        if *line_ends != LineEnds::KeptWithBom {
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
        Ok(Write::Stream(file, text.to_vec()))
    }
}

/// The writes, unless another case uses one of their side files.
pub(super) fn allowed(
    writes: Vec<Write>,
    users: &mut SideFileUsers,
) -> Result<Vec<Write>, Refusal> {
    let objection =
        writes.iter().filter_map(Write::side_file).find_map(|it| users.objection(&it.path));
    objection.map_or(Ok(writes), |why| Err(Refusal::Rule(why)))
}

#[derive(Default)]
pub(super) struct FileWrites {
    pub side_files: Vec<Write>,
    /// The new table of `expected_files`, if that changes.
    pub table: Option<InlineValue>,
}

/// Each change goes to the side file or the folder that its path comes from, or else into the table.
pub(super) fn file_writes(proposal: &Proposal) -> Result<FileWrites, Refusal> {
    let Some(set) = proposal.case.command.as_ref().and_then(|it| it.expected_files.as_ref()) else {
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
                    && text.side_file().is_some_and(|it| is_folder(mount, it)))
        });
        match (source.and_then(|(at, (mount, text))| Some((at, mount, text.side_file()?))), new) {
            (Some((at, mount, file)), _)
                if is_folder(mount, file) && (mount != path || new.is_some()) =>
            {
                by_folder[at].insert(path.clone(), new.clone());
            }
            (_, None) => _ = table.remove(&name_of(path)),
            (Some((.., file)), Some(Node::File { content, .. })) => {
                writes.push(Write::File(Arc::clone(file), content.to_vec()))
            }
            (None, Some(Node::File { content, .. })) if !is_binary(content) => {
                table.insert(
                    name_of(path),
                    RowValue::Text(stored_form(as_text(content)?, proposal.line_ends)),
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

//! Puts new outputs into a transcript, and changes no line that still holds.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use similar::DiffTag;

use super::blocks::{Piece, WrittenCommand, WrittenOutcome, pieces};
use super::load::load_pieces;
use super::markdown::{Fences, fence_length_in};
use crate::compare::literal;
use crate::scenario::Loader;
use crate::scenario::locked_file::{CaseLabel, EditError, LockedFile, Revision};
use crate::scenario::quote::newline_of;
use crate::text::{Splice, aligned, spliced};

struct Change {
    label: CaseLabel,
    /// The command's place in the transcript.
    index: usize,
    new: WrittenOutcome,
}

pub(crate) struct TranscriptEdit<'a> {
    loader: Loader<'a>,
    file: LockedFile,
    /// The commands as they are now, and as they were when they ran.
    commands: Vec<WrittenCommand>,
    loaded: Vec<WrittenCommand>,
    changes: Vec<Change>,
}

fn commands(pieces: Vec<Piece>) -> Vec<WrittenCommand> {
    let command = |piece| if let Piece::Command(command) = piece { Some(command) } else { None };
    pieces.into_iter().filter_map(command).collect()
}

/// The page without all that blessing these commands may change.
fn without_outcomes<'c>(
    page: &str,
    commands: impl IntoIterator<Item = &'c WrittenCommand>,
) -> String {
    let mut places = BTreeSet::new();
    for WrittenCommand { status_place, output_place, fences, .. } in commands {
        let Fences { opening, closing } = fences;
        places.extend([
            (status_place.start, output_place.end),
            (opening.start, opening.end),
            (closing.start, closing.end),
        ]);
    }
    spliced(page, places.into_iter().map(|(start, end)| (start..end, String::new())).collect())
}

/// A line of a pattern, spelt so that it is not read as the next command.
fn without_prompt(line: &str) -> String {
    match line.strip_prefix("$ ") {
        Some(rest) => format!("{} {rest}", literal("$")),
        None => line.to_owned(),
    }
}

impl<'a> TranscriptEdit<'a> {
    /// Since the cases were run from `loaded`, other commands may have been blessed, but nothing more.
    pub fn open(loader: Loader<'a>, path: &Path, loaded: &str) -> Result<Self, EditError> {
        let file = LockedFile::open(path)?;
        let (now, then) = (commands(pieces(&file.text)), commands(pieces(loaded)));
        if now.len() != then.len()
            || without_outcomes(&file.text, &now) != without_outcomes(loaded, &then)
        {
            return Err(EditError::Changed);
        }
        Ok(Self { loader, file, commands: now, loaded: then, changes: Vec::new() })
    }

    pub fn newline(&self) -> &'static str {
        newline_of(&self.file.text)
    }

    /// Plans any new exit code and any new output for the command at this place.
    pub fn set(
        &mut self,
        label: &CaseLabel,
        index: usize,
        exit_code: Option<i32>,
        output: Option<&str>,
    ) -> Result<(), EditError> {
        let old = &self.loaded[index].outcome;
        let mut new = old.clone();
        if let Some(code) = exit_code {
            new.status = (code != 0).then(|| code.to_string());
        }
        if let Some(output) = output {
            new.output = output.split_inclusive('\n').map(without_prompt).collect();
        }
        // Right below the command, such a line would be read as more of it, or as its status.
        if ["> ", "? "].iter().any(|start| new.output.starts_with(start)) {
            new.status.get_or_insert_with(|| "0".to_owned());
        }
        let now = &self.commands[index].outcome;
        let is_blessed_already =
            now.status == new.status && now.output.trim_end() == new.output.trim_end();
        if now != old && !is_blessed_already {
            return Err(EditError::Changed);
        }
        self.changes.push(Change { label: label.clone(), index, new });
        Ok(())
    }

    /// The page with what has been planned for these commands.
    pub fn revise(&self, labels: &HashSet<&CaseLabel>) -> Result<Revision, EditError> {
        let changes =
            Vec::from_iter(self.changes.iter().filter(|change| labels.contains(&change.label)));
        let text = Arc::new(self.text_with(&changes));
        let pieces = pieces(&text);
        let entries = load_pieces(&self.loader, &self.file.path, &text, &pieces).entries;
        let new_commands = commands(pieces);
        let outside = |page, all: &[WrittenCommand]| {
            without_outcomes(page, changes.iter().map(|change| &all[change.index]))
        };
        if new_commands.len() != self.commands.len()
            || outside(&text, &new_commands) != outside(&self.file.text, &self.commands)
        {
            return Err(EditError::Garbled);
        }
        let cases: Result<Vec<_>, _> = entries.into_iter().map(|entry| entry.case).collect();
        let cases = cases.map_err(|_| EditError::Garbled)?;
        let case =
            |change: &&Change| Some((change.label.clone(), Arc::clone(cases.get(change.index)?)));
        Ok(Revision {
            changes: self.file.changes_for(&text)?,
            cases: changes.iter().filter_map(case).collect(),
        })
    }

    fn text_with(&self, changes: &[&Change]) -> String {
        let page = self.file.text.as_str();
        let mut splices: Vec<Splice> = Vec::new();
        // By the start of its block, each pair of fences and the length that it needs.
        let mut lengths: HashMap<usize, (&Fences, usize)> = HashMap::new();
        for Change { index, new, .. } in changes {
            let command @ WrittenCommand { fences, .. } = &self.commands[*index];
            let newline = newline_of(&page[command.span.start..]);
            let style = LineStyle { margin: fences.margin(page), newline };
            if new.status != command.outcome.status {
                let line = new.status.as_ref().map(|status| style.line(&format!("? {status}")));
                splices.push((command.status_place.clone(), line.unwrap_or_default()));
            }
            if new.output != command.outcome.output {
                let lines = output_lines(page, command, &new.output, &style);
                splices.push((command.output_place.clone(), lines));
            }
            let held = new.output.lines().map(|line| fence_length_in(line, fences.character(page)));
            if let Some(longest) = held.max().filter(|&length| length >= fences.opening.len()) {
                let (_, length) = lengths.entry(fences.opening.start).or_insert((fences, 0));
                *length = (*length).max(longest + 1);
            }
        }
        for (fences, length) in lengths.into_values() {
            let fence = fences.character(page).to_string().repeat(length);
            splices.push((fences.opening.clone(), fence.clone()));
            splices.push((fences.closing.clone(), fence));
        }
        spliced(page, splices)
    }
}

/// How a new line of a block is written.
struct LineStyle {
    margin: String,
    newline: &'static str,
}

impl LineStyle {
    fn line(&self, text: &str) -> String {
        let margin = if text.is_empty() { self.margin.trim_end() } else { &self.margin };
        [margin, text, self.newline].concat()
    }
}

/// The page's lines for a new output. Each that was there already keeps its bytes, and so do the
/// blank lines at the end.
fn output_lines(page: &str, command: &WrittenCommand, output: &str, style: &LineStyle) -> String {
    let written = Vec::from_iter(page[command.output_place.clone()].split_inclusive('\n'));
    let old = command.outcome.output.trim_ascii_end().lines();
    let old = Vec::from_iter(old.map(|line| line.as_bytes().trim_ascii_end()));
    let new = Vec::from_iter(output.lines());
    let new_bytes = Vec::from_iter(new.iter().map(|line| line.as_bytes()));
    // Aligning lines that all differ takes quadratic time.
    let is_small = old.len().saturating_mul(new.len()) < 100_000_000;
    let mut text = String::new();
    for change in aligned(if is_small { &old } else { &[] }, &new_bytes) {
        if change.tag() == DiffTag::Equal {
            text.extend(written[change.old_range()].iter().copied());
        } else {
            text.extend(new[change.new_range()].iter().map(|line| style.line(line)));
        }
    }
    text + &written[old.len()..].concat()
}

//! Puts new outputs into a transcript, and changes no line that still holds.

use std::collections::BTreeMap;
use std::path::Path;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::blocks::{Piece, WrittenCommand, pieces};
use crate::scenario::locked_file::{EditError, LockedFile};
use crate::scenario::quote::newline_of;

pub(crate) struct TranscriptEdit {
    file: LockedFile,
    /// The status line and the output of each command, as they are now and as they were when it ran.
    results: Vec<[String; 2]>,
    loaded: Vec<[String; 2]>,
    /// The backticks that close the block of each command.
    fences: Vec<String>,
    changes: BTreeMap<usize, [String; 2]>,
}

fn commands(text: &str) -> impl Iterator<Item = WrittenCommand> {
    pieces(text)
        .into_iter()
        .filter_map(|piece| if let Piece::Command(it) = piece { Some(it) } else { None })
}

fn results(text: &str) -> Vec<[String; 2]> {
    commands(text).map(|it| [it.status, it.output].map(|span| text[span].to_owned())).collect()
}

/// The text with a new status line and output for each command that is given one.
fn with_results<'r>(text: &str, new: impl Fn(usize) -> Option<&'r [String; 2]>) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (index, command) in commands(text).enumerate() {
        if let Some([status, output]) = new(index) {
            result.extend([&text[copied..command.status.start], status, output]);
            copied = command.output.end;
        }
    }
    result + &text[copied..]
}

fn without_results(text: &str) -> String {
    let nothing = &Default::default();
    with_results(text, |_| Some(nothing))
}

impl TranscriptEdit {
    /// Since the cases were run from `loaded`, other commands may have been blessed, but nothing more.
    pub fn open(path: &Path, loaded: &str) -> Result<Self, EditError> {
        let file = LockedFile::open(path)?;
        if without_results(&file.text) != without_results(loaded) {
            return Err(EditError::Changed);
        }
        let fences = commands(loaded).map(|it| "`".repeat(it.fence_length)).collect();
        Ok(Self {
            fences,
            results: results(&file.text),
            loaded: results(loaded),
            file,
            changes: BTreeMap::new(),
        })
    }

    pub fn newline(&self) -> &'static str {
        newline_of(&self.file.text)
    }

    /// Plans a new exit code, a new output or both for the command at this place.
    pub fn set(
        &mut self,
        index: usize,
        exit_code: Option<i32>,
        output: Option<&str>,
    ) -> Result<(), EditError> {
        let (newline, [old_status, old_output]) = (self.newline(), &self.loaded[index]);
        let mut status = match exit_code {
            Some(0) => String::new(),
            Some(code) => format!("? {code}{newline}"),
            None => old_status.clone(),
        };
        let output =
            output.map_or(old_output.clone(), |new| with_new_lines(old_output, new, newline));
        // Right below the command, such a line would be read as more of it, or as its status.
        if status.is_empty() && ["> ", "? "].iter().any(|start| output.starts_with(start)) {
            status = format!("? 0{newline}");
        }
        if output
            .lines()
            .any(|line| line.starts_with("$ ") || line.starts_with(&self.fences[index]))
        {
            return Err(EditError::NoOutputLine);
        }
        let new = [status, output];
        if ![&self.loaded[index], &new].contains(&&self.results[index]) {
            return Err(EditError::Changed);
        }
        self.changes.insert(index, new);
        Ok(())
    }

    /// Writes all that has been planned, in one step.
    pub fn commit(self) -> Result<(), EditError> {
        if self.changes.is_empty() {
            return Ok(());
        }
        let text = with_results(&self.file.text, |index| self.changes.get(&index));
        if without_results(&text) != without_results(&self.file.text) {
            return Err(EditError::Garbled);
        }
        self.file.replace(&text)
    }
}

/// The new lines, of which each that was there already keeps its bytes. So do the blank lines at the end.
fn with_new_lines(old: &str, new: &str, newline: &str) -> String {
    let old: Vec<&str> = old.split_inclusive('\n').collect();
    let (old, blank) = old.split_at(
        old.iter().rposition(|line| !line.trim_ascii().is_empty()).map_or(0, |last| last + 1),
    );
    let (trimmed, new) =
        (Vec::from_iter(old.iter().map(|line| line.trim_ascii_end())), Vec::from_iter(new.lines()));
    // Aligning lines that all differ takes quadratic time.
    let is_small = trimmed.len().saturating_mul(new.len()) < 100_000_000;
    let mut text = String::new();
    for change in capture_diff_slices(Algorithm::Myers, if is_small { &trimmed } else { &[] }, &new)
    {
        if change.tag() == DiffTag::Equal {
            text.extend(old[change.old_range()].iter().copied());
        } else {
            text.extend(new[change.new_range()].iter().flat_map(|line| [line, newline]));
        }
    }
    text + &blank.concat()
}

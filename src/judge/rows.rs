//! A diff as rows of bounded size: the changes, and a little of what matches around them.

use super::words::mark_words;
use super::{Comparison, Mode};
use crate::text::Window;

pub(super) const CONTEXT: usize = 2;
const SHOWN_WIDTH: usize = 90;

#[derive(Debug)]
pub(crate) struct Diff {
    pub rows: Vec<Row>,
    /// The texts' lengths in lines, if something that differs may have been left out.
    pub clipped: Option<[usize; 2]>,
}

#[derive(Debug)]
pub(crate) enum Row {
    /// With its number in the actual output.
    Same(Line, usize),
    Expected(Line),
    Actual(Line),
    /// Lines that match were left out.
    Gap,
}

/// The shown part of a line.
#[derive(Debug)]
pub(crate) struct Line {
    pub number: usize,
    /// Each stretch, and whether it differs from the line that this one is paired with.
    pub stretches: Vec<(Vec<u8>, bool)>,
    pub cut_before: bool,
    pub cut_after: bool,
    /// It ends its text without a line end, and that counts.
    pub unterminated: bool,
}

/// Where in one text a diff starts.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub offset: usize,
    pub number: usize,
    /// How far beyond the offset the texts first differ.
    pub focus: usize,
    /// The offset is not the start of its line.
    pub is_cut: bool,
}

/// A line's number and text.
pub(super) type Numbered<'a> = (usize, &'a [u8]);
/// Lines that stand opposite each other.
pub(super) type Pair<'a> = (Option<Numbered<'a>>, Option<Numbered<'a>>);

pub(super) struct Builder<'a> {
    comparison: Comparison,
    width: usize,
    /// Until the first change has been added.
    starts: Option<[Start; 2]>,
    rows: Vec<Row>,
    /// The run of matching lines since the last change, without its middle.
    matching: Vec<(Numbered<'a>, Numbered<'a>)>,
    removed: Vec<Row>,
    added: Vec<Row>,
}

impl<'a> Builder<'a> {
    /// `before` are the matching lines that lead up to the first difference.
    pub fn new(
        comparison: Comparison,
        full: bool,
        starts: [Start; 2],
        before: Vec<(Numbered<'a>, Numbered<'a>)>,
    ) -> Self {
        Self {
            comparison,
            width: if full { usize::MAX } else { SHOWN_WIDTH },
            starts: Some(starts),
            rows: Vec::new(),
            matching: before,
            removed: Vec::new(),
            added: Vec::new(),
        }
    }

    pub fn row_count(&self) -> usize {
        self.rows.len() + self.removed.len() + self.added.len()
    }

    pub fn push(&mut self, pair: Pair<'a>, is_same: bool) {
        if let ((Some(old), Some(new)), true) = (pair, is_same) {
            if self.matching.len() > 2 * CONTEXT + 1 {
                self.matching.remove(CONTEXT + 1);
            }
            self.matching.push((old, new));
            return;
        }
        if !self.matching.is_empty() {
            self.flush();
        }
        let starts = self.starts.take();
        let first_focus = starts.map(|starts| starts.map(|start| start.focus));
        let (mut old, mut new) = match pair {
            (Some(old), Some(new)) => {
                let within = || {
                    self.comparison.first_mismatch(old.1, new.1).map(|at| {
                        [at.expected.unwrap_or(old.1.len()), at.actual.unwrap_or(new.1.len())]
                    })
                };
                let [old, new] =
                    self.contrast([old, new], first_focus.or_else(within).unwrap_or_default());
                (Some(old), Some(new))
            }
            (old, new) => {
                let [old_focus, new_focus] = first_focus.unwrap_or_default();
                (
                    old.map(|line| self.line(line, old_focus)),
                    new.map(|line| self.line(line, new_focus)),
                )
            }
        };
        for (line, start) in [&mut old, &mut new].into_iter().zip(starts.into_iter().flatten()) {
            line.iter_mut().for_each(|line| line.cut_before |= start.is_cut);
        }
        self.removed.extend(old.map(Row::Expected));
        self.added.extend(new.map(Row::Actual));
        // A line is easiest to compare with its partner when that is right below it.
        if self.removed.len() == 1 && self.added.len() == 1 {
            self.flush();
        }
    }

    fn flush(&mut self) {
        self.rows.append(&mut self.removed);
        self.rows.append(&mut self.added);
        let matching = std::mem::take(&mut self.matching);
        let has_gap = matching.len() > 2 * CONTEXT + 1;
        for (at, &(old, new)) in matching.iter().enumerate() {
            if !has_gap || at < CONTEXT || at >= matching.len() - CONTEXT {
                self.rows.push(Row::Same(self.line((old.0, new.1), 0), new.0));
            } else if at == CONTEXT {
                self.rows.push(Row::Gap);
            }
        }
    }

    pub fn finish(mut self) -> Vec<Row> {
        self.matching.truncate(CONTEXT);
        self.flush();
        self.rows
    }

    /// The part of a line around `focus`, as one unmarked stretch.
    fn line(&self, (number, text): Numbered, focus: usize) -> Line {
        let content = text.strip_suffix(b"\n");
        let unterminated = content.is_none() && self.comparison.mode == Mode::Exact;
        let text = content.unwrap_or(text);
        let Window { start, end } = Window::around(text, focus.min(text.len()), self.width);
        let stretches = vec![(text[start..end].to_vec(), false)];
        Line { number, stretches, cut_before: start > 0, cut_after: end < text.len(), unterminated }
    }

    /// Two lines that differ, with the words that differ marked.
    fn contrast(&self, lines: [Numbered; 2], focus: [usize; 2]) -> [Line; 2] {
        let [mut old, mut new] = [0, 1].map(|side| self.line(lines[side], focus[side]));
        let [old_text, new_text] = [&mut old, &mut new].map(|line| line.stretches.remove(0).0);
        [old.stretches, new.stretches] = mark_words(self.comparison, &old_text, &new_text);
        [old, new]
    }
}

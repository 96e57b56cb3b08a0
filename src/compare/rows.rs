//! A diff as rows of bounded size: the changes, and a little of what matches around them.

use std::ops::Range;

use super::texts::Comparison;
use super::words::mark_words;
use crate::text::Window;

pub(super) const CONTEXT: usize = 2;
/// A longer run of changes is put out in parts, so that it is never held in memory whole.
const LONGEST_RUN: usize = 1000;

#[derive(Clone, Debug)]
pub(crate) enum Row {
    /// With its number in the actual output.
    Same(Line, usize),
    Expected(Line),
    Actual(Line),
    /// Lines that match were left out.
    Gap,
}

/// The shown part of a line.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub number: usize,
    pub text: Vec<u8>,
    /// The parts of the text that differ from the line that this one is paired with.
    pub marks: Vec<Range<usize>>,
    pub cut_before: bool,
    pub cut_after: bool,
    /// The line ends its text without a line end, and that counts.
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
    /// The bytes of a line that are shown. `None` shows all.
    width: Option<usize>,
    /// Until the first change has been added.
    starts: Option<[Start; 2]>,
    emit: &'a mut dyn FnMut(Row),
    emitted: usize,
    /// The run of matching lines since the last change, without its middle.
    matching: Vec<(Numbered<'a>, Numbered<'a>)>,
    removed: Vec<Row>,
    added: Vec<Row>,
}

impl<'a> Builder<'a> {
    /// `before` are the matching lines that lead up to the first difference.
    pub fn new(
        comparison: Comparison,
        width: Option<usize>,
        emit: &'a mut dyn FnMut(Row),
        starts: [Start; 2],
        before: Vec<(Numbered<'a>, Numbered<'a>)>,
    ) -> Self {
        let (starts, removed, added) = (Some(starts), Vec::new(), Vec::new());
        Self { comparison, width, starts, emit, emitted: 0, matching: before, removed, added }
    }

    pub fn row_count(&self) -> usize {
        self.emitted + self.removed.len() + self.added.len()
    }

    pub fn push(&mut self, pair: Pair<'a>, is_same: bool) {
        if is_same && let (Some(old), Some(new)) = pair {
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
                    let at = self.comparison.first_mismatch(old.1, new.1)?;
                    Some([at.expected.unwrap_or(old.1.len()), at.actual.unwrap_or(new.1.len())])
                };
                let focus = first_focus.or_else(within).unwrap_or_default();
                self.contrast([old, new], focus).map(Some).into()
            }
            (old, new) => {
                let [old_focus, new_focus] = first_focus.unwrap_or_default();
                let alone = |line: Option<_>, focus| line.map(|line| self.line(line, focus, &[]));
                (alone(old, old_focus), alone(new, new_focus))
            }
        };
        for (line, start) in [&mut old, &mut new].into_iter().zip(starts.into_iter().flatten()) {
            line.iter_mut().for_each(|line| line.cut_before |= start.is_cut);
        }
        self.removed.extend(old.map(Row::Expected));
        self.added.extend(new.map(Row::Actual));
        // A line is easiest to compare with its partner when that is right below it.
        let run = [self.removed.len(), self.added.len()];
        if run == [1, 1] || run[0] + run[1] >= LONGEST_RUN {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let mut rows = std::mem::take(&mut self.removed);
        rows.append(&mut self.added);
        let matching = std::mem::take(&mut self.matching);
        let has_gap = matching.len() > 2 * CONTEXT + 1;
        for (at, &(old, new)) in matching.iter().enumerate() {
            if !has_gap || at < CONTEXT || at >= matching.len() - CONTEXT {
                rows.push(Row::Same(self.line((old.0, new.1), 0, &[]), new.0));
            } else if at == CONTEXT {
                rows.push(Row::Gap);
            }
        }
        self.emitted += rows.len();
        rows.into_iter().for_each(&mut self.emit);
    }

    pub fn finish(mut self) {
        self.matching.truncate(CONTEXT);
        self.flush();
    }

    /// The part of a line around `focus`, with the marks that fall within it.
    fn line(&self, (number, text): Numbered, focus: usize, marks: &[Range<usize>]) -> Line {
        let content = text.strip_suffix(b"\n");
        let unterminated = content.is_none() && self.comparison.counts_line_ends();
        let text = content.unwrap_or(text);
        let width = self.width.unwrap_or(usize::MAX);
        let Window { start, end } = Window::around(text, focus.min(text.len()), width);
        let within = |offset: usize| offset.clamp(start, end) - start;
        let marks = marks.iter().map(|mark| within(mark.start)..within(mark.end));
        Line {
            number,
            text: text[start..end].to_vec(),
            marks: marks.filter(|mark| !mark.is_empty()).collect(),
            cut_before: start > 0,
            cut_after: end < text.len(),
            unterminated,
        }
    }

    /// Two lines that differ, with the words that differ marked.
    fn contrast(&self, lines: [Numbered; 2], focus: [usize; 2]) -> [Line; 2] {
        let texts = lines.map(|(_, text)| text.strip_suffix(b"\n").unwrap_or(text));
        let first = [0, 1].map(|side| focus[side].min(texts[side].len()));
        let marks = mark_words(self.comparison, texts, first, self.width.is_none());
        [0, 1].map(|side| self.line(lines[side], focus[side], &marks[side]))
    }
}

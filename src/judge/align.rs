//! Lines up two texts from their first difference on.
//!
//! Only a window of lines is aligned at a time, so the cost follows what is shown and not the
//! texts' size.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::compare::{Mismatch, is_space};
use super::{Comparison, Mode};
use crate::text::{Window, count_lines, line_start};

const CONTEXT: usize = 2;
const WINDOW: usize = 120;
const SHOWN_ROWS: usize = 20;
const SHOWN_WIDTH: usize = 90;
/// Aligning words takes quadratic time, so longer lines are matched word for word by position.
const MOST_ALIGNED_WORDS: usize = 200;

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

/// A line's number and text.
type Numbered<'a> = (usize, &'a [u8]);
/// Lines that stand opposite each other.
type Pair<'a> = (Option<Numbered<'a>>, Option<Numbered<'a>>);

pub(super) fn diff(
    comparison: Comparison,
    expected: &[u8],
    actual: &[u8],
    first: Mismatch,
    full: bool,
) -> Diff {
    let totals = [expected, actual].map(count_lines);
    let side = |text, offset: Option<usize>| {
        let start =
            offset.map_or_else(|| comparison.counted_length(text), |at| line_start(text, at));
        let number = count_lines(&text[..start]) + 1;
        (start, number, (number..).zip(comparison.lines(&text[start..])))
    };
    let (expected_start, expected_number, mut left) = side(expected, first.expected);
    let (actual_start, actual_number, mut right) = side(actual, first.actual);
    let mut builder = Builder {
        comparison,
        width: if full { usize::MAX } else { SHOWN_WIDTH },
        first_focus: Some([
            first.expected.map_or(0, |at| at - expected_start),
            first.actual.map_or(0, |at| at - actual_start),
        ]),
        rows: Vec::new(),
        matching: Vec::new(),
        removed: Vec::new(),
        added: Vec::new(),
    };
    let mut before: Vec<_> = lines_before(expected, expected_start, expected_number)
        .zip(lines_before(actual, actual_start, actual_number))
        .take(CONTEXT)
        .take_while(|(old, new)| {
            comparison.lines_match(old.1.trim_ascii_end(), new.1.trim_ascii_end())
        })
        .collect();
    before.reverse();
    builder.matching = before;

    let same_length = totals[0] + actual_number == totals[1] + expected_number;
    let mut is_clipped = false;
    'windows: loop {
        let old: Vec<Numbered> = left.clone().take(WINDOW).collect();
        let new: Vec<Numbered> = right.clone().take(WINDOW).collect();
        if old.is_empty() && new.is_empty() {
            break;
        }
        for (old, new) in pair_up(comparison, &old, &new, same_length) {
            let _ = (old.and_then(|_| left.next()), new.and_then(|_| right.next()));
            let is_same = matches!((old, new), (Some(old), Some(new)) if comparison.lines_match(old.1, new.1));
            if !is_same && !full && builder.row_count() >= SHOWN_ROWS {
                is_clipped = true;
                break 'windows;
            }
            builder.push((old, new), is_same);
        }
        // Matching lines are passed over cheaply, however many there are.
        while let (Some(old), Some(new)) = (left.clone().next(), right.clone().next())
            && comparison.lines_match(old.1, new.1)
        {
            builder.push((left.next(), right.next()), true);
        }
    }
    let rows = builder.finish();
    let is_cut = |row: &Row| matches!(row, Row::Expected(line) | Row::Actual(line) if line.cut_before || line.cut_after);
    let clipped = (is_clipped || rows.iter().any(is_cut)).then_some(totals);
    Diff { rows, clipped }
}

/// The lines before offset `start`, which begins line `number`, nearest first.
fn lines_before(text: &[u8], start: usize, number: usize) -> impl Iterator<Item = Numbered<'_>> {
    (1..number).rev().zip(text[..start].split_inclusive(|&byte| byte == b'\n').rev())
}

/// Pairs at least one line of the windows, and all of them if they reach the texts' ends.
fn pair_up<'a>(
    comparison: Comparison,
    old: &[Numbered<'a>],
    new: &[Numbered<'a>],
    same_length: bool,
) -> Vec<Pair<'a>> {
    let opposite = |from_old: Range<usize>, from_new: Range<usize>| {
        let (old, new) = (&old[from_old], &new[from_new]);
        (0..old.len().max(new.len())).map(|at| (old.get(at).copied(), new.get(at).copied()))
    };
    let keys = |lines: &[Numbered<'a>]| -> Vec<_> {
        lines.iter().map(|line| comparison.line_key(line.1)).collect()
    };
    let operations = capture_diff_slices(Algorithm::Myers, &keys(old), &keys(new));
    let is_change = |operation: &&similar::DiffOp| operation.tag() != DiffTag::Equal;
    let edits: usize = operations
        .iter()
        .filter(is_change)
        .map(|it| it.old_range().len().max(it.new_range().len()))
        .sum();

    // An answer usually has a line for each query. Among a few recurring values the shortest
    // diff finds shifts that mean nothing, so it is believed only if it explains far more.
    let misplaced =
        old.iter().zip(new).filter(|(old, new)| !comparison.lines_match(old.1, new.1)).count();
    let unpaired = old.len().abs_diff(new.len());
    if misplaced + unpaired <= edits || (same_length && misplaced <= 2 * edits) {
        return opposite(0..old.len(), 0..new.len()).collect();
    }
    // What follows the last match may only seem changed because the window ends there.
    let last_match = operations.iter().rposition(|operation| !is_change(&operation));
    let trusted = match last_match {
        Some(last) if old.len().max(new.len()) == WINDOW => &operations[..=last],
        _ => &operations[..],
    };
    trusted.iter().flat_map(|it| opposite(it.old_range(), it.new_range())).collect()
}

struct Builder<'a> {
    comparison: Comparison,
    width: usize,
    /// Where the first pair differs. By tokens, only the whole texts can tell.
    first_focus: Option<[usize; 2]>,
    rows: Vec<Row>,
    /// The run of matching lines since the last change, without its middle.
    matching: Vec<(Numbered<'a>, Numbered<'a>)>,
    removed: Vec<Row>,
    added: Vec<Row>,
}

impl<'a> Builder<'a> {
    fn row_count(&self) -> usize {
        self.rows.len() + self.removed.len() + self.added.len()
    }

    fn push(&mut self, pair: Pair<'a>, is_same: bool) {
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
        let first_focus = self.first_focus.take();
        let (old, new) = match pair {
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

    fn finish(mut self) -> Vec<Row> {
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

fn mark_words(comparison: Comparison, old: &[u8], new: &[u8]) -> [Vec<(Vec<u8>, bool)>; 2] {
    let [old, new]: [Vec<&[u8]>; 2] =
        [old, new].map(|text| text.chunk_by(|a, b| is_space(a) == is_space(b)).collect());
    let blocks: Vec<(Range<usize>, Range<usize>)> =
        if old.len() == new.len() || old.len().max(new.len()) > MOST_ALIGNED_WORDS {
            vec![(0..old.len(), 0..new.len())]
        } else {
            capture_diff_slices(Algorithm::Myers, &old, &new)
                .iter()
                .map(|it| (it.old_range(), it.new_range()))
                .collect()
        };
    let counts =
        |piece: &[u8]| !matches!(comparison.mode, Mode::Tokens(_)) || !piece.iter().all(is_space);
    let mut marked = [Vec::new(), Vec::new()];
    for (from_old, from_new) in blocks {
        let (old, new) = (&old[from_old], &new[from_new]);
        for at in 0..old.len().max(new.len()) {
            let pieces = [old, new].map(|pieces| pieces.get(at).copied().unwrap_or_default());
            let differs = !comparison.pieces_match(pieces[0], pieces[1]);
            let [before, after] = if differs { shared_ends(pieces[0], pieces[1]) } else { [0, 0] };
            for (piece, marked) in pieces.into_iter().zip(&mut marked) {
                let middle = &piece[before..piece.len() - after];
                let stretches = [
                    (&piece[..before], false),
                    (middle, differs && counts(middle)),
                    (&piece[piece.len() - after..], false),
                ];
                marked.extend(
                    stretches
                        .into_iter()
                        .filter(|it| !it.0.is_empty())
                        .map(|(text, is)| (text.to_vec(), is)),
                );
            }
        }
    }
    marked
}

/// How much of each end of two long words to leave unmarked. A short word is marked whole.
fn shared_ends(a: &[u8], b: &[u8]) -> [usize; 2] {
    const SHORT: usize = 12;
    if a.len().min(b.len()) <= SHORT {
        return [0, 0];
    }
    // Stopping outside ASCII never splits a character.
    let alike = |(a, b): &(&u8, &u8)| a == b && a.is_ascii();
    let before = a.iter().zip(b).take_while(alike).count();
    [before, a[before..].iter().rev().zip(b[before..].iter().rev()).take_while(alike).count()]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn full_diff(mode: Mode, expected: &str, actual: &str) -> Option<Diff> {
        let (comparison, expected, actual) =
            (Comparison { mode, ignore_case: false }, expected.as_bytes(), actual.as_bytes());
        Some(diff(comparison, expected, actual, comparison.first_mismatch(expected, actual)?, true))
    }

    fn text(line: &Line) -> String {
        let bytes: Vec<u8> = line.stretches.iter().flat_map(|stretch| stretch.0.clone()).collect();
        String::from_utf8(bytes).unwrap()
    }

    #[test]
    fn a_full_diff_turns_the_expected_lines_into_the_actual_ones() {
        let mut rng = fastrand::Rng::with_seed(7);
        for _ in 0..300 {
            let (length, variety) =
                (rng.choice([3, 20, 400]).unwrap(), rng.choice([2, 1000]).unwrap());
            let expected: Vec<String> =
                (0..length).map(|_| format!("{} x", rng.usize(..variety))).collect();
            let mut actual = expected.clone();
            for _ in 0..rng.usize(1..6) {
                let at = rng.usize(..=actual.len());
                let end = (at + rng.choice([0, 1, 150]).unwrap()).min(actual.len());
                actual.splice(at..end, (0..rng.usize(..3)).map(|n| n.to_string()));
            }
            let Some(diff) = full_diff(Mode::Lines, &expected.join("\n"), &actual.join("\n"))
            else {
                continue;
            };

            let mut patched: Vec<String> = (1..)
                .zip(&expected)
                .filter(|(number, _)| {
                    !diff
                        .rows
                        .iter()
                        .any(|row| matches!(row, Row::Expected(line) if line.number == *number))
                })
                .map(|(_, line)| line.clone())
                .collect();
            for row in &diff.rows {
                if let Row::Actual(line) = row {
                    patched.insert(line.number - 1, text(line));
                }
            }
            assert_eq!(patched, actual);
        }
    }

    #[test]
    fn any_mismatch_shows_a_changed_row() {
        let mut rng = fastrand::Rng::with_seed(8);
        let mut text = || -> String {
            (0..rng.usize(..7)).map(|_| rng.choice(["a", "é", " ", "\n", "\n"]).unwrap()).collect()
        };
        for _ in 0..20_000 {
            let (expected, actual) = (text(), text());
            for mode in [Mode::Exact, Mode::Lines, Mode::Tokens(None)] {
                let is_change = |row: &Row| matches!(row, Row::Expected(_) | Row::Actual(_));
                let diff = full_diff(mode, &expected, &actual);
                assert!(
                    diff.is_none_or(|diff| diff.rows.iter().any(is_change)),
                    "{expected:?} {actual:?} {mode:?}"
                );
            }
        }
    }
}

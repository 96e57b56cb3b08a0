//! Makes a pattern for a new output, and keeps what it can of the old pattern.

use std::ops::Range;

use memchr::memmem;

use super::PatternRules;
use super::spelling::{
    ANY_LINES, ANY_TEXT, between_wildcards, expanded, is_any_lines, is_in_word, literal,
    restore_empty, spelt,
};

impl PatternRules {
    /// A pattern that matches the text, with every wildcard of the old one that still applies.
    pub fn updated(&self, pattern: &[u8], text: &[u8]) -> Vec<u8> {
        let (pattern, text) = (self.with_line_ends(pattern), self.with_line_ends(text));
        let (old, new) = (self.lines(&pattern), self.lines(&text));
        let (parsed, text_lines) = self.parse(&old, &new);
        let is_match = |i: usize, j: usize| {
            parsed[i].as_ref().is_some_and(|readings| self.accepts(readings, &text_lines[j]))
        };
        let mut updated: Vec<u8> = Vec::new();
        for pair in pair_lines(&old, &new, is_match) {
            if updated.last().is_some_and(|&last| last != b'\n') {
                updated.push(b'\n');
            }
            match pair {
                (Some(i), Some(j)) if !is_match(i, j) => {
                    updated.extend(self.updated_line(old[i], new[j]))
                }
                (Some(i), _) => updated.extend(old[i]),
                (None, Some(j)) => updated.extend(self.line_for(new[j])),
                (None, None) => {}
            }
            if !self.is_exact {
                updated.push(b'\n');
            }
        }
        updated
    }

    /// A line of a pattern that has no wildcard.
    fn line_for(&self, line: &[u8]) -> Vec<u8> {
        if !is_any_lines(line) {
            return spelt(line, 0..line.len(), &self.placeholders);
        }
        let start = line.len() - line.trim_ascii_start().len();
        [&line[..start], literal("...").as_bytes(), &line[start + ANY_LINES.len()..]].concat()
    }

    /// A line of a pattern for `new`, which takes the place of the line `old`.
    fn updated_line(&self, old: &[u8], new: &[u8]) -> Vec<u8> {
        let old_parts = between_wildcards(old).into_iter();
        let old_parts = Vec::from_iter(old_parts.map(|part| expanded(part, &self.placeholders)));
        let parts = parts_between_kept_wildcards(&old_parts, new).into_iter();
        let parts = Vec::from_iter(parts.map(|part| spelt(new, part, &self.placeholders)));
        let mut line = parts.join(ANY_TEXT);
        restore_empty(&mut line, old, &self.placeholders);
        let readings = self.pattern_line(&line);
        if readings.is_some_and(|readings| self.accepts(&readings, &self.text_line(new))) {
            line
        } else {
            self.line_for(new)
        }
    }
}

/// For each line of the updated pattern, the old line and the new one that it is made from.
fn pair_lines(
    old: &[&[u8]],
    new: &[&[u8]],
    is_match: impl Fn(usize, usize) -> bool,
) -> Vec<(Option<usize>, Option<usize>)> {
    /// Beyond this, the table of costs would be too large, and lines are paired by position.
    const MOST_PAIRS: usize = 4_000_000;
    const DROP_OR_ADD: u32 = 100;
    /// Each old line is matched against all the new text, so this bounds the time for long lines.
    const MOST_BYTES: usize = 1 << 30;
    let bytes = old.len().saturating_mul(new.iter().map(|line| line.len()).sum());
    if (old.len() + 1).saturating_mul(new.len() + 1) > MOST_PAIRS || bytes > MOST_BYTES {
        return (0..new.len()).map(|j| ((j < old.len()).then_some(j), Some(j))).collect();
    }
    let is_dots = |i: usize| old.get(i).is_some_and(|line| is_any_lines(line));
    // Changing a line costs less than dropping it, or else a `...` beside it would swallow the
    // change and the new pattern would check less than the old.
    let change = |i: usize, j: usize| {
        let (a, b) = (old[i].iter(), new[j].iter());
        let alike = |(a, b): &(&u8, &u8)| a == b;
        let shared = a.clone().zip(b.clone()).take(25).take_while(alike).count()
            + a.rev().zip(b.rev()).take(25).take_while(alike).count();
        if is_match(i, j) { 0 } else { 60 - shared as u32 }
    };
    // Each entry is the least cost of turning the pattern from line i on into the text from j on.
    let mut cost = vec![vec![0; new.len() + 1]; old.len() + 1];
    let steps = |cost: &[Vec<u32>], i: usize, j: usize| {
        let skip = if is_dots(i) { 0 } else { DROP_OR_ADD };
        let add = (j < new.len()).then(|| (skip + cost[i][j + 1], 0, 1));
        let pair = (i < old.len() && j < new.len() && !is_dots(i))
            .then(|| (change(i, j) + cost[i + 1][j + 1], 1, 1));
        let drop = (i < old.len()).then(|| (skip + cost[i + 1][j], 1, 0));
        [pair, add, drop].into_iter().flatten().min_by_key(|step| step.0)
    };
    for i in (0..=old.len()).rev() {
        for j in (0..=new.len()).rev() {
            cost[i][j] = steps(&cost, i, j).map_or(0, |step| step.0);
        }
    }
    let (mut i, mut j, mut pairs) = (0, 0, Vec::new());
    while let Some((_, in_old, in_new)) = steps(&cost, i, j) {
        match (in_old, in_new) {
            (1, 1) => pairs.push((Some(i), Some(j))),
            (1, _) if is_dots(i) => pairs.push((Some(i), None)),
            (0, _) if !is_dots(i) => pairs.push((None, Some(j))),
            _ => {}
        }
        (i, j) = (i + in_old, j + in_new);
    }
    pairs
}

/// The parts of the new line that lie between those wildcards of the old one whose neighbouring words
/// are still there.
fn parts_between_kept_wildcards(old_parts: &[impl AsRef<[u8]>], new: &[u8]) -> Vec<Range<usize>> {
    let (mut parts, mut from) = (Vec::new(), 0);
    for (number, pair) in old_parts.windows(2).enumerate() {
        let (left, right) = (pair[0].as_ref(), pair[1].as_ref());
        let last_space = left.trim_ascii_end().iter().rposition(|&byte| byte == b' ');
        let before = &left[last_space.map_or(0, |space| space + 1)..];
        let spaces = right.len() - right.trim_ascii_start().len();
        let word = right[spaces..].split(|&byte| byte == b' ').next().unwrap_or_default();
        let after = &right[..spaces + word.len()];

        let starts_word = |&at: &usize| {
            at == from || !is_in_word(&new[at - 1]) || !before.first().is_some_and(is_in_word)
        };
        let mut places = memmem::find_iter(&new[from..], before).map(|at| from + at);
        let Some(start) = places.find(starts_word).map(|at| at + before.len()) else { continue };
        let is_last = after.is_empty() && number + 2 == old_parts.len();
        let length =
            if is_last { Some(new.len() - start) } else { memmem::find(&new[start..], after) };
        let Some(length) = length else { continue };
        parts.push(from..start);
        from = start + length;
    }
    parts.push(from..new.len());
    parts
}

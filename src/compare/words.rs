//! Finds the words in which two lines differ.

use std::ops::Range;

use similar::DiffTag;

use super::texts::{Comparison, Mode, is_space, pieces};
use crate::text::aligned;

/// Aligning takes quadratic time, so longer lines are matched piece for piece by position.
const MOST_ALIGNED_PIECES: usize = 400;
/// More marks than this in one line help nobody, and would take more memory than the line.
const MOST_MARKS: usize = 10_000;

/// The parts of each line that the comparison objects to.
///
/// Both lines match up to `first`. Only the words from there on are looked at, and unless
/// `is_shown_whole`, only a good many more than a report can show. Marking the shown parts alone
/// would pair the wrong words, as the two are cut in different places.
pub(super) fn mark_words(
    comparison: Comparison,
    lines: [&[u8]; 2],
    first: [usize; 2],
    is_shown_whole: bool,
) -> [Vec<Range<usize>>; 2] {
    // One line's word may have ended at the first difference, where the other's goes on.
    let shared = |side: usize| lines[side][..first[side]].iter().rev();
    let back = shared(0).zip(shared(1));
    let at = |side: usize| lines[side].get(first[side]).map(is_space);
    let back = back.take_while(|(a, b)| {
        is_space(a) == is_space(b) && [at(0), at(1)].contains(&Some(is_space(a)))
    });
    let kind = shared(0).next().map(is_space);
    let back = back.take_while(|(byte, _)| Some(is_space(byte)) == kind).count();
    let rest = |side: usize| pieces(&lines[side][first[side] - back..]);
    let [old, new]: [Vec<&[u8]>; 2] =
        [0, 1].map(|side| rest(side).take(MOST_ALIGNED_PIECES).collect());
    let is_long = old.len().max(new.len()) == MOST_ALIGNED_PIECES;

    let mut marks = [Vec::new(), Vec::new()];
    let mut mark = |old: &mut dyn Iterator<Item = &[u8]>, new: &mut dyn Iterator<Item = &[u8]>| {
        while let pair @ ([Some(_), _] | [_, Some(_)]) = [old.next(), new.next()]
            && marks[0].len().max(marks[1].len()) < MOST_MARKS
        {
            let [a, b] = pair.map(Option::unwrap_or_default);
            if comparison.pieces_match(a, b) {
                continue;
            }
            let [before, after] = shared_ends(a, b);
            for (side, piece) in [a, b].into_iter().enumerate() {
                let middle = &piece[before..piece.len() - after];
                let counts =
                    !matches!(comparison.mode, Mode::Tokens(_)) || !middle.iter().all(is_space);
                if counts && !middle.is_empty() {
                    let start = middle.as_ptr().addr() - lines[side].as_ptr().addr();
                    marks[side].push(start..start + middle.len());
                }
            }
        }
    };
    if rest(0).count() == rest(1).count() || (is_long && is_shown_whole) {
        mark(&mut rest(0), &mut rest(1));
    } else {
        let operations = aligned(&old, &new);
        for change in operations.iter().filter(|operation| operation.tag() != DiffTag::Equal) {
            let (old, new) = (&old[change.old_range()], &new[change.new_range()]);
            mark(&mut old.iter().copied(), &mut new.iter().copied());
        }
    }
    marks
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

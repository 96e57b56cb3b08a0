//! Finds the words in which two lines differ.

use std::ops::Range;

use similar::{Algorithm, capture_diff_slices};

use super::compare::is_space;
use super::{Comparison, Mode};

/// Aligning words takes quadratic time, so longer lines are matched word for word by position.
const MOST_ALIGNED_WORDS: usize = 200;

/// Each line as stretches, with those marked that the comparison objects to.
pub(super) fn mark_words(
    comparison: Comparison,
    old: &[u8],
    new: &[u8],
) -> [Vec<(Vec<u8>, bool)>; 2] {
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

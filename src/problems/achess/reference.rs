//! An enumeration of assignments, written from the rules. It shares no code with the solver.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

type Square = (i32, i32);

const MOST_MAGIC_SQUARES: usize = 10;
const MOST_PIECES: usize = 16;

/// `None` if the input is malformed or too large.
pub(super) fn solve(input: &str) -> Option<String> {
    fn next<T: std::str::FromStr>(words: &mut std::str::SplitWhitespace) -> Option<T> {
        words.next()?.parse().ok()
    }
    let words = &mut input.split_whitespace();
    let mut output = String::new();
    for test in 1..=next::<usize>(words)? {
        let (piece_count, magic_count): (usize, usize) = (next(words)?, next(words)?);
        if piece_count > MOST_PIECES || magic_count > MOST_MAGIC_SQUARES {
            return None;
        }
        let mut pieces = Vec::new();
        for _ in 0..piece_count {
            let start = (next::<u8>(words)?.into(), next::<u8>(words)?.into());
            pieces.push(turns_from(start, &words.next()?.to_lowercase()));
        }
        let magic = (0..magic_count).map(|_| Some((next(words)?, next(words)?)));
        let (covered, turns) = best(&pieces, &magic.collect::<Option<Vec<Square>>>()?)?;
        output += &format!("Case {test}: Secret reveals after moving {covered} pieces ");
        output += &format!("with minimum number of moves {turns}.\n");
    }
    Some(output)
}

/// Each piece in turn stays put or takes any square still uncovered. Of the assignments that
/// cover the same squares, only the cheapest needs remembering.
fn best(pieces: &[BTreeMap<Square, usize>], magic: &[Square]) -> Option<(u32, usize)> {
    let mut cheapest = BTreeMap::from([(0_u32, 0)]);
    for turns_to in pieces {
        for (covered, spent) in cheapest.clone() {
            for (number, square) in magic.iter().enumerate() {
                if let (0, Some(turns)) = (covered >> number & 1, turns_to.get(square)) {
                    let known = cheapest.entry(covered | 1 << number).or_insert(usize::MAX);
                    *known = (*known).min(spent + turns);
                }
            }
        }
    }
    let results = cheapest.into_iter().map(|(covered, turns)| (covered.count_ones(), turns));
    results.max_by_key(|&(covered, turns)| (covered, Reverse(turns)))
}

fn turns_from(start: Square, kind: &str) -> BTreeMap<Square, usize> {
    let mut turns = BTreeMap::new();
    let mut possible = BTreeSet::from([start]);
    for turn in 0.. {
        possible.retain(|square| !turns.contains_key(square));
        if possible.is_empty() {
            break;
        }
        turns.extend(possible.iter().map(|&square| (square, turn)));
        possible = possible.into_iter().flat_map(|square| one_turn(square, kind)).collect();
    }
    turns
}

pub(super) fn one_turn((x, y): Square, kind: &str) -> Vec<Square> {
    let (directions, farthest): (&[Square], i32) = match kind {
        "king" => (&[(1, 0), (0, 1), (1, 1), (1, -1)], 1),
        "queen" => (&[(1, 0), (0, 1), (1, 1), (1, -1)], 7),
        "rook" => (&[(1, 0), (0, 1)], 7),
        "bishop" => (&[(1, 1), (1, -1)], 7),
        "knight" => (&[(1, 2), (2, 1), (1, -2), (2, -1)], 1),
        "pawn" => (&[(1, 0)], 1),
        _ => (&[], 0),
    };
    (-farthest..=farthest)
        .filter(|&steps| steps != 0)
        .flat_map(|steps| directions.iter().map(move |(dx, dy)| (x + dx * steps, y + dy * steps)))
        .filter(|(x, y)| (1..=8).contains(x) && (1..=8).contains(y))
        .collect()
}

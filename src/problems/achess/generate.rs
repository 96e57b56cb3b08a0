//! Tests in which pieces compete for squares: pawns and bishops, crowded onto few lines.
//!
//! They keep the statement's promises: at most 64 pieces, none of them on a magic square.

use std::fmt::Write;

use super::moves::PieceKind::{self, Bishop, King, Knight, Pawn, Queen, Rook};
use super::moves::Square;
use crate::solver::Choices;

/// The kinds that a test draws from. Slow and restricted pieces make the hard choices.
const ARMIES: [[PieceKind; 6]; 5] = [
    [King, Queen, Rook, Bishop, Knight, Pawn],
    [Pawn, Pawn, Pawn, Bishop, Bishop, Pawn],
    [King, Pawn, Pawn, Bishop, King, Pawn],
    [King, Knight, Pawn, Knight, Knight, Pawn],
    [King, Queen, Rook, Bishop, Knight, Pawn],
];

pub(super) fn input(choices: &mut Choices) -> String {
    let size = choices.size();
    let most = if choices.one_in(4) { (size * 2 / 3 + 2).min(64) } else { size / 16 + 2 };
    let tests = choices.list(1..=2 + size / 6, |choices| test(choices, most));
    format!("{}\n{}", tests.len(), tests.concat())
}

/// Up to `most` pieces, and as many magic squares.
fn test(choices: &mut Choices, most: usize) -> String {
    let lines = choices.pick(&[8, 1, 2, 3]);
    let first_line = choices.number(0..=8 - lines);
    let army = choices.pick(&ARMIES);
    // The rim has the longest journeys, and the corners the knight's exceptions.
    let near_rim = choices.one_in(3);
    let spread = |at: usize| if near_rim { [1, 2, 1, 1, 8, 8, 7, 8][at - 1] } else { at as i8 };
    let square = |choices: &mut Choices| Square {
        x: spread(choices.number(1..=8)),
        y: spread(first_line + choices.number(1..=lines)),
    };

    let mut magic = Vec::new();
    // One square is kept free for the pieces.
    for wanted in choices.list(1..=most.min(63), square) {
        magic.push(nearest_free(wanted, &magic));
    }
    let pieces = choices.list(1..=most, |choices| {
        let at = nearest_free(square(choices), &magic);
        format!("{} {} {}\n", at.x, at.y, choices.pick(&army).name())
    });

    let mut text = format!("{} {}\n{}", pieces.len(), magic.len(), pieces.concat());
    for Square { x, y } in magic {
        let _ = writeln!(text, "{x} {y}");
    }
    text
}

/// Stays on the same line while there is room, as that is where pawns compete.
fn nearest_free(wanted: Square, magic: &[Square]) -> Square {
    let free = Square::all().filter(|square| !magic.contains(square));
    free.min_by_key(|at| (at.y.abs_diff(wanted.y), at.x.abs_diff(wanted.x))).unwrap_or(wanted)
}

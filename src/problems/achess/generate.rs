//! Tests in which pieces compete for squares: pawns and bishops, crowded onto few lines.
//!
//! They keep the statement's promises: at most 64 pieces, none of them on a magic square.

use std::fmt::Write;

use super::moves::{Kind, Square};
use crate::solver::Choices;

pub(super) fn input(choices: &mut Choices) -> String {
    let most_tests = if choices.one_in(3) { 2 + choices.size() / 25 } else { 1 };
    let tests = choices.list(1..=most_tests, test);
    format!("{}\n{}", tests.len(), tests.concat())
}

fn test(choices: &mut Choices) -> String {
    let size = choices.size();
    let most = if choices.one_in(4) { (size * 2 / 3 + 2).min(64) } else { size / 16 + 2 };
    let lines = choices.pick(&[8, 1, 2, 3]);
    let first_line = choices.number(0..=8 - lines);
    let restricted_only = choices.one_in(2);
    let square = |choices: &mut Choices| Square {
        x: choices.number(1..=8) as i8,
        y: (first_line + choices.number(1..=lines)) as i8,
    };

    let mut magic = Vec::new();
    // One square is kept free for the pieces.
    for wanted in choices.list(1..=most.min(63), square) {
        magic.push(nearest_free(wanted, &magic));
    }
    let pieces = choices.list(1..=most, |choices| {
        let at = nearest_free(square(choices), &magic);
        let kind = match choices.pick(&Kind::NAMED).1 {
            Kind::King | Kind::Queen if restricted_only => Kind::Pawn,
            Kind::Rook | Kind::Knight if restricted_only => Kind::Bishop,
            kind => kind,
        };
        format!("{} {} {}\n", at.x, at.y, kind.name())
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

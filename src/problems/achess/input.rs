//! The tests of an input, and the journeys that answer each.

use super::assignment;
use super::moves::{Piece, PieceKind, Square};
use crate::solver::{InputError, Tokens};

pub(super) struct Test {
    pub pieces: Vec<Piece>,
    pub magic: Vec<Square>,
}

pub(super) struct Journey {
    pub piece: Piece,
    pub to: Square,
    pub turns: usize,
}

impl Test {
    pub fn best_journeys(&self) -> Vec<Journey> {
        let reaches: Vec<_> = self.pieces.iter().map(|piece| piece.squares_by_turns()).collect();
        let magic = self.magic.iter().fold(0, |set, square| set | 1 << square.index());
        let holders = assignment::cheapest(&reaches, magic);
        let journey = |&to: &Square| {
            let piece = self.pieces[holders[to.index()]?];
            Some(Journey { piece, to, turns: piece.turns_to(to)? })
        };
        self.magic.iter().filter_map(journey).collect()
    }
}

pub(super) fn for_each_test(
    input: &str,
    mut visit: impl FnMut(usize, &Test),
) -> Result<(), InputError> {
    let mut tokens = Tokens::new(input);
    let tests: usize = tokens.integer("the number of tests", 0..)?;
    for number in 1..=tests {
        visit(number, &read_test(&mut tokens, number)?);
    }
    tokens.finish()
}

fn read_test(tokens: &mut Tokens, test: usize) -> Result<Test, InputError> {
    let piece_count: usize =
        tokens.integer(format_args!("the number of pieces in test {test}"), 0..)?;
    let magic_count: u8 =
        tokens.integer(format_args!("the number of magic squares in test {test}"), 0..=64)?;

    let mut pieces = Vec::new();
    let mut copies = [[0_u8; 64]; PieceKind::NAMED.len()];
    for number in 1..=piece_count {
        let x = tokens.integer(format_args!("the x of piece {number}"), 1..=8)?;
        let y = tokens.integer(format_args!("the y of piece {number}"), 1..=8)?;
        let kind = tokens.one_of(format_args!("the kind of piece {number}"), &PieceKind::NAMED)?;
        let at = Square { x, y };
        // More copies of a piece than there are magic squares are of no use, which bounds the work.
        let copies = &mut copies[kind as usize][at.index()];
        if *copies < magic_count {
            *copies += 1;
            pieces.push(Piece { kind, at });
        }
    }

    let mut magic = Vec::new();
    let mut is_magic = [false; 64];
    for number in 1..=magic_count {
        let x = tokens.integer(format_args!("the x of magic square {number}"), 1..=8)?;
        let at_x = tokens.clone();
        let y = tokens.integer(format_args!("the y of magic square {number}"), 1..=8)?;
        let square = Square { x, y };
        if std::mem::replace(&mut is_magic[square.index()], true) {
            let message = format!("expected a new magic square, found {square} repeated");
            return Err(at_x.error(message));
        }
        magic.push(square);
    }
    Ok(Test { pieces, magic })
}

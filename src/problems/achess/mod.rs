//! Adventurous Chess Masters (SPOJ ACHESS): cover the most magic squares in the fewest turns.
//!
//! Pieces pass through each other, so each one's journey is a shortest path of its own, read from
//! a table. What remains is a minimum-cost maximum matching of pieces to squares. It takes a round
//! of O(P + L) steps for each square that is covered and for each turn of the dearest addition, and
//! the board bounds both of those.

mod assignment;
mod explain;
mod generate;
mod moves;
mod reference;

use std::fmt::Write;
use std::time::Duration;

use crate::solver::{Choices, Explanation, InputError, Problem, Solver, Tokens};
use moves::{Kind, Piece, Square};

pub(super) struct Achess;

const FORMAT: &str = "\
Input: a number of tests T. Each is `P L`, then P pieces as `x y kind`, then L distinct magic
squares as `x y`, with coordinates from 1 to 8. The kinds are king, queen, rook, bishop, knight
and pawn. A pawn steps one square either way along x. Pieces pass through each other.
Output: for each test, the most magic squares that can be covered, and the fewest turns
that cover so many.";

impl Solver for Achess {
    fn problem(&self) -> Problem {
        Problem::new("achess")
            .title("Adventurous Chess Masters (SPOJ ACHESS)")
            .input_format(FORMAT)
            .example(
                "1\n1 1\n1 1 pawn\n8 1\n",
                "Case 1: Secret reveals after moving 1 pieces with minimum number of moves 7.\n",
            )
            .time_limit(Duration::from_secs(1))
            .memory_limit(1536 << 20)
    }

    fn solve(&self, input: &str) -> Result<String, InputError> {
        let mut output = String::new();
        for_each_test(input, |number, test| {
            let journeys = test.best_journeys();
            let turns: usize = journeys.iter().map(|journey| journey.turns).sum();
            let _ = writeln!(
                output,
                "Case {number}: Secret reveals after moving {} pieces \
                 with minimum number of moves {turns}.",
                journeys.len()
            );
        })?;
        Ok(output)
    }

    fn generate(&self, choices: &mut Choices) -> Option<String> {
        Some(generate::input(choices))
    }

    fn reference(&self, input: &str) -> Option<String> {
        reference::solve(input)
    }

    fn explain(&self, input: &str) -> Option<Explanation> {
        explain::tests(input).ok()
    }
}

struct Test {
    pieces: Vec<Piece>,
    magic: Vec<Square>,
}

struct Journey {
    piece: Piece,
    to: Square,
    turns: usize,
}

impl Test {
    fn best_journeys(&self) -> Vec<Journey> {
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

fn for_each_test(input: &str, mut visit: impl FnMut(usize, &Test)) -> Result<(), InputError> {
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
    let mut copies = [[0_u8; 64]; Kind::NAMED.len()];
    for number in 1..=piece_count {
        let x = tokens.integer(format_args!("the x of piece {number}"), 1..=8)?;
        let y = tokens.integer(format_args!("the y of piece {number}"), 1..=8)?;
        let kind = tokens.one_of(format_args!("the kind of piece {number}"), &Kind::NAMED)?;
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

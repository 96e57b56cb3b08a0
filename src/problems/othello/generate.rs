//! Legal games from each start.

use std::ops::RangeInclusive;

use super::board::{Board, Square, Start};
use crate::solver::Choices;

const CONTEST_MOVES: usize = 30;

pub(super) fn contest_game(choices: &mut Choices) -> String {
    let most = (choices.size().div_ceil(2) + 1).min(CONTEST_MOVES);
    game(choices, 0..=most)
}

/// A game that ends early only if the player to move has no legal move.
pub(super) fn game(choices: &mut Choices, moves: RangeInclusive<usize>) -> String {
    let (letter, start) = choices.pick(&Start::NAMED);
    let mut board = Board::new(start);
    // Crowding one line makes long runs, which scattered moves seldom do.
    let (crowded, line) = (choices.number(0..=5), choices.number(1..=8) as i8);
    let moves = choices.list(moves, |choices| {
        let (row, column) = (choices.number(1..=8) as i8, choices.number(1..=8) as i8);
        let (row, column) = match crowded {
            2 => (line, column),
            3 => (row, line),
            4 => (row, row),
            5 => (row, 9 - row),
            _ => (row, column),
        };
        let square = nearest_legal(&board, Square { row, column })?;
        board.play(square).ok()?;
        Some(format!(" {} {}", square.row, square.column))
    });
    let moves: Vec<String> = moves.into_iter().flatten().collect();
    format!("{letter} {}{}\n", moves.len(), moves.concat())
}

/// The legal move nearest to a chosen square. Choosing a square, not the n-th legal move, keeps
/// later moves in place when shrinking drops an earlier one.
fn nearest_legal(board: &Board, Square { row, column }: Square) -> Option<Square> {
    let distance = |to: &Square| (to.row - row).pow(2) + (to.column - column).pow(2);
    Square::all().filter(|&square| board.flips(square).is_ok()).min_by_key(distance)
}

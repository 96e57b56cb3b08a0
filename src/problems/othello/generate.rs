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
    let is_on_line = |Square { row, column }: Square| match crowded {
        2 => row == line,
        3 => column == line,
        4 => row == column,
        5 => row + column == 9,
        _ => true,
    };
    let squares: Vec<Square> = Square::all().collect();
    let moves = choices.list(moves, |choices| {
        let mut legal: Vec<usize> =
            (0..64).filter(|&at| board.flips(squares[at]).is_ok()).collect();
        if legal.iter().any(|&at| is_on_line(squares[at])) {
            legal.retain(|&at| is_on_line(squares[at]));
        }
        let square = squares[choices.among(&legal)?];
        board.play(square).ok()?;
        Some(format!(" {} {}", square.row, square.column))
    });
    let moves: Vec<String> = moves.into_iter().flatten().collect();
    format!("{letter} {}{}\n", moves.len(), moves.concat())
}

//! Reads the moves, and plays each as it comes.

use super::board::{Board, Colour, Square, Start};
use crate::solver::{InputError, Tokens};

/// A move that has been played.
pub(super) struct Turn {
    pub number: usize,
    pub colour: Colour,
    pub square: Square,
    pub flipped: u64,
}

/// Plays the game, showing `watch` the starting board and the board after each turn.
pub(super) fn play(
    input: &str,
    mut watch: impl FnMut(&Board, Option<Turn>),
) -> Result<Board, InputError> {
    let mut tokens = Tokens::new(input);
    let mut board = Board::new(tokens.one_of("the starting position", &Start::NAMED)?);
    let moves: usize = tokens.integer("the number of moves", 0..)?;
    watch(&board, None);
    for number in 1..=moves {
        let row = tokens.integer(format_args!("the row of move {number}"), 1..=8)?;
        let at_row = tokens.clone();
        let column = tokens.integer(format_args!("the column of move {number}"), 1..=8)?;
        let (colour, square) = (board.mover(), Square { row, column });
        let flipped = board.play(square).map_err(|reason| {
            at_row.error(format!("move {number} ({colour} at {square}) is illegal: {reason}"))
        })?;
        watch(&board, Some(Turn { number, colour, square, flipped }));
    }
    tokens.finish()?;
    Ok(board)
}

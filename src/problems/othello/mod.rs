//! Othello (Canadian Computing Competition 2006, J5): play the moves, count the discs.
//!
//! Each colour is a set of 64 bits. A move walks outwards in eight directions, so it costs O(1).

mod board;
mod explain;
mod generate;
mod reference;

use std::time::Duration;

use board::{Board, Colour, Square, Start};

use crate::solver::{Choices, Explanation, InputError, Problem, Solver, Tokens};

pub(super) struct Othello;

const FORMAT: &str = "\
Input: a letter for the starting position, a number of moves n, then n pairs `row column`,
counted from 1 at the top left of an 8 by 8 board. Black moves first, and nobody passes.
  a  black on (4,5) and (5,4), white on (4,4) and (5,5)
  b  black on every (i,i), white on every (i,9-i)
  c  black on columns 3 and 4, white on columns 5 and 6
Output: the numbers of black and of white discs.";

impl Solver for Othello {
    fn problem(&self) -> Problem {
        Problem::new("othello")
            .title("Othello (CCC 2006, J5)")
            .input_format(FORMAT)
            .example("a 1 5 6\n", "4 1\n")
            .time_limit(Duration::from_secs(1))
            .memory_limit(128 << 20)
    }

    fn solve(&self, input: &str) -> Result<String, InputError> {
        let board = play(input, |_, _| {})?;
        Ok(format!("{} {}\n", board.count(Colour::Black), board.count(Colour::White)))
    }

    fn generate(&self, choices: &mut Choices) -> Option<String> {
        Some(generate::contest_game(choices))
    }

    fn reference(&self, input: &str) -> Option<String> {
        reference::solve(input)
    }

    fn explain(&self, input: &str) -> Option<Explanation> {
        explain::game(input).ok()
    }
}

/// A move that has been played.
struct Turn {
    number: usize,
    colour: Colour,
    square: Square,
    flipped: u64,
}

/// Reads and plays the moves, showing `watch` the starting board and the board after each turn.
fn play(input: &str, mut watch: impl FnMut(&Board, Option<Turn>)) -> Result<Board, InputError> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn games_beyond_the_contests_thirty_moves_match_the_reference() {
        let mut filled_boards = 0;
        for seed in 0..150 {
            let input = generate::game(&mut Choices::new(seed, 100), 60..=60);
            let answer = Othello.solve(&input).unwrap();
            assert_eq!(Some(&answer), reference::solve(&input).as_ref(), "{input}");
            let discs: u32 = answer.split_whitespace().map(|n| n.parse::<u32>().unwrap()).sum();
            filled_boards += usize::from(discs == 64);
        }
        assert!(filled_boards > 20, "only {filled_boards} games filled the board");
    }
}

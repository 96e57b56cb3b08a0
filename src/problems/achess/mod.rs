//! Adventurous Chess Masters (SPOJ ACHESS): cover the most magic squares in the fewest turns.
//!
//! Pieces pass through each other, so each one's journey is a shortest path of its own, read from
//! a table. What remains is a minimum-cost maximum matching of pieces to squares. It takes a round
//! of O(P + L) steps for each square that is covered and for each turn of the dearest addition, and
//! the board bounds both of those.

mod assignment;
mod explain;
mod generate;
mod input;
mod moves;
mod reference;

use std::fmt::Write;
use std::time::Duration;

use input::for_each_test;

use crate::solver::{Choices, Explanation, InputError, Problem, Solver};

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

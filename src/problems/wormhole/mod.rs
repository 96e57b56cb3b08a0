//! Wormhole (Australian Informatics Olympiad 2014, Senior): the fewest flips that make a grid
//! solvable, after each of many flips.
//!
//! Call a row or column *plain* if it is all one colour. A chamber whose row and column are both
//! plain has no jump at all, and one flip spoils at most one plain row and one plain column, so
//! it takes `min(plain_rows, plain_columns)` flips to free every chamber. That is also enough,
//! except in a striped grid, whose columns (or rows) are cut off from each other.
//!
//! Counting the orange chambers of each row and column makes a flip O(1).

mod explain;
mod format;
mod generate;
mod grid;
mod reference;

use std::time::Duration;

use format::{Answers, follow_flips};

use crate::solver::{Choices, Explanation, InputError, Problem, Solver};

pub(super) struct Wormhole;

const FORMAT: &str = "\
Input: `R C Q`, then R rows of C letters, B (blue) or O (orange), then Q pairs `row column`,
counted from 1. Each pair flips that chamber's colour, and flips accumulate.
A player can jump between two chambers of different colours in one row or one column.
Output: Q+1 lines. For the first grid and after each flip, the fewest further flips that
would let a player reach every chamber.";

impl Solver for Wormhole {
    fn problem(&self) -> Problem {
        Problem::new("wormhole")
            .title("Wormhole (AIO 2014, Senior)")
            .input_format(FORMAT)
            .example("5 5 2\nBBBOB\nBOBOB\nOBBOB\nBBBOB\nOOOOB\n2 2\n2 4\n", "0\n0\n1\n")
            .time_limit(Duration::from_secs(1))
            .memory_limit(256 << 20)
            .contest_files("wormin.txt", "wormout.txt")
    }

    fn solve(&self, input: &str) -> Result<String, InputError> {
        let mut answers = Answers::default();
        follow_flips(input, |grid, _| answers.push(grid.flips_needed()))?;
        Ok(answers.into_text())
    }

    fn generate(&self, choices: &mut Choices) -> Option<String> {
        Some(generate::input(choices))
    }

    fn reference(&self, input: &str) -> Option<String> {
        reference::solve(input)
    }

    fn explain(&self, input: &str) -> Option<Explanation> {
        explain::grids(input).ok()
    }

    /// Half the marks for telling the solvable grids from the others.
    fn partial_credit(&self, _input: &str, expected: &str, actual: &str) -> f64 {
        fn zeros(output: &str) -> impl Iterator<Item = Option<bool>> {
            let is_zero = |line: &str| line.trim().parse::<i128>().ok().map(|answer| answer == 0);
            output.trim_end().lines().map(is_zero)
        }
        if zeros(actual).all(|line| line.is_some()) && zeros(expected).eq(zeros(actual)) {
            0.5
        } else {
            0.0
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_marks_need_zeros_on_exactly_the_right_lines() {
        let credit = |actual| Wormhole.partial_credit("", "0\n2\n1\n", actual);
        assert_eq!(credit("0\n1\n1\n"), 0.5);
        assert_eq!(credit("0 \n7\n-1\n\n"), 0.5);
        for wrong in
            ["1\n1\n1\n", "0\n0\n1\n", "0\n1\n", "0\n1\n1\n1\n", "0\nx\n1\n", "0\n\n1\n", ""]
        {
            assert_eq!(credit(wrong), 0.0, "{wrong:?}");
        }
    }
}

//! Reads the grid and its flips, and writes the answers.

use super::grid::{Chamber, Grid};
use crate::solver::{InputError, Tokens};

/// Shows `watch` the first grid, and the grid after each flip.
pub(super) fn follow_flips(
    input: &str,
    mut watch: impl FnMut(&Grid, Option<Chamber>),
) -> Result<(), InputError> {
    let mut tokens = Tokens::new(input);
    let rows: usize = tokens.integer("the number of rows", 1..)?;
    let columns: usize = tokens.integer("the number of columns", 1..)?;
    let flips: usize = tokens.integer("the number of flips", 0..)?;
    let mut grid = read_grid(&mut tokens, rows, columns)?;
    watch(&grid, None);
    // Reading a block and then flipping it is faster than alternating: neither waits for the other.
    let mut block = [Chamber { row: 0, column: 0 }; 256];
    for done in (0..flips).step_by(block.len()) {
        let length = block.len().min(flips - done);
        for (number, chamber) in (done + 1..).zip(&mut block[..length]) {
            let row = tokens.integer(format_args!("the row of flip {number}"), 1..=rows)?;
            let column =
                tokens.integer(format_args!("the column of flip {number}"), 1..=columns)?;
            *chamber = Chamber { row: row - 1, column: column - 1 };
        }
        for &chamber in &block[..length] {
            grid.flip(chamber);
            watch(&grid, Some(chamber));
        }
    }
    tokens.finish()
}

fn read_grid(tokens: &mut Tokens, rows: usize, columns: usize) -> Result<Grid, InputError> {
    let mut orange = Vec::new();
    for row in 1..=rows {
        let letters = tokens.word(format_args!("row {row} of the grid"))?;
        let is_wrong = |letter: u8| !matches!(letter.to_ascii_lowercase(), b'b' | b'o');
        // A fold looks at many letters at once, which stopping at the first cannot.
        if letters.bytes().fold(false, |any, letter| any | is_wrong(letter)) {
            let at = letters.bytes().position(is_wrong).unwrap_or(0);
            let found: String = letters[at..].chars().take(1).collect();
            let message = format!("expected B or O in row {row} of the grid, found `{found}`");
            return Err(tokens.error_within(at, message));
        }
        if letters.len() != columns {
            return Err(tokens.error(format!(
                "expected row {row} of the grid to have length {columns}, found length {}",
                letters.len()
            )));
        }
        orange.extend(letters.bytes().map(|letter| letter.eq_ignore_ascii_case(&b'O')));
    }
    Ok(Grid::new(orange, columns))
}

/// An answer is at most the grid's shorter side, so its line fits easily.
const LINE: usize = 16;

/// The output, which is millions of lines with few different numbers on them.
#[derive(Default)]
pub(super) struct Answers {
    text: Vec<u8>,
    /// The line of each answer so far, padded, and its length. Copying a fixed size takes no loop.
    lines: Vec<([u8; LINE], usize)>,
}

impl Answers {
    #[inline(always)]
    pub fn push(&mut self, answer: usize) {
        if answer >= self.lines.len() {
            self.learn_up_to(answer);
        }
        let (line, length) = &self.lines[answer];
        let end = self.text.len() + length;
        self.text.extend_from_slice(line);
        self.text.truncate(end);
    }

    #[cold]
    fn learn_up_to(&mut self, answer: usize) {
        for text in (self.lines.len()..=answer).map(|number| format!("{number}\n")) {
            let mut line = [0; LINE];
            line[..text.len()].copy_from_slice(text.as_bytes());
            self.lines.push((line, text.len()));
        }
    }

    pub fn into_text(self) -> String {
        String::from_utf8(self.text).expect("digits and line ends are ASCII")
    }
}

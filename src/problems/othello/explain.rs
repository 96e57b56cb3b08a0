//! The board after each move. No game has more than 60, so nothing is clipped.

use super::board::{Board, Colour, Square};
use super::{Turn, play};
use crate::solver::{Explanation, InputError};

pub(super) fn game(input: &str) -> Result<Explanation, InputError> {
    let mut out = Explanation::new();
    out.faint("B black, W white, [B] just played, (B) just flipped\n");
    play(input, |board, turn| draw(&mut out, board, turn.as_ref()))?;
    Ok(out)
}

fn draw(out: &mut Explanation, board: &Board, turn: Option<&Turn>) {
    match turn {
        None => out.heading("Start"),
        Some(Turn { number, colour, square, flipped }) => out.heading(format_args!(
            "Move {number}: {colour} at {square} flips {}",
            flipped.count_ones()
        )),
    };
    out.faint("    1  2  3  4  5  6  7  8");
    for square in Square::all() {
        if square.column == 1 {
            out.faint(format_args!("\n {} ", square.row));
        }
        let disc = board.disc(square).map(|colour| if colour == Colour::Black { 'B' } else { 'W' });
        match (disc, turn) {
            (None, _) => out.faint(" . "),
            (Some(disc), Some(turn)) if turn.square == square => {
                out.marked(format_args!("[{disc}]"))
            }
            (Some(disc), Some(turn)) if turn.flipped & square.bit() != 0 => {
                out.marked(format_args!("({disc})"))
            }
            (Some(disc), _) => out.text(format_args!(" {disc} ")),
        };
    }
    let (black, white) = (board.count(Colour::Black), board.count(Colour::White));
    out.text(format_args!("\n black {black}, white {white}\n"));
}

#[cfg(test)]
mod tests {
    use super::super::{generate, reference};
    use crate::solver::Choices;

    /// The 64 cells of a drawn board, each as its mark and its disc.
    fn cells(section: &str) -> Vec<(u8, u8)> {
        let rows = section.lines().skip(2).take(8);
        rows.flat_map(|row| row.as_bytes()[3..].chunks(3).map(|cell| (cell[0], cell[1]))).collect()
    }

    #[test]
    fn each_drawn_board_follows_from_the_one_before() {
        for seed in 0..40 {
            let input = generate::contest_game(&mut Choices::new(seed, 100));
            let words: Vec<&str> = input.split_whitespace().collect();
            let drawn = super::game(&input).unwrap().to_string();
            let boards: Vec<_> = drawn.split("\n\n").skip(1).map(cells).collect();
            assert_eq!(boards.len(), words.len() / 2);

            for (number, pair) in (1..).zip(boards.windows(2)) {
                let mover = if number % 2 == 1 { b'B' } else { b'W' };
                let coordinate = |at: usize| words[2 * number + at].parse::<usize>().unwrap() - 1;
                for (at, (&(_, before), &(mark, after))) in pair[0].iter().zip(&pair[1]).enumerate()
                {
                    assert_eq!(mark == b'[', at == coordinate(0) * 8 + coordinate(1));
                    assert_eq!(mark == b'(', before != b'.' && before != after);
                    assert_eq!(after, if mark == b' ' { before } else { mover });
                }
                let so_far =
                    format!("{} {number} {}", words[0], words[2..2 + 2 * number].join(" "));
                let count = |disc| pair[1].iter().filter(|cell| cell.1 == disc).count();
                let counts = format!("{} {}\n", count(b'B'), count(b'W'));
                assert_eq!(reference::solve(&so_far), Some(counts));
            }
        }
    }
}

//! Grids near the hard corners. A uniformly random grid is nearly always solvable and tests
//! nothing, so these start plain or striped, are disturbed a little, and have flips undone.

use std::fmt::Write;

use crate::solver::Choices;

const CONTEST_SIDE: usize = 300;
/// Half of the contest's tests have no more flips than this; the bound for the rest is unknown.
const CONTEST_FLIPS: usize = 5000;

pub(super) fn input(choices: &mut Choices) -> String {
    let size = choices.size();
    let large = choices.one_in(4);
    let grown = |most: usize| most * size * size / (100 * 100);
    let (longest, most_flips) = if large {
        (grown(CONTEST_SIDE).max(size / 2 + 3), grown(CONTEST_FLIPS).max(size))
    } else {
        ((size / 4 + 3).min(5), size / 4 + 4)
    };
    let rows = side(choices, longest);
    let columns = side(choices, longest);
    let chamber = |choices: &mut Choices| (choices.number(1..=rows), choices.number(1..=columns));

    let mut orange = pattern(choices, rows, columns);
    let mut undoable = Vec::new();
    let changes = choices.list(0..=most_flips, |choices| {
        let (undo, fresh) = (choices.one_in(2), chamber(choices));
        undoable.pop_if(|_| undo).unwrap_or_else(|| {
            undoable.push(fresh);
            fresh
        })
    });
    // The earlier changes are made in the grid itself, so shrinking can trade a flip for a letter.
    let flips = choices.number(0..=changes.len() * 3 / 2).min(changes.len());
    let (blemishes, flips) = changes.split_at(changes.len() - flips);
    for (row, column) in blemishes {
        orange[row - 1][column - 1] ^= true;
    }

    let mut text = format!("{rows} {columns} {}\n", flips.len());
    for row in orange {
        text.extend(row.into_iter().map(|orange| if orange { 'O' } else { 'B' }));
        text.push('\n');
    }
    for (row, column) in flips {
        let _ = writeln!(text, "{row} {column}");
    }
    text
}

/// One or two rows or columns are special cases, so they come up often at every size.
fn side(choices: &mut Choices, longest: usize) -> usize {
    let longest = if choices.one_in(4) { 2 } else { longest };
    choices.number(1..=longest)
}

/// A plain grid on which some rows, some columns or both are painted in the other colour.
fn pattern(choices: &mut Choices, rows: usize, columns: usize) -> Vec<Vec<bool>> {
    let background = choices.one_in(2);
    let mut painted = |count: usize| {
        let most = if choices.one_in(2) { count } else { 0 };
        let mut painted = vec![false; count];
        for line in choices.list(0..=most, |choices| choices.number(0..=count - 1)) {
            painted[line] = true;
        }
        painted
    };
    let (rows, columns) = (painted(rows), painted(columns));
    let paint = |row: &bool| columns.iter().map(|column| background ^ (row | column)).collect();
    rows.iter().map(paint).collect()
}

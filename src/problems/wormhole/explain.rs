//! Each grid with its plain rows and columns, and a smallest set of flips that makes it solvable.

use super::format::follow_flips;
use super::grid::{Chamber, Grid};
use crate::solver::{Explanation, InputError};

const SHOWN_GRIDS: usize = 12;
const SHOWN_SIDE: usize = 20;

pub(super) fn grids(input: &str) -> Result<Explanation, InputError> {
    let mut out = Explanation::new();
    out.faint("B blue, O orange, < plain row, ^ plain column, [B] flip this one\n");
    let mut seen = 0;
    follow_flips(input, |grid, flipped| {
        if seen < SHOWN_GRIDS {
            match flipped {
                None => out.heading("First grid"),
                Some(at) => out.heading(format_args!("After flip {seen}, at {}", label(at))),
            };
            let repair = grid.repair();
            draw(&mut out, grid, &repair);
            give_reason(&mut out, grid, &repair);
        }
        seen += 1;
    })?;
    if seen > SHOWN_GRIDS {
        out.faint(format_args!("\n… {SHOWN_GRIDS} of {seen} grids are shown\n"));
    }
    Ok(out)
}

fn label(chamber: Chamber) -> String {
    format!("({},{})", chamber.row + 1, chamber.column + 1)
}

fn draw(out: &mut Explanation, grid: &Grid, repair: &[Chamber]) {
    let (height, width) = (grid.rows.count(), grid.columns.count());
    let columns = 0..width.min(SHOWN_SIDE);
    let numbers: String = columns.clone().map(|column| format!("{:>2} ", column + 1)).collect();
    out.faint(format_args!("    {}\n", numbers.trim_end()));
    for row in 0..height.min(SHOWN_SIDE) {
        out.faint(format_args!("{:>3} ", row + 1));
        for chamber in columns.clone().map(|column| Chamber { row, column }) {
            let letter = if grid.is_orange(chamber) { 'O' } else { 'B' };
            if repair.contains(&chamber) {
                out.marked(format_args!("[{letter}]"));
            } else {
                out.text(format_args!(" {letter} "));
            }
        }
        out.text(if grid.rows.is_plain(row) { " <\n" } else { "\n" });
    }
    let mark = |column| if grid.columns.is_plain(column) { " ^ " } else { "   " };
    let marks: String = columns.map(mark).collect();
    if marks.contains('^') {
        out.text(format_args!("    {}\n", marks.trim_end()));
    }
    if height.max(width) > SHOWN_SIDE {
        out.faint(format_args!("  … the top left of {height} rows and {width} columns\n"));
    }
}

fn give_reason(out: &mut Explanation, grid: &Grid, repair: &[Chamber]) {
    let (rows, columns) = (grid.rows.plain(), grid.columns.plain());
    out.text(format_args!("  plain rows {rows}, plain columns {columns}: "));
    out.text(if repair.is_empty() {
        "every chamber can be reached"
    } else if grid.is_striped() {
        "no jump runs along a stripe"
    } else {
        "no jump reaches a chamber where they cross"
    });
    out.text(format_args!("\n  answer {}", repair.len()));
    if !repair.is_empty() {
        let shown: Vec<String> = repair.iter().take(SHOWN_SIDE).copied().map(label).collect();
        out.text(": flip ").marked(shown.join(" "));
    }
    out.text(if repair.len() > SHOWN_SIDE { " …\n" } else { "\n" });
}

#[cfg(test)]
mod tests {
    use super::super::{generate, reference};
    use super::SHOWN_GRIDS;
    use crate::solver::Choices;

    #[test]
    fn the_flips_drawn_make_the_grid_drawn_solvable_and_are_fewest() {
        let mut repairs = 0;
        for seed in 0..300 {
            let input = generate::input(&mut Choices::new(seed, 6));
            let Some(answers) = reference::solve(&input) else { continue };
            let drawn = super::grids(&input).unwrap().to_string();
            let sections: Vec<&str> = drawn.split("\n\n").skip(1).take(SHOWN_GRIDS).collect();
            assert_eq!(sections.len(), answers.lines().count().min(SHOWN_GRIDS));

            for (section, answer) in sections.into_iter().zip(answers.lines()) {
                let rows = section.lines().skip(2).take_while(|row| row.contains(['B', 'O']));
                let mut repaired = Vec::new();
                for row in rows {
                    assert_eq!(row.ends_with('<'), !(row.contains('B') && row.contains('O')));
                    let mut flipped = row.replace("[B]", "O").replace("[O]", "B");
                    flipped.retain(|c| c == 'B' || c == 'O');
                    repaired.push(flipped);
                }
                let grid =
                    format!("{} {} 0 {}", repaired.len(), repaired[0].len(), repaired.join(" "));
                assert_eq!(reference::solve(&grid).unwrap(), "0\n", "{section}");
                assert_eq!(section.matches('[').count().to_string(), answer, "{section}");
                repairs += usize::from(answer != "0");
            }
        }
        assert!(repairs > 100);
    }

    #[test]
    fn a_large_input_is_clipped() {
        let input = format!(
            "300 300 999 {}{}",
            format!("{} ", "B".repeat(300)).repeat(300),
            "1 1 ".repeat(999)
        );
        let drawn = super::grids(&input).unwrap().to_string();
        assert!(drawn.lines().count() < 350 && drawn.ends_with("12 of 1000 grids are shown\n"));
    }
}

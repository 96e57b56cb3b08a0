//! The diff that a report shows, in as much detail as it wants.

use super::align::make_rows;
use super::{Difference, Row};
use crate::text::count_lines;

/// How much of a case a report wants.
#[derive(Clone, Copy, Default)]
pub(crate) struct Detail {
    /// The terminal's columns, if the report has to fit them.
    pub width: Option<usize>,
    pub full_diff: bool,
    /// Every stream is shown whole, for passing cases too.
    pub show_output: bool,
}

impl Detail {
    /// The bytes of one line that fit beside a margin, and at most `usual`.
    pub fn room(self, margin: usize, usual: usize) -> usize {
        self.width.map_or(usual, |width| width.saturating_sub(margin).clamp(10, usual))
    }
}

#[derive(Debug)]
pub(crate) struct Diff {
    rows: Rows,
    /// The highest line number that a row can have.
    pub last_line: usize,
    /// The texts' lengths in lines, if something that differs may have been left out.
    pub clipped: Option<[usize; 2]>,
}

#[derive(Debug)]
enum Rows {
    Listed(Vec<Row>),
    /// The rows of a full diff take many times the memory of its texts, so they are made only
    /// while they are drawn.
    All(Difference),
}

impl Diff {
    pub fn for_each_row(&self, mut visit: impl FnMut(Row)) {
        match &self.rows {
            Rows::Listed(rows) => rows.iter().cloned().for_each(visit),
            Rows::All(difference) => drop(make_rows(difference, None, &mut visit)),
        }
    }
}

pub(super) fn diff(difference: &Difference, detail: Detail) -> Diff {
    let totals = [&difference.expected, &difference.actual].map(|text| count_lines(text));
    let last_line = totals[0].max(totals[1]);
    if detail.full_diff {
        return Diff { rows: Rows::All(difference.clone()), last_line, clipped: None };
    }
    // A row has two line numbers, its sign, and a mark at each end that is cut.
    let width = detail.room(2 * last_line.to_string().len() + 12, 90);
    let mut rows = Vec::new();
    let is_complete = make_rows(difference, Some(width), &mut |row| rows.push(row));
    let is_cut = |row: &Row| matches!(row, Row::Expected(line) | Row::Actual(line) if line.cut_before || line.cut_after);
    let clipped = (!is_complete || rows.iter().any(is_cut)).then_some(totals);
    let numbers = rows.iter().map(|row| match row {
        Row::Same(line, actual) => line.number.max(*actual),
        Row::Expected(line) | Row::Actual(line) => line.number,
        Row::Gap => 0,
    });
    Diff { last_line: numbers.max().unwrap_or(0), rows: Rows::Listed(rows), clipped }
}

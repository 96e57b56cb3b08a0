//! Canvas's gradebook export, whose headers are in English for everyone.
//!
//! Its importer wants the student's name and `ID` first, and `Section` before the assignments. It takes
//! commas or semicolons between cells, and either decimal mark.

use super::sheet::{Sheet, number_in};
use super::{Columns, Row, has_decimal_comma};
use crate::text::{Diagnostic, did_you_mean, folded, quoted};

/// How many columns the student's name takes, if the header starts as Canvas's does.
pub(super) fn name_columns(header: &[String]) -> Option<usize> {
    match Vec::from_iter(header.iter().take(3).map(|title| folded(title)))[..] {
        [ref name, ref id, ..] if name.contains("student") && id == "id" => Some(1),
        [ref last, ref first, ref id, ..]
            if last == "lastname" && first == "firstname" && id == "id" =>
        {
            Some(2)
        }
        _ => None,
    }
}

/// The name and the number in a title such as `Homework 1 (345)`.
fn assignment(title: &str) -> Option<[&str; 2]> {
    let (name, number) = title.trim().strip_suffix(')')?.rsplit_once('(')?;
    number.parse::<u64>().ok().map(|_| [name.trim(), number])
}

fn choose_column(
    sheet: &Sheet,
    columns: &[usize],
    wanted: Option<&str>,
) -> Result<usize, Diagnostic> {
    let title = |column: &usize| sheet.header[*column].trim();
    let text = folded(wanted.unwrap_or_default());
    let is_exact = |column: &usize| {
        let parts = assignment(title(column)).into_iter().flatten();
        parts.chain([title(column)]).any(|name| folded(name) == text)
    };
    let mut fitting = Vec::from_iter(columns.iter().copied().filter(is_exact));
    if fitting.is_empty() {
        fitting.extend(columns.iter().filter(|column| folded(title(column)).contains(&text)));
    }
    let why = match fitting[..] {
        [only] => return Ok(only),
        [] if columns.is_empty() => {
            "there is no assignment's column, such as `Homework 1 (345)`".to_owned()
        }
        [] => {
            let advice = did_you_mean(&text, columns.iter().map(title));
            format!("no assignment is called {}; {advice}", quoted(wanted.unwrap_or_default()))
        }
        _ => {
            let titles = Vec::from_iter(fitting.iter().map(|column| quoted(title(column))));
            format!("say with `--column TEXT` which assignment is meant: {}", titles.join(", "))
        }
    };
    Err(Diagnostic::new(why))
}

pub(super) fn read(
    sheet: &mut Sheet,
    name_columns: usize,
    wanted: Option<&str>,
) -> Result<(Columns, Vec<Row>), Diagnostic> {
    for title in ["Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"] {
        sheet.column(title);
    }
    let section = sheet.column("Section").ok_or_else(|| {
        Diagnostic::new("there is no column `Section`, without which Canvas refuses the file")
    })?;
    if sheet.delimiter != b';' {
        sheet.delimiter = b',';
    }
    let of_points = sheet.records.iter().position(|it| folded(&it.cells[0]) == "points possible");
    let of_points = of_points.ok_or_else(|| {
        Diagnostic::new("there is no row `Points Possible`, which the marks are scaled to")
    })?;
    // The importer knows this row only in its own letter case.
    let label = &mut sheet.records[of_points].cells[0];
    *label = label.replace(label.trim(), "Points Possible");
    let points = &sheet.records[of_points];
    // A total has no number in that row, but only `(read only)` in the teacher's language.
    let is_assignment = |&column: &usize| {
        assignment(&sheet.header[column]).is_some() && !points.cells[column].contains('(')
    };
    let assignments = Vec::from_iter((section + 1..sheet.header.len()).filter(is_assignment));
    let mark = choose_column(sheet, &assignments, wanted)?;
    let maximum = number_in(&points.cells[mark]).filter(|&it| it > 0.0).ok_or_else(|| {
        points.error(format!("{} has no points to scale the marks to", quoted(&sheet.header[mark])))
    })?;
    let mut rows = Vec::new();
    for (at, record) in sheet.records.iter().enumerate() {
        let (name, id) = (&record.cells[..name_columns], record.cells[name_columns].trim());
        // One row may say only how each assignment's grades are posted.
        if at == of_points || (id.is_empty() && name.concat().trim().is_empty()) {
            continue;
        }
        let why_closed = match &*folded(&record.cells[mark]) {
            "ex" => Some("the student is excused"),
            "n/a" => Some("Canvas takes no grade there"),
            _ => None,
        };
        rows.push(Row {
            record: at,
            id: id.to_owned(),
            name: name.join(", ").trim().to_owned(),
            other_names: record.cells.get(name_columns + 1..section).unwrap_or_default().to_vec(),
            why_closed,
        });
    }
    let has_decimal_comma = has_decimal_comma(&points.cells[mark]);
    Ok((Columns { mark, comments: None, maximum, has_decimal_comma }, rows))
}

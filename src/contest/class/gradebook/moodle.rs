//! Moodle's grading worksheet.
//!
//! Its importer wants `Identifier`, `Grade` and `Last modified (grade)` in the teacher's language. By
//! default it splits rows at commas. It reads a decimal point in any language, and a decimal comma only in
//! a language that has one.

use super::sheet::{Sheet, number_in};
use super::{Columns, Row, has_decimal_comma};
use crate::contest::StudentResult;
use crate::model::Verdict;
use crate::text::{Diagnostic, folded, quoted, rounded};

/// The number at the end of an identifier such as `Participant 12`, which the download's names have too.
fn participant(identifier: &str) -> Option<&str> {
    let word = identifier.trim_end_matches(|c: char| c.is_ascii_digit());
    (word.contains(char::is_alphabetic) && word.len() < identifier.len())
        .then(|| &identifier[word.len()..])
}

pub(super) fn is_worksheet(sheet: &Sheet) -> bool {
    let identifiers = sheet.records.iter().filter_map(|it| participant(it.cells[0].trim()));
    sheet.header.iter().any(|title| folded(title) == "identifier")
        || (sheet.header.len() > 4 && 2 * identifiers.count() > sheet.records.len())
}

/// The places of the columns that are read.
struct Places {
    identifier: usize,
    /// Under anonymous marking there is none.
    name: Option<usize>,
    grade: usize,
    maximum: usize,
    comments: Option<usize>,
    can_be_changed: Option<usize>,
}

fn in_english(sheet: &mut Sheet) -> Result<Places, Diagnostic> {
    let mut required = |title: &str| {
        sheet.column(title).ok_or_else(|| {
            Diagnostic::new(format!(
                "there is no column {}, without which Moodle refuses the file",
                quoted(title)
            ))
        })
    };
    let (identifier, grade) = (required("Identifier")?, required("Grade")?);
    required("Last modified (grade)")?;
    let comments = sheet.column("Feedback comments");
    let place = |title: &str| sheet.header.iter().position(|own| folded(own) == title);
    let maximum = place("maximum grade").ok_or_else(|| {
        Diagnostic::new(if place("scale").is_some() {
            "the assignment is graded on a scale; set its grade type to points, and download the worksheet again"
        } else {
            "there is no column `Maximum grade`, which the marks are scaled to"
        })
    })?;
    Ok(Places {
        identifier,
        name: place("full name"),
        grade,
        maximum,
        comments,
        can_be_changed: place("grade can be changed"),
    })
}

/// In every language, the grade comes just before its maximum, which is the same number in each row.
/// The time of the grade is never empty, and only the comments may follow that.
fn in_any_language(sheet: &Sheet) -> Result<Places, Diagnostic> {
    let last = sheet.header.len() - 1;
    let is_maximum = |&column: &usize| {
        let first = sheet.cells(column).next().and_then(number_in);
        first.is_some()
            && sheet.cells(column).all(|cell| number_in(cell) == first)
            && sheet.cells(column - 1).all(|cell| cell.is_empty() || number_in(cell).is_some())
    };
    let [maximum] = Vec::from_iter((3..last).filter(is_maximum))[..] else {
        return Err(Diagnostic::new(
            "the headers are not in English, and the cells do not tell which columns are the grade and its maximum in points; download the worksheet with Moodle set to English",
        ));
    };
    let has_gaps = |column| sheet.cells(column).any(str::is_empty);
    let comments = (last > maximum + 2 && has_gaps(last) && !has_gaps(last - 1)).then_some(last);
    // The status stands just before the grade, and the name just after the identifier.
    let (grade, name) = (maximum - 1, (maximum > 3).then_some(1));
    Ok(Places { identifier: 0, name, grade, maximum, comments, can_be_changed: None })
}

pub(super) fn read(sheet: &mut Sheet) -> Result<(Columns, Vec<Row>), Diagnostic> {
    const ENGLISH: [&str; 3] = ["grade", "maximum grade", "last modified (grade)"];
    let is_english = sheet.header.iter().any(|title| ENGLISH.contains(&&*folded(title)));
    let places = if is_english { in_english(sheet)? } else { in_any_language(sheet)? };
    sheet.delimiter = b',';
    let first = &sheet.records[0].cells[places.maximum];
    let maximum = number_in(first).unwrap_or_default();
    let mut rows = Vec::new();
    for (at, record) in sheet.records.iter().enumerate() {
        let (identifier, own_maximum) =
            (record.cells[places.identifier].trim(), &record.cells[places.maximum]);
        let id = participant(identifier).ok_or_else(|| {
            record
                .error(format!("{} is no identifier such as `Participant 12`", quoted(identifier)))
        })?;
        if maximum == 0.0 || number_in(own_maximum) != Some(maximum) {
            let why = "is no maximum to scale to, which must be above 0 and the same in each row";
            return Err(record.error(format!("{} {why}", quoted(own_maximum))));
        }
        let before_status = record.cells.iter().take(places.grade.saturating_sub(1));
        let logins = before_status.skip(places.name.map_or(usize::MAX, |name| name + 1));
        let is_locked = places.can_be_changed.is_some_and(|it| folded(&record.cells[it]) == "no");
        rows.push(Row {
            record: at,
            id: id.to_owned(),
            name: places.name.map_or(identifier, |name| record.cells[name].trim()).to_owned(),
            other_names: logins.cloned().chain([identifier.to_owned()]).collect(),
            why_closed: is_locked.then_some("its grade is locked"),
        });
    }
    let has_decimal_comma = !is_english && has_decimal_comma(first);
    Ok((
        Columns { mark: places.grade, comments: places.comments, maximum, has_decimal_comma },
        rows,
    ))
}

/// The cell with the student's marks added, in the place of any that an earlier marking has left there.
/// Moodle shows it as HTML.
pub(super) fn with_comment(cell: &str, student: &StudentResult) -> String {
    const START: &str = "[Marks: ";
    let mut parts = Vec::new();
    for (at, result) in student.results.iter().enumerate() {
        let most = result.score.max_points.unwrap_or_default();
        let mut part =
            format!("{} {}/{}", result.problem, rounded(result.score.points, 3), rounded(most, 3));
        if result.verdict != Verdict::Pass && !result.is_decided {
            part += &format!(", {}", result.verdict.name());
        }
        part.extend(student.teachers_notes.get(&at).map(|note| format!(" ({note})")));
        parts.push(part);
    }
    let escapes = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("]", "&#93;")];
    let text = escapes.iter().fold(parts.join("; "), |text, (from, to)| text.replace(from, to));
    let earlier =
        cell.split_once(START).and_then(|(before, rest)| Some((before, rest.split_once(']')?.1)));
    match earlier {
        Some((before, after)) => format!("{before}{START}{text}]{after}"),
        None if cell.trim().is_empty() => format!("{START}{text}]"),
        None => format!("{cell} {START}{text}]"),
    }
}

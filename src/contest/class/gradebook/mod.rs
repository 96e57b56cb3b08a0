//! Fills the marks into a copy of the course site's own sheet, which the site takes back as it is.

mod canvas;
mod moodle;
mod roll;
mod sheet;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use sheet::{Sheet, number_in};

use super::StudentResult;
use super::download_names::Site;
use crate::contest::listed;
use crate::files::name_of;
use crate::project::ConfigError;
use crate::run::RunError;
use crate::text::{Diagnostic, folded, quoted};

/// Where the marks go, and how they are written.
struct Columns {
    mark: usize,
    comments: Option<usize>,
    /// What full marks are worth on the site.
    maximum: f64,
    has_decimal_comma: bool,
}

/// A student as the sheet has them.
struct Row {
    /// Its place among the sheet's records.
    record: usize,
    id: String,
    name: String,
    /// The student's login, address and the like.
    other_names: Vec<String>,
    /// Why its mark must stay as it is, if it must.
    why_closed: Option<&'static str>,
}

pub(super) struct Gradebook {
    path: PathBuf,
    site: Site,
    sheet: Sheet,
    columns: Columns,
    rows: Vec<Row>,
}

/// The copy that has the marks, and what the teacher should know of it.
pub(crate) struct FilledSheet {
    pub path: PathBuf,
    pub content: Vec<u8>,
    pub marks_filled: usize,
    pub maximum: f64,
    /// The students on the sheet who have handed in nothing.
    pub absent: Vec<String>,
    /// The students who have handed something in, and have no row of their own.
    pub not_on_sheet: Vec<String>,
    /// Each starts with a student's name.
    pub remarks: Vec<String>,
}

fn has_decimal_comma(number: &str) -> bool {
    number.rfind(',') > number.rfind('.')
}

/// Neither site takes a file with a title or Excel's `sep=;` above its header.
fn check_header_is_first(sheet: &Sheet) -> Result<(), Diagnostic> {
    let is_header = |cells: &[String]| {
        folded(&cells[0]) == "identifier" || canvas::name_columns(cells).is_some()
    };
    match sheet.records.iter().find(|record| is_header(&record.cells)) {
        Some(record) if !is_header(&sheet.header) => {
            Err(record
                .error("the site wants this header first; delete the lines above it".to_owned()))
        }
        _ => Ok(()),
    }
}

/// `Grades.csv` gives `Grades-marked.csv`.
pub(in crate::contest) fn path_of_copy(path: &Path) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push("-marked.csv");
    path.with_file_name(name)
}

impl Gradebook {
    /// `column` chooses one of Canvas's assignments.
    pub fn read(path: &Path, column: Option<&str>) -> Result<Self, RunError> {
        let in_file = |error| ConfigError { file: name_of(path), errors: vec![error] }.into();
        Self::parse(path, column).map_err(in_file)
    }

    fn parse(path: &Path, column: Option<&str>) -> Result<Self, Diagnostic> {
        let mut sheet = Sheet::read(path)?;
        check_header_is_first(&sheet)?;
        let name_columns = canvas::name_columns(&sheet.header);
        if name_columns.is_none() && !moodle::is_worksheet(&sheet) {
            return Err(Diagnostic::new(format!(
                "this is neither Moodle's grading worksheet, which starts with `Identifier`, nor Canvas's gradebook, which starts with `Student,ID`; its columns are {}",
                listed(sheet.header.iter().map(quoted))
            )));
        }
        sheet.check_widths()?;
        let (site, (columns, rows)) = match (name_columns, column) {
            _ if sheet.records.is_empty() => return Err(Diagnostic::new("there are no students")),
            (Some(count), _) => (Site::Canvas, canvas::read(&mut sheet, count, column)?),
            (None, None) => (Site::Moodle, moodle::read(&mut sheet)?),
            (None, Some(_)) => {
                return Err(Diagnostic::new(
                    "`--column` is for Canvas, and this worksheet of Moodle's has only one assignment",
                ));
            }
        };
        let mut lines = HashMap::new();
        for row in rows.iter().filter(|row| !row.id.is_empty()) {
            let record = &sheet.records[row.record];
            if let Some(first) = lines.insert(&row.id, record.line) {
                return Err(record.error(format!("the student of this row is on line {first} too")));
            }
        }
        Ok(Self { path: path.to_owned(), site, sheet, columns, rows })
    }

    pub fn moodle_id(&self, row: usize) -> Option<&str> {
        (self.site == Site::Moodle).then_some(&self.rows[row].id)
    }

    /// Each student comes with their row, if they have one.
    pub fn fill<'a>(
        mut self,
        students: impl Iterator<Item = (&'a StudentResult, Option<usize>)>,
        absent: Vec<String>,
    ) -> Result<FilledSheet, RunError> {
        let Columns { mark, comments, maximum, has_decimal_comma } = self.columns;
        let (mut marks_filled, mut not_on_sheet, mut remarks) = (0, Vec::new(), Vec::new());
        for (student, row) in students {
            let Some(row) = row.map(|row| &self.rows[row]) else {
                not_on_sheet.push(student.name.clone());
                continue;
            };
            let Some((total, most)) = student.total().zip(student.max_total()) else { continue };
            if let Some(why) = row.why_closed {
                remarks.push(format!("{} is left alone, as {why}", student.name));
                continue;
            }
            // Moodle passes over a grade that is out of range in silence.
            let scaled = format!("{:.2}", (total / most).clamp(0.0, 1.0) * maximum);
            let cells = &mut self.sheet.records[row.record].cells;
            let old = cells[mark].trim();
            if !old.is_empty() && number_in(old) != number_in(&scaled) {
                remarks.push(format!("{} had {old}, and now has {scaled}", student.name));
            }
            cells[mark] = if has_decimal_comma { scaled.replace('.', ",") } else { scaled };
            if let Some(column) = comments {
                cells[column] = moodle::with_comment(&cells[column], student);
            }
            marks_filled += 1;
        }
        let path = path_of_copy(&self.path);
        let content =
            self.sheet.to_bytes().map_err(|error| RunError::writing(&path)(error.into()))?;
        Ok(FilledSheet { path, content, marks_filled, maximum, absent, not_on_sheet, remarks })
    }
}

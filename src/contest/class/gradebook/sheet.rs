//! A CSV file as a course site has written it, or as a spreadsheet has saved it again.

use std::path::Path;

use csv::{ReaderBuilder, Terminator, WriterBuilder};

use crate::files::{has_extension, read_raw};
use crate::scenario::newline_of;
use crate::text::{BOM, Diagnostic, counted, folded};

pub(super) struct Record {
    pub line: usize,
    pub cells: Vec<String>,
}

pub(super) struct Sheet {
    pub header: Vec<String>,
    /// Each has as many cells as the header. Those that are blank have been left out.
    pub records: Vec<Record>,
    pub delimiter: u8,
    has_bom: bool,
    line_end: Terminator,
}

impl Record {
    pub fn error(&self, message: String) -> Diagnostic {
        Diagnostic::at_line(Some(self.line), message)
    }
}

impl Sheet {
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        if has_extension(path, &["xlsx", "xls", "ods", "numbers"]) {
            return Err(Diagnostic::new(
                "this is a workbook; give the CSV file that the site exports",
            ));
        }
        let whole = read_raw(path).map_err(|error| error.diagnostic())?;
        let text = whole.trim_start_matches(BOM);
        let reader = |delimiter| {
            let mut builder = ReaderBuilder::new();
            builder.delimiter(delimiter).has_headers(false).flexible(true);
            builder.from_reader(text.as_bytes()).into_records()
        };
        let width = |delimiter: &u8| reader(*delimiter).flatten().next().map(|header| header.len());
        let delimiter = [b'\t', b';', b','].into_iter().max_by_key(width).unwrap_or(b',');
        let mut records = Vec::new();
        for record in reader(delimiter) {
            let record = record.map_err(|error| Diagnostic::new(error.to_string()))?;
            // The reader places a record where the one before has ended, which is before any line ends.
            let start = record.position().map_or(0, |position| position.byte() as usize);
            let line_ends = text[start..].bytes().take_while(|byte| b"\r\n".contains(byte));
            let skipped = line_ends.filter(|&byte| byte == b'\n').count();
            let line = record.position().map_or(1, |position| position.line() as usize) + skipped;
            if record.iter().any(|cell| !cell.trim().is_empty()) {
                records.push(Record { line, cells: record.iter().map(String::from).collect() });
            }
        }
        if records.is_empty() {
            return Err(Diagnostic::new("the file is empty"));
        }
        let header = records.remove(0).cells;
        let has_crlf = newline_of(text) == "\r\n";
        let line_end = if has_crlf { Terminator::CRLF } else { Terminator::Any(b'\n') };
        Ok(Self { header, records, delimiter, has_bom: whole.starts_with(BOM), line_end })
    }

    /// A cell that is missing would move the others, and so a mark, into another column.
    pub fn check_widths(&self) -> Result<(), Diagnostic> {
        match self.records.iter().find(|record| record.cells.len() != self.header.len()) {
            Some(record) => Err(record.error(format!(
                "this row has {}, and the header has {}",
                counted(record.cells.len(), "cell"),
                self.header.len()
            ))),
            None => Ok(()),
        }
    }

    /// Finds a column by its title in any letter case, and gives it the very title that the site looks for.
    pub fn column(&mut self, title: &str) -> Option<usize> {
        let at = self.header.iter().position(|own| folded(own) == folded(title))?;
        title.clone_into(&mut self.header[at]);
        Some(at)
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.records.iter().map(move |record| record.cells[column].trim())
    }

    pub fn to_bytes(&self) -> csv::Result<Vec<u8>> {
        let start = if self.has_bom { BOM.into() } else { Vec::new() };
        let mut writer = WriterBuilder::new()
            .delimiter(self.delimiter)
            .terminator(self.line_end)
            .from_writer(start);
        writer.write_record(&self.header)?;
        self.records.iter().try_for_each(|record| writer.write_record(&record.cells))?;
        writer.into_inner().map_err(|error| error.into_error().into())
    }
}

/// As for Canvas's importer, the last point or comma is the decimal mark, and any others group thousands.
pub(super) fn number_in(cell: &str) -> Option<f64> {
    let cell = cell.replace(char::is_whitespace, "");
    let (whole, decimals) = cell.rsplit_once(['.', ',']).unwrap_or((&cell, "0"));
    let number = format!("{}.{decimals}", whole.replace(['.', ','], ""));
    let is_plain = !whole.is_empty() && number.chars().all(|c| c.is_ascii_digit() || c == '.');
    number.parse().ok().filter(|number: &f64| is_plain && number.is_finite())
}

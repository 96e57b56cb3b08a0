//! An input or an expected output, written in a scenario or kept in a file.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::LineEnds;
use crate::files::{self, ReadError};
use crate::text::{BOM, Diagnostic, SharedBytes};

#[derive(Clone, Debug)]
pub(crate) enum Text {
    /// A text has no quoting if no scenario states it, as when an exit code implies an empty output.
    Inline(SharedBytes, Option<Quoting>),
    /// It is read only when its case runs.
    File(Arc<SideFile>),
}

/// How a text is written in its scenario.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quoting {
    /// The scenario's line on which the text starts.
    pub line: usize,
    /// Each line of the text is one line of the scenario.
    pub keeps_lines: bool,
    /// It stands between single quotes, where a backslash escapes nothing.
    pub is_literal: bool,
}

impl Quoting {
    /// For a text that is stated at this line, but not between a scenario's quotes.
    pub fn of_unquoted(line: usize) -> Self {
        Self { line, keeps_lines: false, is_literal: false }
    }
}

#[derive(Debug)]
pub(crate) struct SideFile {
    pub path: Arc<Path>,
    pub form: FileForm,
    /// As it was when the case was loaded. `None` if the file does not exist.
    pub metadata: Option<Metadata>,
    /// An error that says which file cannot be read and where it is named. It lacks the reason.
    pub read_error: Diagnostic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileForm {
    /// Unless every byte counts, it must be UTF-8, a BOM is dropped, and CRLF is read as LF.
    Utf8,
    /// The same, except that it may hold any bytes.
    AnyText,
    /// The same, except that a file which is not UTF-8 is used exactly as it is.
    TextOrRaw,
    /// It may hold any bytes, and keeps a BOM. Under every comparison, CRLF and a lone CR are read as
    /// LF, and the last line ends.
    WholeLines,
    /// It is used exactly as it is.
    Raw,
}

impl Text {
    pub fn of(text: impl Into<SharedBytes>) -> Self {
        Self::Inline(text.into(), None)
    }

    pub fn side_file(&self) -> Option<&Arc<SideFile>> {
        if let Self::File(file) = self { Some(file) } else { None }
    }

    /// Whether its side file is a folder, as one in a set of files may be.
    pub fn is_folder(&self) -> bool {
        self.side_file().is_some_and(|file| file.is_folder())
    }

    /// The text exactly as it is saved.
    pub fn read_raw(&self) -> Result<SharedBytes, Diagnostic> {
        match self {
            Self::Inline(text, _) => Ok(text.clone()),
            Self::File(file) if file.is_folder() => Err(file.error(
                "it is a folder, which only a function from `with_path_fn` takes as its input",
            )),
            Self::File(file) => files::read_bytes(&file.path)
                .map(SharedBytes::from)
                .map_err(|error| file.error(error)),
        }
    }

    pub fn read(&self, line_ends: LineEnds) -> Result<SharedBytes, Diagnostic> {
        match self {
            Self::Inline(text, _) => Ok(line_ends.apply(text)),
            Self::File(file) => file.text_of(self.read_raw()?, line_ends),
        }
    }

    /// The same, to compare an output with. That has lost its CRLF, even if the file is used as it is.
    pub fn read_as_answer(&self, line_ends: LineEnds) -> Result<SharedBytes, Diagnostic> {
        let text = self.read(line_ends)?;
        let is_raw = matches!(self, Self::File(file) if file.form == FileForm::Raw);
        Ok(if is_raw { line_ends.apply(&text) } else { text })
    }

    pub fn length(&self) -> usize {
        match self {
            Self::Inline(text, _) => text.len(),
            Self::File(file) => file.metadata.as_ref().map_or(0, |file| file.len() as usize),
        }
    }
}

fn with_whole_lines(text: &[u8]) -> SharedBytes {
    let mut text = Vec::from_iter(text.iter().map(|&it| if it == b'\r' { b'\n' } else { it }));
    if text.last().is_some_and(|&last| last != b'\n') {
        text.push(b'\n');
    }
    text.into()
}

impl SideFile {
    /// A file that no scenario names, such as one of a pair.
    pub fn at(path: PathBuf, form: FileForm, shown_as: &str) -> Arc<Self> {
        let read_error = Diagnostic::new(format!("cannot read {shown_as}"));
        Arc::new(Self { metadata: path.metadata().ok(), path: path.into(), form, read_error })
    }

    /// The text that the file stands for if it holds these bytes.
    pub fn text_of(
        &self,
        bytes: SharedBytes,
        line_ends: LineEnds,
    ) -> Result<SharedBytes, Diagnostic> {
        if self.form == FileForm::Raw {
            return Ok(bytes);
        }
        if self.form == FileForm::WholeLines {
            return Ok(with_whole_lines(&bytes.with_lf()));
        }
        if line_ends == LineEnds::KeptWithBom {
            // A file that starts with two BOMs was written for a reader that dropped one.
            let has_two = bytes.starts_with(BOM.repeat(2).as_bytes());
            return Ok(if has_two { bytes.without_bom() } else { bytes });
        }
        let takes_any_bytes = self.form == FileForm::AnyText || line_ends == LineEnds::Kept;
        match files::check_text(&bytes) {
            Err(ReadError::NotUtf8 { .. }) if takes_any_bytes => {}
            Err(_) if self.form == FileForm::TextOrRaw => return Ok(bytes),
            checked => checked.map_err(|error| self.error(error))?,
        }
        Ok(line_ends.apply_to_file(bytes))
    }

    pub fn is_folder(&self) -> bool {
        self.metadata.as_ref().is_some_and(Metadata::is_dir)
    }

    pub fn error(&self, reason: impl std::fmt::Display) -> Diagnostic {
        self.read_error.because(reason)
    }

    pub fn missing(&self) -> Option<Diagnostic> {
        self.metadata.is_none().then(|| self.error("there is no such file"))
    }

    /// The error for a file of expectations that has yet to be blessed.
    pub fn missing_answer(&self) -> Option<Diagnostic> {
        let why = "it does not exist; make it with `--bless` or `CASEBOOK_BLESS=missing`";
        self.metadata.is_none().then(|| self.error(why))
    }
}

//! The scenario format: finding files, loading their cases, and writing them.

mod bless;
mod discover;
mod keys;
mod load;
mod natural;
mod quote;
mod resolve;
mod schema;
mod settings;
mod side_file;
mod values;
mod write;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use bless::{BlessError, Slot, rewrite_inline, rewrite_side_file};
pub(crate) use discover::{NoSuchPath, ScenarioFile, discover};
pub(crate) use load::{Entry, Loader};
pub(crate) use natural::natural_order;
pub(crate) use quote::side_file_text;
pub(crate) use schema::schema;
pub(crate) use settings::Settings;
pub(crate) use side_file::SideFile;
pub(crate) use values::{Compare, Size, Time, ToleranceKey};
pub(crate) use write::{Draft, DraftText, file_stem};

use crate::diagnostic::Diagnostic;
use crate::text::SharedText;

/// A case with its file's defaults filled in. Texts are shared, as a default may serve many cases.
#[derive(Debug)]
pub(crate) struct Case {
    /// The line of its expectation, which is where a failure points.
    pub line: usize,
    pub description: Option<Arc<str>>,
    pub input: Text,
    pub input_line: usize,
    pub expectation: Expectation,
    pub settings: Settings,
    pub skip: Option<Arc<str>>,
    pub xfail: Option<Arc<str>>,
    /// Where a new expectation would be written. Known only when loaded for blessing.
    pub slot: Option<Box<Slot>>,
}

impl Case {
    pub fn is_complete(&self) -> bool {
        !matches!(self.expectation, Expectation::Missing(_))
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Expectation {
    Output(Text),
    /// Text that the solver's rejection must contain.
    Rejection(SharedText),
    /// Yet to be blessed. Until then the case is invalid, for this reason.
    Missing(Diagnostic),
}

#[derive(Clone, Debug)]
pub(crate) enum Text {
    Inline(SharedText),
    /// Read only when its case runs.
    File(Arc<SideFile>),
}

impl Text {
    pub fn read(&self) -> Result<SharedText, Diagnostic> {
        match self {
            Self::Inline(text) => Ok(text.clone()),
            Self::File(file) => file.read().map(|text| Arc::new(text).into()),
        }
    }

    pub fn length(&self) -> usize {
        match self {
            Self::Inline(text) => text.len(),
            Self::File(file) => file.length(),
        }
    }
}

/// Everything in one scenario file.
#[derive(Debug, Default)]
pub(crate) struct Loaded {
    pub entries: Vec<Entry>,
    /// Each side file, once for each key that names it, with links resolved.
    pub side_files: Vec<PathBuf>,
}

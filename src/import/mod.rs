//! Other tools' tests in, scenarios out.

mod companion;
mod kattis;
mod pairs;
mod save;

use std::io;
use std::path::{Path, PathBuf};

pub(crate) use save::{Saved, save};

use crate::files::ReadError;
use crate::scenario::Settings;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ImportError {
    #[error("cannot read {path}: {source}")]
    Read { path: PathBuf, source: ReadError },
    #[error("{path} is not {format}: {reason}")]
    Malformed { path: PathBuf, format: &'static str, reason: String },
    #[error("nothing was imported: {0} already exists and differs, and import never overwrites")]
    Taken(PathBuf),
    #[error("nothing was imported: two tests would both become {0}")]
    Clash(PathBuf),
    #[error(
        "cannot write {path}: {source}; the files written so far are whole, and importing again completes them"
    )]
    Write { path: PathBuf, source: io::Error },
}

impl ImportError {
    fn reading<E: Into<ReadError>>(path: &Path) -> impl FnOnce(E) -> Self {
        move |source| Self::Read { path: path.to_owned(), source: source.into() }
    }
}

#[derive(Debug)]
enum Content {
    Text(String),
    File(PathBuf),
}

#[derive(Debug)]
struct Test {
    /// Where it goes, from the destination and without `.toml`.
    stem: PathBuf,
    description: Option<String>,
    settings: Settings,
    input: Content,
    expected: Content,
}

/// What a source holds.
#[derive(Debug, Default)]
pub(crate) struct Haul {
    tests: Vec<Test>,
    /// Each file or setting that does not come along, and why.
    pub left_out: Vec<String>,
    /// The answers are judged by a checker, which no scenario can name.
    pub needs_checker: bool,
}

impl Haul {
    fn leave_out(&mut self, path: &Path, why: impl std::fmt::Display) {
        self.left_out.push(format!("{}: {why}", path.display()));
    }
}

pub(crate) fn read(source: &Path) -> Result<Haul, ImportError> {
    let mut haul = Haul::default();
    if !source.metadata().map_err(ImportError::reading(source))?.is_dir() {
        companion::read(source, Path::new(""), &mut haul)?;
    } else if kattis::is_package(source) {
        kattis::read(source, &mut haul)?;
    } else {
        pairs::read(source, &mut haul);
    }
    Ok(haul)
}

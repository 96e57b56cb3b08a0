//! The folder that a program runs in, when each case has one of its own.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::files::has_extension;
use crate::model::ContestFiles;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Isolation {
    /// Each case's folder starts empty, as on a judge.
    Empty,
    /// It starts with copies of the files beside the program, so that a script finds its helpers.
    /// Links would let the program overwrite the originals.
    WithCopies,
}

pub(crate) fn temporary_folder() -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("casebook-").tempdir()
}

/// The files directly in a folder that are worth copying for each case, the smallest first.
pub(super) fn files_to_copy(folder: &Path, contest_files: &ContestFiles) -> Vec<PathBuf> {
    const MOST_FILES: usize = 200;
    const MOST_BYTES: u64 = 16 << 20;
    let is_test = |path: &Path| {
        has_extension(path, &["toml", "in", "out", "ans"]) && !crate::sys::is_executable(path)
    };
    let is_contest_file = |path: &Path| {
        contest_files
            .names()
            .any(|name| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)))
    };
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let wanted = paths.filter(|path| !is_test(path) && !is_contest_file(path));
    let mut files: Vec<(u64, PathBuf)> = wanted
        .filter_map(|path| Some((path.metadata().ok().filter(fs::Metadata::is_file)?.len(), path)))
        .collect();
    files.sort();
    let mut total = 0;
    let fits = |(size, path): (u64, PathBuf)| {
        total += size;
        (total <= MOST_BYTES).then_some(path)
    };
    files.into_iter().take(MOST_FILES).map_while(fits).collect()
}

/// Copies everything in one folder into another, over any files of the same names.
pub(crate) fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    for entry in WalkDir::new(from).follow_links(true) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        if entry.file_type().is_dir() {
            fs::create_dir_all(target)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}

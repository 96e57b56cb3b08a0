//! What the readers of a Kattis package's parts share.

use std::path::{Path, PathBuf};

use crate::files::entries_of;

/// What `problem.yaml` says that the other readers need.
pub(super) struct Format {
    pub is_legacy: bool,
    /// It is the 2025-09 format itself, and not a draft.
    pub is_final: bool,
    pub is_scored: bool,
    pub has_custom_validator: bool,
    /// An answer is a solution's output, as it is not under an interactor or with several passes.
    pub has_answers: bool,
    pub requires_score: bool,
    pub validator_flags: Vec<String>,
}

/// What a folder holds, other than hidden files, in the order of their names.
pub(super) fn listing(folder: &Path) -> Vec<PathBuf> {
    let mut paths = entries_of(folder);
    paths.retain(|it| !it.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"."));
    paths.sort();
    paths
}

/// The file or the folder of this name, in whatever letter case it has. It need not exist.
pub(super) fn child(folder: &Path, name: &str) -> PathBuf {
    // Some file systems would find it under any spelling, so only the listing tells its own.
    let namesakes = entries_of(folder).into_iter().filter(|path| is_named(path, name));
    let exact_first = |path: &PathBuf| (!path.ends_with(name), path.clone());
    namesakes.min_by_key(exact_first).unwrap_or_else(|| folder.join(name))
}

pub(super) fn is_named(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name))
}

/// The file that goes with a test's input, such as its answer. It need not exist.
pub(super) fn companion(input: &Path, extension: &str) -> PathBuf {
    let [lower, upper] =
        [extension.to_owned(), extension.to_uppercase()].map(|it| input.with_extension(it));
    if !lower.exists() && upper.exists() { upper } else { lower }
}

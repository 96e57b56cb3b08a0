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

//! An input spec as the user has given it.

use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub(crate) struct SpecSource {
    /// The spec, or the name of a file that holds it.
    pub text: String,
    /// Its file or its flag, as the user knows it.
    pub origin: String,
    /// The lines of that file before it.
    pub lines_before: usize,
    /// Where a file that it names is looked for.
    pub folder: PathBuf,
}

impl SpecSource {
    pub fn new(origin: &str, text: impl Into<String>) -> Self {
        Self { origin: origin.to_owned(), text: text.into(), ..Self::default() }
    }
}

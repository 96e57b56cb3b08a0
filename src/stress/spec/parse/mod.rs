//! Turns a spec's text into its grammar, and refuses one that describes no input.

mod arithmetic;
mod call;
mod cursor;
mod lines;
mod multisets;
mod sequences;
mod tables;

use super::error::SpecError;
use super::grammar::Spec;
use crate::files::{name_of, read_text};
use crate::model::SpecSource;

impl Spec {
    /// Parses the file that the source names, or else its own text.
    pub(crate) fn load(source: &SpecSource) -> Result<Self, SpecError> {
        let name = source.text.trim();
        let path = source.folder.join(name);
        // A mistyped name should be reported as a missing file, and not as a bad spec.
        let is_in_a_name = |letter: char| letter.is_alphanumeric() || "._-/\\:".contains(letter);
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let is_a_name =
            name.chars().all(is_in_a_name) && extension.starts_with(char::is_alphabetic);
        if !is_a_name && !path.is_file() {
            return Self::parse(source.clone());
        }
        let file = name_of(&path);
        match read_text(&path) {
            Ok(text) => Self::parse(SpecSource::new(&file, text)),
            Err(error) => Err(SpecError::Unreadable { file, error }),
        }
    }
}

//! What is wrong with `casebook.toml`.

use std::fmt;

use crate::text::Diagnostic;

#[derive(Debug)]
pub(crate) struct ConfigError {
    pub(super) file: String,
    pub(super) errors: Vec<Diagnostic>,
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let errors: Vec<String> =
            self.errors.iter().map(|error| format!("{}:{error}", self.file)).collect();
        f.write_str(&errors.join("\n"))
    }
}

impl std::error::Error for ConfigError {}

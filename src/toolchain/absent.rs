//! Stands in for the toolchain without the `sources` feature. It builds nothing, and says what to add.

use std::path::Path;

use crate::exec::{
    BuildError, BuildListener, CommandLine, LanguageTable, Profile, Program, Sandbox, Worker,
};
use crate::files::name_of;
use crate::sys;

/// A `casebook.toml` that has `[language]` tables still opens.
#[derive(Default)]
pub(crate) struct Languages {}

impl Languages {
    pub fn configure(&mut self, _name: &str, _table: LanguageTable) -> Result<(), String> {
        Ok(())
    }
}

pub(crate) struct Toolchain;

impl Toolchain {
    pub fn new(_languages: &Languages, _root: &Path, _notify: BuildListener) -> Self {
        Self
    }

    pub fn expect_builds(&self, _for_each_core: usize) {}

    pub fn allow_imports(&self, _program: &mut Program, _command: &CommandLine) {}

    /// Refuses a command whose first word is a folder, or a file that cannot be run as it is.
    pub fn program(
        &self,
        _worker: &mut Worker,
        command: &CommandLine,
        _profile: Profile,
        _sandbox: Option<&Sandbox>,
    ) -> Result<Option<Program>, BuildError> {
        let path = command.first_path();
        if !path.exists() || sys::is_executable(&path) || command.is_on_path() {
            return Ok(None);
        }
        let why = "it is no executable, and building sources needs casebook's `sources` feature; add that in Cargo.toml";
        Err(BuildError::NotAProgram { name: name_of(&path), why: why.to_owned() })
    }
}

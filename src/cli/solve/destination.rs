//! Keeps `solve` from writing over the user's work.

use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::files::{self, has_extension, is_same_file, name_of};
use crate::run::RunError;
use crate::scenario::{CONFIG_FILE, Loader, ScenarioFile};
use crate::sys;

pub(super) fn check_answer_file(
    path: &Path,
    inputs: &[PathBuf],
    program_files: &[PathBuf],
    new_scenario: Option<&Path>,
) -> Result<(), RunError> {
    let is_among = |files: &[PathBuf]| files.iter().any(|file| is_same_file(file, path));
    let lost = if sys::is_open_stream(path) {
        return Ok(());
    } else if is_among(inputs) || is_stdin(path) {
        "the input".to_owned()
    } else if is_among(program_files) {
        "the program".to_owned()
    } else if is_scenario(path) || new_scenario == Some(path) {
        format!("{}; `--save` is the flag that writes a scenario", name_of(path))
    } else {
        return Ok(());
    };
    Err(RunError::Refused(format!("the answer would overwrite {lost}")))
}

pub(super) fn check_new_scenario(path: &Path) -> Result<(), RunError> {
    let why = if path.symlink_metadata().is_ok() {
        "already exists, and `--save` never overwrites"
    } else if !has_extension(path, &["toml"]) {
        "would never be run; end its name in `.toml`"
    } else {
        return Ok(());
    };
    Err(RunError::Refused(format!("{} {why}", name_of(path))))
}

fn is_stdin(path: &Path) -> bool {
    path.is_file() && matches!((Handle::stdin(), Handle::from_path(path)), (Ok(a), Ok(b)) if a == b)
}

/// A scenario that is broken is still the user's work, so its keys are enough to tell.
fn is_scenario(path: &Path) -> bool {
    if !path.is_file() {
        return false;
    }
    let has_key = |line: &str| {
        let key = line.split_once('=').unwrap_or_default().0.trim().to_lowercase();
        ["problem", "input", "input_file", "expected"].contains(&key.as_str())
    };
    let loaded = || Loader::for_any_problem(&[]).load(&ScenarioFile::new(path.to_owned(), None));
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(CONFIG_FILE))
        || (has_extension(path, &["toml"])
            && files::read_text(path).is_ok_and(|text| text.lines().any(has_key)))
        || loaded().entries.iter().any(|entry| entry.problem.is_some())
}

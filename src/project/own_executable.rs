//! What this executable knows of how it was started and built.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::exec::{find_on_path, shell_word};
use crate::files::{is_same_file, read_text};
use crate::toolchain::prerequisites;

/// The name that it was started by, without any folder.
pub(crate) fn own_name() -> String {
    let started_as = PathBuf::from(env::args_os().next().unwrap_or_default());
    let name = started_as.file_name().and_then(|name| name.to_str()).unwrap_or("casebook");
    name.strip_suffix(env::consts::EXE_SUFFIX).unwrap_or(name).to_owned()
}

/// The words that start it again from the user's shell.
pub(crate) fn own_command() -> String {
    let name = own_name();
    let executable = env::current_exe().unwrap_or_default();
    if let Some(options) = cargo_options(&executable) {
        let options =
            options.iter().map(|word| format!(" {}", shell_word(word.as_encoded_bytes())));
        return format!("cargo run{} --", options.collect::<String>());
    }
    if find_on_path(&name).is_some_and(|found| is_same_file(&found, &executable)) {
        shell_word(name)
    } else {
        shell_word(env::args_os().next().unwrap_or_default().as_encoded_bytes())
    }
}

/// The options that make Cargo build this executable, if `cargo run` has started it.
pub(crate) fn cargo_options(executable: &Path) -> Option<Vec<OsString>> {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR")?);
    let here = env::current_dir().ok()?;
    if sources_of(executable).is_empty()
        || !(here.starts_with(&package) || package.starts_with(&here))
    {
        return None;
    }
    let (name, package_name) = (executable.file_stem()?, env::var_os("CARGO_PKG_NAME")?);
    let is_example = executable.parent()?.ends_with("examples");
    let profile = executable.ancestors().nth(1 + usize::from(is_example))?.file_name()?;
    let mut options: Vec<OsString> = match profile.to_str()? {
        "debug" => Vec::new(),
        "release" => vec!["--release".into()],
        other => vec!["--profile".into(), other.into()],
    };
    if !here.starts_with(&package) {
        options.extend(["-p".into(), package_name.clone()]);
    }
    if is_example || name != package_name || package.join("src/bin").exists() {
        options.extend([if is_example { "--example" } else { "--bin" }.into(), name.into()]);
    }
    Some(options)
}

/// The source files of an executable, which Cargo lists in a file beside it.
pub(crate) fn sources_of(executable: &Path) -> Vec<PathBuf> {
    let rule = read_text(&executable.with_extension("d")).unwrap_or_default();
    prerequisites(rule.lines().next().unwrap_or_default())
}

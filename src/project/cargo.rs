//! Lets a command name one of the Cargo package's own binaries without its path.

use std::env;
use std::path::{Path, PathBuf};

use toml::de::DeTable;

use crate::files;
use crate::scenario::Item;
use crate::sys;

/// The binary that Cargo has built for the tests that are running, if this is one of them.
pub(super) fn built_for_tests(name: &str) -> Option<PathBuf> {
    let named = env::var_os(format!("CARGO_BIN_EXE_{name}")).map(PathBuf::from);
    named.or_else(|| {
        let executable = env::current_exe().ok()?;
        let folder = executable.parent().filter(|folder| folder.ends_with("deps"))?;
        sys::executable_at(&folder.parent()?.join(name))
    })
}

/// Whether the package in this folder has a binary of this name.
pub(super) fn has_binary(folder: &Path, name: &str) -> bool {
    let Ok(manifest) = files::read_raw(&folder.join("Cargo.toml")) else { return false };
    let Ok(manifest) = DeTable::parse(&manifest).map(|it| it.into_inner()) else { return false };
    let is_named = |table: &Item| {
        table.get_ref().get("name").and_then(|it| it.get_ref().as_str()) == Some(name)
    };
    let has_source = |path: &str| folder.join(path).exists();
    let binaries = manifest.get("bin").and_then(|it| it.get_ref().as_array());
    binaries.is_some_and(|binaries| binaries.iter().any(is_named))
        || (manifest.get("package").is_some_and(is_named) && has_source("src/main.rs"))
        || has_source(&format!("src/bin/{name}.rs"))
        || has_source(&format!("src/bin/{name}/main.rs"))
}

/// The executable that `cargo build --message-format json…` says that it has made.
pub(super) fn executable_in(messages: &[u8]) -> Option<PathBuf> {
    let mut messages =
        messages.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice::<serde_json::Value>);
    messages.find_map(|message| message["executable"].as_str().map(PathBuf::from))
}

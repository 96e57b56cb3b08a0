//! Lets a command name one of the Cargo package's own binaries without its path.

use std::env;
use std::path::{Path, PathBuf};

use crate::files;
use crate::scenario::{Field, Reader, Value};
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
    let is_named = |value: &Value| {
        let has_name = |field: &Field| {
            field.key == "name" && matches!(&field.item.value, Value::Text(text) if text == name)
        };
        matches!(value, Value::Table(fields) if fields.iter().any(has_name))
    };
    let declares = |field: &Field| match (&*field.key, &field.item.value) {
        ("package", package) => is_named(package) && folder.join("src/main.rs").exists(),
        ("bin", Value::Array(binaries)) => binaries.iter().any(|binary| is_named(&binary.value)),
        _ => false,
    };
    let has_source = [format!("src/bin/{name}.rs"), format!("src/bin/{name}/main.rs")]
        .iter()
        .any(|it| folder.join(it).exists());
    has_source || Reader::parse(&manifest).1.iter().any(declares)
}

/// The executable that `cargo build --message-format json…` says that it has made.
#[cfg(feature = "cli")]
pub(super) fn executable_in(messages: &[u8]) -> Option<PathBuf> {
    let mut messages =
        messages.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice::<serde_json::Value>);
    messages.find_map(|message| message["executable"].as_str().map(PathBuf::from))
}

/// Only tests run without the command line, and Cargo has built their package's binaries already.
#[cfg(not(feature = "cli"))]
pub(super) fn executable_in(_messages: &[u8]) -> Option<PathBuf> {
    None
}

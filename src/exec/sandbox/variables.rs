//! The user's variables that a confined program gets.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

/// These say how to show text, which toolchain to use, and how a debug build reports.
const PASSED_ON: &str = "PATH LANG LANGUAGE LC_ALL LC_CTYPE TZ LD_LIBRARY_PATH JAVA_HOME GOROOT \
    RUSTUP_TOOLCHAIN PYENV_VERSION VIRTUAL_ENV CONDA_PREFIX SDKROOT DEVELOPER_DIR ASAN_OPTIONS \
    UBSAN_OPTIONS RUST_BACKTRACE";

/// Each of these lists the folders in which a compiler looks for libraries.
pub(super) const BUILD_LIBRARIES: &[&str] =
    &["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"];

/// The same for an interpreter.
pub(super) const RUN_LIBRARIES: &[&str] = &["PYTHONPATH", "NODE_PATH", "CLASSPATH"];

pub(super) fn passed_on() -> impl Iterator<Item = (OsString, OsString)> {
    PASSED_ON.split_whitespace().filter_map(|name| Some((name.into(), env::var_os(name)?)))
}

/// The folders that a variable lists. An empty entry stands for the folder that a program starts in.
pub(super) fn folders_in(name: &str) -> Vec<PathBuf> {
    let listed = env::var_os(name).unwrap_or_default();
    env::split_paths(&listed).flat_map(std::path::absolute).collect()
}

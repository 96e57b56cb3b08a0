//! The formats that are recognised only to be refused. Some of their files look like tests, and a
//! mark on those alone would be wrong.

use std::path::Path;

use super::{Package, PackageError, dmoj};
use crate::files::read_text;

const TPS: &str = "a TPS package is not supported. Run `tps gen` in it, and give its tests/ folder \
    to `--tests`, with `--checker` and `--checker-protocol cms` for its checker. Its limits, its \
    subtasks and any grader then do not apply";

const LIBRARY_CHECKER: &str = "a Library Checker problem is not supported. Run `generate.py` for \
    it, copy its in/ and out/ folders into a new folder, and give that to `--tests`, with \
    `--checker` for its checker.cpp and `--time-limit`";

fn has_keys(file: &Path, keys: &[&str]) -> bool {
    read_text(file).is_ok_and(|text| keys.iter().all(|key| text.contains(key)))
}

/// The file by which the folder is known, and what to do with it.
fn recognise(folder: &Path) -> Option<(&'static str, &'static str)> {
    let has = |name| folder.join(name).is_file();
    if has("problem.json") && (has("subtasks.json") || has("gen/data")) {
        Some(("problem.json", TPS))
    } else if has_keys(&folder.join("info.toml"), &["timelimit", "[[tests]]"]) {
        Some(("info.toml", LIBRARY_CHECKER))
    } else if dmoj::is_manifest(&folder.join("init.yaml")) {
        Some(("init.yaml", "DMOJ would not read this file; call it init.yml"))
    } else {
        None
    }
}

pub(super) fn is_package(folder: &Path) -> bool {
    recognise(folder).is_some()
}

pub(super) fn read(mut package: Package) -> Result<Package, PackageError> {
    if let Some((file, advice)) = recognise(package.root()) {
        package.refuse(&package.file(file), advice);
    }
    Ok(package)
}

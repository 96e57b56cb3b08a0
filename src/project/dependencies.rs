//! Finds the local files that a source pulls in, so that a change to one causes a new build.
//!
//! It reads the sources, as that works for any compiler and any `[language]` table. A file that is
//! named but not really used costs only a needless build.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::files::folder_of;
use crate::sys;

/// The files, and all that they name directly or not, with links resolved.
pub(super) fn with_dependencies(
    files: &[PathBuf],
    header_folders: &[PathBuf],
) -> BTreeSet<PathBuf> {
    let (mut found, mut unread) = (BTreeSet::new(), files.to_vec());
    while let Some(file) = unread.pop() {
        if !file.is_file() || !sys::resolve(&file).is_ok_and(|resolved| found.insert(resolved)) {
            continue;
        }
        let text = String::from_utf8_lossy(&fs::read(&file).unwrap_or_default()).into_owned();
        // A Rust module's own modules lie in a folder of its name.
        let own_folders = [folder_of(&file).to_owned(), file.with_extension("")];
        for name in text.lines().flat_map(names_in) {
            unread.extend(own_folders.iter().chain(header_folders).map(|it| it.join(&name)));
        }
    }
    found
}

fn names_in(line: &str) -> Vec<String> {
    let line = line.trim_start_matches(crate::text::BOM).trim();
    let mut names = Vec::new();
    if line.starts_with(['#', '"'])
        || ["include", "import", "embed"].iter().any(|word| line.contains(word))
    {
        names.extend(line.split(['"', '<', '>']).skip(1).step_by(2).map(String::from));
    }
    let words: Vec<&str> = line.split([' ', '\t', ';']).collect();
    for pair in words.windows(2).filter(|pair| pair[0] == "mod") {
        names.extend([format!("{}.rs", pair[1]), format!("{}/mod.rs", pair[1])]);
    }
    names
}

/// The folders and files that a build command or the environment adds to the search for headers.
pub(super) fn named_by_command(words: &[String], folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for word in words {
        let options = ["-I", "-iquote", "-isystem"];
        let name = options.iter().find_map(|option| word.strip_prefix(option)).unwrap_or(word);
        if !name.is_empty() {
            paths.push(folder.join(name));
        }
    }
    for variable in ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"] {
        paths.extend(std::env::var_os(variable).iter().flat_map(std::env::split_paths));
    }
    paths.retain(|path| path.exists());
    paths
}

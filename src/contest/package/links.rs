//! Keeps a package's links from handing out the user's own files.
//!
//! casebook reads a package with the user's rights, and passes what it reads to programs, to reports
//! and to new scenarios. A manifest can name any file of its package, so every link is checked, and
//! before any reader runs.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Package, PackageError};
use crate::exec::{Sandbox, Task};
use crate::files::name_of;
use crate::sys;
use crate::text::counted;

/// A file of one of these names is no secret, wherever it lies. A contest's problems share the
/// headers, and a virtual environment links to its interpreter.
const PUBLIC_FILES: [&str; 6] =
    ["testlib.h", "validate.h", "validation.h", "validator.h", "python", "pypy"];

fn is_public(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let without_version = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
    PUBLIC_FILES.contains(&without_version) && file.is_file()
}

/// Adds a refusal to the package if it has a link to something that its programs could not read.
pub(super) fn check(package: &mut Package, sandbox: &Sandbox) -> Result<(), PackageError> {
    let root = package.root().to_owned();
    let real_root = sys::resolve(&root).map_err(PackageError::reading(&root))?;
    let access = LazyCell::new(|| sandbox.access(Task::Run));
    let (mut waiting, mut seen) = (vec![root], BTreeSet::new());
    let mut refused = Vec::new();
    while let Some(folder) = waiting.pop() {
        for link in links_in(&folder)? {
            // A link through `/proc` may lead to something that has no path, such as a pipe.
            let Ok(target) = sys::resolve(&link) else {
                refused.push((link.read_link().unwrap_or_default(), link));
                continue;
            };
            if target.starts_with(&real_root) {
                continue;
            } else if is_public(&target) {
                package.location.public_files.push(target);
            } else if !access.can_read(&target) {
                refused.push((target, link));
            } else if target.is_dir() && seen.insert(target) {
                waiting.push(link);
            }
        }
    }
    if let Some((target, link)) = refused.iter().min_by_key(|(_, link)| link) {
        let others = match refused.len() - 1 {
            0 => String::new(),
            count => format!(" It has {}.", counted(count, "more such link")),
        };
        let why = format!(
            "this is a link to {}, which lies outside the package.{others} If the package may have that, give the file or its folder to `--allow-read`",
            name_of(target)
        );
        package.refuse(link, why);
    }
    Ok(())
}

/// The links at any depth that lead to something.
fn links_in(folder: &Path) -> Result<Vec<PathBuf>, PackageError> {
    let mut links = Vec::new();
    for entry in WalkDir::new(folder).min_depth(1) {
        match entry {
            Ok(entry) if entry.path_is_symlink() && entry.path().exists() => {
                links.push(entry.into_path())
            }
            Ok(_) => {}
            Err(error) => {
                // A manifest can name a link in a folder that can be entered, but not listed.
                let path = error.path().unwrap_or(folder).to_owned();
                if path.join(".").exists() {
                    return Err(PackageError::reading(&path)(io::Error::from(error)));
                }
            }
        }
    }
    Ok(links)
}

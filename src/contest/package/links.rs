//! Checks a package's links before any reader sees them.
//!
//! casebook reads a package with the user's rights, and passes what it reads to programs, to reports
//! and to new scenarios. So a link that leads out of it could hand out the user's own files. A reader
//! takes a broken link for an absent file, and would judge without the checker or the settings that
//! it stood for. A manifest can name any file of its package, so every link is checked.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Package, PackageError};
use crate::exec::{Sandbox, Task, shell_word};
use crate::files::{has_extension, is_hidden, name_of};
use crate::sys;

/// A file of one of these names is no secret, wherever it lies. A contest's problems share the
/// headers, and a virtual environment links to its interpreter.
const PUBLIC_FILES: [&str; 6] =
    ["testlib.h", "validate.h", "validation.h", "validator.h", "python", "pypy"];

/// No verdict depends on a statement or a picture, and a compiler names a header that it misses.
const MAY_BE_BROKEN: &[&str] = &["tex", "md", "pdf", "png", "jpg", "jpeg", "svg", "h", "hpp"];

/// The most links that one refusal speaks of.
const MOST_NAMED: usize = 5;

/// What the links in a package, or in a part of one, lead to.
#[derive(Default)]
pub(super) struct Links {
    broken: BTreeSet<PathBuf>,
    /// Each link that leads to something that the package may not have, and where that is.
    forbidden: BTreeMap<PathBuf, PathBuf>,
    /// The files outside the package that any package may have.
    pub public_files: Vec<PathBuf>,
}

impl Links {
    /// Follows every link that can be reached from `start`, which is the package's root or lies below it.
    /// One may lead out of the package only to what a program in the sandbox could read itself.
    pub fn follow(
        root: &Path,
        start: &Path,
        sandbox: Option<&Sandbox>,
    ) -> Result<Self, PackageError> {
        let root = sys::resolve(root).map_err(PackageError::reading(root))?;
        let access = LazyCell::new(|| sandbox.map(|sandbox| sandbox.access(Task::Run)));
        let (mut found, mut waiting) = (Self::default(), vec![start.to_owned()]);
        let mut walked = BTreeSet::<PathBuf>::new();
        while let Some(link) = waiting.pop() {
            let Ok(target) = sys::resolve(&link) else {
                // A link through `/proc` may lead to something that has no path, such as a pipe.
                if !link.exists() {
                    found.broken.insert(link);
                } else if sandbox.is_some() {
                    found.forbidden.insert(link.clone(), link.read_link().unwrap_or(link));
                }
                continue;
            };
            if !target.starts_with(&root) {
                let Some(access) = &*access else { continue };
                if is_public(&target) {
                    found.public_files.push(target);
                    continue;
                } else if !access.can_read(&target) {
                    found.forbidden.insert(link, target);
                    continue;
                }
            }
            if !target.ancestors().any(|folder| walked.contains(folder)) && target.is_dir() {
                waiting.extend(links_in(&link)?);
                walked.insert(target);
            }
        }
        Ok(found)
    }

    /// A reason for each of the first few broken links that a verdict may depend on.
    pub fn why_incomplete(&self, package: &Package) -> impl Iterator<Item = String> {
        let is_needed =
            |link: &&PathBuf| may_be_needed(link.strip_prefix(package.root()).unwrap_or(link));
        self.broken.iter().filter(is_needed).take(MOST_NAMED).map(|link| {
            let target = name_of(&link.read_link().unwrap_or_default());
            let link = package.show(link);
            format!("{link}: this is a link to {target}, which is missing; mend it or delete it")
        })
    }

    pub fn why_forbidden(&self, package: &Package) -> Option<String> {
        let (link, target) = self.forbidden.first_key_value()?;
        let targets = BTreeSet::from_iter(self.forbidden.values()).into_iter().take(MOST_NAMED);
        let flags = targets.map(|target| format!("--allow-read {}", shell_word(name_of(target))));
        Some(format!(
            "{}: this is a link to {}, which lies outside the package; if every program may read what the package links to, add `{}`",
            package.show(link),
            name_of(target),
            Vec::from_iter(flags).join(" ")
        ))
    }
}

fn is_public(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let without_version = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
    PUBLIC_FILES.contains(&without_version) && file.is_file()
}

/// An editor's lock is a broken link, and so is a virtual environment's Python on another machine.
fn may_be_needed(inner: &Path) -> bool {
    let is_harmless = inner.iter().any(is_hidden) || has_extension(inner, MAY_BE_BROKEN);
    inner.ends_with(".timelimit") || !is_harmless
}

fn links_in(folder: &Path) -> Result<Vec<PathBuf>, PackageError> {
    let mut links = Vec::new();
    for entry in WalkDir::new(folder).min_depth(1) {
        match entry {
            Ok(entry) if entry.path_is_symlink() => links.push(entry.into_path()),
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

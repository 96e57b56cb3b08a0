//! The copy of a project in which a confined `build` command works, and in which its programs then run.
//!
//! A build must write among the project's files. In the project itself, a stranger's Makefile could
//! also delete the user's work, or add a hook to Git.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Builder, ProblemConfig};
use crate::exec::{CommandLine, Sandbox};
use crate::files::{cache_folder, name_of, resolve_folder};
use crate::sys::{self, TemporaryFolder, temporary_folder};

const MOST_BYTES: u64 = 1 << 30;
const MOST_FILES: usize = 100_000;

impl Builder<'_> {
    /// The folder that takes the place of the project's root for this problem, if one does.
    pub(super) fn build_copy(&self, problem: &ProblemConfig) -> io::Result<Option<&Path>> {
        if problem.sandbox.is_none() || problem.commands.build.is_none() {
            return Ok(None);
        }
        match self.build_copy.get_or_init(|| copy_of(&self.project.root)) {
            Ok(copy) => Ok(Some(copy.path())),
            Err(error) => Err(io::Error::other(format!(
                "cannot copy the project for its confined build: {error}"
            ))),
        }
    }

    /// One of the problem's commands, to be run where its `build` has left its work.
    pub fn after_build(
        &self,
        problem: &ProblemConfig,
        command: &CommandLine,
    ) -> io::Result<CommandLine> {
        let Some(copy) = self.build_copy(problem)? else { return Ok(command.clone()) };
        let (root, folder) =
            (resolve_folder(&self.project.root)?, resolve_folder(command.folder())?);
        let inner = folder.strip_prefix(root).map_err(io::Error::other)?;
        Ok(command.clone().in_folder(&copy.iter().chain(inner).collect::<PathBuf>()))
    }

    /// The sandbox of those commands.
    pub fn sandbox_of(&self, problem: &ProblemConfig) -> io::Result<Option<Sandbox>> {
        let mut sandbox = problem.sandbox.clone();
        if let (Some(sandbox), Some(copy)) = (&mut sandbox, self.build_copy(problem)?) {
            sandbox.shared.push(copy.to_owned());
        }
        Ok(sandbox)
    }
}

fn copy_of(root: &Path) -> io::Result<TemporaryFolder> {
    let (root, copy, mut bytes) = (resolve_folder(root)?, temporary_folder()?, 0);
    // A cache, such as Cargo's `target`, can be made again.
    let own_cache = cache_folder();
    let is_wanted = |entry: &walkdir::DirEntry| {
        let path = entry.path();
        let is_cache = entry.file_type().is_dir() && path.join("CACHEDIR.TAG").exists();
        !is_cache && path != copy.path() && Some(path) != own_cache.as_deref()
    };
    let mut entries = WalkDir::new(&root).min_depth(1).into_iter().filter_entry(is_wanted);
    for _ in 0..MOST_FILES {
        let Some(entry) = entries.next().transpose()? else {
            drop(entries);
            return Ok(copy);
        };
        let (path, found) = (entry.path(), entry.metadata()?);
        let target = copy.path().join(path.strip_prefix(&root).unwrap_or(path));
        bytes += found.len();
        if bytes > MOST_BYTES {
            break;
        } else if found.is_dir() && entry.file_name() == ".git" {
            // The sandbox lets the build read the original, and not change it.
            sys::symbolic_link(path, &target)?;
            entries.skip_current_dir();
        } else if found.is_dir() {
            fs::create_dir(target)?;
        } else if found.is_symlink() {
            sys::symbolic_link(&fs::read_link(path)?, &target)?;
        } else if found.is_file() {
            // `make` goes by the times, so it builds only what it would in the project.
            fs::copy(path, &target)?;
            File::open(target)?.set_modified(found.modified()?)?;
        }
    }
    Err(io::Error::other(format!("{} has more than 1 GiB or 100,000 files", name_of(&root))))
}

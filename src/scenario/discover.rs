//! Finds the scenario files under some paths.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::CONFIG_FILE;
use crate::files::{has_extension, is_hidden, name_of};
use crate::sys;
use crate::text::natural_key;

#[derive(Debug)]
pub(crate) struct ScenarioFile {
    /// From the current folder, if the file is in or below it.
    pub path: PathBuf,
    /// The cases named as `path::case`. If there are none, all are wanted.
    pub only: BTreeSet<String>,
    /// It was asked for by its own path, and not found in a folder.
    pub is_named: bool,
    /// Why something that could be a scenario, or hold some, cannot be read.
    pub obstacle: Option<Box<str>>,
}

impl ScenarioFile {
    pub fn name(&self) -> String {
        name_of(&self.path)
    }

    pub fn new(path: PathBuf, obstacle: Option<String>) -> Self {
        Self {
            path,
            only: BTreeSet::new(),
            is_named: false,
            obstacle: obstacle.map(String::into_boxed_str),
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Discovery {
    /// In natural order, each once.
    pub files: Vec<ScenarioFile>,
    /// Files that were probably meant as scenarios, such as `a.toml.txt`.
    pub misnamed: Vec<PathBuf>,
    /// Whether some files look like the inputs of a contest's tests.
    pub has_test_inputs: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot open {path}: {source}")]
pub(crate) struct NoSuchPath {
    pub path: PathBuf,
    source: io::Error,
}

pub(crate) fn discover(paths: &[PathBuf]) -> Result<Discovery, NoSuchPath> {
    let mut found = Discovery::default();
    for given in paths {
        let (path, only) =
            split_case_name(given).map_err(|source| NoSuchPath { path: given.clone(), source })?;
        let path = from_current_folder(&path);
        if path.as_os_str().is_empty() || path.is_dir() {
            found.walk(&path);
        } else if !is_config(path.file_name().unwrap_or_default()) {
            let obstacle =
                path.metadata().ok().and_then(|metadata| not_a_file(metadata.file_type()));
            found.files.push(ScenarioFile {
                only,
                is_named: true,
                ..ScenarioFile::new(path, obstacle)
            });
        }
    }
    found.files.sort_by_cached_key(|file| natural_key(sys::portable_bytes(&file.path)));
    found.files.dedup_by(|repeat, first| {
        let is_repeat = sys::portable_bytes(&repeat.path) == sys::portable_bytes(&first.path);
        first.is_named |= is_repeat && repeat.is_named;
        if is_repeat && (repeat.only.is_empty() || first.only.is_empty()) {
            first.only.clear();
        } else if is_repeat {
            first.only.extend(std::mem::take(&mut repeat.only));
        }
        is_repeat
    });
    Ok(found)
}

impl Discovery {
    /// An empty `folder` is the current one.
    fn walk(&mut self, folder: &Path) {
        let is_current = folder.as_os_str().is_empty();
        let named = |path: PathBuf| match path.strip_prefix(".") {
            Ok(below) if is_current => below.to_owned(),
            _ => path,
        };
        let root = if is_current { Path::new(".") } else { folder };
        let walk = WalkDir::new(root).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name()))
        {
            match entry {
                Ok(entry) if entry.file_type().is_dir() || is_config(entry.file_name()) => {}
                Ok(entry) if has_extension(entry.path(), &["toml", "trycmd"]) => {
                    let obstacle = not_a_file(entry.file_type());
                    self.files.push(ScenarioFile::new(named(entry.into_path()), obstacle));
                }
                Ok(entry) if is_misnamed(entry.file_name()) => {
                    self.misnamed.push(named(entry.into_path()))
                }
                Ok(entry) => self.has_test_inputs |= has_extension(entry.path(), &["in", "ans"]),
                Err(error) => {
                    let path = error.path().unwrap_or(root);
                    // A broken link is reported whatever its name, as it may have been a folder.
                    if error.depth() == 0 || !path.file_name().is_some_and(is_hidden) {
                        let obstacle = Some(obstacle(path, &error));
                        self.files.push(ScenarioFile::new(named(path.into()), obstacle));
                    }
                }
            }
        }
    }
}

fn obstacle(path: &Path, error: &walkdir::Error) -> String {
    match error.io_error() {
        None => "this link loops back to a folder that holds it".to_owned(),
        Some(error) if path.is_symlink() => format!("cannot follow this link: {error}"),
        Some(error) => format!("cannot read this folder: {error}"),
    }
}

/// Opening a pipe or a device could wait for ever.
fn not_a_file(kind: std::fs::FileType) -> Option<String> {
    (!kind.is_file()).then(|| "this is not a regular file".to_owned())
}

fn is_config(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(CONFIG_FILE)
}

/// Whether a file that is not taken for a scenario was probably meant as one.
pub(crate) fn is_misnamed(name: &OsStr) -> bool {
    let name = name.as_encoded_bytes().trim_ascii_end().to_ascii_lowercase();
    [".toml", ".toml.txt", ".tml", ".tom", ".tmol"].iter().any(|end| name.ends_with(end.as_bytes()))
}

pub(crate) fn is_transcript(path: &Path) -> bool {
    has_extension(path, &["md", "trycmd"])
}

/// What stands between a file and a label in a case's name. A transcript's label is a line.
pub(crate) fn label_separator(file: &Path) -> &'static str {
    if is_transcript(file) { ":" } else { "::" }
}

/// Reads `file::case` or `transcript:line`, unless something has that very name.
fn split_case_name(given: &Path) -> io::Result<(PathBuf, BTreeSet<String>)> {
    let Err(missing) = given.symlink_metadata() else { return Ok((given.into(), BTreeSet::new())) };
    let bytes = given.as_os_str().as_encoded_bytes();
    let split = |at: usize| {
        let file = sys::path_from_bytes(&bytes[..at]);
        let label = bytes[at..].strip_prefix(label_separator(&file).as_bytes())?;
        file.is_file().then_some((file, label))
    };
    let (file, case) = memchr::memchr_iter(b':', bytes).find_map(split).ok_or(missing)?;
    Ok((file, [String::from_utf8_lossy(case).into_owned()].into()))
}

/// One spelling for each file, so that its cases keep their names and shards however it is reached.
fn from_current_folder(path: &Path) -> PathBuf {
    let parts: Vec<Component> =
        path.components().filter(|part| *part != Component::CurDir).collect();
    // Only the file system knows where `..` leads after a link.
    let climb = parts.iter().rposition(|part| *part == Component::ParentDir).map_or(0, |at| at + 1);
    let resolved = sys::resolve(&parts[..climb].iter().collect::<PathBuf>()).unwrap_or_default();
    let whole: PathBuf = resolved.components().chain(parts[climb..].iter().copied()).collect();
    match std::env::current_dir().map(|here| whole.strip_prefix(here)) {
        Ok(Ok(inside)) => inside.to_owned(),
        _ => parts.iter().collect(),
    }
}

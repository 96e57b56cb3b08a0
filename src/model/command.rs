//! What a case says of a command beyond its arguments and its streams.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use super::{Ending, LimitExceeded, SideFile, Text, Variable};
use crate::files::{IgnoreRules, Node, Tree, TreeError};
use crate::text::{Diagnostic, folded, quoted};

#[derive(Clone, Debug, Default)]
pub(crate) struct CommandDetails {
    /// What its folder starts with.
    pub files: Option<FileSet>,
    /// No key asks for these files: they are the `for_each` match that its arguments name.
    pub files_are_implied: bool,
    /// The folder that it starts in, within that one.
    pub cwd: PathBuf,
    pub variables: Arc<[Variable]>,
    pub merges_stderr: bool,
    pub expected_files: Option<FileSet>,
    pub expected_removed: Removals,
    pub ignored: IgnoreRules,
}

impl CommandDetails {
    pub fn expects_files(&self) -> bool {
        self.expected_files.is_some() || self.expected_removed.listed().next().is_some()
    }
}

/// What a program may remove from its folder.
#[derive(Clone, Debug)]
pub(crate) enum Removals {
    /// These paths must go, and nothing else may. `line` is that of any `expected_removed`.
    Listed { paths: Arc<BTreeSet<PathBuf>>, line: Option<usize> },
    /// A transcript has no place to list what is removed, so anything may be.
    Any,
}

impl Default for Removals {
    fn default() -> Self {
        Self::of(BTreeSet::new())
    }
}

impl Removals {
    pub fn of(paths: BTreeSet<PathBuf>) -> Self {
        Self::Listed { paths: paths.into(), line: None }
    }

    pub fn listed(&self) -> impl Iterator<Item = &PathBuf> {
        let paths = if let Self::Listed { paths, .. } = self { Some(&**paths) } else { None };
        paths.into_iter().flatten()
    }

    pub fn allow(&self, path: &Path) -> bool {
        match self {
            Self::Listed { paths, .. } => path.ancestors().any(|part| paths.contains(part)),
            Self::Any => true,
        }
    }

    /// Whether a listed path lies at this one or below it.
    pub fn reach_into(&self, path: &Path) -> bool {
        let Self::Listed { paths, .. } = self else { return false };
        let mut from_here = paths.range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        from_here.next().is_some_and(|listed| listed.starts_with(path))
    }
}

/// Files and folders by their paths in a case's folder.
#[derive(Clone, Debug, Default)]
pub(crate) struct FileSet {
    /// A side file may be a folder, and then all that it holds lies under its path, which is empty
    /// for the case's folder itself.
    pub sources: Vec<(PathBuf, Text)>,
    /// The folders that a table lists with no content, each with the line on which it does.
    pub folders: Vec<(PathBuf, usize)>,
}

impl FileSet {
    pub fn of(path: PathBuf, source: Text) -> Self {
        Self { sources: vec![(path, source)], folders: Vec::new() }
    }

    /// Files are taken exactly as they are. One that has yet to be blessed is left out.
    pub fn read(&self) -> Result<Tree, Diagnostic> {
        let mut tree = Tree::default();
        let at = |line, why: TreeError| Diagnostic::at_line(line, why.to_string());
        for (path, line) in &self.folders {
            tree.insert(path, Node::Folder).map_err(|why| at(Some(*line), why))?;
        }
        for (path, text) in &self.sources {
            match text {
                Text::Inline(text, quoting) => tree
                    .insert(path, Node::file(text.clone()))
                    .map_err(|why| at(quoting.map(|quoting| quoting.line), why))?,
                Text::File(file) if file.metadata.is_none() => {}
                Text::File(file) => tree
                    .insert_from(path, &file.path, file.is_folder())
                    .map_err(|why| file.error(why))?,
            }
        }
        Ok(tree)
    }

    pub fn side_files(&self) -> impl Iterator<Item = &Arc<SideFile>> {
        self.sources.iter().filter_map(|(_, text)| text.side_file())
    }
}

/// How a program must end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WantedExit {
    Code(i32),
    /// With any code but 0.
    Failed,
    /// By a signal, or at its time limit.
    Interrupted,
}

impl Default for WantedExit {
    fn default() -> Self {
        Self::SUCCESS
    }
}

impl WantedExit {
    pub const SUCCESS: Self = Self::Code(0);

    pub fn accepts(self, ending: &Ending) -> bool {
        use LimitExceeded::{CpuTime, WallClock};
        match self {
            Self::Code(code) => *ending == Ending::Exited(code),
            Self::Failed => matches!(ending, Ending::Exited(code) if *code != 0),
            Self::Interrupted => matches!(
                ending,
                Ending::Crashed(_) | Ending::Limit(CpuTime { .. } | WallClock { .. })
            ),
        }
    }
}

impl FromStr for WantedExit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match &*folded(text) {
            "success" => Ok(Self::SUCCESS),
            "failed" => Ok(Self::Failed),
            "interrupted" => Ok(Self::Interrupted),
            code => code.parse().map(Self::Code).map_err(|_| {
                format!(
                    "expected a whole number, `failed` or `interrupted`, found {}",
                    quoted(text)
                )
            }),
        }
    }
}

impl fmt::Display for WantedExit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => code.fmt(f),
            Self::Failed => f.write_str("failed"),
            Self::Interrupted => f.write_str("interrupted"),
        }
    }
}

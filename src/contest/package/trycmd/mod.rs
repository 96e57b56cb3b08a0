//! A suite of trycmd's TOML cases. Its transcripts need no import, as casebook runs them where they lie.

mod convert;
mod keys;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use convert::TrycmdCase;
use keys::{Bin, TrycmdKeys};
use toml::de::DeTable;
use walkdir::{DirEntry, WalkDir};

use super::PackageError;
use super::import::{ForeignTest, Imported, Overwrite, write_all};
use crate::files::{self, has_extension, is_hidden, name_of};
use crate::scenario::{CONFIG_FILE, Loader, ScenarioFile, is_transcript};
use crate::sys;
use crate::text::{LineIndex, counted, natural_key};

#[derive(Default)]
pub(crate) struct TrycmdSuite {
    cases: Vec<TrycmdCase>,
    /// The cases and the parts of cases that cannot be carried over, and why.
    pub left_out: Vec<String>,
    pub transcripts: Vec<PathBuf>,
}

/// Other TOML files have none of trycmd's keys, or have them in another shape, as `Cargo.toml` has `bin`.
fn is_case(path: &Path, text: &str) -> bool {
    let table = DeTable::parse_recoverable(text).0.into_inner();
    let has_keys =
        ["args", "stdin", "stdout", "stderr", "status"].iter().any(|key| table.contains_key(*key));
    let has_program = table.get("bin").is_some_and(|it| !it.get_ref().is_array());
    let has_sibling = ["stdout", "stderr"].iter().any(|it| path.with_extension(it).is_file());
    let is_own = ["problem", "case"].iter().any(|key| table.contains_key(*key))
        || path.ends_with(CONFIG_FILE);
    (has_keys || has_program || has_sibling) && !is_own
}

fn is_searched(entry: &DirEntry) -> bool {
    let is_left = is_hidden(entry.file_name())
        || entry.file_name() == "target"
        || has_extension(entry.path(), &["in", "out"]);
    entry.depth() == 0 || !is_left
}

impl TrycmdSuite {
    /// `None` if the path holds nothing of trycmd's. `problem` is the program of the cases that name none.
    pub fn find(source: &Path, problem: Option<&str>, root: &Path) -> Option<Self> {
        let walk = WalkDir::new(source).into_iter().filter_entry(is_searched).flatten();
        let mut paths = Vec::from_iter(
            walk.map(DirEntry::into_path)
                .filter(|it| has_extension(it, &["toml"]) || is_transcript(it)),
        );
        paths.sort_by_cached_key(|path| natural_key(sys::portable_bytes(path)));
        let (mut transcripts, others): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|it| is_transcript(it));
        let first_case =
            others.iter().find(|path| is_case(path, &files::read_text(path).unwrap_or_default()));
        first_case.or(transcripts.iter().find(|it| has_extension(it, &["trycmd"])))?;

        let has_commands = |path: &PathBuf| {
            !Loader::for_any_problem(&[])
                .load(&ScenarioFile::new(path.clone(), None))
                .entries
                .is_empty()
        };
        transcripts.retain(has_commands);
        let mut suite = Self { transcripts, ..Self::default() };
        let root = files::resolve_folder(root).unwrap_or_default();
        for path in others {
            let name = name_of(&path);
            match read(&path, source, problem, &root) {
                Ok(case) => {
                    suite
                        .left_out
                        .extend(case.losses().iter().map(|loss| format!("{name}: {loss}")));
                    suite.cases.push(case);
                }
                Err(why) => suite.left_out.push(format!("{name}: {why}")),
            }
        }
        Some(suite)
    }

    pub fn import(&self, into: &Path, overwrite: Overwrite) -> Result<Imported, PackageError> {
        let tests = self.cases.iter().map(|case| ForeignTest {
            source: &case.name,
            stem: &case.stem,
            render: |stem: &Path| case.render(stem),
        });
        write_all(tests, into, overwrite)
    }

    /// Each problem that the scenarios name, and the command that its program is.
    pub fn programs(&self) -> BTreeMap<&str, String> {
        let to_run = self.cases.iter().filter(|case| !matches!(case.keys.bin, Some(Bin::Ignore)));
        let command = |case: &TrycmdCase| match &case.keys.bin {
            Some(Bin::Path(path)) => name_of(&Path::new(".").join(path)),
            _ => case.problem.clone(),
        };
        to_run.map(|case| (case.problem.as_str(), command(case))).collect()
    }

    /// Where the scenarios check less than they could, or more than trycmd did.
    pub fn notes(&self) -> Vec<String> {
        let those = |is_meant: fn(&TrycmdCase) -> bool| {
            let stems = BTreeSet::from_iter(
                self.cases.iter().filter(|it| is_meant(it)).map(|it| it.stem.as_str()),
            );
            let more = if stems.len() > 8 { ", …" } else { "" };
            let listed = Vec::from_iter(stems.iter().copied().take(8)).join(", ");
            (!stems.is_empty())
                .then(|| format!("{} ({listed}{more})", counted(stems.len(), "case")))
        };
        let unchecked = those(|it| !it.checks_output()).map(|cases| format!("trycmd checked no output of {cases}, so `expected` is \"...\" there; delete that line and bless, to check it"));
        let strict = those(TrycmdCase::checks_files).map(|cases| format!("a change to a file that `.out` does not list now counts as a failure, in {cases}; bless such a change, or name it in `ignore_files`"));
        unchecked.into_iter().chain(strict).collect()
    }
}

fn read(
    path: &Path,
    source: &Path,
    default_problem: Option<&str>,
    root: &Path,
) -> Result<TrycmdCase, String> {
    let text = files::read_text(path).map_err(|error| error.to_string())?;
    let keys = match toml::from_str::<TrycmdKeys>(&text) {
        Ok(keys) if is_case(path, &text) || keys.unknown().next().is_none() => keys,
        Err(error) if is_case(path, &text) => {
            let line = error.span().map_or(1, |span| LineIndex::new(&text).line_of(span.start));
            return Err(format!("line {line}: {}", error.message()));
        }
        _ => return Err("it is not a trycmd case".to_owned()),
    };
    let problem = match (&keys.bin, default_problem) {
        (Some(Bin::Name(name)), _) => name.clone(),
        (Some(Bin::Path(path)), _) => {
            path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
        }
        (_, Some(name)) => name.trim().to_owned(),
        (Some(Bin::Ignore), None) => "ignored".to_owned(),
        (None, None) => {
            return Err(
                "it has no `bin`; name the driver's default program with `--problem`".to_owned()
            );
        }
    };
    let inner = path.strip_prefix(source).ok().filter(|it| !it.as_os_str().is_empty());
    let stem =
        name_of(&inner.unwrap_or(path.file_name().unwrap_or_default().as_ref()).with_extension(""));
    Ok(TrycmdCase {
        path: path.to_owned(),
        name: name_of(path),
        stem,
        keys,
        problem,
        root: root.to_owned(),
    })
}

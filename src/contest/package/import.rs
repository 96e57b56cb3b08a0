//! Writes a package's tests as scenarios.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::ownership::{Author, Record, as_text};
use super::{Package, PackageError, Test};
use crate::files::{self, Node, check_text, folder_of, numbered, portable_name};
use crate::model::{Compare, Expectation, Text};
use crate::scenario::write::{Draft, DraftText, is_plain_draft};
use crate::scenario::{CONFIG_FILE, Loader, ScenarioFile, discover, side_file_bytes};
use crate::sys;
use crate::text::{SharedBytes, count_lines};

/// A longer text goes into a side file, which keeps the scenario readable.
const MOST_INLINE_BYTES: usize = 4096;
const MOST_INLINE_LINES: usize = 100;

#[derive(Default)]
pub(crate) struct Imported {
    pub new: usize,
    /// The scenarios that were there already, exactly as they would be written.
    pub present: usize,
    pub updated: Vec<PathBuf>,
    /// The user's own scenarios whose names were needed, each with its new name.
    pub renamed: Vec<[PathBuf; 2]>,
    /// After an update, the imported scenarios that the package has no test for.
    pub stale: Vec<PathBuf>,
    /// The tests that were not imported, and why.
    pub left_out: Vec<String>,
}

impl Imported {
    /// The number of tests that are now scenarios.
    pub fn total(&self) -> usize {
        self.new + self.present + self.updated.len()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overwrite {
    Nothing,
    /// The files that are as an import wrote them.
    Imported,
}

/// A file that is to be written.
pub(super) struct NewFile {
    pub path: PathBuf,
    pub node: Node,
}

impl NewFile {
    pub fn plain(path: PathBuf, content: impl Into<Vec<u8>>) -> Self {
        Self { path, node: Node::file(content.into().into()) }
    }

    /// For a link, this is its target.
    fn content(&self) -> SharedBytes {
        match &self.node {
            Node::File { content, .. } => content.clone(),
            Node::Link(target) => sys::portable_bytes(target).into_owned().into(),
            _ => SharedBytes::default(),
        }
    }

    /// Line ends do not count here, so that tests can be imported in place as their own side files.
    fn is_there(&self) -> bool {
        if let Node::Link(target) = &self.node {
            return fs::read_link(&self.path).is_ok_and(|old| old == *target);
        }
        let content = self.content();
        let is_same = |old: Vec<u8>| {
            old == *content
                || (!content.contains(&b'\r') && *as_text(old.into()) == *as_text(content.clone()))
        };
        self.path.is_file() && files::read_bytes(&self.path).is_ok_and(is_same)
    }

    fn write(&self, overwrite: Overwrite) -> io::Result<()> {
        let Self { path, node } = self;
        let Node::File { content, is_executable } = node else {
            fs::create_dir_all(folder_of(path))?;
            return node.create(path);
        };
        if path.exists() && overwrite == Overwrite::Imported {
            files::replace(path, content)?;
        } else {
            files::create(path, content)?;
        }
        if *is_executable { sys::make_executable(path) } else { Ok(()) }
    }
}

/// Another tool's test.
pub(super) struct ForeignTest<'a, R> {
    /// Its file, as the user knows it.
    pub source: &'a str,
    /// The path that its scenario should have, without an extension.
    pub stem: &'a str,
    /// Gives its files. The scenario comes last, so that it never names a side file that is not there.
    pub render: R,
}

pub(crate) fn import(
    package: &Package,
    problem: &str,
    into: &Path,
    overwrite: Overwrite,
) -> Result<Imported, PackageError> {
    let tests = package.tests.iter().map(|test| ForeignTest {
        source: &test.file,
        stem: &test.stem,
        render: move |stem: &Path| render(package, test, problem, stem),
    });
    write_all(tests, into, overwrite)
}

pub(super) fn write_all<'a, R: Fn(&Path) -> Result<Vec<NewFile>, String>>(
    tests: impl Iterator<Item = ForeignTest<'a, R>>,
    into: &Path,
    overwrite: Overwrite,
) -> Result<Imported, PackageError> {
    // Everything is checked before anything is written. The tests are then read a second time, so
    // that only one is in memory at once.
    let (mut imported, mut taken, mut planned) = (Imported::default(), HashSet::new(), Vec::new());
    let mut record = Record::of(into);
    let mut in_the_way = Vec::new();
    for test in tests {
        let stem = into.join(free_stem(test.stem, &mut taken));
        match (test.render)(&stem) {
            Err(why) => imported.left_out.push(format!("{}: {why}", test.source)),
            Ok(files) => {
                in_the_way.extend(check_targets(&files, &record, overwrite)?);
                planned.push((test, stem));
            }
        }
    }
    for path in in_the_way {
        let stems = numbered(format!("{}-own", path.file_stem().unwrap_or_default().display()));
        let mut paths = stems.map(|stem| path.with_file_name(stem + ".toml"));
        let is_needed =
            |path: &Path| planned.iter().any(|it| with_extension(&it.1, "toml") == path);
        let free = paths.find(|it| it.symlink_metadata().is_err() && !is_needed(it));
        let free = free.unwrap_or_default();
        fs::rename(&path, &free)
            .map_err(|source| PackageError::Write { path: free.clone(), source })?;
        imported.renamed.push([path, free]);
    }
    let mut scenarios = HashSet::new();
    for (test, stem) in planned {
        let (mut is_new, mut is_changed) = (false, false);
        let files = (test.render)(&stem)
            .map_err(|why| PackageError::malformed(test.source.as_ref(), "as it was", why))?;
        for file in files.iter().filter(|file| !file.is_there()) {
            let exists = file.path.exists();
            file.write(overwrite)
                .map_err(|source| PackageError::Write { path: file.path.clone(), source })?;
            is_new |= !exists;
            is_changed |= exists;
        }
        files.iter().for_each(|file| record.add(&file.path, file.content()));
        let scenario = with_extension(&stem, "toml");
        scenarios.extend(files.iter().map(|file| files::absolute(&file.path)));
        if is_changed {
            imported.updated.push(scenario);
        } else if is_new {
            imported.new += 1;
        } else {
            imported.present += 1;
        }
    }
    record.save()?;
    if overwrite == Overwrite::Imported {
        let there = discover(&[into.to_owned()]).unwrap_or_default().files;
        imported.stale = there.into_iter().map(|file| file.path).collect();
        scenarios.extend(imported.renamed.iter().map(|[_, new]| files::absolute(new)));
        imported
            .stale
            .retain(|path| record.has(path) && !scenarios.contains(&files::absolute(path)));
    }
    Ok(imported)
}

/// A path that every system allows, and that differs from the others in more than letter case.
pub(super) fn free_stem(stem: &str, taken: &mut HashSet<String>) -> String {
    let mut stem = stem.split('/').map(portable_name).collect::<Vec<_>>().join("/");
    let name = stem.rsplit('/').next().unwrap_or_default();
    if format!("{name}.toml").eq_ignore_ascii_case(CONFIG_FILE) {
        stem += "-test";
    }
    numbered(stem).find(|choice| taken.insert(choice.to_lowercase())).unwrap_or_default()
}

/// Unlike `Path::with_extension`, this keeps a dot that the name has.
pub(super) fn with_extension(stem: &Path, extension: &str) -> PathBuf {
    let mut name = stem.as_os_str().to_owned();
    name.push(format!(".{extension}"));
    name.into()
}

/// Refuses to lose anything. It gives the test's scenario if that is the user's own, and can be kept
/// under another name.
fn check_targets(
    files: &[NewFile],
    record: &Record,
    overwrite: Overwrite,
) -> Result<Option<PathBuf>, PackageError> {
    let scenario = files.last().map(|file| &file.path);
    let mut in_the_way = None;
    for file @ NewFile { path, .. } in files {
        let is_plain = || files::read_raw(path).is_ok_and(|text| is_plain_draft(&text));
        let why = match path.symlink_metadata() {
            Err(_) => continue,
            Ok(_) if file.is_there() => continue,
            Ok(_) if overwrite == Overwrite::Nothing => "differs; only `--update` overwrites",
            Ok(file) if !file.is_file() => "is not a regular file",
            Ok(_) => match record.author(path) {
                Author::Import => continue,
                Author::User if Some(path) == scenario && is_plain() => {
                    in_the_way = Some(path.clone());
                    continue;
                }
                Author::User => "was not imported, so updating would lose it; move it aside first",
                Author::Both => "has edits that updating would lose; move it aside first",
            },
        };
        return Err(PackageError::Taken { path: path.clone(), why });
    }
    Ok(in_the_way)
}

/// Whether the folder holds another problem than this one, going by the title and the address.
pub(crate) fn holds_another_problem(folder: &Path, package: &Package) -> bool {
    let first = ScenarioFile::new(folder.join("1.toml"), None);
    let entries = Loader::for_any_problem(&[]).load(&first).entries;
    let old = entries.iter().flat_map(|entry| &entry.case).find_map(|it| it.description.clone());
    let new =
        package.tests.iter().flat_map(|test| &test.case).find_map(|it| it.description.clone());
    old.is_some() && old != new
}

fn render(
    package: &Package,
    test: &Test,
    problem: &str,
    stem: &Path,
) -> Result<Vec<NewFile>, String> {
    let case = test.case.as_ref().map_err(|errors| errors[0].message.clone())?;
    let mut settings = case.settings.or(package.settings);
    settings.compare = settings.compare.and_then(Compare::for_scenario);
    let read = |text: &Text| {
        let bytes = text.read_as_answer(settings.line_ends()).map_err(|error| error.message)?;
        check_text(&bytes).map_err(|error| error.to_string())?;
        Ok::<_, String>(String::from_utf8_lossy(&bytes).into_owned())
    };
    let expected = match &case.expectation {
        _ if test.recipe.as_ref().is_some_and(|it| it.generator.is_some()) => {
            return Err("only running the package's generator would make it".to_owned());
        }
        _ if test.recipe.is_some() && package.judging.interactor.is_none() => {
            return Err("only running the package's solution would make its answer".to_owned());
        }
        _ if case.pair().is_some_and(|pair| pair.files.is_some()) => {
            return Err("the test has files of its own, which are not copied".to_owned());
        }
        Expectation::Output(text) => read(text)?,
        _ if package.judging.interactor.is_some() => String::new(),
        _ => return Err("unpaired: no answer file".to_owned()),
    };
    let input = read(&case.input)?;
    let paths = ["in", "out"].map(|extension| with_extension(stem, extension));
    let names = paths.each_ref().map(|path| path.file_name().unwrap_or_default().to_string_lossy());

    let mut files = Vec::new();
    let [input, expected] = [(&input, 0), (&expected, 1)].map(|(text, side)| {
        if text.len() <= MOST_INLINE_BYTES && count_lines(text.as_bytes()) <= MOST_INLINE_LINES {
            return DraftText::Inline(text);
        }
        files.push(NewFile::plain(
            paths[side].clone(),
            side_file_bytes(text, settings.line_ends(), ""),
        ));
        DraftText::File(&names[side])
    });
    let description = case.description.as_deref();
    let args = case.args.as_deref().unwrap_or_default();
    let draft = Draft { problem, description, settings, args, input, expected };
    files.push(NewFile::plain(with_extension(stem, "toml"), draft.to_toml()));
    Ok(files)
}

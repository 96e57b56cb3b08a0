//! Writes a package's tests as scenarios.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Package, PackageError, Test};
use crate::files::{self, check_text, has_extension, numbered, portable_name};
use crate::model::{Expectation, LineEnds, Text};
use crate::scenario::{CONFIG_FILE, Draft, DraftText, discover, is_plain_draft, side_file_bytes};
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
    /// After an update, the scenarios in the folder that the package has no test for.
    pub stale: Vec<PathBuf>,
    /// The tests that were not imported, and why.
    pub left_out: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overwrite {
    Nothing,
    /// The files that hold only what an import writes.
    Imported,
}
pub(crate) fn import(
    package: &Package,
    problem: &str,
    into: &Path,
    overwrite: Overwrite,
) -> Result<Imported, PackageError> {
    // Everything is checked before anything is written. The tests are then read a second time, so
    // that only one is in memory at once.
    let (mut imported, mut taken, mut planned) = (Imported::default(), HashSet::new(), Vec::new());
    for test in &package.tests {
        let stem = into.join(free_stem(&test.stem, &mut taken));
        match render(package, test, problem, &stem) {
            Err(why) => imported.left_out.push(format!("{}: {why}", test.file)),
            Ok(files) => {
                files
                    .iter()
                    .try_for_each(|(path, content)| check_target(path, content, overwrite))?;
                planned.push((test, stem));
            }
        }
    }
    let mut scenarios = HashSet::new();
    for (test, stem) in planned {
        let (mut is_new, mut is_changed) = (false, false);
        let files = render(package, test, problem, &stem)
            .map_err(|why| PackageError::malformed(test.file.as_ref(), "as it was", why))?;
        for (path, content) in files.iter().filter(|(path, content)| !holds(path, content)) {
            let exists = path.exists();
            let written = if exists && overwrite == Overwrite::Imported {
                files::replace(path, content)
            } else {
                files::create(path, content)
            };
            written.map_err(|source| PackageError::Write { path: path.clone(), source })?;
            is_new |= !exists;
            is_changed |= exists;
        }
        let scenario = with_extension(&stem, "toml");
        scenarios.insert(files::absolute(&scenario));
        if is_changed {
            imported.updated.push(scenario);
        } else if is_new {
            imported.new += 1;
        } else {
            imported.present += 1;
        }
    }
    if overwrite == Overwrite::Imported {
        let there = discover(&[into.to_owned()]).unwrap_or_default().files;
        imported.stale = there.into_iter().map(|file| file.path).collect();
        imported.stale.retain(|path| !scenarios.contains(&files::absolute(path)));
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
fn with_extension(stem: &Path, extension: &str) -> PathBuf {
    let mut name = stem.as_os_str().to_owned();
    name.push(format!(".{extension}"));
    name.into()
}

fn check_target(path: &Path, content: &[u8], overwrite: Overwrite) -> Result<(), PackageError> {
    let is_as_imported = || files::read_raw(path).is_ok_and(|text| is_plain_draft(&text));
    let why = match path.symlink_metadata() {
        Err(_) => return Ok(()),
        Ok(_) if holds(path, content) => return Ok(()),
        Ok(_) if overwrite == Overwrite::Nothing => "differs; only `--update` overwrites",
        Ok(file) if !file.is_file() => "is not a regular file",
        Ok(_) if has_extension(path, &["toml"]) && !is_as_imported() => {
            "has comments or keys that import does not write, which updating would lose; move it aside first"
        }
        Ok(_) => return Ok(()),
    };
    Err(PackageError::Taken { path: path.to_owned(), why })
}

/// Line ends do not count here, so that tests can be imported in place as their own side files.
fn holds(path: &Path, content: &[u8]) -> bool {
    let normal = |bytes: Vec<u8>| SharedBytes::from(bytes).without_bom().with_lf();
    let is_same = |old: Vec<u8>| {
        old == content || (!content.contains(&b'\r') && *normal(old) == *normal(content.to_vec()))
    };
    path.is_file() && files::read_bytes(path).is_ok_and(is_same)
}

/// A test's files. The scenario comes last, so that it never names a side file that is not there.
fn render(
    package: &Package,
    test: &Test,
    problem: &str,
    stem: &Path,
) -> Result<Vec<(PathBuf, Vec<u8>)>, String> {
    let case = test.case.as_ref().map_err(|errors| errors[0].message.clone())?;
    let settings = case.settings.or(package.settings);
    let read = |text: &Text| {
        let bytes = text.read(settings.line_ends()).map_err(|error| error.message)?;
        check_text(&bytes).map_err(|error| error.to_string())?;
        Ok::<_, String>(String::from_utf8_lossy(&settings.line_ends().apply(&bytes)).into_owned())
    };
    let expected = match &case.expectation {
        _ if test.generated_by.is_some() => {
            return Err("only running the package's generator would make it".to_owned());
        }
        _ if case.package.as_ref().is_some_and(|it| it.files.is_some()) => {
            return Err("a scenario cannot bring the test's own files".to_owned());
        }
        Expectation::Output(text) => read(text)?,
        _ if package.interactor.is_some() => String::new(),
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
        let newline = (settings.line_ends() == LineEnds::Lf).then_some("\n");
        files.push((paths[side].clone(), side_file_bytes(text, newline, false)));
        DraftText::File(&names[side])
    });
    let description = case.description.as_deref();
    let args = case.args.as_deref().unwrap_or_default();
    let draft = Draft { problem, description, settings, args, input, expected };
    files.push((with_extension(stem, "toml"), draft.to_toml().into()));
    Ok(files)
}

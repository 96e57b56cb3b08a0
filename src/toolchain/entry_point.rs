//! Finds the file that a program of several files starts from.

use std::path::{Path, PathBuf};

use super::Sources;
use super::source_files::{SourceFiles, not_a_program};
use crate::exec::BuildError;
use crate::files::{name_of, read_text};
use crate::text::quoted;

/// `compiled` are the names of the files in the program's language.
pub(super) fn main_file<'n>(
    sources: &Sources,
    files: &SourceFiles,
    compiled: &[&'n PathBuf],
) -> Result<&'n PathBuf, BuildError> {
    let unclear = |why: String| not_a_program(&sources.path, why);
    let named = |name: &str| {
        let is_it = |file: &Path| {
            file == Path::new(name)
                || file.with_extension("").as_os_str().eq_ignore_ascii_case(name)
        };
        compiled.iter().find(|file| is_it(file)).copied()
    };
    if let Some(name) = &sources.entry_point {
        let why = || format!("its entry point {} is not one of its files", quoted(name));
        return named(name).ok_or_else(|| unclear(why()));
    }
    if let Some(main) = ["__main__", "main", "src/main"].into_iter().find_map(named) {
        return Ok(main);
    }
    let own = named(&sources.path.file_stem().unwrap_or_default().to_string_lossy());
    if let Some(file) = own.filter(|_| sources.path.is_file()) {
        return Ok(file);
    }
    let code_of = |name: &PathBuf| read_text(&files.files[name]).unwrap_or_default();
    let imports: Vec<_> =
        compiled.iter().map(|name| imported_words(&code_of(name), compiled)).collect();
    let is_root = |&(at, name): &(usize, &&PathBuf)| {
        let module = module_name(name);
        let mut others = imports.iter().enumerate().filter(|(other, _)| *other != at);
        !others.any(|(_, words)| words.contains(&module))
    };
    let mut roots: Vec<&PathBuf> =
        compiled.iter().enumerate().filter(is_root).map(|it| *it.1).collect();
    if roots.len() > 1 {
        roots.retain(|name| !is_test_or_marker(name));
    }
    match (&roots[..], own) {
        (&[only], _) => Ok(only),
        (_, Some(own)) => Ok(own),
        _ => {
            let listed = if roots.is_empty() { compiled } else { &roots };
            let names = Vec::from_iter(listed.iter().take(5).map(|it| name_of(it))).join(", ");
            Err(unclear(format!(
                "it is not clear which file it starts from ({names}); call one `main`, or name it"
            )))
        }
    }
}

/// The words on the lines that bring in other modules. `files` are the names of all the program's.
pub(crate) fn imported_words(code: &str, files: &[&PathBuf]) -> Vec<String> {
    let is_own_package = |name: &str| {
        let first = name.split('.').next().unwrap_or_default();
        first.is_empty() || files.iter().flat_map(|it| it.parent()).flatten().any(|it| it == first)
    };
    let mut found = Vec::new();
    for line in code.lines() {
        let words = Vec::from_iter(line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)));
        match Vec::from_iter(line.split_whitespace())[..] {
            // `from itertools import count` has nothing to do with a file called `count.py`.
            ["from", module, "import", ..] if !is_own_package(module) => {
                found.extend(module.split('.').map(String::from));
            }
            _ if words.iter().any(|it| ["import", "require", "mod"].contains(it)) => {
                found.extend(words.into_iter().map(String::from));
            }
            _ => {}
        }
    }
    found
}

/// The name by which another file imports this one.
pub(crate) fn module_name(file: &Path) -> String {
    let stands_for_folder =
        ["__init__", "mod", "index"].iter().any(|it| file.with_extension("").ends_with(it));
    let folder = file.parent().and_then(Path::file_name).filter(|_| stands_for_folder);
    folder.or(file.file_stem()).unwrap_or_default().to_string_lossy().into_owned()
}

pub(crate) fn is_test_or_marker(file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    stem == "__init__" || stem.starts_with("test_") || stem.ends_with("_test")
}

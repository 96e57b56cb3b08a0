//! The tests that a BAPCtools package describes in `generators.yaml`, and does not keep in `data/`.

mod rule;
mod tree;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rule::DescribedTest;
use walkdir::{DirEntry, WalkDir};
use yaml_rust2::Yaml;

use super::{Format, child, companion};
use crate::contest::package::{Package, Severity, yaml};
use crate::files::has_extension;

pub(super) const GENERATORS: &str = "generators/generators.yaml";

/// What `bt generate` would add to `data/`, by the paths that it would have there.
#[derive(Default)]
pub(super) struct Described {
    /// Each folder, with its settings.
    pub folders: BTreeMap<PathBuf, Yaml>,
    /// Each test, by its input file.
    pub tests: BTreeMap<PathBuf, DescribedTest>,
    /// The folders of tests for the validators that are described, and are not in `data/`.
    lacking_self_tests: Vec<String>,
}

impl Described {
    pub fn read(package: &mut Package, format: &Format) -> Self {
        let (file, data) = (package.file(GENERATORS), child(package.root(), "data"));
        let root = yaml::read(package, &file).map_err(|error| error.to_string());
        let has_secret_tests = || tests_in(&child(&data, "secret"), format).next().is_some();
        let mut described = match root.and_then(|root| tree::describe(package, format, &root)) {
            Ok(described) => described,
            Err(why) => {
                // The file may also have settings, which `bt generate` writes beside the tests.
                let severity =
                    if has_secret_tests() { Severity::MissingTests } else { Severity::Refusal };
                let advice =
                    "mend the file, or remove it once `bt generate` has made all the tests";
                package.report(severity, &file, format_args!("{why}\n    {advice}"));
                return Self::default();
            }
        };
        for top in ["sample", "secret"].map(|name| child(&data, name)) {
            // Another version of BAPCtools may have given the same tests other numbers.
            let mut present =
                Vec::from_iter(tests_in(&top, format).map(|it| unnumbered(it.path())));
            let mut wanted = described.tests.keys().filter(|path| path.starts_with(&top));
            let is_whole = wanted.all(|path| {
                let name = unnumbered(path);
                present
                    .iter()
                    .position(|it| *it == name)
                    .map(|at| present.swap_remove(at))
                    .is_some()
            });
            let is_there = |input: &Path| is_whole || is_test(input, format);
            described.tests.retain(|path, _| !path.starts_with(&top) || !is_there(path));
        }
        let tests = &described.tests;
        described.folders.retain(|folder, _| {
            *folder == data || folder.is_dir() || tests.keys().any(|test| test.starts_with(folder))
        });
        for name in &described.lacking_self_tests {
            let why = format!("`verify` needs the tests of `{name}`; make them with `bt generate`");
            package.defect(&file, why);
        }
        if let Some(path) = tests.values().find_map(|test| test.guessed_solution.as_ref()) {
            let why =
                format!("it names no `solution`, so {} makes the answers", package.show(path));
            package.note(&file, why);
        }
        described
    }

    /// The folders and the inputs that would lie directly in a folder.
    pub fn within<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        self.folders.keys().chain(self.tests.keys()).filter(move |it| it.parent() == Some(folder))
    }
}

fn unnumbered(input: &Path) -> String {
    input.to_string_lossy().replace(|letter: char| letter.is_ascii_digit() || letter == '-', "")
}

fn is_test(input: &Path, format: &Format) -> bool {
    let has_answer = || !format.has_answers || companion(input, "ans").is_file();
    has_extension(input, &["in"]) && input.is_file() && has_answer()
}

fn tests_in(folder: &Path, format: &Format) -> impl Iterator<Item = DirEntry> {
    let entries = WalkDir::new(folder).follow_links(true).into_iter().flatten();
    entries.filter(|entry| is_test(entry.path(), format))
}

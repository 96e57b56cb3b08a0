//! The targets of a Cargo package, as its `Cargo.toml` and its folders declare them.
//!
//! `cargo metadata` would tell the same, but takes longer than most suites do to run.

use std::path::{Path, PathBuf};

use toml::de::DeTable;

use crate::files::{self, entries_of, has_extension};
use crate::scenario::Item;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TargetKind {
    Binary,
    Example,
    Test,
}

impl TargetKind {
    /// The name of its tables in `Cargo.toml`, which is also its flag and its kind in Cargo's messages.
    pub fn word(self) -> &'static str {
        match self {
            Self::Binary => "bin",
            Self::Example => "example",
            Self::Test => "test",
        }
    }

    fn folder(self) -> &'static str {
        match self {
            Self::Binary => "src/bin",
            Self::Example => "examples",
            Self::Test => "tests",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CargoTarget {
    /// The package's folder.
    pub folder: PathBuf,
    pub kind: TargetKind,
    pub name: String,
}

#[derive(Default)]
pub(super) struct Manifest {
    pub package: String,
    pub targets: Vec<DeclaredTarget>,
    /// It is the root of a workspace that lists some.
    pub has_members: bool,
}

pub(super) struct DeclaredTarget {
    pub target: CargoTarget,
    pub source: PathBuf,
    pub has_harness: bool,
}

impl Manifest {
    /// It has no targets if the folder holds no package.
    pub fn read(folder: &Path) -> Self {
        let text = files::read_raw(&folder.join("Cargo.toml")).unwrap_or_default();
        let table = DeTable::parse(&text).map(|it| it.into_inner()).unwrap_or_default();
        let text_of = |table: &Item, key: &str| {
            Some(table.get_ref().get(key)?.get_ref().as_str()?.to_owned())
        };
        let has_members =
            table.get("workspace").is_some_and(|it| it.get_ref().get("members").is_some());
        let Some(package) = table.get("package").and_then(|it| text_of(it, "name")) else {
            return Self { has_members, ..Self::default() };
        };
        let mut targets = Vec::new();
        for kind in [TargetKind::Binary, TargetKind::Example, TargetKind::Test] {
            let declared = |name, source, has_harness| DeclaredTarget {
                target: CargoTarget { folder: folder.to_owned(), kind, name },
                source,
                has_harness,
            };
            let mut found = found_in(&folder.join(kind.folder()));
            let main = folder.join("src/main.rs");
            if kind == TargetKind::Binary && main.is_file() {
                found.push((package.clone(), main));
            }
            for table in
                table.get(kind.word()).and_then(|it| it.get_ref().as_array()).into_iter().flatten()
            {
                let Some(name) = text_of(table, "name") else { continue };
                let usual = || {
                    found.iter().find(|(other, _)| *other == name).map(|(_, source)| source.clone())
                };
                let source = text_of(table, "path")
                    .map(|path| folder.join(path))
                    .or_else(usual)
                    .unwrap_or_default();
                found.retain(|(other, other_source)| *other != name && *other_source != source);
                let has_harness =
                    table.get_ref().get("harness").and_then(|it| it.get_ref().as_bool())
                        != Some(false);
                targets.push(declared(name, source, has_harness));
            }
            targets.extend(found.into_iter().map(|(name, source)| declared(name, source, true)));
        }
        Self { package, targets, has_members }
    }

    pub fn of_kind(&self, kind: TargetKind) -> impl Iterator<Item = &DeclaredTarget> {
        self.targets.iter().filter(move |it| it.target.kind == kind)
    }

    pub fn find(&self, kind: TargetKind, name: &str) -> Option<&CargoTarget> {
        self.of_kind(kind).map(|it| &it.target).find(|it| it.name.eq_ignore_ascii_case(name))
    }
}

/// The name and the source of each target that Cargo finds in a folder by itself.
fn found_in(folder: &Path) -> Vec<(String, PathBuf)> {
    let target = |path: PathBuf| {
        let (name, source) = if has_extension(&path, &["rs"]) {
            (path.file_stem(), path.clone())
        } else {
            (path.file_name(), path.join("main.rs"))
        };
        source.is_file().then_some((name?.to_str()?.to_owned(), source))
    };
    entries_of(folder).into_iter().filter_map(target).collect()
}

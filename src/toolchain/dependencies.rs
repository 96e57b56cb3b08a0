//! What a build has depended on beyond its own sources, and whether that is still the same.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Toolchain;
use crate::files::folder_of;
use crate::sys::{FileVersion, file_version, locked};
use crate::text::fingerprint;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Dependency {
    /// It may be one whose absence mattered.
    File(OsString),
    /// A path from a package's root, so that a zip which is unpacked again is not built again.
    InPackage(OsString),
    Variable(String),
    /// Something that cannot be known, so the build serves only the run that made it.
    ThisRun,
}

/// What dependencies are looked up in.
pub(super) struct Surroundings<'a> {
    /// It is absolute.
    pub package: Option<PathBuf>,
    pub toolchain: &'a Toolchain,
}

/// Those of the files that a run has read. A class's builds all depend on the same system headers.
#[derive(Default)]
pub(super) struct Fingerprints(Mutex<HashMap<(PathBuf, FileVersion), String>>);

impl Fingerprints {
    fn of(&self, path: Option<PathBuf>) -> String {
        let read = |path: Option<&PathBuf>| fingerprint(path.and_then(|path| fs::read(path).ok()));
        let file = path.as_ref().and_then(|it| it.metadata().ok()).filter(Metadata::is_file);
        let (Some(path), Some(file)) = (path, file) else { return read(None) };
        // A file that has just been saved could be saved again within the same tick of the clock.
        let age = file.modified().ok().and_then(|saved| saved.elapsed().ok());
        if age.is_none_or(|age| age < Duration::from_secs(60)) {
            return read(Some(&path));
        }
        let key = (path, file_version(&file));
        if let Some(known) = locked(&self.0).get(&key) {
            return known.clone();
        }
        let found = read(Some(&key.0));
        locked(&self.0).insert(key, found.clone());
        found
    }
}

/// Each dependency, with a text that stands for its state at the time of the build.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Dependencies(BTreeMap<Dependency, String>);

impl Surroundings<'_> {
    /// The path must be absolute.
    pub fn file(&self, path: &Path) -> Dependency {
        match self.package.as_ref().and_then(|root| path.strip_prefix(root).ok()) {
            Some(below) => Dependency::InPackage(below.into()),
            None => Dependency::File(path.into()),
        }
    }

    fn path_of(&self, dependency: &Dependency) -> Option<PathBuf> {
        match dependency {
            Dependency::File(path) => Some(path.into()),
            Dependency::InPackage(below) => Some(self.package.as_ref()?.join(below)),
            Dependency::Variable(_) | Dependency::ThisRun => None,
        }
    }

    fn state_of(&self, dependency: &Dependency) -> String {
        match dependency {
            Dependency::Variable(name) => format!("{:?}", std::env::var_os(name)),
            Dependency::ThisRun => self.toolchain.run_id.clone(),
            file => self.toolchain.fingerprints.of(self.path_of(file)),
        }
    }
}

impl Dependencies {
    pub fn add(&mut self, dependency: Dependency, now: &Surroundings) {
        self.0.entry(dependency).or_insert_with_key(|it| now.state_of(it));
    }

    pub fn are_unchanged(&self, now: &Surroundings) -> bool {
        self.0.iter().all(|(dependency, state)| now.state_of(dependency) == *state)
    }

    pub fn are_known(&self) -> bool {
        !self.0.contains_key(&Dependency::ThisRun)
    }

    pub fn states(&self) -> impl Iterator<Item = &String> {
        self.0.values()
    }

    pub fn files(&self, now: &Surroundings) -> Vec<PathBuf> {
        self.0.keys().filter_map(|dependency| now.path_of(dependency)).collect()
    }
}

/// The paths at which a C compiler would have found what a file includes, had anything been there.
///
/// No compiler lists where it has looked in vain, yet a new `debug.h` changes a program that asks
/// `__has_include`, and a new header hides one of its name that lies further along the search path.
pub(super) fn places_searched(file: &Path, header_folders: &[PathBuf]) -> Vec<PathBuf> {
    let text = String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
    let asks_for_file =
        |line: &&str| ["include", "embed", "incbin"].iter().any(|it| line.contains(it));
    let mut places = Vec::new();
    for line in text.lines().filter(asks_for_file) {
        for name in line.split(['"', '<', '>', '\\']).skip(1).filter(|it| !it.contains(['(', ')']))
        {
            let folders = header_folders.iter().map(PathBuf::as_path).chain([folder_of(file)]);
            places.extend(folders.map(|folder| folder.join(name)));
        }
    }
    places
}

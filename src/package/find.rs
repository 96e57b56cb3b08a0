//! Finds every problem's tests at or under a path.

use std::path::{Path, PathBuf};

use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

use super::{Kind, Package, PackageError, archive, companion, kattis, pairs, polygon, scenarios};
use crate::files::{folder_of, has_extension, name_of};
use crate::text::natural_order;

#[derive(Default)]
pub(crate) struct Found {
    pub packages: Vec<Package>,
    /// The files outside any package that are no part of a test, and why.
    pub left_out: Vec<String>,
    /// The packages of zip files lie in these.
    unpacked: Vec<TempDir>,
}

/// What to look for.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    /// Scenarios count as tests too, and their side files may lie in these folders.
    pub scenarios: Option<&'a [PathBuf]>,
}

impl Found {
    /// Whether the package lies in a zip file, and so will be gone when this is dropped.
    pub fn is_temporary(&self, package: &Package) -> bool {
        self.unpacked.iter().any(|folder| package.path.starts_with(folder))
    }
}

fn is_package(folder: &Path) -> bool {
    kattis::is_package(folder) || polygon::is_package(folder)
}

impl Search<'_> {
    pub fn find(self, path: &Path) -> Result<Found, PackageError> {
        let mut found = Found::default();
        self.add(&mut found, path, &name_of(path), true)?;
        Ok(found)
    }

    fn add(
        self,
        found: &mut Found,
        path: &Path,
        shown_as: &str,
        opens_zips: bool,
    ) -> Result<(), PackageError> {
        let is_manifest = ["problem.yaml", "problem.xml"].iter().any(|name| path.ends_with(name));
        if path.metadata().map_err(PackageError::reading(path))?.is_dir() {
            match () {
                () if polygon::is_package(path) => {
                    found.packages.push(polygon::read(Package::new(Kind::Polygon, path, shown_as))?)
                }
                () if kattis::is_package(path) => {
                    found.packages.push(kattis::read(Package::new(Kind::Kattis, path, shown_as))?)
                }
                () => {
                    self.add_folder(found, Package::new(Kind::Pairs, path, shown_as), opens_zips)?
                }
            }
        } else if is_manifest {
            self.add(found, folder_of(path), &name_of(folder_of(path)), false)?;
        } else if has_extension(path, &["zip"]) {
            let folder = archive::unpack(path)?;
            let root = folder.path().to_owned();
            found.unpacked.push(folder);
            // A contest's zip file may hold one for each problem, but those hold no more.
            self.add(found, &root, shown_as, found.unpacked.len() == 1)?;
        } else if let (true, Some(shared)) = (has_extension(path, &["toml"]), self.scenarios) {
            found.packages.extend(
                scenarios::read(
                    &Package::new(Kind::Scenarios, path, shown_as),
                    &[path.to_owned()],
                    shared,
                )
                .0,
            );
        } else {
            found.packages.push(companion::read(Package::new(Kind::Companion, path, shown_as))?);
        }
        Ok(())
    }

    /// Each package in the folder is a problem of its own, and all its loose pairs are one more.
    fn add_folder(
        self,
        found: &mut Found,
        mut loose: Package,
        opens_zips: bool,
    ) -> Result<(), PackageError> {
        let (folders, files) = contents(&mut loose);
        let before = found.packages.len();
        for folder in folders {
            self.add(found, &folder, &loose.show(&folder), false)?;
        }
        let (scenario_files, mut files): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| has_extension(file, &["toml"]));
        if let Some(shared) = self.scenarios {
            let (packages, side_files) = scenarios::read(&loose, &scenario_files, shared);
            found.packages.extend(packages);
            files.retain(|file| {
                side_files.is_empty()
                    || !crate::sys::resolve(file).is_ok_and(|file| side_files.contains(&file))
            });
        }
        for file in
            files.extract_if(.., |file| has_extension(file, &["json", "prob"])).collect::<Vec<_>>()
        {
            match companion::read(Package::new(Kind::Companion, &file, &loose.show(&file))) {
                Ok(package) => found.packages.push(package),
                Err(error) => loose.left_out.push(error.to_string()),
            }
        }
        let zips: Vec<_> = files.extract_if(.., |file| has_extension(file, &["zip"])).collect();
        pairs::read(&mut loose, files);
        // Tests that have been unpacked usually still have their zip file beside them.
        let has_tests =
            found.packages.len() > before || loose.tests.iter().any(super::Test::has_answer);
        for zip in zips {
            if opens_zips && !has_tests {
                self.add(found, &zip, &loose.show(&zip), false)?
            } else {
                loose.leave_out(
                    &zip,
                    "a zip file beside other tests is read only if it is named itself",
                )
            }
        }
        found.left_out.append(&mut loose.left_out);
        // Stray inputs beside packages or scenarios are not a problem of their own.
        if loose.tests.iter().any(super::Test::has_answer)
            || (found.packages.len() == before && !loose.tests.is_empty())
        {
            found.packages.push(loose);
        }
        Ok(())
    }
}

/// The packages below a folder, and the files outside those, in natural order.
fn contents(loose: &mut Package) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let root = loose.path.clone();
    let by_name = |a: &DirEntry, b: &DirEntry| {
        natural_order(a.file_name().as_encoded_bytes(), b.file_name().as_encoded_bytes())
    };
    // cph keeps its tests in hidden files in a hidden folder.
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_built = || {
            name == "node_modules"
                || (entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists())
        };
        entry.depth() == 0
            || name == ".cph"
            || has_extension(entry.path(), &["prob"])
            || !(name.starts_with('.') || is_built())
    };
    let (mut packages, mut files) = (Vec::new(), Vec::new());
    let mut walk = WalkDir::new(&root)
        .follow_links(true)
        .sort_by(by_name)
        .into_iter()
        .filter_entry(is_searched);
    while let Some(entry) = walk.next() {
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(entry) if !entry.file_type().is_dir() => {
                loose.leave_out(entry.path(), "not a regular file")
            }
            Ok(entry) if entry.depth() > 0 && is_package(entry.path()) => {
                packages.push(entry.into_path());
                walk.skip_current_dir();
            }
            Ok(_) => {}
            Err(error) => {
                let why =
                    error.io_error().map_or("a link that loops".to_owned(), ToString::to_string);
                loose.note(error.path().unwrap_or(&root), &why);
                loose.leave_out(error.path().unwrap_or(&root), why);
            }
        }
    }
    (packages, files)
}

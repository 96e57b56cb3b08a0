//! Finds every problem's tests at or under a path.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use super::links::Links;
use super::{
    Kind, Package, PackageError, Severity, archive, cms, companion, dmoj, kattis, pairs, polygon,
    scenarios, unsupported,
};
use crate::exec::Sandbox;
use crate::files::{absolute, folder_of, has_extension, name_from_here, name_of};
use crate::scenario::{discover, is_misnamed};
use crate::sys;
use crate::text::natural_key;

const OTHER_ARCHIVES: &[&str] = &["7z", "rar", "tar", "tgz", "gz", "bz2", "xz", "zst"];
const NO_ANSWER: &str = "unpaired: no answer file, so it is left out";

#[derive(Default)]
pub(crate) struct Found {
    pub packages: Vec<Package>,
    /// The files outside any package that are no part of a test, and why.
    pub left_out: Vec<String>,
    /// Messages on the files that are left out, and look as if they were meant as tests.
    pub warnings: Vec<String>,
    /// Messages on what may be a test that is lost, such as a broken link or an answer with no input.
    pub lost_tests: Vec<String>,
    has_opened_zip: bool,
}

/// What to look for.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    /// Scenarios count as tests too, and their side files may lie in these folders.
    pub scenarios: Option<&'a [PathBuf]>,
    /// A contest's package may link only to what a program in this sandbox can read.
    pub sandbox: Option<&'a Sandbox>,
}

/// What is done with the zip files in a folder that has no other tests.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Zips {
    Opened,
    LeftOut,
}

/// Naming one of these files is the same as naming its folder.
const MANIFESTS: [&str; 6] =
    ["problem.yaml", "problem.xml", "task.yaml", "init.yml", "info.toml", "problem.json"];

type Reader = fn(Package) -> Result<Package, PackageError>;

/// Whether a folder is a contest package of one format.
type Recogniser = fn(&Path) -> bool;

const FORMATS: [(Recogniser, Reader); 5] = [
    (polygon::is_package, polygon::read),
    (kattis::is_package, kattis::read),
    (cms::is_package, cms::read),
    (dmoj::is_package, dmoj::read),
    (unsupported::is_package, unsupported::read),
];

fn reader_for(folder: &Path) -> Option<Reader> {
    FORMATS.into_iter().find(|(is_package, _)| is_package(folder)).map(|(_, read)| read)
}

fn package_around(solution: &Path) -> Option<(PathBuf, Reader)> {
    // A folder such as `data/sample`, far above a solution, is too weak a sign by itself.
    let has_manifest = |folder: &&Path| MANIFESTS.iter().any(|name| folder.join(name).is_file());
    let whole = solution.exists().then(|| absolute(solution))?;
    let mut folders = whole.ancestors().filter(has_manifest);
    folders.find_map(|root| Some((root.to_owned(), reader_for(root)?)))
}

pub(crate) fn lies_in_package(solution: &Path) -> bool {
    package_around(solution).is_some()
}

impl Search<'_> {
    pub fn find(self, path: &Path) -> Result<Found, PackageError> {
        self.check_part_of_package(path)?;
        let mut found = Found::default();
        self.add(&mut found, path, &name_of(path), Zips::Opened)?;
        Ok(found)
    }

    /// A part of a package, such as its samples, is read as loose tests, but its links are the package's.
    fn check_part_of_package(self, path: &Path) -> Result<(), PackageError> {
        if self.sandbox.is_none() {
            return Ok(());
        }
        let whole = absolute(path);
        let root = whole.ancestors().find(|folder| reader_for(folder).is_some());
        let Some(root) = root.filter(|&root| root != whole) else { return Ok(()) };
        let package = Package::new(Kind::Contest, root, &name_from_here(root));
        match Links::follow(root, &whole, self.sandbox)?.why_forbidden(&package) {
            Some(why) => Err(PackageError::ForbiddenLink(why)),
            None => Ok(()),
        }
    }

    /// A package whose links are refused is left unread, and has only those refusals.
    fn read_package(self, mut package: Package, read: Reader) -> Result<Package, PackageError> {
        let links = Links::follow(package.root(), package.root(), self.sandbox)?;
        let refusals =
            Vec::from_iter(links.why_incomplete(&package).chain(links.why_forbidden(&package)));
        if refusals.is_empty() {
            package.location.public_files = links.public_files;
            return read(package);
        }
        refusals.into_iter().for_each(|why| package.findings.add(Severity::Refusal, why));
        Ok(package)
    }

    /// Adds the scenarios of a folder that the search has not reached.
    pub fn add_elsewhere(self, found: &mut Found, folder: &Path) {
        let (Some(shared), Ok(there)) = (self.scenarios, discover(&[folder.to_owned()])) else {
            return;
        };
        let files: Vec<PathBuf> = there.files.into_iter().map(|file| file.path).collect();
        let mut place = Package::new(Kind::Scenarios, folder, &name_of(folder));
        place.location.lies_elsewhere = true;
        let (packages, _) = scenarios::read(&place, &files, shared);
        found.packages.extend(packages);
    }

    /// Adds the package that a solution lies in, if the search of the current folder has not reached it.
    pub fn add_around(self, found: &mut Found, solution: &Path) -> Result<(), PackageError> {
        let is_found = found.packages.iter().any(|package| package.holds(&absolute(solution)));
        if !is_found && let Some((root, read)) = package_around(solution) {
            let mut package = Package::new(Kind::Contest, &root, &name_from_here(&root));
            package.location.lies_elsewhere = true;
            found.packages.push(self.read_package(package, read)?);
        }
        Ok(())
    }

    fn add(
        self,
        found: &mut Found,
        path: &Path,
        shown_as: &str,
        zips: Zips,
    ) -> Result<(), PackageError> {
        let new = |kind| Package::new(kind, path, shown_as);
        let is_folder = path.metadata().map_err(PackageError::reading(path))?.is_dir();
        let is_manifest = || {
            MANIFESTS.iter().any(|it| path.ends_with(it))
                && (!has_extension(path, &["json", "toml"])
                    || reader_for(folder_of(path)).is_some())
        };
        if let Some(read) = reader_for(path) {
            found.packages.push(self.read_package(new(Kind::Contest), read)?);
        } else if is_folder {
            self.add_folder(found, new(Kind::Pairs), zips)?;
        } else if is_manifest() {
            self.add(found, folder_of(path), &name_of(folder_of(path)), Zips::LeftOut)?;
        } else if has_extension(path, &["zip"]) {
            let folder = Arc::new(archive::unpack(path)?);
            // A contest's zip file may hold one for each problem, but those hold no more.
            let zips = if found.has_opened_zip { Zips::LeftOut } else { Zips::Opened };
            found.has_opened_zip = true;
            let before = found.packages.len();
            self.add(found, folder.path(), shown_as, zips)?;
            for package in &mut found.packages[before..] {
                package.location.temporary_folders.push(Arc::clone(&folder));
            }
        } else if let Some(shared) = self.scenarios
            && has_extension(path, &["toml"])
        {
            found.packages.extend(scenarios::read(&new(Kind::Scenarios), &[path.into()], shared).0);
        } else if companion::may_be_problem(path) {
            found.packages.push(companion::read(new(Kind::Samples))?);
        } else {
            return Err(PackageError::UnknownFormat(shown_as.to_owned()));
        }
        Ok(())
    }

    /// Each package in the folder is a problem of its own, and all its loose pairs are one more.
    fn add_folder(
        self,
        found: &mut Found,
        mut loose: Package,
        zips: Zips,
    ) -> Result<(), PackageError> {
        let (folders, files) = contents(&mut loose);
        let before = found.packages.len();
        for folder in folders {
            self.add(found, &folder, &loose.show(&folder), Zips::LeftOut)?;
        }
        // Beside contest packages, loose files are no tests of any problem.
        let of_strays =
            if found.packages.len() > before { Severity::Note } else { Severity::MissingTests };
        let (scenario_files, mut files): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| has_extension(file, &["toml"]));
        if let Some(shared) = self.scenarios {
            let (packages, side_files) = scenarios::read(&loose, &scenario_files, shared);
            found.packages.extend(packages);
            if !side_files.is_empty() {
                files.retain(|file| !sys::resolve(file).is_ok_and(|it| side_files.contains(&it)));
            }
        }
        for file in files.extract_if(.., |file| has_extension(file, &["json", "prob"])) {
            match companion::read(Package::new(Kind::Samples, &file, &loose.show(&file))) {
                Ok(package) => found.packages.push(package),
                Err(error) if companion::is_other_json(&file) => {
                    loose.findings.add(Severity::LeftOut, error.to_string())
                }
                Err(error) => {
                    loose.findings.add(of_strays, format!("{error}; mend it or move it away"))
                }
            }
        }
        let archives: Vec<_> = files.extract_if(.., |file| has_extension(file, &["zip"])).collect();
        for file in files.extract_if(.., |file| has_extension(file, OTHER_ARCHIVES)) {
            loose.note(&file, "only zip files are opened, so unpack this if it holds tests");
        }
        let is_misnamed = |file: &mut PathBuf| file.file_name().is_some_and(is_misnamed);
        for file in files.extract_if(.., is_misnamed) {
            loose.report(
                of_strays,
                &file,
                "it is left out, as a scenario's name must end in `.toml`",
            );
        }
        pairs::read(&mut loose, files, of_strays);
        // Tests that have been unpacked usually still have their zip file beside them.
        let has_pairs = loose.tests.iter().any(super::Test::has_answer);
        let has_tests = has_pairs || found.packages.len() > before;
        for zip in archives {
            if zips == Zips::Opened && !has_tests {
                self.add(found, &zip, &loose.show(&zip), Zips::LeftOut)?;
            } else {
                let why = "it is left out, as a zip file beside other tests must be named itself";
                loose.note(&zip, why);
            }
        }
        found.left_out.extend(loose.findings.take(Severity::LeftOut));
        found.warnings.extend(loose.findings.take(Severity::Note));
        found.lost_tests.extend(loose.findings.take(Severity::MissingTests));
        // Inputs without answers are no problem of their own, but they can be run beside scenarios.
        let others = &found.packages[before..];
        let can_be_run = self.scenarios.is_some() && !others.iter().any(Package::is_from_contest);
        if has_pairs || (!loose.tests.is_empty() && (others.is_empty() || can_be_run)) {
            found.packages.push(loose);
        } else {
            let strays = loose.tests.iter().map(|test| format!("{}: {NO_ANSWER}", test.file));
            found.warnings.extend(strays);
        }
        Ok(())
    }
}

/// The packages below a folder, and the files outside those, in natural order.
fn contents(loose: &mut Package) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let root = loose.location.path.clone();
    let by_name = |entry: &DirEntry| natural_key(entry.file_name().as_encoded_bytes());
    // cph keeps its tests in hidden files in a hidden folder.
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_cache = || entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
        let is_cph = name == ".cph" || has_extension(entry.path(), &["prob"]);
        entry.depth() == 0
            || is_cph
            || !(name.starts_with('.') || name == "node_modules" || is_cache())
    };
    let (mut packages, mut files) = (Vec::new(), Vec::new());
    let walk = WalkDir::new(&root).follow_links(true).sort_by_key(by_name);
    let mut walk = walk.into_iter().filter_entry(is_searched);
    while let Some(entry) = walk.next() {
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(entry) if !entry.file_type().is_dir() => {
                loose.report(Severity::LeftOut, entry.path(), "not a regular file")
            }
            Ok(entry) if entry.depth() > 0 && reader_for(entry.path()).is_some() => {
                packages.push(entry.into_path());
                walk.skip_current_dir();
            }
            Ok(_) => {}
            Err(error) => {
                let why =
                    error.io_error().map_or("a link that loops".to_owned(), ToString::to_string);
                let what = format!("{why}; it may hide tests, so mend it or move it away");
                loose.report(Severity::MissingTests, error.path().unwrap_or(&root), what);
            }
        }
    }
    (packages, files)
}

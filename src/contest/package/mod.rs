//! Other tools' tests, read where they lie. `judge`, `verify`, `stress` and `import` share these
//! readers. Nothing here runs a package's code.
//!
//! To add a format, write a reader that fills in a [`Package`], and list it in `find.rs`. Nothing
//! after a reader asks which format it was, so a new kind of rule is a new field in `rules.rs`.

mod archive;
mod choose;
mod cms;
mod companion;
mod config_lines;
mod dmoj;
mod find;
mod findings;
mod import;
mod kattis;
mod label;
mod links;
mod listen;
mod naming;
mod ownership;
mod pairs;
mod polygon;
mod problems;
mod recipe;
mod rules;
mod scenarios;
mod test_case;
#[cfg(test)]
mod tests;
mod trycmd;
mod unsupported;
mod yaml;

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use archive::{ArchiveLimit, archived_names, unpack, unpack_into};
pub(crate) use choose::{Choice, Chooser, WantedTests, named_file};
pub(crate) use config_lines::config_lines;
pub(crate) use find::{Found, Search, lies_in_package};
pub(crate) use findings::{Findings, PackageError, Severity};
pub(crate) use import::{Imported, Overwrite, holds_another_problem, import};
pub(crate) use label::{ExpectedResult, LabelledSolution, Rule, Side, TimeBound};
pub(crate) use listen::{Listener, PORTS};
pub(crate) use naming::letters;
pub(crate) use problems::{SeparateProblems, separate_problems};
pub(crate) use recipe::{AnswerSource, GeneratorCall, TestRecipe};
pub(crate) use rules::{
    InputValidation, OutputJudging, PackageLimits, PointsRule, Scoring, Solutions, TimeRule,
    UnstatedLimits,
};
pub(crate) use test_case::{SelfTest, Test};
pub(crate) use trycmd::TrycmdSuite;

use crate::files::{absolute, name_of};
use crate::model::Settings;
use crate::sys::TemporaryFolder;
use crate::text::quoted;
use crate::toolchain::{BuildPurpose, Origin, Sources};

/// No manifest may list more tests than this.
const MOST_TESTS: usize = 100_000;

/// No manifest may allow a solution more bytes of output than this.
const MOST_OUTPUT: u64 = 256 << 20;

/// How much a package says of its problem. Its format is known only to its reader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Loose tests, which do not say which problem they are of.
    #[default]
    Pairs,
    Scenarios,
    /// One file with a problem's samples and its limits.
    Samples,
    /// A whole problem, as a contest's judge has it.
    Contest,
}

/// One problem's tests, and all that is said of how to judge them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Package {
    pub name: String,
    pub kind: Kind,
    pub location: Location,
    pub tests: Vec<Test>,
    /// Defaults for its tests.
    pub settings: Settings,
    pub limits: PackageLimits,
    pub judging: OutputJudging,
    pub validation: InputValidation,
    pub solutions: Solutions,
    pub scoring: Scoring,
    pub findings: Findings,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Location {
    /// The package's folder or its file.
    pub path: PathBuf,
    /// That path as the user knows it. Within a zip file the two differ.
    pub shown_as: String,
    /// For a cph file, the source that it belongs to.
    pub source_file: Option<PathBuf>,
    /// The package is outside the folder that was searched, as the project's scenarios may be.
    pub lies_elsewhere: bool,
    /// The files outside the package that it links to, and that any package may use.
    pub public_files: Vec<PathBuf>,
    /// The folders that its files have been unpacked into.
    pub temporary_folders: Vec<Arc<TemporaryFolder>>,
}

/// A path that a manifest gives from one of the package's folders.
fn path_below(folder: &Path, written: &str) -> Result<PathBuf, String> {
    let leaves = |part: &str| part.is_empty() || part == ".." || part.contains(':');
    if written.split(['/', '\\']).any(leaves) {
        return Err(format!("the path {} leads outside the package", quoted(written)));
    }
    Ok(folder.join(written.replace('\\', "/")))
}

/// Messages name a package as the user knows it.
impl Display for Package {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.location.shown_as)
    }
}

impl Package {
    /// `shown_as` is the path as the user knows it.
    fn new(kind: Kind, path: &Path, shown_as: &str) -> Self {
        let whole = crate::files::absolute(shown_as.as_ref());
        let is_folder = path.is_dir() && !shown_as.to_lowercase().ends_with(".zip");
        let name = if is_folder { whole.file_name() } else { whole.file_stem() };
        let name = name.unwrap_or_default().to_string_lossy().into_owned();
        let location = Location {
            path: path.to_owned(),
            shown_as: shown_as.to_owned(),
            ..Location::default()
        };
        let mut package = Self { name, kind, location, ..Self::default() };
        package.solutions.options.origin = Origin::Package(path.to_owned());
        package.solutions.options.purpose = if package.is_from_contest() {
            BuildPurpose::ContestSubmission
        } else {
            BuildPurpose::Submission
        };
        package
    }

    pub fn is_from_contest(&self) -> bool {
        self.kind == Kind::Contest
    }

    /// Whether this is a contest's package, and an absolute path lies inside it.
    fn holds(&self, path: &Path) -> bool {
        self.is_from_contest() && path.starts_with(absolute(self.root()))
    }

    /// Says why no scenario may be written for the package.
    pub fn why_not_importable(&self) -> Option<String> {
        if !self.is_from_contest() {
            return None;
        }
        let refusals = [Severity::Refusal, Severity::NeedsChecker, Severity::BarsImport];
        self.findings.of(&refusals).into_iter().next()
    }

    /// Whether the package lies in a zip file, so that its files will be gone when it is dropped.
    pub fn is_temporary(&self) -> bool {
        self.location.temporary_folders.iter().any(|folder| self.root().starts_with(folder.path()))
    }

    pub fn root(&self) -> &Path {
        &self.location.path
    }

    pub fn file(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root().join(name)
    }

    /// The name by which the user knows one of its files.
    pub fn show(&self, file: &Path) -> String {
        let shown_as = self.location.shown_as.trim_end_matches('/');
        match (file.strip_prefix(self.root()).map(name_of), shown_as) {
            (Ok(below), "" | ".") => below,
            (Ok(below), folder) if !below.is_empty() => format!("{folder}/{below}"),
            (Ok(_), itself) => itself.to_owned(),
            (Err(_), _) => name_of(file),
        }
    }

    /// A path that a manifest gives, which must stay within the package.
    fn inside(&self, written: &str) -> Result<PathBuf, String> {
        path_below(self.root(), written)
    }

    /// One of the package's own programs, other than a solution.
    fn program(&self, path: PathBuf) -> Sources {
        let origin = Origin::Package(self.root().to_owned());
        let mut sources = Sources { path, origin, ..Sources::default() };
        sources.additions.constants = self.solutions.options.additions.constants.clone();
        sources
    }

    fn solution(&self, path: PathBuf) -> Sources {
        Sources { path, ..self.solutions.options.clone() }
    }

    /// Adds a finding about one of the package's files.
    fn report(&mut self, severity: Severity, file: &Path, what: impl Display) {
        self.findings.add(severity, format!("{}: {what}", self.show(file)));
    }

    fn note(&mut self, file: &Path, what: impl Display) {
        self.report(Severity::Note, file, what);
    }

    fn defect(&mut self, file: &Path, what: impl Display) {
        self.report(Severity::Defect, file, what);
    }

    fn refuse(&mut self, file: &Path, what: impl Display) {
        self.report(Severity::Refusal, file, what);
    }
}

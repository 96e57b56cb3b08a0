//! What is wrong with a package: the errors that stop its reader, and the findings that do not.

use std::io;
use std::path::{Path, PathBuf};

use crate::files::{ReadError, name_of};
use crate::run::RunError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum PackageError {
    #[error("cannot read {}: {source}", name_of(path))]
    Read { path: PathBuf, source: ReadError },
    #[error("{} is not {format}: {reason}", name_of(path))]
    Malformed { path: PathBuf, format: &'static str, reason: String },
    #[error(
        "{0} is in no format that casebook knows; it takes a folder of tests, a contest's package, a zip of either, a file of Competitive Companion or cph, or trycmd's TOML cases"
    )]
    UnknownFormat(String),
    #[error("{0}")]
    ForbiddenLink(String),
    #[error("nothing was imported: {} already exists and {why}", name_of(path))]
    Taken { path: PathBuf, why: &'static str },
    #[error(
        "cannot write {}: {source}; the files written so far are whole, and importing again completes them",
        name_of(path)
    )]
    Write { path: PathBuf, source: io::Error },
}

impl From<PackageError> for RunError {
    fn from(error: PackageError) -> Self {
        Self::Unusable(error.to_string())
    }
}

impl PackageError {
    pub(super) fn reading<E: Into<ReadError>>(path: &Path) -> impl FnOnce(E) -> Self {
        move |source| Self::Read { path: path.to_owned(), source: source.into() }
    }

    pub(super) fn malformed(path: &Path, format: &'static str, reason: impl ToString) -> Self {
        Self::Malformed { path: path.to_owned(), format, reason: reason.to_string() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    /// A file is no part of any test.
    LeftOut,
    /// A solution has no label, and so cannot be verified.
    Unlabelled,
    /// Something is not used, and verdicts are as they should be without it.
    Note,
    /// Something that only `verify` uses is wrong, such as an input validator's flags.
    Defect,
    /// A defect in what is said of the solutions, from which a time limit may have to be derived.
    FaultyLabel,
    /// Some tests would not be run, so no mark may be given. The others can be searched from or imported.
    MissingTests,
    /// A rule cannot be honoured or is not understood, and verdicts could be wrong without it.
    Refusal,
    /// A refusal that giving `--checker` or `--interactor` makes up for.
    NeedsChecker,
    /// `judge` can honour a rule, and scenarios cannot do without it.
    BarsImport,
}

impl Severity {
    /// These fail `verify`, which still runs all that it can.
    pub const FAULTS: [Self; 3] = [Self::MissingTests, Self::Defect, Self::FaultyLabel];
}

#[derive(Clone, Debug, PartialEq)]
struct Finding {
    severity: Severity,
    message: String,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Findings(Vec<Finding>);

impl Findings {
    pub(super) fn add(&mut self, severity: Severity, message: String) {
        // Many tests may lead to the same fault, which is kept once.
        let is_fault =
            !matches!(severity, Severity::LeftOut | Severity::Unlabelled | Severity::Note);
        let finding = Finding { severity, message };
        if !is_fault || !self.0.contains(&finding) {
            self.0.push(finding);
        }
    }

    pub(super) fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn all(&self) -> impl Iterator<Item = &String> {
        self.0.iter().map(|found| &found.message)
    }

    /// The messages of each of these severities in turn.
    pub fn of(&self, severities: &[Severity]) -> Vec<String> {
        let of_one = |&severity| self.0.iter().filter(move |found| found.severity == severity);
        severities.iter().flat_map(of_one).map(|found| found.message.clone()).collect()
    }

    /// For a use of the package that cannot do with a part of its tests.
    pub fn refuse_missing_tests(&mut self) {
        for found in self.0.iter_mut().filter(|found| found.severity == Severity::MissingTests) {
            found.severity = Severity::Refusal;
        }
    }

    /// Removes the messages of this severity, so that they are told only once.
    pub fn take(&mut self, severity: Severity) -> Vec<String> {
        let taken = self.0.extract_if(.., |found| found.severity == severity);
        taken.map(|found| found.message).collect()
    }
}

//! Other tools' tests, read where they lie. `judge`, `verify`, `stress` and `import` share these
//! readers. Nothing here runs a package's code.
//!
//! To add a format, write a reader that fills in a [`Package`], and have `find.rs` recognise it.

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
mod listen;
mod naming;
mod ownership;
mod pairs;
mod polygon;
mod problems;
mod recipe;
mod scenarios;
mod trycmd;
mod unsupported;
mod yaml;

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use archive::{ArchiveLimit, archived_names, unpack, unpack_into};
pub(crate) use choose::{Choice, ChoiceError, Chooser};
pub(crate) use config_lines::config_lines;
pub(crate) use find::{Found, Search};
pub(crate) use findings::{Findings, Severity};
pub(crate) use import::{Imported, Overwrite, holds_another_problem, import};
pub(crate) use label::{Label, LabelledSolution, Rule, Side, TimeBound};
pub(crate) use listen::{Listener, PORTS};
pub(crate) use problems::{SeparateProblems, separate_problems};
pub(crate) use recipe::{AnswerSource, GeneratorCall, Recipe};
pub(crate) use trycmd::TrycmdSuite;

use crate::contest::score::Group;
use crate::files::{ReadError, name_of};
use crate::model::{
    Case, CaseKind, CheckerFile, ContestFiles, Expectation, FileForm, Limits, PairDetails,
    Protocol, Settings, SideFile, Text, WantedExit,
};
use crate::run::RunError;
use crate::sys::TemporaryFolder;
use crate::text::{Diagnostic, quoted};
use crate::toolchain::{Origin, Role, Sources};

/// No manifest may list more tests than this.
const MOST_TESTS: usize = 100_000;

#[derive(Debug, thiserror::Error)]
pub(crate) enum PackageError {
    #[error("cannot read {}: {source}", name_of(path))]
    Read { path: PathBuf, source: ReadError },
    #[error("{} is not {format}: {reason}", name_of(path))]
    Malformed { path: PathBuf, format: &'static str, reason: String },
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

impl From<ChoiceError> for RunError {
    fn from(error: ChoiceError) -> Self {
        Self::Refused(error.to_string())
    }
}

impl PackageError {
    fn reading<E: Into<ReadError>>(path: &Path) -> impl FnOnce(E) -> Self {
        move |source| Self::Read { path: path.to_owned(), source: source.into() }
    }

    fn malformed(path: &Path, format: &'static str, reason: impl ToString) -> Self {
        Self::Malformed { path: path.to_owned(), format, reason: reason.to_string() }
    }
}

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
    /// The tests are of use as scenarios even where some of the rules are refused.
    pub is_importable_in_part: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Location {
    /// The package's folder or its file.
    pub path: PathBuf,
    /// That path as the user knows it. Within a zip file the two differ.
    pub shown_as: String,
    /// For a cph file, the source that it belongs to.
    pub source_file: Option<PathBuf>,
    /// The package is among the project's scenarios, and outside the folder that was searched.
    pub lies_elsewhere: bool,
    /// The folders that some of its files have been unpacked into.
    pub temporary_folders: Vec<Arc<TemporaryFolder>>,
}

/// The limits that are not among a test's settings.
#[derive(Clone, Debug, Default)]
pub(crate) struct PackageLimits {
    pub output: Option<u64>,
    /// The limits of each checker, interactor, validator and grader.
    helpers: Option<Limits>,
    pub unstated: UnstatedLimits,
    pub time_rule: TimeRule,
}

/// Where the limits come from that a package does not state.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum UnstatedLimits {
    #[default]
    Usual,
    /// The time limit is derived from the accepted solutions, and again once any of these files and
    /// folders has changed.
    Derived(Vec<PathBuf>),
    /// The judge keeps them on its site, so `casebook.toml` may give them. Each labelled solution
    /// states its own.
    OnJudgesSite,
}

impl PackageLimits {
    pub fn of_helpers(&self) -> Limits {
        self.helpers.unwrap_or(Limits::HELPER)
    }
}

/// How a solution's output is taken and judged.
#[derive(Clone, Debug, Default)]
pub(crate) struct OutputJudging {
    pub contest_files: ContestFiles,
    pub protocol: Protocol,
    /// The protocol of a checker that the user gives without one, if that is not the usual protocol.
    pub assumed_protocol: Option<Protocol>,
    pub checkers: Vec<Sources>,
    /// The files that the checkers are given, if those are not the usual ones of the protocol.
    pub checker_files: Option<Vec<CheckerFile>>,
    pub interactor: Option<Sources>,
    pub passes: Option<usize>,
}

impl OutputJudging {
    pub fn has_program(&self) -> bool {
        self.interactor.is_some() || !self.checkers.is_empty()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct InputValidation {
    pub validators: Vec<Sources>,
    /// The exit code by which a validator accepts an input.
    pub valid_code: i32,
    /// The tests of the validators and the checkers. No solution is run on these.
    pub self_tests: Vec<SelfTest>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Solutions {
    /// How any solution is built for the package. The path is left empty.
    pub options: Sources,
    pub labelled: Vec<LabelledSolution>,
    /// The folder of the package that holds them.
    pub folder: &'static str,
    /// `verify` passes even if none of them is accepted.
    pub may_lack_accepted: bool,
    /// The macro that the judge defines in place of `ONLINE_JUDGE`.
    own_macro: Option<&'static str>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Scoring {
    pub rule: PointsRule,
    pub groups: Option<Group>,
    /// The program that scores the groups which ask for one.
    pub grader: Option<Sources>,
    /// The judge rounds a score to this many decimals.
    pub decimals: Option<i32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum PointsRule {
    /// Each case is worth one point.
    #[default]
    PerCase,
    /// A solution earns one point if it passes every case.
    AllOrNothing,
    ByGroups {
        lower_is_better: bool,
    },
}

/// How the time limit relates to the labelled solutions' times.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimeRule {
    /// A limit that is not stated is the slowest accepted run times this,
    pub multiplier: f64,
    /// rounded up to a multiple of this many seconds.
    pub resolution: f64,
    /// A solution that is too slow should exceed the limit times this.
    pub margin: f64,
    /// Whether the format requires the multiplier of a stated limit too, or only advises it.
    pub requires_multiplier: bool,
    /// Whether the format requires the margin, or only advises it.
    pub requires_margin: bool,
}

impl Default for TimeRule {
    fn default() -> Self {
        Self {
            multiplier: 5.0,
            resolution: 1.0,
            margin: 2.0,
            requires_multiplier: false,
            requires_margin: false,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Test {
    /// Its file, as the user knows it, and its name within that file if it shares one.
    pub file: String,
    pub label: Option<String>,
    /// Its path within the package, with `/` and without an extension, such as `secret/1`.
    pub stem: String,
    pub case: Result<Arc<Case>, Vec<Diagnostic>>,
    pub skip: Option<Arc<str>>,
    /// Whether its package says that it is public. `None` if only its name can tell.
    is_sample: Option<bool>,
    /// The arguments for the input validator of each name. An empty name stands for all of them.
    pub validator_args: Vec<(String, Vec<String>)>,
    /// Its input or its answer has yet to be made in this way.
    pub recipe: Option<Arc<Recipe>>,
}

/// An input or an output, and whether the package's own programs should accept it.
#[derive(Clone, Debug)]
pub(crate) struct SelfTest {
    pub test: Test,
    /// Without an output, it is the input that is to be accepted or refused.
    pub output: Option<Text>,
    pub is_valid: bool,
    /// The input is checked with those of the real tests, as the output is only worth judging for
    /// one that is valid.
    pub needs_valid_input: bool,
}

/// A package may write a validator's name with its extension or without.
fn names_validator(written: &str, stem: &str) -> bool {
    written == stem || Path::new(written).file_stem() == Some(stem.as_ref())
}

impl Test {
    fn new(file: String, stem: String, case: Result<Arc<Case>, Vec<Diagnostic>>) -> Self {
        let (label, skip, validator_args, recipe) = Default::default();
        Self { file, label, stem, case, skip, is_sample: None, validator_args, recipe }
    }
    /// The flags that the input validator of this name is given.
    pub fn flags_for(&self, validator: &str) -> &[String] {
        let is_for_it =
            |(name, _): &&(String, _)| name.is_empty() || names_validator(name, validator);
        self.validator_args.iter().find(is_for_it).map_or(&[], |(_, flags)| flags)
    }

    /// The name that reports give it.
    pub fn name(&self) -> String {
        self.label.as_ref().map_or(self.file.clone(), |label| format!("{}::{label}", self.file))
    }

    /// Changes what the package says of it.
    pub fn change_details(&mut self, change: impl FnOnce(&mut PairDetails)) {
        if let Ok(case) = &mut self.case
            && let CaseKind::Pair(details) = &mut Arc::make_mut(case).kind
        {
            change(Arc::make_mut(details));
        }
    }

    pub fn details(&self) -> Option<&PairDetails> {
        Some(self.case.as_ref().ok()?.pair()?)
    }

    /// A case that expects a failure may well have an input that is invalid on purpose.
    pub fn claims_valid_input(&self) -> bool {
        let expects_success = |case: &Case| {
            case.exit_code == WantedExit::SUCCESS
                && !matches!(case.expectation, Expectation::Rejection(_))
        };
        self.skip.is_none() && self.case.as_deref().is_ok_and(expects_success)
    }

    pub fn has_answer(&self) -> bool {
        !matches!(self.case.as_deref(), Ok(Case { expectation: Expectation::Missing(_), .. }))
    }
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
        package.solutions.options.role =
            if package.is_from_contest() { Role::ContestSubmission } else { Role::Submission };
        package
    }

    pub fn is_from_contest(&self) -> bool {
        self.kind == Kind::Contest
    }

    /// Says why no scenario may be written for the package.
    pub fn why_not_importable(&self) -> Option<String> {
        if !self.is_from_contest() || self.is_importable_in_part {
            return None;
        }
        let refusals = [Severity::Refusal, Severity::NeedsChecker, Severity::BarsImport];
        self.findings.of(&refusals).into_iter().next()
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
        if written.split(['/', '\\']).any(|it| it.is_empty() || it == ".." || it.contains(':')) {
            return Err(format!("the path {} leads outside the package", quoted(written)));
        }
        Ok(self.file(written.replace('\\', "/")))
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

    /// The case for an input file and its answer file, which need not exist yet.
    fn case_of_files(
        &self,
        [input, answer]: [&Path; 2],
        form: FileForm,
        mut details: PairDetails,
    ) -> Case {
        let answer_file = SideFile::at(answer.to_owned(), form, &self.show(answer));
        let expectation = if answer_file.metadata.is_some() {
            Expectation::Output(Text::File(answer_file))
        } else {
            let is_in_place = name_of(&self.location.path) == self.location.shown_as;
            details.answer_file = is_in_place.then(|| answer.to_owned());
            let advice = "`--bless` writes it from a solution that you trust";
            let why = format!("the answer file {} is missing; {advice}", self.show(answer));
            Expectation::Missing(Box::new(Diagnostic::new(why)))
        };
        Case::new(CaseKind::Pair(Arc::new(details)), self.text_of(input, form), expectation)
    }

    fn test(&self, input: &Path, stem: String, case: Case) -> Test {
        Test::new(self.show(input), stem, Ok(Arc::new(case)))
    }

    fn text_of(&self, file: &Path, form: FileForm) -> Text {
        Text::File(SideFile::at(file.to_owned(), form, &self.show(file)))
    }
}

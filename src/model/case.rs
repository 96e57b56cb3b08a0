//! A case: an input, and what must come of it.

use std::path::PathBuf;
use std::sync::Arc;

use super::{
    CommandDetails, ExpectationKey, FileSet, Redactions, Settings, Source, Step, Text, WantedExit,
};
use crate::text::{Diagnostic, Place, SharedBytes};

/// A case with its file's defaults filled in. Texts are shared, as a default may serve many cases.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub kind: CaseKind,
    pub description: Option<Arc<str>>,
    pub input: Text,
    pub args: Option<Arc<[String]>>,
    pub expectation: Expectation,
    pub expected_stderr: Option<Text>,
    pub exit_code: WantedExit,
    /// The expectations that are kept in an outcome file or in the input.
    pub sources: Option<Arc<[Source]>>,
    /// An earlier case of its file has the same expected files, and only that one is blessed.
    pub is_follower: bool,
    pub settings: Settings,
    /// Those of `casebook.toml` come after these.
    pub redactions: Option<Redactions>,
    pub xfail: Option<Arc<str>>,
}

#[derive(Clone, Debug)]
pub(crate) enum CaseKind {
    /// A table of a scenario file. `command` is for one that gives its program files or variables.
    Scenario { origin: Origin, command: Option<Arc<CommandDetails>> },
    /// A command of a transcript. The last one has `at_end`, if the transcript has an `.out` folder.
    Transcript { origin: Origin, step: Step, at_end: Option<Arc<CommandDetails>> },
    /// An input and its answer that no scenario names, such as `1.in` and `1.ans`.
    Pair(Arc<PairDetails>),
}

/// Where a case is written.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    /// The line of the case's expectation or of its row, which is where a failure points.
    pub place: Place,
    /// Its own file's text as it was loaded, so that blessing can tell whether that has changed.
    pub file_text: Arc<String>,
}

impl Case {
    pub fn new(kind: CaseKind, input: Text, expectation: Expectation) -> Self {
        Self {
            kind,
            description: None,
            input,
            args: None,
            expectation,
            expected_stderr: None,
            exit_code: WantedExit::SUCCESS,
            settings: Settings::default(),
            sources: None,
            is_follower: false,
            redactions: None,
            xfail: None,
        }
    }

    pub fn origin(&self) -> Option<&Origin> {
        match &self.kind {
            CaseKind::Scenario { origin, .. } | CaseKind::Transcript { origin, .. } => Some(origin),
            CaseKind::Pair(_) => None,
        }
    }

    /// Where the case is written.
    pub fn place(&self) -> Option<Place> {
        self.origin().map(|origin| origin.place.clone())
    }

    /// `None` for an expectation that belongs in the scenario itself.
    pub fn source_of(&self, key: ExpectationKey) -> Option<&Source> {
        self.sources.as_ref()?.iter().find(|source| source.key == key)
    }

    /// The outcome file that would give its exit code, if that has not been written.
    pub fn unwritten_outcome(&self) -> Option<&Source> {
        self.source_of(ExpectationKey::ExitCode).filter(|source| !source.exists())
    }

    /// What the case says of its program's folder and variables.
    pub fn command(&self) -> Option<&Arc<CommandDetails>> {
        match &self.kind {
            CaseKind::Scenario { command, .. } => command.as_ref(),
            CaseKind::Transcript { at_end, .. } => at_end.as_ref(),
            CaseKind::Pair(_) => None,
        }
    }

    pub fn expected_files(&self) -> Option<&FileSet> {
        self.command()?.expected_files.as_ref()
    }

    pub fn step(&self) -> Option<&Step> {
        if let CaseKind::Transcript { step, .. } = &self.kind { Some(step) } else { None }
    }

    pub fn pair(&self) -> Option<&Arc<PairDetails>> {
        if let CaseKind::Pair(details) = &self.kind { Some(details) } else { None }
    }

    /// An error that points at the case.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(self.place().unwrap_or(Place::in_own_file(1)), message)
    }

    /// The input, under the settings that apply to it.
    pub fn read_input(&self, settings: &Settings) -> Result<SharedBytes, Diagnostic> {
        if settings.raw_input == Some(true) {
            self.input.read_raw()
        } else {
            self.input.read(settings.line_ends())
        }
    }

    /// Why the case is invalid, if a side file for its standard error or its files has yet to be blessed.
    pub fn missing_side_file(&self) -> Option<Diagnostic> {
        let files = self.expected_files().into_iter().flat_map(FileSet::side_files);
        let mut all = self.expected_stderr.iter().filter_map(Text::side_file).chain(files);
        all.find_map(|file| file.missing_answer())
    }

    /// The size of the texts that running the case holds in memory.
    pub fn size(&self) -> usize {
        match &self.expectation {
            Expectation::Output(expected) => self.input.length() + expected.length(),
            _ => self.input.length(),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Expectation {
    Output(Text),
    Rejection(Rejection),
    /// It has yet to be blessed. Until then the case is invalid, for this reason.
    Missing(Box<Diagnostic>),
    /// There is none, so the output is only shown.
    None,
}

/// What a solver must say when it rejects the input.
#[derive(Clone, Debug)]
pub(crate) enum Rejection {
    Containing(Arc<str>),
    /// All of it, which is compared as an output is.
    Whole(Arc<str>),
}

impl Rejection {
    pub fn text(&self) -> &str {
        let (Self::Containing(text) | Self::Whole(text)) = self;
        text
    }
}

/// What is known of a pair beyond its two texts.
#[derive(Clone, Debug, Default)]
pub(crate) struct PairDetails {
    /// More arguments for the checker or the interactor.
    pub helper_args: Vec<String>,
    /// Arguments that follow those for a checker, and that an interactor does not get.
    pub checker_args: Vec<String>,
    /// A folder whose contents the solution finds in its working folder.
    pub files: Option<PathBuf>,
    pub score: ScoreRule,
    /// The most bytes that the solution may output, if that is not the same for all cases.
    pub output_limit: Option<u64>,
    /// Where the answer belongs, if that is missing and can be written.
    pub answer_file: Option<PathBuf>,
}

/// What a number from the checker means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum ScoreRule {
    /// Nothing says what the case is worth, so a checker's points are a share from 0 to 1.
    #[default]
    Unstated,
    /// The checker may give points up to this many.
    OutOf(f64),
    /// The same, and an output that gets fewer is still accepted.
    AcceptedUpTo(f64),
    /// The checker must give points, at least these, and they have no upper bound.
    Required { least: f64 },
    /// The case has no points of its own. Those that the checker gives to the jury's answer are full
    /// marks, and if it simply accepts that answer, any points are less.
    AsJury(Option<f64>),
    /// The checker must give no points.
    Forbidden,
}

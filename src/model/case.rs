//! A case, whether it comes from a scenario or from a contest package.

use std::path::PathBuf;
use std::sync::Arc;

use super::{CommandDetails, FileSet, Settings, Step, Text, WantedExit};
use crate::text::{Diagnostic, SharedBytes};

/// A case with its file's defaults filled in. Texts are shared, as a default may serve many cases.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    /// The line of its expectation, which is where a failure points. It is 0 outside a scenario.
    pub line: usize,
    pub description: Option<Arc<str>>,
    pub input: Text,
    pub args: Option<Arc<[String]>>,
    pub expectation: Expectation,
    pub expected_stderr: Option<Text>,
    pub exit_code: WantedExit,
    pub command: Option<Arc<CommandDetails>>,
    pub step: Option<Step>,
    pub settings: Settings,
    pub xfail: Option<Arc<str>>,
    /// Its scenario's text as it was loaded, so that blessing can tell whether that has changed.
    pub scenario: Option<Arc<String>>,
    pub package: Option<Arc<PackageDetails>>,
}

impl Case {
    pub fn new(input: Text, expectation: Expectation) -> Self {
        Self {
            line: 0,
            description: None,
            input,
            args: None,
            expectation,
            expected_stderr: None,
            exit_code: WantedExit::SUCCESS,
            command: None,
            step: None,
            settings: Settings::default(),
            xfail: None,
            scenario: None,
            package: None,
        }
    }

    /// Its input, under the settings that apply to it.
    pub fn read_input(&self, settings: &Settings) -> Result<SharedBytes, Diagnostic> {
        if settings.raw_input == Some(true) {
            self.input.read_raw()
        } else {
            self.input.read(settings.line_ends())
        }
    }

    /// Why it is invalid, if a side file for its standard error or its files has yet to be blessed.
    pub fn missing_side_file(&self) -> Option<Diagnostic> {
        let files =
            self.command.iter().flat_map(|it| &it.expected_files).flat_map(FileSet::side_files);
        let mut all = self.expected_stderr.iter().filter_map(Text::side_file).chain(files);
        let absent = all.find(|file| file.metadata.is_none())?;
        Some(absent.error("it does not exist; make it with `--bless` or `CASEBOOK_BLESS=missing`"))
    }

    /// The size of the texts that running it holds in memory.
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
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only loose inputs have none"))]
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

/// What a contest package says of a case beyond its texts.
#[derive(Clone, Debug, Default)]
pub(crate) struct PackageDetails {
    /// More arguments for the checker or the interactor.
    pub checker_args: Vec<String>,
    /// A folder whose contents the solution finds in its working folder.
    pub files: Option<PathBuf>,
    pub score: ScoreRule,
    /// The options that name its testset and its group to a Polygon package's programs.
    pub group_options: Vec<String>,
    /// Where its answer belongs, if that is missing and can be written.
    pub answer_file: Option<PathBuf>,
}

/// What a number from the checker means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    not(any(test, feature = "cli")),
    expect(dead_code, reason = "only packages give points")
)]
pub(crate) enum ScoreRule {
    /// Nothing says what the case is worth, so a checker's points are a share from 0 to 1.
    #[default]
    Unstated,
    /// The checker may give points up to this many.
    OutOf(f64),
    /// The same, and an output that gets fewer is still accepted, as on DMOJ.
    #[cfg_attr(all(test, not(feature = "cli")), expect(dead_code, reason = "only DMOJ has this"))]
    AcceptedUpTo(f64),
    /// The checker must give points, at least these, and they have no upper bound.
    Required { least: f64 },
    /// The case has no points of its own. Those that the checker gives to the jury's answer are full
    /// marks, and if it simply accepts that answer, any points are less.
    AsJury(Option<f64>),
    /// The checker must give no points.
    Forbidden,
}

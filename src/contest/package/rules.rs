//! The rules of a package's format, as data.

use std::path::PathBuf;

use super::{LabelledSolution, SelfTest};
use crate::contest::score::Group;
use crate::model::{CheckerFile, ContestFiles, Limits, Protocol};
use crate::toolchain::Sources;

/// The limits that are not among a test's settings.
#[derive(Clone, Debug, Default)]
pub(crate) struct PackageLimits {
    pub output: Option<u64>,
    /// The limits of each checker, interactor, validator and grader.
    pub(super) helpers: Option<Limits>,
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
    /// A solution may only read the folder that it runs in.
    pub forbids_writing: bool,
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
    pub(super) own_macro: Option<&'static str>,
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

//! What a package says its own solutions should get.

use crate::files::glob_matches;
use crate::model::{Settings, Verdict};
use crate::toolchain::Sources;

#[derive(Clone, Debug)]
pub(crate) struct LabelledSolution {
    pub sources: Sources,
    /// The label as the package writes it, such as `wrong_answer`.
    pub label_name: String,
    pub label: ExpectedResult,
    /// It is right and fast enough, so it may serve as a reference.
    pub is_accepted: bool,
    pub time_bounds: Vec<TimeBound>,
    /// Its label is for these limits, in place of the problem's.
    pub own_limits: Settings,
}

/// What a solution's slowest run says of the time limit.
#[derive(Clone, Debug)]
pub(crate) struct TimeBound {
    pub side: Side,
    /// A pattern for the stems of the cases that count. `None` means all.
    pub cases: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    /// The limit must be well above the solution's time.
    Lower,
    /// The limit must be well below it.
    Upper,
}

/// Without a pattern, every case is meant.
fn covers(pattern: Option<&str>, stem: &str) -> bool {
    pattern.is_none_or(|pattern| glob_matches(pattern, stem))
}

impl TimeBound {
    pub(super) fn on_all_cases(side: Side) -> Self {
        Self { side, cases: None }
    }

    pub fn covers(&self, stem: &str) -> bool {
        covers(self.cases.as_deref(), stem)
    }
}

impl LabelledSolution {
    /// A solution that is not accepted, and says nothing of the limits.
    pub(super) fn new(sources: Sources, label_name: &str, label: ExpectedResult) -> Self {
        let (time_bounds, own_limits) = Default::default();
        Self {
            sources,
            label_name: label_name.to_owned(),
            label,
            is_accepted: false,
            time_bounds,
            own_limits,
        }
    }

    pub fn bounds(&self, side: Side) -> impl Iterator<Item = &TimeBound> {
        self.time_bounds.iter().filter(move |bound| bound.side == side)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum ExpectedResult {
    /// The verdict for the whole problem must be one of these.
    Overall(&'static [Verdict]),
    /// It must be accepted overall, but short of the best score.
    Partial,
    Rules(Vec<Rule>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Rule {
    /// A pattern for the stems of the cases that it is about. `None` means all.
    pub cases: Option<String>,
    /// Every case must get one of these, if any are listed.
    pub permitted: Vec<Verdict>,
    /// Some case must get one of these, if any are listed.
    pub required: Vec<Verdict>,
    /// The lowest and the highest score.
    pub score: Option<[f64; 2]>,
    /// Every case must earn one of these shares of its points, if any are listed.
    pub shares: Vec<f64>,
    /// Text that the judge's message must contain on some case.
    pub message: Option<String>,
}

pub(super) const ACCEPTED: &[Verdict] = &[Verdict::Pass];
pub(super) const TOO_SLOW: &[Verdict] = &[Verdict::TimeLimit];
/// Contest formats have no label for too much output, and judges count it in either of these ways.
pub(super) const WRONG: &[Verdict] = &[Verdict::WrongAnswer, Verdict::OutputLimit];
pub(super) const CRASHED: &[Verdict] =
    &[Verdict::Crash, Verdict::MemoryLimit, Verdict::OutputLimit];

impl ExpectedResult {
    pub fn rules(&self) -> &[Rule] {
        if let Self::Rules(rules) = self { rules } else { &[] }
    }
}

impl Rule {
    pub fn covers(&self, stem: &str) -> bool {
        covers(self.cases.as_deref(), stem)
    }

    /// The bound that its verdicts put on the time limit.
    pub(super) fn implied_side(&self) -> Option<Side> {
        if self.required == TOO_SLOW {
            Some(Side::Upper)
        } else if !self.permitted.is_empty() && !self.permitted.contains(&Verdict::TimeLimit) {
            Some(Side::Lower)
        } else {
            None
        }
    }
}

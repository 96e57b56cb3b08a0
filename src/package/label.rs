//! What a package says its own solutions should get.

use crate::model::{Sources, Verdict};

#[derive(Clone, Debug)]
pub(crate) struct LabelledSolution {
    pub sources: Sources,
    /// The label as the package writes it, such as `wrong_answer`.
    pub label_name: String,
    pub label: Label,
    /// It is right and fast enough, so it may set the time limit and serve as a reference.
    pub is_accepted: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Label {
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
}

pub(super) const ACCEPTED: &[Verdict] = &[Verdict::Pass];
pub(super) const TOO_SLOW: &[Verdict] = &[Verdict::TimeLimit];
/// Contest formats have no label for too much output, and judges count it in either of these ways.
pub(super) const WRONG: &[Verdict] = &[Verdict::WrongAnswer, Verdict::OutputLimit];
pub(super) const CRASHED: &[Verdict] =
    &[Verdict::Crash, Verdict::MemoryLimit, Verdict::OutputLimit];

impl Label {
    /// Whether the solution is meant to exceed the time limit.
    pub fn is_too_slow(&self) -> bool {
        match self {
            Self::Overall(verdicts) => *verdicts == TOO_SLOW,
            Self::Partial => false,
            Self::Rules(rules) => rules.iter().any(|rule| rule.required == TOO_SLOW),
        }
    }
}

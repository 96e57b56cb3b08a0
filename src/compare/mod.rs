//! An expectation and an execution in, a judgement out. Nothing here starts a process.

mod align;
mod checker;
mod diff;
mod difference;
mod evidence;
mod files;
mod folder;
mod json;
mod judgement;
mod line_search;
mod pattern;
mod pattern_update;
mod redact;
mod requirements;
mod rows;
mod spelling;
mod texts;
mod tolerance;
mod words;

pub(crate) use checker::{
    CheckerRun, Feedback, judge_checker, judge_interaction, looks_like_a_crash, printed_score,
};
pub(crate) use diff::{Detail, Diff};
pub(crate) use difference::{Difference, Stream, check_expected_output};
pub(crate) use evidence::{Evidence, has_escape, quoting_hints};
pub(crate) use files::{FaultKind, FileFault, FileRequirements, is_binary};
pub(crate) use judgement::Judgement;
pub(crate) use pattern::PatternRules;
pub(crate) use requirements::{Expected, Requirements};
pub(crate) use rows::{Line, Row};
pub(crate) use spelling::literal;
pub(crate) use texts::{is_space, trim_end, words};

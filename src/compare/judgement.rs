//! The verdict on one execution, and its reasons.

use std::fmt::Display;

use super::{Difference, FileFault};
use crate::model::{Credit, Verdict};

#[derive(Debug)]
pub(crate) struct Judgement {
    pub verdict: Verdict,
    /// The cause. It is empty for a pass.
    pub message: String,
    /// The start of the message, if that only repeats the verdict.
    pub lead: &'static str,
    /// Whether the solution, the checker or the interactor could not be started.
    pub could_not_start: bool,
    /// The solution was stopped for waiting, and the interactor may have been the cause.
    pub is_doubtful: bool,
    /// For a `CheckerError`: `checker` or `interactor`, and what went wrong with it.
    pub helper_fault: Option<(&'static str, String)>,
    /// What it earned, if a checker or a solver gave it a score.
    pub credit: Option<Credit>,
    /// What the checker or the interactor said.
    pub remarks: Vec<u8>,
    /// The part of that which is from `judgemessage.txt`.
    pub judge_message: String,
    pub differences: Vec<Difference>,
    pub file_faults: Vec<FileFault>,
}

impl Judgement {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self {
            verdict,
            message: message.into(),
            lead: "",
            could_not_start: false,
            is_doubtful: false,
            helper_fault: None,
            credit: None,
            remarks: Vec::new(),
            judge_message: String::new(),
            differences: Vec::new(),
            file_faults: Vec::new(),
        }
    }

    pub(super) fn with_lead(verdict: Verdict, lead: &'static str, rest: impl Display) -> Self {
        Self { lead, ..Self::new(verdict, format!("{lead}{rest}")) }
    }

    /// `role` is `checker` or `interactor`.
    pub fn helper_failed(role: &'static str, cause: String) -> Self {
        let message = format!("the {role} failed: {cause}");
        Self { helper_fault: Some((role, cause)), ..Self::new(Verdict::CheckerError, message) }
    }

    pub(super) fn pass() -> Self {
        Self::new(Verdict::Pass, "")
    }

    pub fn wrong(why: impl Display) -> Self {
        Self::with_lead(Verdict::WrongAnswer, "wrong answer: ", why)
    }

    /// This judgement for a case that is marked `xfail` for a reason.
    pub fn expecting_failure(self, reason: &str) -> Self {
        let reason = reason.trim();
        match self.verdict {
            Verdict::Pass => {
                Self::new(Verdict::Xpass, format!("passed, but is marked `xfail`: {reason}"))
            }
            verdict if verdict.is_solutions_failure() => {
                Self::new(Verdict::Xfail, format!("{reason} ({})", self.message))
            }
            _ => self,
        }
    }
}

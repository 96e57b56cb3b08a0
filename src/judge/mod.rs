//! An outcome and an expectation in, a verdict out.

mod align;
mod checker;
mod compare;
mod evidence;
mod rows;
mod tolerance;
mod verdict;
mod words;

pub(crate) use checker::{Checker, Protocol};
pub(crate) use compare::{Comparison, Mode};
pub(crate) use evidence::Evidence;
pub(crate) use rows::{Diff, Line, Row};
pub(crate) use tolerance::Tolerance;
pub(crate) use verdict::{Tally, Verdict};

use crate::exec::{Breach, ExecError, Outcome, Worker};
use crate::text::{bytes_with_lf, quoted};
use checker::Ruling;
use compare::Mismatch;

#[derive(Clone, Copy)]
pub(crate) enum Expected<'a> {
    Output(&'a str),
    /// Text that the solver's rejection must contain.
    Rejection(&'a str),
    /// Any output will do, unless a checker objects to it.
    Anything,
}

/// What an outcome is held against.
#[derive(Clone, Copy)]
pub(crate) struct Standard<'a> {
    pub input: &'a str,
    pub expected: Expected<'a>,
    pub comparison: Comparison,
    pub checker: Option<&'a Checker>,
}

pub(crate) struct Judgement {
    pub verdict: Verdict,
    pub message: String,
    /// With CRLF read as LF.
    pub outcome: Outcome,
    mismatch: Option<Mismatch>,
    /// What the checker said, if it did not accept.
    remarks: Vec<u8>,
}

impl Standard<'_> {
    /// `helper` runs the checker.
    pub fn judge(&self, outcome: Outcome, helper: &mut Worker) -> Result<Judgement, ExecError> {
        let outcome = match outcome {
            Outcome::Answer(output) => Outcome::Answer(bytes_with_lf(output)),
            other => other,
        };
        let (mut mismatch, mut remarks) = (None, Vec::new());
        let pass = (Verdict::Pass, String::new());
        let (verdict, message) = match (&outcome, self.expected, self.checker) {
            (Outcome::Crashed(_), ..) => (Verdict::Crash, outcome.to_string()),
            (Outcome::Limit(breach), ..) => (verdict_for(*breach), outcome.to_string()),
            (Outcome::NoAnswer(reason), ..) => {
                (Verdict::WrongAnswer, format!("wrong answer: {reason}"))
            }
            (Outcome::Rejected(error), Expected::Rejection(wanted), _) => {
                if self.comparison.is_contained(wanted.trim(), &error.to_string()) {
                    pass
                } else {
                    let wanted = quoted(wanted.trim());
                    (
                        Verdict::WrongAnswer,
                        format!("wrong answer: the rejection does not contain {wanted}"),
                    )
                }
            }
            (Outcome::Rejected(_), ..) => (Verdict::BadInput, outcome.to_string()),
            (Outcome::Answer(_), Expected::Rejection(wanted), _) => {
                let wanted = quoted(wanted.trim());
                (
                    Verdict::WrongAnswer,
                    format!("wrong answer: solved, but expected a rejection with {wanted}"),
                )
            }
            (Outcome::Answer(output), expected, Some(checker)) => {
                let answer = if let Expected::Output(answer) = expected {
                    answer.as_bytes()
                } else {
                    output
                };
                let Ruling { verdict, message, said } =
                    checker.rule(self.input, output, answer, helper)?;
                remarks = said;
                (verdict, message)
            }
            (Outcome::Answer(_), Expected::Anything, None) => pass,
            (Outcome::Answer(output), Expected::Output(expected), None) => {
                mismatch = self.comparison.first_mismatch(expected.as_bytes(), output);
                mismatch.map_or(pass, |at| {
                    (Verdict::WrongAnswer, at.describe(expected.as_bytes(), output))
                })
            }
        };
        Ok(Judgement { verdict, message, outcome, mismatch, remarks })
    }
}

fn verdict_for(breach: Breach) -> Verdict {
    match breach {
        Breach::CpuTime { .. } | Breach::WallClock { .. } => Verdict::TimeLimit,
        Breach::Memory { .. } | Breach::Allocation => Verdict::MemoryLimit,
        Breach::Output { .. } => Verdict::OutputLimit,
    }
}

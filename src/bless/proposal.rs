//! Decides whether what a case produced may become its expectation.

use std::sync::Arc;

use crate::judge::{Expected, updated_pattern};
use crate::model::{Case, Compare, Ending, LineEnds, Verdict};
use crate::run::{CaseResult, Produced};
use crate::scenario::ExpectationKey;
use crate::text::SharedBytes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlessMode {
    /// `All` for a registered solver and `Missing` for a program, so that a student's output cannot
    /// replace the jury's by a slip.
    Cautious,
    Missing,
    All,
}

pub(super) struct Proposal {
    pub case: Arc<Case>,
    pub texts: Vec<(ExpectationKey, String)>,
    pub was_missing: bool,
    pub line_ends: LineEnds,
}

/// `Ok(None)` if there is nothing to bless. The error is why something is not to be blessed.
pub(super) fn propose(
    result: &CaseResult,
    mode: BlessMode,
) -> Result<Option<Proposal>, &'static str> {
    let Some(Produced { case, requirements, execution, was_checked }) = result.produced.as_deref()
    else {
        return Ok(None);
    };
    let was_missing = matches!(requirements.expected, Expected::Anything);
    let (settings, line_ends) = (requirements.settings, requirements.settings.line_ends());
    if !was_missing && mode == BlessMode::Missing {
        return Ok(None);
    }
    let new_text = |old: Option<&SharedBytes>, actual: &SharedBytes| {
        let actual = line_ends.apply(actual);
        let text = match (old, settings.compare) {
            (Some(pattern), Some(Compare::Pattern)) => {
                updated_pattern(pattern, &actual, settings.letter_case.unwrap_or_default())
            }
            _ => actual.to_vec(),
        };
        String::from_utf8(text).map_err(|_| "the output is not UTF-8")
    };
    let without_stderr = crate::judge::Requirements { stderr: None, ..requirements.clone() };
    let is_wrong = was_missing || without_stderr.judge(execution).verdict != Verdict::Pass;
    let main = match (&execution.ending, &requirements.expected) {
        (Ending::Rejected(error), Expected::Rejection(old)) => {
            // An expectation that leaves out the position does so on purpose.
            if old.trim_start().starts_with("line ") {
                error.to_string()
            } else {
                error.message().to_owned()
            }
        }
        (Ending::Exited(_), Expected::Rejection(_)) => return Err("the case expects a rejection"),
        (Ending::Exited(code), _) if *code != requirements.exit_code => {
            return Err("the exit code is wrong");
        }
        (Ending::Exited(_), _) if *was_checked && result.verdict != Verdict::Invalid => {
            return Err("the checker did not accept it");
        }
        (Ending::Exited(_), _)
            if !was_missing && mode == BlessMode::Cautious && result.is_program =>
        {
            return Err("only `--bless=all` lets a program replace an answer");
        }
        (Ending::Exited(_), Expected::Output(old)) => new_text(Some(old), &execution.stdout)?,
        (Ending::Exited(_), Expected::Anything) => new_text(None, &execution.stdout)?,
        _ => return Ok(None),
    };
    let mut texts = Vec::from_iter(is_wrong.then_some((ExpectationKey::Main, main)));
    if requirements.judge_stderr(execution).is_some() {
        let text = new_text(requirements.stderr.as_ref(), &execution.stderr)?;
        texts.push((ExpectationKey::Stderr, text));
    }
    Ok(Some(Proposal { case: Arc::clone(case), texts, was_missing, line_ends }))
}

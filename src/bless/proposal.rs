//! Decides whether what a case produced may become its expectation.

use std::sync::Arc;

use crate::judge::{Expected, Requirements, check_expected_output, looks_like_a_crash};
use crate::model::{Case, Ending, LineEnds, Verdict, WantedExit};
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
    let Some(Produced { case, requirements, execution, was_checked, .. }) =
        result.produced.as_deref()
    else {
        return Ok(None);
    };
    let was_missing = matches!(requirements.expected, Expected::Anything);
    let (settings, line_ends) = (requirements.settings, requirements.settings.line_ends());
    if !was_missing && mode == BlessMode::Missing {
        return Ok(None);
    }
    let new_text = |old: Option<&SharedBytes>, actual: &SharedBytes| {
        let text = requirements.expectation_for(old.map_or(&[], |old| old), actual, execution);
        String::from_utf8(text).map_err(|_| "the output is not UTF-8")
    };
    // Only the user can tell a new way of ending from a fault, so that takes an explicit wish.
    let may_change_ending =
        mode == BlessMode::All || (was_missing && !looks_like_a_crash(execution));
    let mut texts = Vec::new();
    let mut blessed = Requirements { stderr: None, ..requirements.clone() };
    match (&execution.ending, &requirements.expected) {
        (Ending::Rejected(error), Expected::Rejection(old)) => {
            // An expectation that leaves out the position does so on purpose.
            let has_position = old.trim_start().starts_with("line ");
            let text = if has_position { error.to_string() } else { error.message().to_owned() };
            if blessed.judge(execution).verdict != Verdict::Pass {
                texts.push((ExpectationKey::Rejection, text));
            }
        }
        (Ending::Rejected(_), _) if !may_change_ending => {
            return Err("only `--bless=all` lets a rejection replace an answer");
        }
        (Ending::Rejected(error), _) => {
            texts.push((ExpectationKey::Rejection, error.message().to_owned()))
        }
        (Ending::Exited(_), Expected::Rejection(_)) if !may_change_ending => {
            return Err("the case expects a rejection, which only `--bless=all` replaces");
        }
        (&Ending::Exited(code), old) => {
            let has_new_code = WantedExit::Code(code) != requirements.exit_code;
            if *was_checked && (has_new_code || result.verdict != Verdict::Invalid) {
                return Err("the checker did not accept it");
            } else if has_new_code && case.scenario.is_none() {
                return Ok(None);
            } else if has_new_code && !may_change_ending {
                return Err("only `--bless=all` takes this exit code to be right");
            } else if !was_missing && mode == BlessMode::Cautious && result.is_program {
                return Err("only `--bless=all` lets a program replace an answer");
            }
            texts.extend(has_new_code.then(|| (ExpectationKey::ExitCode, code.to_string())));
            blessed.exit_code = WantedExit::Code(code);
            let old = if let Expected::Output(old) = old { Some(old) } else { None };
            // An empty output may only be implied by the old exit code.
            let is_stated = old.is_some_and(|old| !old.is_empty() || !has_new_code);
            if !is_stated || blessed.judge(execution).verdict != Verdict::Pass {
                let text = new_text(old, &execution.stdout)?;
                blessed.expected = Expected::Output(text.clone().into());
                if check_expected_output(text.as_bytes(), &settings).is_err() {
                    return Err("the output is not JSON");
                } else if blessed.judge(execution).verdict != Verdict::Pass {
                    return Err("the output would not match itself under this comparison");
                }
                texts.push((ExpectationKey::Output, text));
            }
        }
        _ => return Ok(None),
    }
    if requirements.stderr_difference(execution).is_some() {
        let text = new_text(requirements.stderr.as_ref(), &execution.stderr)?;
        texts.push((ExpectationKey::Stderr, text));
    }
    Ok(Some(Proposal { case: Arc::clone(case), texts, was_missing, line_ends }))
}

//! Why a stress test cannot go on: something other than the solution under test has failed.

use crate::exec::ExecError;
use crate::stress::spec::GenerateError;
use crate::text::Excerpt;

#[derive(Debug, thiserror::Error)]
pub(super) enum StressError {
    #[error(transparent)]
    Exec(#[from] ExecError),
    #[error(transparent)]
    Spec(#[from] GenerateError),
    #[error("the input is not valid, as {0}")]
    InvalidInput(String),
    #[error("this problem has no generator; give one with `--generator`")]
    NoGenerator,
    #[error("the checker needs the right answer to judge an output; give a reference too")]
    NoAnswer,
    #[error(
        "the reference does not give the answer of the sample {0}; mend it, or give the problem's `--checker` or `--tolerance`, or else `--ignore-samples`"
    )]
    WrongOnSample(String),
    #[error("the {role} failed: {cause}{context}")]
    Helper { role: &'static str, cause: String, context: String },
}

pub(super) fn helper_failed(
    role: &'static str,
    cause: impl ToString,
    printed: &[u8],
    input: Option<&str>,
) -> StressError {
    let input = input.map(|input| {
        format!("\non the input{}", Excerpt::ends_of(input.as_bytes(), 12, 0, 200).on_new_lines())
    });
    let context = Excerpt::of_log(printed).on_new_lines() + &input.unwrap_or_default();
    StressError::Helper { role, cause: cause.to_string(), context }
}

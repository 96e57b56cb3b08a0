//! The one place where outcomes and errors become exit codes.

use std::process::ExitCode;

use crate::report::Notifier;
use crate::run::{Label, Outcome, RunError};
use crate::sys::interruption;

pub(super) fn exit_code(result: Result<Outcome, RunError>, notifier: Notifier) -> ExitCode {
    let code = match result {
        Ok(Outcome::Success) => 0,
        Ok(Outcome::Failed) => 1,
        Ok(Outcome::Untrusted) => 2,
        // This is what a shell reports for a program that SIGPIPE has ended.
        Err(error) if error.is_closed_pipe() => 141,
        Err(error) => {
            if interruption().is_none() {
                notifier.notify(Label::Error, &error.to_string());
            }
            if matches!(error, RunError::NoAnswer(_)) { 1 } else { 2 }
        }
    };
    ExitCode::from(interruption().unwrap_or(code))
}

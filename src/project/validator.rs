//! A program that tells whether an input is valid.

use crate::exec::{ExecError, Program, Worker};
use crate::model::{Ending, Execution, Limits};
use crate::text::SharedBytes;

#[derive(Clone)]
pub(crate) struct Validator {
    pub name: String,
    pub program: Program,
    /// This is 0 by testlib's convention and 42 by Kattis's. `None` while it is not known which.
    pub valid_code: Option<i32>,
    pub takes_flags: bool,
}

impl Validator {
    pub fn run(
        &self,
        worker: &mut Worker,
        input: &SharedBytes,
        flags: &[String],
        limits: Limits,
    ) -> Result<Execution, ExecError> {
        worker.run_helper(&self.program, if self.takes_flags { flags } else { &[] }, input, limits)
    }

    pub fn accepts(&self, execution: &Execution) -> bool {
        matches!(execution.ending, Ending::Exited(code) if self.valid_code.map_or(code == 0 || code == 42, |valid| code == valid))
    }
}

//! A program that tells whether an input is valid.

use std::path::PathBuf;

use crate::exec::{ExecError, Program, Worker};
use crate::model::{Ending, Execution, Invocation, Limits};
use crate::text::SharedBytes;

#[derive(Clone)]
pub(crate) struct Validator {
    pub name: String,
    pub program: Program,
    /// This is 0 by testlib's convention and 42 by Kattis's. `None` while it is not known which.
    pub valid_code: Option<i32>,
    pub flags: Vec<String>,
    /// A folder whose contents it finds in its own.
    pub case_files: Option<PathBuf>,
}

impl Validator {
    pub fn run(
        &self,
        worker: &mut Worker,
        input: &SharedBytes,
        limits: Limits,
    ) -> Result<Execution, ExecError> {
        let invocation = Invocation { args: &self.flags, ..Invocation::new(input, limits) };
        worker.run_program(&self.program, invocation, self.case_files.as_deref())
    }

    pub fn accepts(&self, execution: &Execution) -> bool {
        let Ending::Exited(code) = execution.ending else { return false };
        self.valid_code.map_or(code == 0 || code == 42, |valid| code == valid)
    }
}

//! Keeps a file that lies beside a Python submission from taking the place of a standard module.
//!
//! Python looks for modules in a script's folder first, so one student's `queue.py` would be
//! imported by all the others.

use std::sync::Arc;

use super::tools::Tool;
use super::{BuildPurpose, Sources, Toolchain};
use crate::exec::{Access, ExecError, Program, Word, Worker};
use crate::files::folder_of;
use crate::model::Limits;

/// This runs a script as Python itself would, but with the script's folder searched last.
const START: &str = "import sys; sys.path = [it for it in sys.path if it]; import os; \
    del sys.argv[0]; __file__ = sys.argv[0]; sys.path.append(os.path.dirname(__file__)); \
    del sys, os; exec(compile(open(__file__, 'rb').read(), __file__, 'exec'))";

const LIST_MODULES: &str = "import pkgutil; print(*(it[1] for it in pkgutil.iter_modules()))";

impl Toolchain {
    /// The options that go between an interpreter and its script. There are none unless it is Python
    /// and a name does clash, as they add a line to every traceback.
    pub(super) fn python_options(
        &self,
        worker: &mut Worker,
        python: &Tool,
        sources: &Sources,
        access: impl FnOnce() -> Option<Access>,
    ) -> Result<Vec<Word>, ExecError> {
        let is_python =
            python.path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"py"));
        if !is_python || sources.purpose == BuildPurpose::Command || !sources.path.is_file() {
            return Ok(Vec::new());
        }
        let key = [LIST_MODULES.to_owned(), python.identity.clone()];
        let (_, modules) = self.cached(key, |_| {
            let mut program = Program::new("python", vec![python.path.clone().into()], "".as_ref());
            // A script's `#!` line may have chosen this interpreter.
            program.access = access().map(Arc::new);
            let args = ["-I", "-S", "-c", LIST_MODULES];
            let run = worker.run_helper(&program, &args, &Default::default(), Limits::HELPER);
            run.map(|run| run.stdout.to_vec())
        })?;
        let folder = folder_of(&sources.path);
        let is_there = |name: &str| {
            folder.join(format!("{name}.py")).is_file()
                || folder.join(name).join("__init__.py").is_file()
        };
        // These are no modules that a solution imports, but they are common names for one.
        let modules = String::from_utf8_lossy(&modules);
        let mut modules =
            modules.split_whitespace().filter(|name| !["test", "this"].contains(name));
        Ok(if modules.any(is_there) { vec!["-c".into(), START.into()] } else { Vec::new() })
    }
}

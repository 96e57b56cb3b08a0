//! Works out which solution and which problem a stress test is about.

use std::path::Path;

use super::setup::StressOptions;
use crate::contest::find_solutions;
use crate::exec::CommandLine;
use crate::files::file_stem;
use crate::project::test_target::has_test_target;
use crate::project::{CONTEST_IO_NEEDS_PROGRAM, ProblemConfig, Project};
use crate::run::RunError;
use crate::text::quoted;

/// The solution that the first argument stands for. `None` if it is a problem's name.
pub(crate) fn named_solution(
    project: &Project,
    text: &str,
) -> Result<Option<CommandLine>, RunError> {
    let path = Path::new(text);
    let is_plain_name = !text.contains([' ', '/', '\\']) && !project.languages.is_source(path);
    // Which solvers a test target has is known only once it has been built.
    if project.knows(text) || (is_plain_name && (!path.exists() || has_test_target(&project.root)))
    {
        return Ok(None);
    }
    match &find_solutions(text)?[..] {
        [only] => Ok(Some(only.clone())),
        _ => Err(RunError::Refused(format!("{} matches several files; give one", quoted(text)))),
    }
}

/// A name for the problem that a program solves.
pub(crate) fn name_after(program: &CommandLine) -> String {
    let file = program.named_paths().into_iter().find(|path| path.is_file());
    let file = file.unwrap_or(program.first_path());
    file_stem(&file.file_stem().unwrap_or_default().to_string_lossy())
}

/// The problem that is meant. If none is named, it is called after the program.
pub(super) fn problem(
    project: &Project,
    options: &StressOptions,
) -> Result<ProblemConfig, RunError> {
    let name = if options.tests.is_none() { options.problem } else { None };
    name.map_or(Ok(()), |name| project.check(name)).map_err(RunError::Refused)?;
    let mut config =
        name.map_or_else(|| project.unnamed_problem(), |name| project.problem_or_new(name));
    if config.commands.program.is_none() && config.registration.solver.is_none() {
        let why =
            "`stress` needs a solution to test, as in `stress a.cpp brute.py`, or a problem's name";
        return Err(RunError::Refused(why.to_owned()));
    } else if config.commands.program.is_none() && config.program.wants_contest_files {
        return Err(RunError::Refused(CONTEST_IO_NEEDS_PROGRAM.to_owned()));
    }
    if let (None, Some(program)) = (name, &project.flags.commands.program) {
        config.name = name_after(program).into();
    }
    Ok(config)
}

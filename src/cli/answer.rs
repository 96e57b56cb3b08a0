//! Getting one input from the user, and its answer from a solution. `solve` and `add` share this.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::Arc;

use crate::compare::{Expected, Requirements};
use crate::exec::{BuildError, Worker};
use crate::files::{self, ReadError};
use crate::model::{Ending, Execution, LineEnds, OUTPUT_LIMIT};
use crate::project::{Builder, ProblemConfig, Project, Solution};
use crate::run::{Label, RunError, Sink};
use crate::scenario::write::Draft;
use crate::sys::{self, END_OF_INPUT};
use crate::text::{SharedBytes, Snippet};

/// Whether the problem's registered solver gives the answer.
pub(super) fn uses_solver(project: &Project, problem: &ProblemConfig) -> bool {
    problem.registration.solver.is_some()
        && !problem.registration.is_unbuilt
        && project.flags.commands.program.is_none()
}

/// The program of `--program`, or else the registered solver, or else the program in `casebook.toml`.
pub(crate) fn solution_of(
    builder: &Builder,
    problem: &ProblemConfig,
) -> Result<Solution, RunError> {
    if uses_solver(builder.project, problem) {
        return Ok(Solution::Solver(problem.name.clone()));
    }
    let worker = &mut Worker::default();
    builder.run_build_of(worker, problem)?;
    builder.solution(worker, problem).map_err(|error| match error {
        BuildError::Failed(message) => RunError::NoAnswer(message),
        error => error.into(),
    })
}

/// The bytes as a solver takes them: UTF-8, with no BOM, and with the line ends that it expects.
pub(super) fn as_input(
    name: &str,
    bytes: Result<SharedBytes, ReadError>,
    line_ends: LineEnds,
) -> Result<SharedBytes, RunError> {
    let bytes = bytes.and_then(|bytes| files::check_text(&bytes).map(|()| bytes));
    let text = bytes.map_err(|source| RunError::Read { name: name.to_owned(), source })?;
    Ok(line_ends.apply_to_file(text))
}

/// Reads standard input to its end, as text.
pub(crate) fn read_stdin(
    what: &str,
    line_ends: LineEnds,
    sink: &mut dyn Sink,
) -> Result<SharedBytes, RunError> {
    as_input("standard input", stdin_bytes(what, sink), line_ends)
}

/// At a terminal, this first says what to type.
pub(super) fn stdin_bytes(what: &str, sink: &mut dyn Sink) -> Result<SharedBytes, ReadError> {
    if io::stdin().is_terminal() {
        let prompt = format!("type or paste {what}, then press {END_OF_INPUT}");
        sink.tell(Label::Status("waiting"), &prompt);
    }
    files::read_bytes_from(io::stdin().lock(), 0).map(SharedBytes::from)
}

/// Why there is no answer, with the place in the input if it was rejected.
pub(crate) fn describe_failure(source: &str, input: &[u8], ending: &Ending) -> String {
    let Ending::Rejected(error) = ending else { return format!("the solver failed: {ending}") };
    let snippet =
        error.position().and_then(|(line, column)| Snippet::at_position(input, line, column, 70));
    let lines: String =
        snippet.iter().flat_map(Snippet::lines).map(|line| format!("\n  {line}")).collect();
    format!("{source}: {error}{lines}")
}

/// Writes a new scenario, and never over a file that is there.
pub(crate) fn save_scenario(path: &Path, draft: &Draft) -> Result<(), RunError> {
    let toml = draft.to_toml();
    if toml.len() as u64 > files::SIZE_LIMIT {
        let why = "was not saved: it would be larger than the limit of 256 MiB";
        return Err(RunError::Refused(format!("{} {why}", path.display())));
    }
    files::create(path, toml.as_bytes()).map_err(RunError::writing(path))
}

/// An answer as the text of an expectation.
pub(crate) fn as_expectation(
    answer: &SharedBytes,
    problem: &ProblemConfig,
) -> Result<String, RunError> {
    let refuse = |why: &str| RunError::Refused(format!("nothing was saved: {why}"));
    if answer.len() as u64 > OUTPUT_LIMIT {
        return Err(refuse("the answer is larger than the limit of 64 MiB for a case"));
    }
    let requirements = Requirements {
        placeholders: Some(Arc::clone(&problem.placeholders)),
        redactions: problem.redactions.to_vec(),
        ..Requirements::new(Expected::Anything, problem.defaults())
    };
    String::from_utf8(requirements.expectation_for(
        b"",
        answer,
        &Execution::empty(Ending::Exited(0)),
    ))
    .map_err(|_| refuse("the answer is not UTF-8"))
}

/// A large file is mapped, so use this only for bytes that are needed briefly.
pub(super) fn map_or_read(path: &Path) -> Result<SharedBytes, ReadError> {
    if !(1 << 20..=files::SIZE_LIMIT).contains(&path.metadata()?.len()) {
        return files::read_bytes(path).map(SharedBytes::from);
    }
    let file = std::fs::File::open(path)?;
    let mapping = sys::map_file(&file)?;
    Ok(SharedBytes::mapped(file, mapping))
}

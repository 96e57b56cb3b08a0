//! Getting one input from the user, and its answer from a solution. `solve` and `add` share this.

use std::io::{self, IsTerminal};

use crate::cli::context::Context;
use crate::exec::{CommandLine, Isolation, Worker};
use crate::files::{self, ReadError};
use crate::model::{ContestFiles, Ending, Settings};
use crate::project::{Builder, Commands, Overrides, SetupFault, Solution};
use crate::run::RunError;
use crate::scenario::Draft;
use crate::sys::END_OF_INPUT;
use crate::text::{SharedBytes, Snippet};

/// What solves a problem: the given program, its registered solver, or its program in `casebook.toml`.
pub(super) struct Answerer {
    pub problem: String,
    pub solution: Solution,
    /// The problem's files, under `--contest-io`.
    pub contest_files: ContestFiles,
    /// The defaults of the problem's scenarios.
    pub settings: Settings,
    /// It keeps the program in the cache.
    _builder: Option<Builder>,
}

impl Answerer {
    /// The inner error is a program that does not compile.
    pub fn find(
        problem: &str,
        program: Option<&CommandLine>,
        contest_io: bool,
        context: &Context,
    ) -> Result<Result<Self, String>, RunError> {
        let solver = |name: &str| Solution::Solver(name.into());
        // A fault in `casebook.toml` should not stop what has no need of it.
        if let (Some(problem), None, false) =
            (context.registry.problem(problem), program, contest_io)
        {
            let (contest_files, settings) = Default::default();
            return Ok(Ok(Self {
                problem: problem.name.clone(),
                solution: solver(&problem.name),
                contest_files,
                settings,
                _builder: None,
            }));
        }
        let commands = Commands { program: program.cloned(), ..Commands::default() };
        let project =
            context.project(Overrides { commands, contest_io, ..Overrides::default() })?;
        project.check(problem).map_err(RunError::Refused)?;
        let config = project.problem_or_new(problem);
        config.check_contest_files().map_err(RunError::Refused)?;
        let (builder, worker) =
            (super::session::Session::default().builder(context, &project), &mut Worker::default());
        let solution = match config
            .commands
            .program
            .as_ref()
            .filter(|_| program.is_some() || config.registered.is_none())
        {
            None => solver(&config.name),
            Some(command) => {
                builder
                    .run_build_of(worker, &config)?
                    .map_err(|fault| RunError::Refused(fault.message))?;
                match (builder.program(worker, command), config.contest_files.clone()) {
                    (Ok(program), Some(files)) => {
                        Solution::Program(program.isolated(Isolation::WithProjectFiles, files))
                    }
                    (Ok(program), None) => Solution::Program(program),
                    (Err(error), _) => match SetupFault::of_solution(error)? {
                        fault if fault.verdict == crate::model::Verdict::Invalid => {
                            return Err(RunError::Refused(fault.message));
                        }
                        fault => return Ok(Err(fault.message)),
                    },
                }
            }
        };
        let contest_files = config.contest_files.filter(|_| contest_io).unwrap_or_default();
        Ok(Ok(Self {
            problem: config.name.to_string(),
            solution,
            contest_files,
            settings: config.settings,
            _builder: Some(builder),
        }))
    }
}

/// The bytes as a solver takes them: UTF-8, with no BOM, and with CRLF read as LF unless `keeps_cr`.
pub(super) fn as_input(
    name: &str,
    bytes: Result<SharedBytes, ReadError>,
    keeps_cr: bool,
) -> Result<SharedBytes, RunError> {
    let bytes = bytes.and_then(|bytes| files::check_text(&bytes).map(|()| bytes));
    let text =
        bytes.map_err(|source| RunError::Read { name: name.to_owned(), source })?.without_bom();
    Ok(if keeps_cr { text } else { text.with_lf() })
}

/// Reads standard input to its end. At a terminal, it first says what to type.
pub(super) fn read_stdin(
    what: &str,
    keeps_cr: bool,
    context: &Context,
) -> Result<SharedBytes, RunError> {
    if io::stdin().is_terminal() {
        context.tell("waiting", format_args!("type or paste {what}, then press {END_OF_INPUT}"));
    }
    let bytes = files::read_bytes_from(io::stdin().lock(), Vec::new());
    as_input("standard input", bytes.map(SharedBytes::from), keeps_cr)
}

/// Why there is no answer, with the place in the input if it was rejected.
pub(super) fn describe_failure(source: &str, input: &[u8], ending: &Ending) -> String {
    let Ending::Rejected(error) = ending else { return format!("the solver failed: {ending}") };
    let snippet =
        error.position().and_then(|(line, column)| Snippet::at_position(input, line, column, 70));
    let lines: String =
        snippet.iter().flat_map(Snippet::lines).map(|line| format!("\n  {line}")).collect();
    format!("{source}: {error}{lines}")
}

/// Writes a new scenario, and never over a file that is there.
pub(super) fn save(path: &std::path::Path, draft: &Draft) -> Result<(), RunError> {
    let toml = draft.to_toml();
    if toml.len() as u64 > files::SIZE_LIMIT {
        return Err(RunError::Refused(format!(
            "{} was not saved: it would be larger than the limit of 256 MiB",
            path.display()
        )));
    }
    files::create(path, toml.as_bytes()).map_err(RunError::writing(path))
}

/// An answer as the text of an expectation.
pub(super) fn as_expectation(answer: &SharedBytes, keeps_cr: bool) -> Result<String, RunError> {
    let refuse = |why: &str| RunError::Refused(format!("nothing was saved: {why}"));
    if answer.len() as u64 > crate::model::OUTPUT_LIMIT {
        return Err(refuse("the answer is larger than the limit of 64 MiB for a case"));
    }
    String::from_utf8(if keeps_cr { answer.to_vec() } else { answer.with_lf().to_vec() })
        .map_err(|_| refuse("the answer is not UTF-8"))
}

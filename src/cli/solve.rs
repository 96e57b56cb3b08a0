//! `casebook solve`.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use super::{Context, Error, Status, flags};
use crate::exec::{
    ContestFiles, ExecError, Execution, Job, Limits, Outcome, Program, Worker, exit_on_signal,
};
use crate::files::{self, ReadError, SIZE_LIMIT};
use crate::report::{draw_explanation, eprint, print};
use crate::scenario::{Draft, DraftText, Settings};
use crate::setup::{Overrides, Setups, no_contest_files};
use crate::text::{Snippet, bytes_with_lf, quoted, visible_lines};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The problem's name, as `list` shows it
    problem: String,
    /// The input [default, or "-": standard input]
    file: Option<PathBuf>,
    /// The input itself
    #[arg(long, value_name = "INPUT", conflicts_with = "file", allow_hyphen_values = true)]
    text: Option<String>,
    /// Write the answer to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Read and write the contest's files, such as wormin.txt and wormout.txt
    #[arg(long, conflicts_with_all = ["file", "text", "output"])]
    contest_io: bool,
    /// Also record the input and the answer as a new scenario
    #[arg(long, value_name = "FILE.toml")]
    save: Option<PathBuf>,
    /// Draw the reason for the answer, on standard error
    #[arg(long)]
    explain: bool,
}

/// What solves the problem: its registered solver, or else its program in `casebook.toml`.
struct Target {
    name: String,
    program: Option<Program>,
    contest_files: Option<ContestFiles>,
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Status, Error> {
    exit_on_signal().map_err(ExecError::Worker)?;
    let target = find_target(args, context)?;
    let (source, destination) = match &target.contest_files {
        Some(files) => (Some(Path::new(&files.input)), Some(Path::new(&files.output))),
        None => (
            args.file.as_deref().filter(|file| file.as_os_str() != "-"),
            args.output.as_deref().filter(|file| file.as_os_str() != "-"),
        ),
    };
    check_destinations(source, destination, args.save.as_deref())?;
    let mut worker = Worker::started()?;
    let in_place = match source.filter(|_| target.program.is_none()) {
        Some(file) => worker.solve_in_place(&target.name, file)?,
        None => None,
    };
    let is_answered = matches!(in_place, Some(Execution { outcome: Outcome::Answer(_), .. }));
    let needs_input = !is_answered || args.explain || args.save.is_some();
    let (source_name, input) =
        if needs_input { read_input(args, source, context)? } else { Default::default() };

    let job = Job { problem: &target.name, input: input.as_bytes(), limits: Limits::NONE };
    let Execution { outcome, printed, .. } = match (in_place, &target.program) {
        (Some(execution), _) => execution,
        (None, Some(program)) => worker.run_program(program, &input, Limits::NONE)?,
        (None, None) => worker.solve(job)?,
    };
    eprint(visible_lines(&printed));
    let answer = match outcome {
        Outcome::Answer(answer) => answer,
        Outcome::Rejected(error) => {
            let snippet = error
                .position()
                .and_then(|(line, column)| Snippet::at_position(&input, line, column));
            let lines: String =
                snippet.iter().flat_map(Snippet::lines).map(|line| format!("\n  {line}")).collect();
            context.tell("error", format_args!("{source_name}: {error}{lines}"));
            return Ok(Status::Failed);
        }
        failure => {
            context.tell("error", format_args!("the solver failed: {failure}"));
            return Ok(Status::Failed);
        }
    };

    if args.explain {
        match if target.program.is_none() { worker.explain(job)? } else { Ok(None) } {
            Ok(Some(explanation)) => {
                eprint(draw_explanation(&explanation, &context.colour.for_stderr()))
            }
            Ok(None) => context
                .tell("note", format_args!("{} has no explanation to give", quoted(&target.name))),
            Err(failure) => {
                context.tell("warning", format_args!("the explanation failed: {}", failure.outcome))
            }
        }
    }
    match destination {
        Some(path) => files::replace(path, &answer).map_err(Error::writing(path))?,
        None if io::stdout().is_terminal() => print(visible_lines(&bytes_with_lf(answer.clone())))?,
        None => print(&answer)?,
    }
    if let Some(path) = &args.save {
        save(path, &target.name, &input, answer)?;
        context.tell("saved", path.display());
    }
    Ok(Status::Success)
}

fn find_target(args: &Args, context: &Context) -> Result<Target, Error> {
    // A fault in `casebook.toml` should not stop what has no need of it.
    if let (Some(problem), false) = (context.registry.problem(&args.problem), args.contest_io) {
        return Ok(Target { name: problem.name.clone(), program: None, contest_files: None });
    }
    let mut setups = Setups::load(
        context.registry,
        Overrides { contest_io: args.contest_io, ..Overrides::default() },
    )?;
    setups.check(&args.problem).map_err(Error::Usage)?;
    let setup = setups.admit(&args.problem);
    let contest_files = setup.contest_files.clone().filter(|_| args.contest_io);
    if args.contest_io && contest_files.is_none() {
        return Err(Error::Usage(no_contest_files(&setup.name)));
    }
    if !setup.is_registered {
        flags::build(setup, context)?;
    }
    let program = setup.program.take().filter(|_| !setup.is_registered);
    setup
        .fault
        .take()
        .map_or(Ok(Target { name: setup.name.clone(), program, contest_files }), |fault| {
            Err(Error::Usage(fault))
        })
}

/// Refuses at once, not after the user has typed an input.
fn check_destinations(
    source: Option<&Path>,
    output: Option<&Path>,
    save: Option<&Path>,
) -> Result<(), Error> {
    let resolved = |path: Option<&Path>| path?.canonicalize().ok().filter(|path| path.is_file());
    let refusal = match save {
        _ if resolved(source).is_some() && resolved(source) == resolved(output) => {
            "the answer would overwrite the input".to_owned()
        }
        Some(path) if path.symlink_metadata().is_ok() => {
            format!("{} already exists, and `--save` never overwrites", path.display())
        }
        Some(path) if !files::has_extension(path, &["toml"]) => {
            format!("{} would never be run; end its name in `.toml`", path.display())
        }
        _ => return Ok(()),
    };
    Err(Error::Usage(refusal))
}

/// A name for where the input comes from, and the input.
fn read_input(
    args: &Args,
    source: Option<&Path>,
    context: &Context,
) -> Result<(String, String), Error> {
    let (name, text) = match (&args.text, source) {
        (Some(text), _) => ("--text".to_owned(), Ok(text.clone())),
        (None, Some(path)) => (path.display().to_string(), files::read_raw(path)),
        (None, None) => {
            if io::stdin().is_terminal() {
                context.tell("waiting", "type or paste the input, then press Ctrl-D on a new line");
            }
            let stdin = io::stdin().as_fd().try_clone_to_owned().map_err(ReadError::from);
            (
                "standard input".to_owned(),
                stdin.and_then(|stdin| files::read_raw_from(&File::from(stdin))),
            )
        }
    };
    match text {
        Ok(text) => Ok((name, files::normalised(text))),
        Err(source) => Err(Error::Read { name, source }),
    }
}

fn save(path: &Path, problem: &str, input: &str, answer: Vec<u8>) -> Result<(), Error> {
    let refuse = |why: &str| Error::Usage(format!("{} was not saved: {why}", path.display()));
    if answer.len() as u64 > crate::exec::OUTPUT_LIMIT {
        return Err(refuse("the answer is larger than the limit of 64 MiB for a case"));
    }
    let answer =
        String::from_utf8(bytes_with_lf(answer)).map_err(|_| refuse("the answer is not UTF-8"))?;
    let (input, expected) = (DraftText::Inline(input), DraftText::Inline(&answer));
    let toml = Draft { problem, description: None, settings: Settings::default(), input, expected }
        .to_toml();
    if toml.len() as u64 > SIZE_LIMIT {
        return Err(refuse("it would be larger than the limit of 256 MiB"));
    }
    files::create(path, toml.as_bytes()).map_err(Error::writing(path))
}

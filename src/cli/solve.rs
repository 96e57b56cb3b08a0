//! `casebook solve`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::answering::{Answerer, as_expectation, as_input, describe_failure, read_stdin, save};
use crate::cli::context::Context;
use crate::exec::CommandLine;
use crate::exec::shell_word;
use crate::files::{self, has_extension, is_same_file, name_of};
use crate::judge::escape_hint;
use crate::model::{Case, Ending, Invocation, Limits, Text};
use crate::project::{Overrides, Project, Solution};
use crate::report::{draw_explanation, eprint, print};
use crate::run::Executor;
use crate::run::{Outcome, RunError};
use crate::scenario::{CONFIG_FILE, Draft, DraftText, Loader, ScenarioFile, discover};
use crate::text::{SharedBytes, quoted, visible_lines};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct Args {
    /// The problem's name, as `list` shows it. With --program it may be left out
    #[arg(required_unless_present = "program")]
    problem: Option<String>,
    /// The input, or a scenario that holds it [default, or "-": standard input]
    file: Option<PathBuf>,
    #[arg(hide = true)]
    stray_words: Vec<String>,
    /// The input itself
    #[arg(long, value_name = "INPUT", conflicts_with = "file", allow_hyphen_values = true)]
    text: Option<String>,
    /// Give the solver this argument, as a case's `args` would
    #[arg(long = "arg", value_name = "WORD", allow_hyphen_values = true)]
    args: Vec<String>,
    /// Solve it with this command or source file
    #[arg(long, value_name = "CMD")]
    program: Option<CommandLine>,
    /// Write the answer to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Read and write the contest's files, such as wormin.txt and wormout.txt
    #[arg(long, conflicts_with_all = ["file", "text", "output"])]
    contest_io: bool,
    /// Also record the input and the answer as a new scenario
    #[arg(long, value_name = "FILE.toml", requires = "problem")]
    save: Option<PathBuf>,
    /// Draw the reason for the answer, on standard error
    #[arg(long)]
    explain: bool,
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Outcome, RunError> {
    let (problem, file) = match (args.problem.as_deref(), args.file.as_deref()) {
        (Some(file), None)
            if args.program.is_some() && Path::new(file).is_file() && args.save.is_none() =>
        {
            ("program", Some(Path::new(file)))
        }
        (problem, file) => (problem.unwrap_or("program"), file),
    };
    if let (Some(first), [_, ..]) = (file, &args.stray_words[..]) {
        let words = shell_word(format!("{} {}", first.display(), args.stray_words.join(" ")));
        return Err(RunError::Refused(format!(
            "`solve` takes one file; to give the input itself, use `--text`:\n  {} solve {} --text {words}",
            crate::project::own_command(),
            shell_word(problem)
        )));
    }
    let answerer = match Answerer::find(problem, args.program.as_ref(), args.contest_io, context)? {
        Ok(answerer) => answerer,
        Err(compile_error) => return Ok(context.failure(compile_error)),
    };
    let [source, destination] = [
        (&answerer.contest_files.input, file),
        (&answerer.contest_files.output, args.output.as_deref()),
    ]
    .map(|(own, given)| {
        own.as_deref().map(Path::new).or(given).filter(|path| path.as_os_str() != "-")
    });
    let case = source.map(|path| case_in(path, context)).transpose()?.flatten();
    check_destinations(args, source, case.as_ref(), destination)?;
    let mut executor = Executor::default();
    executor.start_early()?;

    let keeps_cr = case
        .as_ref()
        .map_or(answerer.settings, |case| case.settings.or(answerer.settings))
        .keeps_cr();
    let source_name = if args.text.is_some() {
        "--text".to_owned()
    } else {
        source.map_or("standard input".to_owned(), name_of)
    };
    let input = match (&args.text, &case, source) {
        (Some(text), ..) => as_input(&source_name, Ok(text.clone().into()), keeps_cr)?,
        (_, Some(case), _) => case
            .input
            .read(keeps_cr)
            .map_err(|error| RunError::Refused(format!("{source_name}:{error}")))?,
        (.., Some(path)) => as_input(&source_name, files::map_or_read(path), keeps_cr)?,
        _ => read_stdin("the input", keeps_cr, context)?,
    };
    let own_args =
        case.as_ref().and_then(|case| case.args.as_deref()).filter(|_| args.args.is_empty());
    let invocation =
        Invocation { input: &input, args: own_args.unwrap_or(&args.args), limits: Limits::NONE };
    if let (Solution::Program(program), Some(_)) =
        (&answerer.solution, own_args.filter(|args| !args.is_empty()))
    {
        program.check_takes_args().map_err(RunError::Refused)?;
    }
    let execution = executor.execute(&answerer.solution, invocation)?;
    eprint(visible_lines(&execution.stderr.with_lf()));
    match &execution.ending {
        Ending::Exited(0) => {}
        Ending::NotRun(why) => return Err(RunError::Refused(why.to_string())),
        ending => {
            eprint(visible_lines(&execution.stdout.with_lf()));
            let hint = args
                .text
                .as_ref()
                .and_then(|text| escape_hint(text.as_bytes()))
                .map(|hint| format!("\n  {hint}"));
            return Ok(context.failure(
                describe_failure(&source_name, &input, ending) + &hint.unwrap_or_default(),
            ));
        }
    }

    if args.explain {
        explain(&mut executor, &answerer, &input, context)?;
    }
    write_answer(&execution.stdout, destination)?;
    if let Some(path) = &args.save {
        let (input, answer) =
            (String::from_utf8_lossy(&input), as_expectation(&execution.stdout, keeps_cr)?);
        save(
            path,
            &Draft {
                args: invocation.args,
                ..Draft::new(
                    &answerer.problem,
                    DraftText::Inline(&input),
                    DraftText::Inline(&answer),
                )
            },
        )?;
        context.tell("saved", name_of(path));
    }
    Ok(Outcome::Success)
}

fn write_answer(answer: &SharedBytes, destination: Option<&Path>) -> Result<(), RunError> {
    match destination {
        Some(path) => files::replace(path, answer).map_err(RunError::writing(path)),
        None if io::stdout().is_terminal() => {
            let line_end = if answer.is_empty() || answer.ends_with(b"\n") { "" } else { "\n" };
            Ok(print(visible_lines(&answer.with_lf()) + line_end)?)
        }
        None => Ok(print(answer)?),
    }
}

fn explain(
    executor: &mut Executor,
    answerer: &Answerer,
    input: &SharedBytes,
    context: &Context,
) -> Result<(), RunError> {
    let explanation = match answerer.solution {
        Solution::Program(_) => Ok(None),
        _ => executor.helper.explain(&answerer.problem, input)?,
    };
    match explanation {
        Ok(Some(explanation)) => {
            eprint(draw_explanation(&explanation, &context.notifier.colour.for_stderr()))
        }
        Ok(None) => context
            .tell("note", format_args!("{} has no explanation to give", quoted(&answerer.problem))),
        Err(failure) => {
            context.tell("warning", format_args!("the explanation failed: {}", failure.ending))
        }
    }
    Ok(())
}

/// The case that a path names, if it is a scenario. Any other TOML file is an input like the rest.
fn case_in(path: &Path, context: &Context) -> Result<Option<Case>, RunError> {
    let found = path
        .to_string_lossy()
        .to_lowercase()
        .contains(".toml")
        .then(|| discover(&[path.to_owned()]).ok())
        .flatten();
    let Some([file]) = found.as_ref().map(|found| &found.files[..]).filter(|_| !path.is_dir())
    else {
        return Ok(None);
    };
    let project = Project::load(context.registry, Overrides::default());
    let shared_folders = project.as_ref().map_or(&[][..], |project| &project.shared_folders);
    let mut entries = Loader::for_any_problem(shared_folders).load(file).entries;
    if entries.len() > 1 {
        let example = shell_word(format!(
            "{}::{}",
            file.name(),
            entries[1].label.as_deref().unwrap_or_default()
        ));
        return Err(RunError::Refused(format!(
            "{} has {} cases; name one, as in {example}",
            file.name(),
            entries.len()
        )));
    }
    match entries.pop().map(|entry| (entry.case, entry.problem.is_some() || !file.only.is_empty()))
    {
        Some((Ok(case), _)) => Ok(Some(Case::clone(&case))),
        Some((Err(errors), true)) => {
            Err(RunError::Refused(format!("{}:{}", file.name(), errors[0])))
        }
        _ => Ok(None),
    }
}

/// A scenario that is broken is still the user's work, so its keys are enough to tell.
fn is_scenario(path: &Path) -> bool {
    let has_keys = |text: String| {
        let keys =
            text.lines().filter_map(|line| Some(line.split_once('=')?.0.trim().to_lowercase()));
        keys.filter(|key| ["problem", "input", "input_file", "expected"].contains(&key.as_str()))
            .count()
            > 0
    };
    let loader = Loader::for_any_problem(&[]);
    let loads = || {
        loader
            .load(&ScenarioFile::new(path.to_owned(), None))
            .entries
            .iter()
            .any(|entry| entry.problem.is_some())
    };
    let is_config = path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(CONFIG_FILE));
    path.is_file()
        && (is_config
            || (has_extension(path, &["toml"]) && files::read_text(path).is_ok_and(has_keys))
            || loads())
}

/// Refuses at once, not after the user has typed an input.
fn check_destinations(
    args: &Args,
    source: Option<&Path>,
    case: Option<&Case>,
    output: Option<&Path>,
) -> Result<(), RunError> {
    let output = output.filter(|path| !crate::sys::is_open_stream(path));
    let side_file = case
        .and_then(|case| if let Text::File(file) = &case.input { Some(&*file.path) } else { None });
    let is_stdin = |path: &Path| {
        path.is_file()
            && same_file::Handle::stdin().is_ok_and(|stdin| {
                same_file::Handle::from_path(path).is_ok_and(|file| file == stdin)
            })
    };
    let program_files = args.program.iter().flat_map(CommandLine::named_paths);
    let refusal = match (output, args.save.as_deref()) {
        (Some(output), _)
            if source.into_iter().chain(side_file).any(|input| is_same_file(input, output))
                || is_stdin(output) =>
        {
            "the answer would overwrite the input".to_owned()
        }
        (Some(output), _) if program_files.into_iter().any(|file| is_same_file(&file, output)) => {
            "the answer would overwrite the program".to_owned()
        }
        (Some(output), save) if is_scenario(output) || save == Some(output) => {
            format!(
                "the answer would overwrite {}; `--save` is the flag that writes a scenario",
                name_of(output)
            )
        }
        (_, Some(path)) if path.symlink_metadata().is_ok() => {
            format!("{} already exists, and `--save` never overwrites", name_of(path))
        }
        (_, Some(path)) if !has_extension(path, &["toml"]) => {
            format!("{} would never be run; end its name in `.toml`", name_of(path))
        }
        _ => return Ok(()),
    };
    Err(RunError::Refused(refusal))
}

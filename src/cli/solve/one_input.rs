//! Solves one input, and hands on the answer.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anstyle::Style;

use super::destination::{check_answer_file, check_new_scenario};
use crate::cli::answer::{
    as_expectation, as_input, describe_failure, map_or_read, save_scenario, solution_of,
    stdin_bytes,
};
use crate::cli::context::Context;
use crate::compare::has_escape;
use crate::exec::{CommandLine, Reply, Worker, shell_word};
use crate::files::{self, ReadError, file_of, name_of};
use crate::model::{Case, Ending, Invocation, Limits, LineEnds, Text};
use crate::project::{Builder, Overrides, Project, Solution};
use crate::report::formats::Console;
use crate::report::{Notifier, Palette, eprint, paint};
use crate::run::{Label, Outcome, PreparedCommand, RunError, Sink, check_suits};
use crate::scenario::write::{Draft, DraftText};
use crate::scenario::{Loader, discover};
use crate::solver::{Emphasis, Explanation, Registry};
use crate::sys;
use crate::text::{Diagnostic, SharedBytes, quoted, visible_lines};

pub(crate) struct SolveOptions<'a> {
    pub problem: &'a str,
    /// Without either of these two, standard input is read.
    pub file: Option<&'a Path>,
    pub text: Option<&'a str>,
    pub args: &'a [String],
    pub output: Option<&'a Path>,
    pub save: Option<&'a Path>,
    pub explain: bool,
}

pub(crate) fn solve(
    builder: &Builder,
    context: &Context,
    options: &SolveOptions,
) -> Result<Outcome, RunError> {
    let console = &mut context.console();
    let flags = &builder.project.flags;
    let problem = builder.project.problem_or_new(options.problem);
    problem.check_contest_files().map_err(RunError::Refused)?;
    let solution = solution_of(builder, &problem)?;
    let (mut source, mut output) = (options.file, options.output);
    if flags.contest_io
        && let Some(files) = &problem.program.contest_files
    {
        source = files.input.as_deref().map(Path::new);
        output = files.output.as_deref().map(Path::new);
    }
    let is_file = |path: &&Path| path.as_os_str() != "-";
    let (source, output) = (source.filter(is_file), output.filter(is_file));
    let case = source.map_or(Ok(None), case_in)?;

    // These are refused now, and not after the user has typed an input.
    if let Some(output) = output {
        let mut inputs: Vec<PathBuf> = source.into_iter().map(PathBuf::from).collect();
        if let Some(Case { input: Text::File(file), .. }) = case.as_deref() {
            inputs.push(file.path.to_path_buf());
        }
        let program: Vec<_> =
            flags.commands.program.iter().flat_map(CommandLine::named_paths).collect();
        check_answer_file(output, &inputs, &program, options.save)?;
    }
    options.save.map_or(Ok(()), check_new_scenario)?;

    let defaults = problem.defaults();
    let settings = case.as_ref().map_or(defaults, |it| it.settings.or(defaults));
    let line_ends = settings.line_ends();
    let name = match options.text {
        Some(_) => "--text".to_owned(),
        None => source.map_or("standard input".to_owned(), name_of),
    };
    let input_path = match &case {
        _ if !problem.takes_path() => None,
        Some(case) => case.input.side_file().map(|file| file.path.to_path_buf()),
        None => source.and_then(|path| sys::resolve(path).ok()),
    };
    if problem.takes_path() && options.save.is_some() {
        let why = "`--save` writes the input into a scenario, but this function takes a path";
        return Err(RunError::Refused(why.to_owned()));
    }
    let input = if input_path.as_deref().is_some_and(Path::is_dir) {
        SharedBytes::default()
    } else if let Some(text) = options.text {
        as_input(&name, Ok(text.to_owned().into()), line_ends)?
    } else if let Some(case) = &case {
        let input = case.read_input(&settings);
        input.map_err(|error| refusal_in(&name, &error))?
    } else {
        let bytes = source.map_or_else(|| stdin_bytes("the input", console), map_or_read);
        // A scenario holds only text, and so does a registered solver's input.
        let takes_any_bytes = matches!(solution, Solution::Program(_)) && options.save.is_none();
        match bytes {
            Ok(bytes) if takes_any_bytes && is_binary(&bytes, line_ends) => bytes,
            Ok(bytes) if settings.raw_input == Some(true) && options.save.is_none() => bytes,
            bytes => as_input(&name, bytes, line_ends)?,
        }
    };
    let mut args = options.args;
    let mut command = PreparedCommand::default();
    if let Some(case) = &case {
        let own_args = if args.is_empty() { case.args.as_deref().unwrap_or_default() } else { &[] };
        check_suits(&solution, own_args, case.command().map(|details| &**details))
            .map_err(RunError::Refused)?;
        let refusal = |error| refusal_in(&name, &error);
        command = PreparedCommand::read(case, &solution).map_err(refusal)?.unwrap_or_default();
        if args.is_empty() {
            args = own_args;
        }
    }

    let input_path = input_path.as_deref();
    let invocation =
        Invocation { input_path, args, line_ends, ..Invocation::new(&input, Limits::NONE) };
    let execution = command.execute(&solution, &mut Worker::default(), invocation)?;
    eprint(visible_lines(&execution.stderr.with_lf()));
    if let Ending::NotRun(why) = &execution.ending {
        return Err(RunError::Refused(why.to_string()));
    } else if !execution.succeeded() {
        eprint(visible_lines(&execution.stdout.with_lf()));
        let mut why = describe_failure(&name, &input, &execution.ending);
        if options.text.is_some_and(|text| has_escape(text.as_bytes())) {
            why += "\n  in `--text`, \\n is a backslash and an n; use spaces or real line breaks";
        }
        return Err(RunError::NoAnswer(why));
    }
    if options.explain {
        explain(context.notifier, &problem.name, &input)?;
    }
    match output {
        Some(path) => files::replace(path, &execution.stdout).map_err(RunError::writing(path))?,
        None => Console::show_answer(&execution.stdout)?,
    }
    if let Some(path) = options.save {
        let input = String::from_utf8_lossy(&input);
        let answer = as_expectation(&execution.stdout, &problem)?;
        let draft =
            Draft::new(&problem.name, DraftText::Inline(&input), DraftText::Inline(&answer));
        save_scenario(path, &Draft { args, ..draft })?;
        console.tell(Label::Status("saved"), &name_of(path));
    }
    Ok(Outcome::Success)
}

fn refusal_in(scenario: &str, error: &Diagnostic) -> RunError {
    RunError::Refused(format!("{}:{error}", file_of(&error.place, scenario)))
}

/// UTF-16 is far likelier to be PowerShell's doing than data, unless every byte is known to count.
fn is_binary(bytes: &[u8], line_ends: LineEnds) -> bool {
    match files::check_text(bytes) {
        Err(ReadError::Utf16) => line_ends == LineEnds::KeptWithBom,
        checked => checked.is_err(),
    }
}

fn explain(notifier: Notifier, problem: &str, input: &SharedBytes) -> Result<(), RunError> {
    match Worker::default().explain(problem, input)? {
        Reply::Value(explanation) => {
            eprint(draw_explanation(&explanation, &notifier.colour.for_stderr()));
        }
        Reply::NotOffered => {
            return Err(RunError::Refused(format!(
                "{} has no explanation to give; leave out `--explain`, or give its solver an `explain` method",
                quoted(problem)
            )));
        }
        Reply::Failed(failure) => {
            notifier.notify(Label::Warning, &format!("the explanation failed: {}", failure.ending));
        }
    }
    Ok(())
}

/// The case that a path names, if it is a scenario. Any other TOML file is an input like the rest.
fn case_in(path: &Path) -> Result<Option<Arc<Case>>, RunError> {
    if path.is_dir() || !path.to_string_lossy().to_lowercase().contains(".toml") {
        return Ok(None);
    }
    let files = discover(&[path.to_owned()]).unwrap_or_default().files;
    let [file] = &files[..] else { return Ok(None) };
    let project = Project::load(&Registry::new(), Overrides::default());
    let shared_folders = project.map(|project| project.shared_folders).unwrap_or_default();
    let (name, mut entries) =
        (file.name(), Loader::for_any_problem(&shared_folders).load(file).entries);
    if let [_, second, ..] = &entries[..] {
        let example =
            shell_word(format!("{name}::{}", second.label.as_deref().unwrap_or_default()));
        let why = format!("{name} has {} cases; name one, as in {example}", entries.len());
        return Err(RunError::Refused(why));
    }
    let Some(entry) = entries.pop() else { return Ok(None) };
    match entry.case {
        Err(errors) if entry.problem.is_some() || !file.only.is_empty() => {
            Err(refusal_in(&name, &errors[0]))
        }
        case => Ok(case.ok()),
    }
}

fn draw_explanation(explanation: &Explanation, palette: &Palette) -> String {
    let draw = |(emphasis, text): &(Emphasis, String)| {
        let style = match emphasis {
            Emphasis::Plain => Style::new(),
            Emphasis::Heading => palette.strong,
            Emphasis::Marked => palette.notice,
            Emphasis::Faint => palette.faint,
        };
        paint(style, visible_lines(text.as_bytes()))
    };
    let is_open = explanation.spans.last().is_some_and(|(_, text)| !text.ends_with('\n'));
    explanation.spans.iter().map(draw).collect::<String>() + if is_open { "\n" } else { "" }
}

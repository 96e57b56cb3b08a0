//! `casebook add`, which writes a new scenario from an input that the user types or pipes in.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::answer::{as_expectation, describe_failure, read_stdin, save_scenario, solution_of};
use super::context::{BuildOutput, Context};
use super::run;
use crate::exec::{CommandLine, Worker};
use crate::files::{file_stem, has_extension, name_of, portable_name};
use crate::model::{Ending, Execution, Invocation};
use crate::project::{Builder, Overrides, ProblemConfig};
use crate::report::eprint;
use crate::run::{Label, Outcome, RunError, Sink};
use crate::scenario::CONFIG_FILE;
use crate::scenario::write::{Draft, DraftText};
use crate::stress::spec::Spec;
use crate::text::{Excerpt, SharedBytes, quoted};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The problem's name, as `list` shows it
    problem: String,
    /// The file's name within scenarios/PROBLEM [default: the next free number]
    name: Option<String>,
    /// The expected output [default: asked for; with a piped input, the solver's answer]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    expected: Option<String>,
    /// Give the case this argument
    #[arg(long = "arg", value_name = "WORD", allow_hyphen_values = true)]
    args: Vec<String>,
    /// Solve it with this command or source file
    #[arg(long, value_name = "CMD")]
    program: Option<CommandLine>,
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Outcome, RunError> {
    let project = context.project_with_solvers(Overrides::of_program(&args.program))?;
    let builder = context.builder(&project, 1, BuildOutput::Hidden);
    let path = add(&builder, &mut context.console(), args)?;
    run::main(&run::Args::for_file(path, args.program.clone()), context)
}

enum Chosen {
    Output(String),
    Rejection(String),
}

/// Gives the path of the new scenario.
fn add(builder: &Builder, sink: &mut dyn Sink, options: &Args) -> Result<PathBuf, RunError> {
    let (project, args) = (builder.project, &options.args[..]);
    project.check(&options.problem).map_err(RunError::Refused)?;
    let problem = project.problem_or_new(&options.problem);
    // The name is refused now, and not after the user has typed an input.
    let path = free_path(
        &project.scenario_folder().join(file_stem(&problem.name)),
        options.name.as_deref(),
    )?;
    let spec = problem.inputs.spec.as_ref().map(Spec::load).transpose()?;
    let input = read_stdin("the input", problem.defaults().line_ends(), sink)?;
    if input.is_empty() && args.is_empty() {
        return Err(RunError::Refused("the input is empty, so nothing was added".to_owned()));
    }
    let text = String::from_utf8_lossy(&input);
    let chosen = if let Some(Err(breach)) = spec.map(|it| it.check(&text)) {
        sink.tell(Label::Error, &format!("the input is not valid, as {breach}"));
        // The one case that may have an invalid input is a test that the solver rejects it.
        let mut rejection = None;
        if options.expected.is_none() && io::stdin().is_terminal() {
            let Execution { ending, .. } = solve(builder, &problem, &input, args)?;
            rejection = agreed_rejection(&ending)?;
        }
        rejection.ok_or_else(|| RunError::Refused("nothing was added".to_owned()))?
    } else if let Some(expected) = &options.expected {
        Chosen::Output(expected.to_owned())
    } else {
        let execution = solve(builder, &problem, &input, args)?;
        choose(&input, &execution, &problem, sink)?
    };
    let expected = match &chosen {
        Chosen::Output(text) => DraftText::Inline(text),
        Chosen::Rejection(text) => DraftText::Rejection(text),
    };
    let draft = Draft::new(&problem.name, DraftText::Inline(&text), expected);
    save_scenario(&path, &Draft { args, ..draft })?;
    sink.tell(Label::Status("added"), &name_of(&path));
    Ok(path)
}

fn solve(
    builder: &Builder,
    problem: &ProblemConfig,
    input: &SharedBytes,
    args: &[String],
) -> Result<Execution, RunError> {
    let invocation = Invocation { args, ..Invocation::new(input, problem.defaults().limits()) };
    match solution_of(builder, problem) {
        Err(RunError::NoAnswer(why)) => Ok(Execution::empty(Ending::Crashed(why))),
        solution => Ok(solution?.execute(&mut Worker::default(), invocation, None)?),
    }
}

/// Offers the solver's answer. Without a terminal to ask at, that answer is taken if there is one.
fn choose(
    input: &[u8],
    execution: &Execution,
    problem: &ProblemConfig,
    sink: &mut dyn Sink,
) -> Result<Chosen, RunError> {
    let can_ask = io::stdin().is_terminal();
    if execution.succeeded() {
        let label = if can_ask { "the solver's answer" } else { "expecting the solver's answer" };
        let shown = Excerpt::ends_of(&execution.stdout.with_lf(), 30, 5, 200).on_new_lines();
        sink.tell(Label::Status(label), &shown);
        let answer = as_expectation(&execution.stdout, problem)?;
        if !can_ask || agrees("Is that the expected output?")? {
            return Ok(Chosen::Output(answer));
        }
    } else {
        sink.tell(Label::Error, &describe_failure("the input", input, &execution.ending));
        if !can_ask {
            let why = "nothing was added; give the expectation with `--expected`";
            return Err(RunError::NoAnswer(why.to_owned()));
        }
        if let Some(rejection) = agreed_rejection(&execution.ending)? {
            return Ok(rejection);
        }
    }
    let typed = read_stdin("the expected output", problem.defaults().line_ends(), sink)?;
    Ok(Chosen::Output(String::from_utf8_lossy(&typed).into_owned()))
}

fn agreed_rejection(ending: &Ending) -> Result<Option<Chosen>, RunError> {
    if let Ending::Rejected(error) = ending
        && agrees("Should the case expect the solver to reject it?")?
    {
        return Ok(Some(Chosen::Rejection(error.to_string())));
    }
    Ok(None)
}

fn agrees(question: &str) -> Result<bool, RunError> {
    loop {
        eprint(format!("{question} [Y/n] "));
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer)? == 0 {
            return Err(RunError::Refused("there was no answer, so nothing was added".to_owned()));
        }
        match &*answer.trim().to_lowercase() {
            "" | "y" | "yes" => return Ok(true),
            "n" | "no" => return Ok(false),
            _ => {}
        }
    }
}

fn free_path(folder: &Path, name: Option<&str>) -> Result<PathBuf, RunError> {
    let is_free = |path: &PathBuf| path.symlink_metadata().is_err();
    let Some(name) = name.map(str::trim) else {
        let mut numbered = (1..).map(|number| folder.join(format!("{number}.toml")));
        return Ok(numbered.find(is_free).unwrap_or_default());
    };
    let extension = if has_extension(name.as_ref(), &["toml"]) { "" } else { ".toml" };
    let file = format!("{name}{extension}");
    let is_usable =
        |part: &str| portable_name(part) == part && !part.eq_ignore_ascii_case(CONFIG_FILE);
    let path = folder.join(&file);
    let why = if !file.split('/').all(is_usable) {
        let (name, other) = (quoted(name), quoted(file_stem(name) + "-1"));
        format!("{name} cannot be a scenario's name on every system; try {other}")
    } else if !is_free(&path) {
        format!("{} already exists, and `add` never overwrites", name_of(&path))
    } else {
        return Ok(path);
    };
    Err(RunError::Refused(why))
}

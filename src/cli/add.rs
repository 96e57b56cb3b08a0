//! `casebook add`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::answering::{Answerer, as_expectation, describe_failure, read_stdin, save};
use super::run;
use crate::cli::context::Context;
use crate::exec::CommandLine;
use crate::files::{file_stem, has_extension, name_of, portable_name};
use crate::model::{Ending, Execution, Invocation, Limits};
use crate::project::{Commands, Overrides};
use crate::report::eprint;
use crate::run::Executor;
use crate::run::{Outcome, RunError};
use crate::scenario::{CONFIG_FILE, Draft, DraftText};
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

enum Chosen {
    Output(String),
    Rejection(String),
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Outcome, RunError> {
    let commands = Commands { program: args.program.clone(), ..Commands::default() };
    let project = crate::project::Project::load(
        context.registry,
        Overrides { commands, ..Overrides::default() },
    )?;
    project.check(&args.problem).map_err(RunError::Refused)?;
    let config = project.problem_or_new(&args.problem);
    // The name is refused now, and not after the user has typed an input.
    let path =
        free_path(&project.scenario_folder().join(file_stem(&config.name)), args.name.as_deref())?;
    let keeps_cr = config.settings.keeps_cr();
    let input = read_stdin("the input", keeps_cr, context)?;
    if input.is_empty() && args.args.is_empty() {
        return Err(RunError::Refused("the input is empty, so nothing was added".to_owned()));
    }

    let chosen = match &args.expected {
        Some(text) => Chosen::Output(text.clone()),
        None => {
            let defaults = config.defaults();
            let limits = defaults
                .time_limit
                .zip(defaults.memory_limit)
                .map_or(Limits::HELPER, |(time, memory)| Limits::new(time, memory));
            let execution =
                match Answerer::find(&args.problem, args.program.as_ref(), false, context)? {
                    Ok(answerer) => Executor::default().execute(
                        &answerer.solution,
                        Invocation { input: &input, args: &args.args, limits },
                    )?,
                    Err(compile_error) => Execution::empty(Ending::Crashed(compile_error)),
                };
            match choose(&input, &execution, keeps_cr, context)? {
                Some(chosen) => chosen,
                None => {
                    return Ok(context
                        .failure("nothing was added; give the expectation with `--expected`"));
                }
            }
        }
    };
    let expected = match &chosen {
        Chosen::Output(text) => DraftText::Inline(text),
        Chosen::Rejection(text) => DraftText::Rejection(text),
    };
    let input = String::from_utf8_lossy(&input);
    save(
        &path,
        &Draft {
            args: &args.args,
            ..Draft::new(&config.name, DraftText::Inline(&input), expected)
        },
    )?;
    context.tell("added", name_of(&path));
    run::main(&run::Args::for_file(path, args.program.clone()), context)
}

/// Offers the solver's answer. Without a terminal to ask at, that answer is taken if there is one.
fn choose(
    input: &SharedBytes,
    execution: &Execution,
    keeps_cr: bool,
    context: &Context,
) -> Result<Option<Chosen>, RunError> {
    let can_ask = io::stdin().is_terminal();
    let offer = match &execution.ending {
        Ending::Exited(0) => {
            let label =
                if can_ask { "the solver's answer" } else { "expecting the solver's answer" };
            context.tell(
                label,
                Excerpt::ends_of(&execution.stdout.with_lf(), 30, 5, 200).on_new_lines(),
            );
            Some((
                "Is that the expected output?",
                Chosen::Output(as_expectation(&execution.stdout, keeps_cr)?),
            ))
        }
        ending => {
            context.tell("error", describe_failure("the input", input, ending));
            let rejection = if let Ending::Rejected(error) = ending {
                Some(error.message().to_owned())
            } else {
                None
            };
            rejection.filter(|_| can_ask).map(|message| {
                ("Should the case expect this rejection?", Chosen::Rejection(message))
            })
        }
    };
    match offer {
        Some((question, offered)) if !can_ask || agrees(question)? => Ok(Some(offered)),
        _ if !can_ask => Ok(None),
        _ => Ok(Some(Chosen::Output(
            String::from_utf8_lossy(&read_stdin("the expected output", keeps_cr, context)?)
                .into_owned(),
        ))),
    }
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
        return Ok((1..)
            .map(|number| folder.join(format!("{number}.toml")))
            .find(is_free)
            .unwrap_or_default());
    };
    let file = if has_extension(name.as_ref(), &["toml"]) {
        name.to_owned()
    } else {
        format!("{name}.toml")
    };
    let is_usable =
        |part: &str| portable_name(part) == part && !part.eq_ignore_ascii_case(CONFIG_FILE);
    if !file.split('/').all(is_usable) {
        return Err(RunError::Refused(format!(
            "{} cannot be a scenario's name on every system; try {}",
            quoted(name),
            quoted(file_stem(name) + "-1")
        )));
    }
    let path = folder.join(file);
    if is_free(&path) {
        Ok(path)
    } else {
        Err(RunError::Refused(format!(
            "{} already exists, and `add` never overwrites",
            name_of(&path)
        )))
    }
}

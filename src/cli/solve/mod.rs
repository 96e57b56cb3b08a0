//! `casebook solve`.

mod destination;
mod one_input;

use std::path::{Path, PathBuf};

use one_input::{SolveOptions, solve};

use super::answer::uses_solver;
use super::context::{BuildOutput, Context};
use super::sandbox_flags::SandboxFlags;
use crate::exec::{CommandLine, shell_word};
use crate::project::needs::{Need, Needs};
use crate::project::own_executable::own_command;
use crate::project::test_target::has_test_target;
use crate::project::{Overrides, Project, find_root};
use crate::run::{Outcome, RunError};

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
    #[command(flatten)]
    sandbox: SandboxFlags,
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Outcome, RunError> {
    let mut problem = args.problem.as_deref().unwrap_or("program");
    let mut file = args.file.as_deref();
    // With `--program`, a lone word that names a file is the input and not a problem.
    if let Some(word) = args.problem.as_deref().map(Path::new)
        && (file.is_none() && args.program.is_some() && args.save.is_none() && word.is_file())
    {
        problem = "program";
        file = Some(word);
    }
    if let (Some(first), [_, ..]) = (file, &args.stray_words[..]) {
        let words = shell_word(format!("{} {}", first.display(), args.stray_words.join(" ")));
        let example = format!("{} solve {} --text {words}", own_command(), shell_word(problem));
        return Err(RunError::Refused(format!(
            "`solve` takes one file; to give the input itself, use `--text`:\n  {example}"
        )));
    }
    let options = SolveOptions {
        problem,
        file,
        text: args.text.as_deref(),
        args: &args.args,
        output: args.output.as_deref(),
        save: args.save.as_deref(),
        explain: args.explain,
    };
    let overrides = Overrides {
        contest_io: args.contest_io,
        sandbox: args.sandbox.options(),
        ..Overrides::of_program(&args.program)
    };
    let may_be_replaced = || context.registry.is_only_built_in && has_test_target(&find_root().0);
    let is_own = context.registry.get(problem).is_some()
        && args.program.is_none()
        && !args.contest_io
        && !may_be_replaced();
    // A registered solver uses the contest's files too, so that flag needs nothing here.
    let flags = Overrides { contest_io: false, ..overrides.clone() };
    let project = if is_own {
        // A fault in `casebook.toml` should not stop a solver of this executable.
        Project::without_config(context.registry)
    } else if args.save.is_some() {
        // The package's tests must be able to run the scenario that is saved.
        context.project_with_solvers(overrides)?
    } else {
        context.project_that_solves(problem, overrides)?
    };
    project.check(problem).map_err(RunError::Refused)?;
    let config = project.problem_or_new(problem);
    let met =
        if uses_solver(&project, &config) { Needs::new() } else { project.needs_met_by(&config) };
    flags.check_needs(&met).map_err(RunError::Refused)?;
    if args.explain && met.contains(&Need::Program) {
        let why = "`--explain` is for a registered solver, and an outside program solves this; leave the flag out";
        return Err(RunError::Refused(why.to_owned()));
    }
    solve(&context.builder(&project, 1, BuildOutput::Hidden), context, &options)
}

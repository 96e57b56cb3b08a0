//! `casebook stress`.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use super::contest_flags::{ContestFlags, size, spec};
use super::context::{BuildOutput, Context};
use super::flags::{JudgingFlags, ReportFlags, flag, switch};
use crate::compare::Detail;
use crate::exec::{CommandLine, shell_word};
use crate::files::name_of;
use crate::model::SpecSource;
use crate::project::own_executable::own_command;
use crate::project::{InputTools, Overrides, Project};
use crate::report::Rerun;
use crate::run::{Outcome, RunError, Sink};
use crate::stress::spec::LARGEST_SIZE;
use crate::stress::{StressOptions, name_after, named_solution, stress};
use crate::text::{parse_time, quoted, write_time};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The source file or command to test, or a problem's name
    #[arg(value_name = "SOLUTION")]
    subject: Option<String>,
    /// A source file or command whose answers are trusted [default: look for crashes and limits]
    #[arg(value_name = "REFERENCE", conflicts_with = "reference")]
    trusted: Option<CommandLine>,
    /// What an input looks like, such as 'n=1..100; list(n, 1..1e9)' [default: inferred from the tests]
    #[arg(long, value_name = "TEXT|FILE", value_parser = spec, allow_hyphen_values = true)]
    spec: Option<SpecSource>,
    /// Do not hold the spec and the programs to the samples, as for a spec with narrower bounds
    #[arg(long, conflicts_with_all = ["generator", "input"])]
    ignore_samples: bool,
    /// Shrink this input, in place of searching for one
    #[arg(long, value_name = "FILE", conflicts_with_all = ["generator", "size", "duration"])]
    input: Option<PathBuf>,
    /// The largest size to try, from 1 to 100 [default: 100]
    #[arg(long, value_name = "N", value_parser = size())]
    size: Option<usize>,
    /// Of several problems, the one that the solution is for
    #[arg(long, value_name = "NAME")]
    problem: Option<String>,
    /// Repeat an earlier search [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop searching after this many inputs. Shrinking then ignores the clock too
    #[arg(long, value_name = "N")]
    runs: Option<NonZero<usize>>,
    /// Stop searching after this long [default: 10s, unless --runs is given]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    duration: Option<Duration>,
    /// Write the find as a scenario in this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Show the whole input and every difference, however long
    #[arg(long)]
    full_diff: bool,
    /// Take the samples, and any limits, checker, validators and reference, from these tests or this package, whose code is run
    #[arg(long, value_name = "PATH")]
    tests: Option<PathBuf>,
    /// The command or source file to test
    #[arg(long, value_name = "CMD", help_heading = "Outside programs")]
    program: Option<CommandLine>,
    /// A command whose answers are trusted
    #[arg(long, value_name = "CMD", help_heading = "Outside programs")]
    reference: Option<CommandLine>,
    /// A command that prints an input. It may hold {seed} and {size}; with neither, SEED SIZE is appended
    #[arg(long, value_name = "CMD", help_heading = "Outside programs")]
    generator: Option<CommandLine>,
    /// A command that reads an input, and exits with 0 or 42 if it is valid
    #[arg(long, value_name = "CMD", help_heading = "Outside programs")]
    validator: Option<CommandLine>,
    #[command(flatten)]
    contest: ContestFlags,
    #[command(flatten)]
    judging: JudgingFlags,
}

/// What the first argument and the flags say is to be tested.
struct Tested {
    program: Option<CommandLine>,
    problem: Option<String>,
}

impl Args {
    fn tested(&self, context: &Context) -> Result<Tested, RunError> {
        if let (Some(text), None) = (&self.subject, &self.program) {
            let project = Project::load(context.registry, Overrides::default())?;
            if let Some(program) = named_solution(&project, text)? {
                let namesake =
                    Some(name_after(&program)).filter(|it| project.problem(it).is_some());
                let problem = self.problem.clone().or(namesake.filter(|_| self.tests.is_none()));
                return Ok(Tested { program: Some(program), problem });
            }
        }
        if let (Some(first), Some(second)) = (&self.subject, &self.problem) {
            let why = format!("both {} and {} name the problem", quoted(first), quoted(second));
            return Err(RunError::Refused(why));
        }
        Ok(Tested {
            program: self.program.clone(),
            problem: self.subject.clone().or(self.problem.clone()),
        })
    }

    fn repeated(&self, seed: u64) -> String {
        let words =
            self.subject.iter().cloned().chain(self.trusted.iter().map(|it| it.to_string()));
        let flags = [
            words.map(|word| format!(" {}", shell_word(word))).collect(),
            flag("problem", self.problem.as_ref()),
            flag("tests", self.tests.as_deref().map(name_of)),
            self.contest.repeated(),
            self.judging.repeated(self.program.as_ref()),
            flag("spec", self.spec.as_ref().map(|it| &it.text)),
            switch("ignore-samples", self.ignore_samples),
            flag("input", self.input.as_deref().map(name_of)),
            flag("generator", self.generator.as_ref()),
            flag("reference", self.reference.as_ref()),
            flag("validator", self.validator.as_ref()),
            flag("seed", Some(seed)),
            flag("size", self.size),
            flag("runs", self.runs),
            flag("duration", self.duration.map(write_time)),
        ];
        format!("{} stress{}", own_command(), flags.concat())
    }
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Outcome, RunError> {
    let seed = args.seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
    let Tested { program, problem } = args.tested(context)?;
    let after = args.judging.repeated(program.as_ref());
    let rerun = Rerun { before: format!("{} run", own_command()), after };
    let style = ReportFlags::default().style(context, rerun);
    let options = StressOptions {
        problem: problem.as_deref(),
        tests: args.tests.as_deref(),
        input: args.input.as_deref(),
        ignores_samples: args.ignore_samples,
        seed,
        largest_size: args.size.unwrap_or(LARGEST_SIZE),
        runs: args.runs.map(usize::from),
        duration: args.duration,
        save: args.save.as_deref(),
        repeat_search: args.repeated(seed),
        detail: Detail { width: style.layout.width, full_diff: args.full_diff, show_output: false },
        style,
    };
    let inputs = InputTools {
        generator: args.generator.clone(),
        reference: args.reference.clone().or(args.trusted.clone()),
        validator: args.validator.clone(),
        spec: args.spec.clone(),
    };
    let overrides = Overrides { inputs, ..args.judging.overrides(program) };
    let project = context.project_with_solvers(args.contest.added_to(overrides))?;
    let builder = context.builder(&project, args.judging.limits.jobs(), BuildOutput::Hidden);
    let mut console = context.console();
    let outcome = stress(&builder, &mut console, &options);
    console.end(outcome)
}

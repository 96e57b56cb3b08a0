//! `casebook stress`: from its flags to a search, and from that to a report.

mod report;

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::flags::JudgingFlags;
use crate::cli::context::Context;
use crate::contest::Validators;
use crate::contest::{find_packages, prepare, settle_time_limit};
use crate::exec::{CommandLine, Isolation, Program, Worker};
use crate::files::file_stem;
use crate::package::Found;
use crate::project::{
    BuildError, Builder, Commands, ProblemConfig, Project, Setup, Solution, Validator,
};
use crate::report::{Progress, print};
use crate::run::{Outcome, RunError};
use crate::stress::{Conclusion, Reference, StressEvent, StressTest, stress};
use crate::sys::interruption;
use crate::text::{counted, parse_time, quoted, show_time};

const DEFAULT_DURATION: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(super) struct Args {
    /// The problem's name. It may be left out if the flags name the programs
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
    /// Take the limits, the checker, the validators and the reference from this package, whose code is run
    #[arg(long, value_name = "PACKAGE")]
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
    judging: JudgingFlags,
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Outcome, RunError> {
    let [program, generator, reference, validator] =
        [&args.program, &args.generator, &args.reference, &args.validator].map(Clone::clone);
    let project = context.project(args.judging.overrides(Commands {
        program,
        generator,
        reference,
        validator,
        ..Commands::default()
    }))?;
    let name = args.problem.as_deref().filter(|_| args.tests.is_none());
    name.map_or(Ok(()), |name| project.check(name)).map_err(RunError::Refused)?;
    let mut config = project.problem_or_new(name.unwrap_or_default());
    check_commands(args, &config)?;
    if let (None, Some(program)) = (name, &args.program) {
        let path = program
            .named_paths()
            .into_iter()
            .find(|path| path.is_file())
            .unwrap_or(program.first_path());
        config.name = file_stem(&path.file_stem().unwrap_or_default().to_string_lossy()).into();
    }

    let builder =
        super::session::Session { jobs: args.judging.limits.jobs(), ..Default::default() }
            .builder(context, &project);
    let found = args
        .tests
        .as_ref()
        .map(|path| find_packages(path, args.problem.as_deref(), &project))
        .transpose()?;
    let mut test = build(args, &config, &builder)?;
    if let Some(found) = &found {
        use_package(&mut test, found, &project, &builder, context)?;
    }

    let (started, mut progress) = (Instant::now(), Progress::new());
    let (seed, most_runs, duration) = (test.seed, test.runs, test.duration);
    let conclusion = stress(&mut test, &mut |event| match event {
        StressEvent::Searching { runs } => {
            let by_runs = most_runs.map_or(0.0, |most| runs as f64 / most as f64);
            let by_time = duration.map_or(0.0, |most| started.elapsed().div_duration_f64(most));
            progress.show(by_runs.max(by_time), &format!("searching: {runs} inputs, seed {seed}"));
        }
        StressEvent::Shrinking { share_done, tokens } => {
            progress.show(
                share_done,
                &format!("shrinking: {}; Ctrl-C keeps the best so far", counted(tokens, "token")),
            );
        }
        StressEvent::Warning(warning) => context.tell("warning", warning),
    });
    progress.hide();
    match conclusion
        .inspect_err(|_| context.tell("note", format_args!("the seed was {seed}")))
        .map_err(|it| RunError::Unusable(it.to_string()))?
    {
        Conclusion::Found(find) => report::report(&find, &test, args, context),
        Conclusion::NoFailure { runs, unanswered }
            if runs == unanswered && interruption().is_none() =>
        {
            Err(RunError::Refused(format!(
                "nothing was compared: {} has no reference that can afford these inputs; give `--reference` or `--program`",
                quoted(&*config.name)
            )))
        }
        Conclusion::NoFailure { runs, unanswered } => {
            let (good, compared, time) = (
                context.notifier.colour.for_stdout().good,
                counted(runs - unanswered, "input"),
                show_time(started.elapsed()),
            );
            let rest = if unanswered > 0 {
                format!("; {unanswered} more were too large for the reference")
            } else {
                String::new()
            };
            print(format!(
                "{good}No failure{good:#} on {compared} in {time}, with seed {seed}{rest}\n"
            ))?;
            Ok(Outcome::Success)
        }
    }
}

/// Names just the flags that are missing.
fn check_commands(args: &Args, config: &ProblemConfig) -> Result<(), RunError> {
    let commands = &config.commands;
    let has_answers =
        commands.reference.is_some() || commands.interactor.is_some() || args.tests.is_some();
    let needed = [
        (commands.program.is_some(), "`--program`, the solution to test"),
        (has_answers, "`--reference`, a solution whose answers are trusted"),
        (commands.generator.is_some(), "`--generator`, a program that prints an input for a seed"),
    ];
    let missing: Vec<&str> = needed
        .iter()
        .filter(|(is_given, _)| !is_given && config.registered.is_none())
        .map(|(_, flag)| *flag)
        .collect();
    Err(RunError::Refused(match missing[..] {
        [] if config.wants_contest_files && commands.program.is_none() => {
            crate::project::CONTEST_IO_NEEDS_PROGRAM.to_owned()
        }
        [] => return Ok(()),
        [only] => format!("`stress` also needs {only}"),
        [_, _] => format!("`stress` also needs\n  {}", missing.join("\n  ")),
        _ => format!("`stress` needs a problem's name, or else\n  {}", missing.join("\n  ")),
    }))
}

/// Builds every command of the problem, on all cores.
fn build(args: &Args, config: &ProblemConfig, builder: &Builder) -> Result<StressTest, RunError> {
    let (commands, worker) = (&config.commands, &mut Worker::default());
    builder.run_build_of(worker, config)?.map_err(|fault| RunError::Refused(fault.message))?;
    let wanted =
        vec![&commands.program, &commands.reference, &commands.generator, &commands.validator];
    let built = builder.build_each(wanted, |worker, command| {
        command.as_ref().map(|command| builder.program(worker, command)).transpose()
    });
    let mut built = built
        .into_iter()
        .collect::<Result<Vec<Option<Program>>, BuildError>>()?
        .into_iter()
        .skip(1);
    let [reference, generator, validator] = [(); 3].map(|()| built.next().flatten());
    let setup =
        builder.set_up(worker, config)?.map_err(|fault| RunError::Refused(fault.message))?;
    let reference = match reference {
        Some(program) => Reference::Solution(Solution::Program(program)),
        None if setup.judging.interactor.is_some() || config.registered.is_none() => {
            Reference::None
        }
        None if setup.is_program() => {
            Reference::Solution(Solution::Solver(Arc::clone(&config.name)))
        }
        None => Reference::SlowMethod,
    };
    let validator = validator.map(|program| {
        (
            Validator { name: program.name.clone(), program, valid_code: None, takes_flags: false },
            Vec::new(),
        )
    });
    let by_clock = args.runs.is_none().then_some(DEFAULT_DURATION);
    Ok(StressTest {
        setup: Arc::new(setup),
        package: None,
        generator,
        reference,
        validators: validator.into_iter().collect(),
        seed: args.seed.unwrap_or_else(|| fastrand::u64(..1_000_000)),
        runs: args.runs.map(usize::from),
        duration: args.duration.or(by_clock),
        shrink_time: by_clock,
        jobs: builder.jobs,
    })
}

/// Takes from a package whatever the flags have not given.
fn use_package(
    test: &mut StressTest,
    found: &Found,
    project: &Project,
    builder: &Builder,
    context: &Context,
) -> Result<(), RunError> {
    let ([package], Solution::Program(program)) =
        (&found.packages[..], test.setup.solution.clone())
    else {
        let names: Vec<&str> = found.packages.iter().map(|package| package.name.as_str()).collect();
        return Err(RunError::Refused(format!(
            "`--tests` holds several problems, so name one: {}",
            names.join(", ")
        )));
    };
    let mut console = context.console();
    let runner = &mut crate::run::Runner::new(project, builder, &mut console);
    let mut problem = prepare(runner, package.clone())?;
    settle_time_limit(runner, &mut problem)?;
    // The last test is the likeliest to be in a group with no further constraints.
    let model = problem.package.tests.last();
    let case = model.and_then(|test| test.case.as_ref().ok());
    let setup = problem.setup(program);
    test.setup = Arc::new(Setup {
        defaults: case.map_or(setup.defaults, |case| case.settings.or(setup.defaults)),
        ..setup
    });
    test.package = case.and_then(|case| case.package.clone());
    if test.validators.is_empty() {
        let validators = Validators::build(runner, &problem)?;
        let flags = |validator: &Validator| {
            model.map(|test| test.flags_for(&validator.name).to_vec()).unwrap_or_default()
        };
        test.validators = validators
            .built
            .iter()
            .map(|validator| (validator.clone(), flags(validator)))
            .collect();
    }
    if matches!(test.reference, Reference::None) {
        // A compiled solution comes first, as the reference is run on every input.
        let mut accepted: Vec<_> = package.solutions.iter().filter(|it| it.is_accepted).collect();
        accepted.sort_by_key(|it| {
            !crate::files::has_extension(&it.sources.path, &["c", "cc", "cpp", "rs"])
        });
        match accepted.iter().find_map(|it| builder.build(&mut Worker::default(), &it.sources).ok())
        {
            Some(program) => {
                test.reference = Reference::Solution(Solution::Program(
                    program.isolated(Isolation::Empty, package.contest_files.clone()),
                ))
            }
            None if test.setup.judging.interactor.is_some() => {}
            None => {
                return Err(RunError::Refused(format!(
                    "{} has no accepted solution that can be built, so `stress` needs `--reference`",
                    package.shown_as
                )));
            }
        }
    }
    Ok(())
}

//! `casebook stress`.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::flags::{self, Judging, flag};
use super::{Context, Error, Status};
use crate::exec::{CommandLine, ExecError, finish_on_signal, interruption};
use crate::files;
use crate::report::{Progress, Rerun, draw_failure, print};
use crate::runner::CaseResult;
use crate::scenario::{Draft, DraftText, Settings, file_stem};
use crate::setup::{Overrides, Setup, Setups};
use crate::stress::{Conclusion, Event, Find, Plan, stress};
use crate::text::{counted, quoted, shell_word, visible};
use crate::units::{parse_time, show_time, write_time};

const DEFAULT_DURATION: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(super) struct Args {
    /// The problem's name
    problem: String,
    /// Repeat an earlier search [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop searching after this many inputs
    #[arg(long, value_name = "N")]
    runs: Option<std::num::NonZero<usize>>,
    /// Stop searching after this long [default: 10s, unless --runs is given]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    duration: Option<Duration>,
    /// Write the find as a scenario in this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Print an input when called as CMD SEED SIZE, with a size from 1 to 100
    #[arg(long, value_name = "CMD", help_heading = "Outside programs")]
    generator: Option<CommandLine>,
    /// A command whose answers are trusted
    #[arg(long, value_name = "CMD", help_heading = "Outside programs")]
    reference: Option<CommandLine>,
    #[command(flatten)]
    judging: Judging,
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Status, Error> {
    finish_on_signal().map_err(ExecError::Worker)?;
    let (generator, reference) = (args.generator.clone(), args.reference.clone());
    let mut setups = Setups::load(
        context.registry,
        Overrides { generator, reference, ..args.judging.overrides() },
    )?;
    setups.check(&args.problem).map_err(Error::Usage)?;
    let is_contest_io = setups.flags().contest_io;
    let setup = setups.admit(&args.problem);
    let name = quoted(&setup.name);
    if !setup.is_registered && (setup.generator.is_none() || setup.reference.is_none()) {
        return Err(Error::Usage(format!(
            "{name} is not registered, so it needs `--generator` and `--reference`"
        )));
    }
    if is_contest_io && setup.program.is_none() {
        return Err(Error::Usage(flags::CONTEST_IO_NEEDS_PROGRAM.to_owned()));
    }
    flags::build(setup, context)?;
    if let Some(fault) = setup.fault.take() {
        return Err(Error::Usage(fault));
    }

    let plan = Plan {
        setup,
        seed: args.seed.unwrap_or_else(|| fastrand::u64(..1_000_000)),
        runs: args.runs.map(usize::from),
        duration: args.duration.or(args.runs.is_none().then_some(DEFAULT_DURATION)),
        jobs: args.judging.jobs(),
    };
    let started = Instant::now();
    let mut progress = Progress::new(true);
    let conclusion = stress(&plan, &mut |event| show(&mut progress, event, &plan, started));
    progress.clear();
    match conclusion
        .inspect_err(|_| context.tell("note", format_args!("the seed was {}", plan.seed)))?
    {
        Conclusion { find: Some(find), runs, first_tokens, .. } => {
            report(find, runs, first_tokens, &plan, args, context)
        }
        Conclusion { runs, unchecked, .. } if runs == unchecked && interruption().is_none() => {
            Err(Error::Usage(format!(
                "nothing was compared: {name} has no reference that can afford these inputs; give `--reference` or `--program`"
            )))
        }
        Conclusion { runs, unchecked, .. } => {
            let good = context.colour.for_stdout().good;
            let (compared, time) =
                (counted(runs - unchecked, "input"), show_time(started.elapsed()));
            let unchecked = if unchecked > 0 {
                format!("; {unchecked} more were too large for the reference")
            } else {
                String::new()
            };
            print(format!(
                "{good}No failure{good:#} on {compared} in {time}, with seed {}{unchecked}\n",
                plan.seed
            ))?;
            Ok(Status::Success)
        }
    }
}

fn show(progress: &mut Progress, event: Event, plan: &Plan, started: Instant) {
    match event {
        Event::Searching { runs } => {
            let by_runs = plan.runs.map_or(0.0, |most| runs as f64 / most as f64);
            let by_time =
                plan.duration.map_or(0.0, |most| started.elapsed().div_duration_f64(most));
            progress.show((by_runs.max(by_time) * 1000.0) as usize, 1000, || {
                format!("searching: {runs} inputs, seed {}", plan.seed)
            });
        }
        Event::Shrinking { effort, budget, tokens } => {
            progress.show(effort, budget, || {
                format!("shrinking: {}; Ctrl-C keeps the best so far", counted(tokens, "token"))
            });
        }
    }
}

fn report(
    find: Find,
    runs: usize,
    first_tokens: usize,
    plan: &Plan,
    args: &Args,
    context: &Context,
) -> Result<Status, Error> {
    let saved =
        args.save.as_ref().map(|folder| save(folder, &find, plan.setup, plan.seed)).transpose();
    let (program, flags) = (shell_word(&context.name), args.judging.repeated());
    let (name, rerun) = match &saved {
        Ok(Some(path)) => {
            let name = path.to_string_lossy().into_owned();
            let rerun = Rerun { before: format!("{program} run"), after: flags }.of(&name);
            (name, rerun)
        }
        _ => {
            let search = [
                flag("generator", args.generator.as_ref()),
                flag("reference", args.reference.as_ref()),
                flag("seed", Some(plan.seed)),
                flag("runs", args.runs),
                flag("duration", args.duration.map(write_time)),
            ];
            (
                plan.setup.name.clone(),
                format!("{program} stress {}{flags}{}", shell_word(&args.problem), search.concat()),
            )
        }
    };
    let mut result = CaseResult::new(name.clone(), name.len(), 0, None);
    (result.verdict, result.message, result.evidence) =
        (find.verdict, find.message, Some(find.evidence));

    let shrunk = match find.input.tokens {
        tokens if tokens < first_tokens => format!("shrunk from {first_tokens} tokens to {tokens}"),
        tokens => counted(tokens, "token"),
    };
    let next = match &saved {
        _ if interruption().is_some() => "; interrupted, so there may be a smaller one".to_owned(),
        Ok(None) => "; `--save DIR` keeps it as a scenario".to_owned(),
        _ => String::new(),
    };
    let kept = saved
        .iter()
        .flatten()
        .map(|path| format!("Saved as {}\n", visible(&path.to_string_lossy())))
        .collect::<String>();
    let failure = draw_failure(&result, Some(&rerun), &context.colour.for_stdout());
    print(format!("{failure}Found on run {runs} with seed {}, {shrunk}{next}\n{kept}", plan.seed))?;
    saved.map(|_| Status::Failed)
}

/// Under a name that is free, unless the very same scenario is there already.
fn save(folder: &Path, find: &Find, setup: &Setup, seed: u64) -> Result<PathBuf, Error> {
    let description =
        format!("Found by `casebook stress` with seed {seed}: {}.", find.verdict.name());
    // A limit that the find broke must still hold when the scenario is run without the flag.
    let Settings { time_limit, memory_limit, .. } = setup.settings(Settings::default());
    let toml = Draft {
        problem: &setup.name,
        description: Some(&description),
        settings: Settings {
            time_limit: time_limit.filter(|_| find.verdict == crate::judge::Verdict::TimeLimit),
            memory_limit: memory_limit
                .filter(|_| find.verdict == crate::judge::Verdict::MemoryLimit),
            ..Settings::default()
        },
        input: DraftText::Inline(&find.input.text),
        expected: DraftText::Inline(&find.expected),
    }
    .to_toml();
    let mut copy = 1;
    loop {
        let suffix = if copy == 1 { String::new() } else { format!("-{copy}") };
        let path = folder.join(format!("{}-stress-{seed}{suffix}.toml", file_stem(&setup.name)));
        match files::create(&path, toml.as_bytes()) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists || !folder.is_dir() => {
                return Err(Error::Write { path, source: error });
            }
            Err(_) if !files::read_raw(&path).is_ok_and(|text| text == toml) => copy += 1,
            _ => return Ok(path),
        }
    }
}

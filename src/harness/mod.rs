//! Each case as a test of its own, under `cargo test` and `cargo nextest run`.

mod arguments;
mod printer;

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use arguments::{Arguments, is_switched_on};
use printer::Printer;

use crate::bless::{BlessMode, Blesser};
use crate::compare::Detail;
use crate::files::name_of;
use crate::project::{Builder, Overrides, Project};
use crate::report::{Notifier, print};
use crate::run::{
    CaseId, CaseOutcome, CaseResult, Criterion, Event, FailureLimit, Label, Outcome, Plan,
    RunError, RunOptions, Runner, Sink, SkippedCases, Suite, Summary,
};
use crate::scenario::{SCENARIO_FOLDER, ScenarioFile, discover};
use crate::solver::{LISTING_FLAG, Listing, Registry};
use crate::sys::{self, OnInterrupt};
use crate::text::folded;

pub(crate) fn main(registry: &Registry, folder: &Path) -> ExitCode {
    const FAILED: u8 = 101;
    match test(registry, folder) {
        Ok(Outcome::Success) => ExitCode::SUCCESS,
        Ok(_) => FAILED.into(),
        Err(error) => {
            Notifier::default().notify(Label::Error, &error.to_string());
            FAILED.into()
        }
    }
}

fn test(registry: &Registry, folder: &Path) -> Result<Outcome, RunError> {
    if env::args_os().nth(1).is_some_and(|word| word == LISTING_FLAG) {
        let listing = serde_json::to_string(&Listing::of(registry, folder.to_owned()));
        print(format!("\n{}\n", listing.map_err(std::io::Error::from)?))?;
        return Ok(Outcome::Success);
    }
    let arguments = &Arguments::read().map_err(RunError::Refused)?;
    if arguments.help {
        print(arguments::help())?;
        return Ok(Outcome::Success);
    }
    sys::handle_signals(OnInterrupt::Exit)?;
    let mut printer = Printer::new(arguments)?;
    let project = match Project::load(registry, Overrides::default()) {
        Ok(project) => project,
        Err(error) => return fail_as_one_test(folder, &error.into(), arguments, printer),
    };
    let suite = match load(&project, folder, arguments) {
        Ok(suite) => suite,
        Err(error) => return fail_as_one_test(folder, &error, arguments, printer),
    };
    if arguments.list {
        suite.for_each_case(|id, entry| printer.list(&id, entry.line(), entry.skip.as_deref()));
        printer.finish_list()?;
        return Ok(Outcome::Success);
    }
    run(suite, arguments, printer)
}

/// Every file is read first, as a report in libtest's form starts with the number of its tests.
fn load<'p>(
    project: &'p Project,
    folder: &Path,
    arguments: &Arguments,
) -> Result<Suite<'p>, RunError> {
    let mut suite = Suite::new(project, find(project, folder, arguments)?, arguments.selection());
    if suite.parts() == 0 {
        let why = format!("found no scenario file (*.toml) in {}", folder.display());
        return Err(RunError::Refused(why));
    }
    suite.read_ahead(arguments.threads);
    // A mistyped tag would run nothing, and pass. Under `--exact` only a part of the suite is known.
    let mut unmatched = suite.selection.unmatched().into_iter();
    match unmatched.find(|(criterion, _)| *criterion == Criterion::Tag) {
        Some((_, why)) if !arguments.exact => Err(RunError::Refused(why)),
        _ => Ok(suite),
    }
}

/// nextest starts a process for each test, and each would otherwise load the whole suite.
fn find(
    project: &Project,
    folder: &Path,
    arguments: &Arguments,
) -> Result<Vec<ScenarioFile>, RunError> {
    // Of several test targets, only the one for the usual folder has the transcripts.
    let mut paths =
        if folder == Path::new(SCENARIO_FOLDER) { project.transcripts()? } else { Vec::new() };
    if paths.is_empty() || folder.symlink_metadata().is_ok() {
        paths.push(folder.to_owned());
    }
    let named: Vec<PathBuf> = arguments.filters.iter().map(PathBuf::from).collect();
    if arguments.exact
        && let Ok(found) = discover(&named)
    {
        let own: Vec<PathBuf> = paths.iter().flat_map(|path| sys::resolve(path)).collect();
        let is_own = |file: &ScenarioFile| {
            let is_listed = |path: &Path| sys::resolve(path).is_ok_and(|path| own.contains(&path));
            file.is_named && file.path.ancestors().any(is_listed) && !project.excludes(&file.path)
        };
        if !found.files.is_empty() && found.files.iter().all(is_own) {
            return Ok(found.files);
        }
    }
    Ok(discover(&paths)?.files)
}

/// nextest would take an error in listing for a broken executable, and not show its message.
fn fail_as_one_test(
    folder: &Path,
    error: &RunError,
    arguments: &Arguments,
    mut printer: Printer,
) -> Result<Outcome, RunError> {
    let (id, outcome) =
        (CaseId::new(&name_of(folder), None, None), CaseOutcome::invalid(error.to_string()));
    let result = CaseResult { id, place: None, outcome };
    let mut summary = Summary::default();
    if arguments.list {
        if arguments.skipped_cases != SkippedCases::RunAlone {
            printer.list(&result.id, 1, None);
        }
        printer.finish_list()?;
    } else {
        summary.count(&result);
        printer.begin(1, 0);
        printer.event(&Event::Case { part: 0, result: &result })?;
        printer.event(&Event::Finished(&summary))?;
    }
    Ok(summary.outcome())
}

fn run(mut suite: Suite, arguments: &Arguments, mut printer: Printer) -> Result<Outcome, RunError> {
    let project = suite.project;
    let blesser = bless_mode()?.map(|mode| Box::new(Blesser::new(project, mode)) as _);
    project.warnings.iter().for_each(|warning| printer.tell(Label::Warning, warning));
    if let Some(seed) = arguments.shuffle_seed {
        suite.shuffle(seed);
    }
    let mut count = 0;
    suite.for_each_case(|_, _| count += 1);
    let mut jobs = arguments.threads.min(count.max(1));
    let builder = Builder::new(project, jobs, Arc::new(|_| {}));
    suite.set_up(&suite.problems_of(|_| true), Some(&builder))?;
    if is_switched_on("CASEBOOK_IN_PROCESS") {
        suite.use_no_workers();
        jobs = 1;
    }

    let options = RunOptions {
        records_dialogue: true,
        detail: Detail {
            width: printer.layout.width,
            show_output: arguments.show_output,
            full_diff: false,
        },
        failure_limit: arguments
            .fail_fast
            .then_some(FailureLimit { failures: 1, flag: "--fail-fast" }),
        ..RunOptions::default()
    };
    let mut runner = Runner::new(jobs, options, blesser);
    printer.begin(count, suite.filtered_out());
    let outcome = suite
        .run_and_remember(&mut runner, &mut printer)
        .and_then(|()| runner.finish(&mut printer));
    printer.end(outcome)
}

fn bless_mode() -> Result<Option<BlessMode>, RunError> {
    match &*folded(&env::var("CASEBOOK_BLESS").unwrap_or_default()) {
        "" => Ok(None),
        "missing" => Ok(Some(BlessMode::Missing)),
        "all" => Ok(Some(BlessMode::All)),
        _ => Err(RunError::Refused("CASEBOOK_BLESS must be `missing` or `all`".to_owned())),
    }
}

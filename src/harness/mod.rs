//! Each case as a test of its own, under `cargo test` and `cargo nextest run`.

mod arguments;
mod plan;
mod printer;

use std::env;
use std::num::NonZero;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use arguments::{Arguments, is_switched_on};
use plan::Tests;
use printer::Printer;

use crate::bless::{BlessMode, Blesser};
use crate::compare::Detail;
use crate::files::name_of;
use crate::project::{Builder, Overrides, Project};
use crate::report::{Notifier, print};
use crate::run::{
    CaseId, CaseOutcome, CaseResult, Event, FailureLimit, Label, LastRun, Outcome, RunError,
    RunOptions, Runner, Sink, Summary,
};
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
    let tests = match Tests::load(&project, folder, arguments) {
        Ok(tests) => tests,
        Err(error) => return fail_as_one_test(folder, &error, arguments, printer),
    };
    if arguments.list {
        tests
            .for_each(|case| printer.list(&case.id, case.entry.line(), case.entry.skip.as_deref()));
        printer.finish_list()?;
        return Ok(Outcome::Success);
    }
    run(tests, arguments, printer)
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
    let result = CaseResult { id, line: None, outcome };
    let mut summary = Summary::default();
    if arguments.list {
        if !arguments.only_ignored {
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

fn run(mut tests: Tests, arguments: &Arguments, mut printer: Printer) -> Result<Outcome, RunError> {
    let project = tests.suite.project;
    let bless = bless_mode()?;
    tests.warnings.iter().for_each(|warning| printer.tell(Label::Warning, warning));
    if let Some(seed) = arguments.shuffle_seed {
        tests.shuffle(seed);
    }
    let (count, problems) = (tests.count(), tests.problems_to_set_up());
    let threads = arguments.threads.or_else(|| std::thread::available_parallelism().ok());
    let jobs = threads.map_or(1, NonZero::get).min(count.max(1));
    let mut builder = Builder::new(project, jobs, Arc::new(|_| {}));
    tests.suite.set_up(&problems, Some(&builder))?;
    if is_switched_on("CASEBOOK_IN_PROCESS") {
        tests.suite.use_no_workers();
        builder.jobs = 1;
    }

    printer.begin(count, tests.filtered_out);
    let width = printer.layout.width;
    // A failure is saved before it is shown, as the user may press Ctrl-C on seeing it.
    let sinks = &mut [&mut LastRun::load(&project.root) as &mut dyn Sink, &mut printer];
    let options = RunOptions {
        records_dialogue: true,
        detail: Detail { width, show_output: arguments.show_output, full_diff: false },
        failure_limit: arguments
            .fail_fast
            .then_some(FailureLimit { failures: 1, flag: "--fail-fast" }),
        ..RunOptions::default()
    };
    let blesser = bless.map(|mode| Box::new(Blesser::new(project, mode)) as _);
    let outcome = run_to_the_end(&mut Runner::new(builder.jobs, options, blesser), &tests, sinks);
    sinks.end(outcome)
}

fn run_to_the_end(
    runner: &mut Runner,
    tests: &Tests,
    sink: &mut dyn Sink,
) -> Result<Outcome, RunError> {
    runner.run(tests, sink)?;
    if tests.filtered_out == 0 && runner.summary().is_complete() {
        sink.event(&Event::FilesFullyRun(&tests.suite.files))?;
    }
    runner.finish(sink)
}

fn bless_mode() -> Result<Option<BlessMode>, RunError> {
    match &*folded(&env::var("CASEBOOK_BLESS").unwrap_or_default()) {
        "" | "0" => Ok(None),
        "1" => Ok(Some(BlessMode::Cautious)),
        "missing" => Ok(Some(BlessMode::Missing)),
        "all" => Ok(Some(BlessMode::All)),
        _ => Err(RunError::Refused("CASEBOOK_BLESS must be `missing` or `all`".to_owned())),
    }
}

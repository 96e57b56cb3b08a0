//! Generates inputs, judges a solution on them, and shrinks the first on which it fails.

mod choice_edits;
mod error;
mod find;
mod flags;
mod growth;
mod pool;
mod record;
mod report;
mod samples;
mod save;
mod schedule;
mod search;
mod setup;
mod shrink;
pub(crate) mod spec;
mod subject;
mod tester;
mod trial_draws;

use std::path::Path;

use error::StressError;
use pool::Pool;
use samples::SampleResult;
use search::{Conclusion, search};
pub(crate) use setup::StressOptions;
use setup::{Source, StressTest};
pub(crate) use subject::{name_after, named_solution};

use crate::contest::package::{WantedTests, lies_in_package, named_file};
use crate::contest::{
    Assignments, assign_tests, prepare, search_tests, settle_time_limit, warn_of_idle_debug,
};
use crate::exec::{CommandLine, Reply, Worker};
use crate::files::{name_of, read_text};
use crate::project::{Builder, ProblemConfig};
use crate::report::formats::Console;
use crate::run::{Event, Label, Outcome, RunError, Sink};
use crate::solver::Recipe;
use crate::sys::interruption;

pub(crate) fn stress(
    builder: &Builder,
    console: &mut Console,
    options: &StressOptions,
) -> Result<Outcome, RunError> {
    let problem = subject::problem(builder.project, options)?;
    let read = |path: &Path| {
        read_text(path).map_err(|source| RunError::Read { name: name_of(path), source })
    };
    let given = options.input.map(read).transpose()?;
    let lacks_inputs = given.is_none() && !has_inputs(&problem)?;
    let solution = [problem
        .commands
        .program
        .clone()
        .unwrap_or(CommandLine::of_path((*problem.name).as_ref()))];
    // A problem that the project knows has rules of its own, and takes only samples from its tests.
    let has_own_rules =
        options.tests.is_none() && builder.project.knows(options.problem.unwrap_or_default());
    let needs_tests = lacks_inputs
        || options.tests.is_some()
        || (!has_own_rules && lies_in_package(&named_file(&solution[0])));
    let tests = if needs_tests {
        find_tests(builder, console, options, &solution)?
    } else if problem.inputs.spec.is_some() && given.is_none() && !options.ignores_samples {
        // A spec needs no tests, so it is no fault if there are none, or none for this solution.
        find_tests(builder, &mut Silence, options, &solution).unwrap_or_default()
    } else {
        Vec::new()
    };
    let package = tests.first().map(|(package, _)| package);

    let mut contest = None;
    if let Some(package) = package
        && !has_own_rules
        && (needs_tests || package.is_from_contest())
    {
        let prepared = contest.insert(prepare(builder, console, package.clone())?);
        settle_time_limit(builder, console, prepared)?;
    }
    let config = contest.as_ref().map_or(&problem, |it| &it.config);
    let mut test = StressTest::build(builder, config, options, contest.as_ref())?;
    if let Some(contest) = &contest {
        test.use_package(builder, console, contest, &problem.name)?;
    }
    let infers_spec = lacks_inputs && matches!(test.source, Source::Registered);
    if options.ignores_samples && !infers_spec && !matches!(test.source, Source::Spec) {
        let why = "`--ignore-samples` is for a search by a spec; give `--spec`";
        return Err(RunError::Refused(why.to_owned()));
    }
    flags::check(builder.project, config, contest.as_ref(), &mut test, options)?;
    warn_of_idle_debug(config, &test.setup, console);
    if !test.checks_answers() {
        console.tell(Label::Note, "there is no reference, so only a crash or a limit is a failure");
    }
    if let Some(package) = package.filter(|_| infers_spec) {
        samples::infer_spec(&mut test, package, console, &options.style.layout)?;
    }
    if let Some(package) = package
        && matches!(test.source, Source::Spec | Source::Guess(_))
        && !options.ignores_samples
    {
        samples::use_samples(&mut test, package)?;
        if !has_own_rules {
            test.use_limits_of(package);
        }
    }
    conclude(console, test, given, options)
}

/// Whether the problem has a generator or a spec.
fn has_inputs(problem: &ProblemConfig) -> Result<bool, RunError> {
    if problem.inputs.generator.is_some() || problem.inputs.spec.is_some() {
        return Ok(true);
    } else if problem.registration.solver.is_none() {
        return Ok(false);
    }
    let drawn = Worker::default().generate(&problem.name, &Recipe::Random { seed: 0, size: 1 })?;
    Ok(!matches!(drawn, Reply::NotOffered))
}

struct Silence;

impl Sink for Silence {
    fn event(&mut self, _: &Event) -> Result<(), RunError> {
        Ok(())
    }
}

fn find_tests<'a>(
    builder: &Builder,
    sink: &mut dyn Sink,
    options: &StressOptions,
    solution: &'a [CommandLine],
) -> Result<Assignments<'a>, RunError> {
    let wanted = WantedTests { place: options.tests, problem: options.problem };
    let found = search_tests(builder.project, options.tests);
    let assigned =
        found.and_then(|found| assign_tests(builder.project, sink, wanted, found, solution));
    assigned.map_err(|error| match error {
        RunError::Refused(_) if options.tests.is_none() => RunError::Refused(format!(
            "{error}\nwith no generator, `stress` needs tests to infer a spec from, or a spec such as\n  --spec 'n=1..10; list(n, 1..100)'"
        )),
        error => error,
    })
}

fn conclude(
    console: &mut Console,
    mut test: StressTest,
    given: Option<String>,
    options: &StressOptions,
) -> Result<Outcome, RunError> {
    match search_and_shrink(&mut test, given, console) {
        Ok(Conclusion::Found(find)) => save::save_and_show(console, &find, &test, options),
        Ok(Conclusion::NoFailure(record)) => {
            let is_guess = matches!(test.source, Source::Guess(_));
            if let Some(why) = record.shortfall(is_guess).filter(|_| interruption().is_none()) {
                return Err(RunError::Refused(why));
            }
            console.show(&report::no_failure(&record, &test, &options.style.layout))?;
            Ok(Outcome::Success)
        }
        Err(error) => {
            if !matches!(test.source, Source::Given) {
                console.tell(Label::Note, &format!("the seed was {}", test.seed));
            }
            Err(RunError::Unusable(error.to_string()))
        }
    }
}

fn search_and_shrink(
    test: &mut StressTest,
    given: Option<String>,
    console: &mut Console,
) -> Result<Conclusion, StressError> {
    let constant_input_error = trial_draws::check(test, given.as_deref(), console)?;
    let sample_error = match samples::run(test)? {
        SampleResult::Passed => None,
        SampleResult::Failed(find) => return Ok(Conclusion::Found(find)),
        SampleResult::BothWrong(error) => Some(error),
    };
    let mut pool = Pool::new(test);
    let runs = if constant_input_error.is_some() { Some(1) } else { test.runs };
    let mut conclusion = match given {
        Some(input) => search::try_given(test, input)?,
        None => search(test, runs, &mut pool, console)?,
    };
    let Conclusion::Found(find) = &mut conclusion else {
        return constant_input_error.or(sample_error).map_or(Ok(conclusion), Err);
    };
    if let Some(tolerance) = find.best().missing_tolerance() {
        // One input may need less than the next, and most statements allow this much.
        let bound = tolerance.absolute.max(1e-6);
        find.remarks.push(format!(
            "Only the decimals differ. Give the statement's tolerance, such as `--tolerance {bound:e}`."
        ));
    } else if interruption().is_none() {
        shrink::shrink(find, test, &mut pool, console);
    }
    if test.setup.judging.interactor().is_some() {
        find.best_mut().record_dialogue();
    }
    Ok(conclusion)
}

//! Builds what judging on a package needs.

use std::sync::Arc;

use super::complete::complete;
use super::jury_points::learn_jury_points;
use super::options::{JudgeOptions, check_judging_flags};
use super::problem::{ContestProblem, build_all};
use super::time_limit::settle_time_limit;
use super::{Session, confinement, tell_some};
use crate::contest::package::{Package, PointsRule, Severity, Test, UnstatedLimits};
use crate::exec::Worker;
use crate::model::{Expectation, Settings};
use crate::project::{Builder, Helper, HelperRules, Judging};
use crate::run::{Label, RunError, Sink};
use crate::text::{counted, quoted};
use crate::toolchain::Sources;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SolutionCount {
    One,
    Several,
}

/// Builds the problem's own programs, makes any tests that the package only describes, and names
/// whatever of it is not used.
pub(crate) fn prepare(
    builder: &Builder,
    sink: &mut dyn Sink,
    mut package: Package,
) -> Result<ContestProblem, RunError> {
    tell_some(sink, Label::Warning, &package.findings.of(&Severity::FAULTS));
    tell_some(sink, Label::Warning, &package.findings.of(&[Severity::Note]));
    if package.scoring.rule == (PointsRule::ByGroups { lower_is_better: true }) {
        sink.tell(Label::Note, &format!("on {package}, a lower score is better"));
    }
    // A contest package says all that there is to say, whatever `casebook.toml` has under its name.
    let mut config = if package.is_from_contest() {
        builder.project.unnamed_problem()
    } else {
        builder.project.problem_or_new(&package.name)
    };
    if package.limits.unstated == UnstatedLimits::OnJudgesSite {
        let Settings { time_limit, memory_limit, .. } =
            builder.project.problem_or_new(&package.name).settings;
        config.settings = Settings { time_limit, memory_limit, ..config.settings };
    }
    if package.judging.contest_files.names().next().is_none() {
        config.check_contest_files().map_err(RunError::Refused)?;
    }
    let mut helpers = builder.helpers(&mut Worker::default(), &config)?;
    if let Some(protocol) = package.judging.assumed_protocol {
        for checker in helpers.checkers.iter_mut().filter(|it| it.has_assumed_protocol) {
            *checker = Helper::new(checker.program.clone(), protocol);
        }
    }
    let mut refusals = package.findings.of(&[Severity::Refusal]);
    if helpers.checkers.is_empty()
        && helpers.interactor.is_none()
        && !config.registration.has_checker
    {
        refusals.extend(package.findings.of(&[Severity::NeedsChecker]));
    }
    if !refusals.is_empty() {
        let why = format!("{package} cannot be judged as it asks:\n  {}", refusals.join("\n  "));
        return Err(RunError::Unusable(why));
    }
    // A checker or an interactor that the user gives takes the place of the package's.
    let checkers = if helpers.checkers.is_empty() { &package.judging.checkers[..] } else { &[] };
    let interactor =
        if helpers.interactor.is_none() { package.judging.interactor.as_ref() } else { None };
    let wanted: Vec<&Sources> =
        package.scoring.grader.iter().chain(interactor).chain(checkers).collect();
    let sandbox = confinement::for_package(builder.project, &package);
    let built: Result<Vec<_>, _> =
        build_all(builder, &package, &sandbox, wanted).into_iter().collect();
    let mut built = built?.into_iter();
    let grader = if package.scoring.grader.is_some() { built.next() } else { None };
    let mut own = built.map(|program| Helper::new(program, package.judging.protocol));
    if interactor.is_some() {
        helpers.interactor = own.next();
    }
    for helper in own {
        let files = package.judging.checker_files.clone().unwrap_or(helper.files);
        helpers.checkers.push(Helper { files, ..helper });
    }
    let passes = package.judging.passes.unwrap_or(helpers.rules.passes);
    helpers.rules = HelperRules { passes, limits: package.limits.of_helpers() };
    let judging = Judging::new(&config, helpers);
    check_judging_flags(&config, &judging)?;
    // These arguments are only for the package's own checker.
    if checkers.is_empty() {
        package.tests.iter_mut().for_each(|test| test.change_details(|it| it.checker_args.clear()));
    }
    let project_root = builder.project.root.clone();
    let mut problem = ContestProblem { package, config, project_root, judging, grader, sandbox };
    complete(&mut problem, builder)?;
    learn_jury_points(&mut problem, builder.jobs)?;
    if problem.accepts_anything()? {
        return Err(RunError::Unusable(format!(
            "the checker of {} accepts an empty output and a garbled one on every test, so it would pass any program; mend it, or give `--checker` with the `--checker-protocol` that it follows",
            quoted(&problem.package.name)
        )));
    }
    Ok(problem)
}

/// The problem with its time limit settled, and the indices of the tests that the filters leave.
pub(super) fn prepare_for_judging(
    Session { builder, runner, report: sink }: &mut Session,
    mut package: Package,
    options: &JudgeOptions,
    count: SolutionCount,
) -> Result<(ContestProblem, Vec<usize>), RunError> {
    package.findings.refuse_missing_tests();
    let mut problem = prepare(builder, *sink, package)?;
    if !runner.options().for_blessing && problem.judging.interactor().is_none() {
        leave_unanswered_unjudged(&mut problem.package, options, count, *sink)?;
    }
    let tests = wanted_tests(&problem, &options.filters)?;
    if count == SolutionCount::Several && tests.len() < problem.package.tests.len() {
        let (wanted, all) = (tests.len(), counted(problem.package.tests.len(), "test"));
        let why = format!("`--filter` leaves {wanted} of {all}, so these points are no marks");
        sink.tell(Label::Note, &why);
    }
    settle_time_limit(builder, *sink, &mut problem)?;
    Ok((problem, tests))
}

/// A contestant's folder often has an input that is only for trying things by hand. It is run to
/// show one solution's output, and left out for several, unless it lies under `--tests`.
fn leave_unanswered_unjudged(
    package: &mut Package,
    options: &JudgeOptions,
    count: SolutionCount,
    sink: &mut dyn Sink,
) -> Result<(), RunError> {
    let is_loose = !package.is_from_contest();
    let is_unanswered = |test: &mut Test| {
        is_loose && !test.has_answer() && test.case.as_ref().is_ok_and(|it| it.pair().is_some())
    };
    if count == SolutionCount::Several {
        let why =
            |test: Test| format!("{} has no answer file, so it cannot be judged", test.name());
        let warnings: Vec<String> = package.tests.extract_if(.., is_unanswered).map(why).collect();
        if options.tests.is_some() && !warnings.is_empty() {
            let advice = "`--bless` writes answers from a solution that you trust";
            return Err(RunError::Refused(format!("{}; {advice}", warnings.join("\n"))));
        }
        tell_some(sink, Label::Warning, &warnings);
    }
    for test in &mut package.tests {
        if is_unanswered(test)
            && let Ok(case) = &mut test.case
        {
            Arc::make_mut(case).expectation = Expectation::None;
        }
    }
    Ok(())
}

fn wanted_tests(problem: &ContestProblem, filters: &[String]) -> Result<Vec<usize>, RunError> {
    let tests = &problem.package.tests;
    let mut wanted: Vec<usize> = (0..tests.len()).collect();
    wanted.retain(|&at| filters.is_empty() || filters.iter().any(|it| tests[at].matches(it)));
    if wanted.is_empty() {
        let why = format!("no case was run: {} has no test to judge", problem.package);
        return Err(RunError::Refused(why));
    }
    Ok(wanted)
}

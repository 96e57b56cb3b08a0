//! Checks that packages' inputs are valid and that their solutions meet their labels.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::margins::{close_calls, describe_margin, slowest_run};
use super::marking::{Marking, Timing};
use super::prepare::prepare;
use super::problem::{ContestProblem, Submission, TRIAL_LIMIT};
use super::tally::mark;
use super::time_limit::{
    DerivedLimit, NO_ACCEPTED_RUN, no_time_limit, slowest_lower_bound, try_lower_bounds,
};
use super::validation::{SpecCheck, Validators, check_by_spec};
use super::{Session, tell_some};
use crate::contest::package::{Found, Package, Search, Severity, Side, Solutions};
use crate::contest::results::{SolutionResult, TimeLimitFinding, Validation};
use crate::exec::Cancel;
use crate::files::name_of;
use crate::model::{Settings, SpecSource, Verdict};
use crate::project::Project;
use crate::run::{Label, Outcome, RunError, Sink};
use crate::scenario::CONFIG_FILE;
use crate::sys::interruption;
use crate::text::{counted, quoted, show_time};

pub(crate) fn verify(
    session: &mut Session,
    paths: &[PathBuf],
    load_spec: impl Fn(&SpecSource) -> Result<SpecCheck, RunError>,
) -> Result<Outcome, RunError> {
    for path in paths {
        let mut found = find_problems(session, path)?;
        for package in found.packages.drain(..).take_while(|_| interruption().is_none()) {
            let spec =
                spec_of(session.builder.project, &package).as_ref().map(&load_spec).transpose()?;
            let outcome = match &spec {
                Some(spec) if !package.is_from_contest() => verify_inputs(session, &package, spec),
                spec => verify_package(session, package, spec.as_ref()),
            };
            match outcome {
                // One broken package should not hide what is wrong with the others.
                Err(error @ (RunError::Unusable(_) | RunError::Exec(_)))
                    if interruption().is_none() =>
                {
                    session.report.tell(Label::Error, &error.to_string());
                    session.report.totals.unusable_packages += 1;
                }
                outcome => outcome?,
            }
        }
    }
    let of_cases = session.runner.finish(session.report)?;
    let totals = &session.report.totals;
    Ok(
        if of_cases == Outcome::Untrusted
            || totals.solutions.invalid + totals.unusable_packages + totals.defects > 0
            || (totals.solutions.total() == 0 && !totals.has_only_checked_inputs())
        {
            Outcome::Untrusted
        } else if totals.missed_labels + totals.invalid_inputs + totals.misjudged > 0
            || totals.lacks_accepted
        {
            Outcome::Failed
        } else {
            Outcome::Success
        },
    )
}

fn spec_of(project: &Project, package: &Package) -> Option<SpecSource> {
    project.problem_or_new(&package.name).inputs.spec
}

/// The contest packages, and the other tests whose problem has a spec.
fn find_problems(session: &mut Session, path: &Path) -> Result<Found, RunError> {
    let project = session.builder.project;
    let has_flag = project.flags.inputs.spec.is_some();
    let has_specs = has_flag || project.problems().any(|it| it.inputs.spec.is_some());
    let scenarios = if has_specs { Some(&project.shared_folders[..]) } else { None };
    let sandbox = project.sandbox_for_strangers();
    let mut found = Search { scenarios, sandbox: sandbox.as_ref() }.find(path)?;
    tell_some(session.report, Label::Warning, &found.warnings);
    tell_some(session.report, Label::Error, &found.lost_tests);
    session.report.totals.defects += found.lost_tests.len();
    let lacks_spec = |it: &mut Package| !it.is_from_contest() && spec_of(project, it).is_none();
    let left_out = Vec::from_iter(found.packages.extract_if(.., lacks_spec));
    for package in left_out.iter().filter(|_| has_specs) {
        let (name, count) = (quoted(&package.name), counted(package.tests.len(), "test"));
        session
            .report
            .tell(Label::Note, &format!("{name} has no spec, so it is left out, with {count}"));
    }
    let place = name_of(path);
    let why = if found.packages.is_empty() {
        format!("found no contest package in {place}, and no tests that have a spec")
    } else if has_flag && found.packages.len() > 1 {
        let count = found.packages.len();
        format!("`--spec` is for one problem, but {place} has {count}; give the folder of one")
    } else if project.flags.settings != Settings::default()
        && !found.packages.iter().any(Package::is_from_contest)
    {
        format!("{place} has no solution to run, so leave out `--time-limit` and `--memory-limit`")
    } else {
        return Ok(found);
    };
    Err(RunError::Refused(why))
}

fn verify_inputs(
    session: &mut Session,
    package: &Package,
    spec: &SpecCheck,
) -> Result<(), RunError> {
    session.report.begin_package(&package.name)?;
    let mut broken = 0;
    for test in &package.tests {
        if let Err(errors) = &test.case {
            errors
                .iter()
                .for_each(|it| session.report.tell(Label::Error, &format!("{}:{it}", test.file)));
            broken += 1;
        }
    }
    let validation = check_by_spec(package, spec, session.builder.jobs)?;
    let left_out = package.tests.len() - broken - validation.tests;
    if left_out > 0 {
        let why = "a case that is skipped or expects a failure is not checked";
        session
            .report
            .tell(Label::Note, &format!("{why}, which leaves out {}", counted(left_out, "test")));
    }
    let totals = &mut session.report.totals;
    totals.defects += broken;
    totals.valid_loose_inputs += validation.tests - validation.invalid.len();
    session.report.inputs(&validation)
}

fn verify_package(
    session: &mut Session,
    mut package: Package,
    spec: Option<&SpecCheck>,
) -> Result<(), RunError> {
    session.report.begin_package(&package.location.shown_as)?;
    for why in package.findings.take(Severity::Unlabelled) {
        session.report.tell(Label::Warning, &why);
    }
    let defects = Severity::FAULTS.map(|it| package.findings.take(it)).concat();
    let Solutions { labelled, may_lack_accepted, .. } = &package.solutions;
    let needs_accepted = !labelled.is_empty() && !may_lack_accepted;
    if needs_accepted && !labelled.iter().any(|solution| solution.is_accepted) {
        session.report.tell(Label::Error, &format!("{package} has no accepted solution"));
        session.report.totals.lacks_accepted = true;
    }
    tell_some(session.report, Label::Error, &defects);
    session.report.totals.defects += defects.len();
    let problem = prepare(session.builder, session.report, package)?;
    let package = &problem.package;
    if package.tests.is_empty() || package.solutions.labelled.is_empty() {
        let why = "has no tests or no labelled solutions, so nothing can be verified";
        return Err(RunError::Unusable(format!("{package} {why}")));
    }
    let validation = Validators::build(session.builder, session.report, &problem)?.check_all(
        &problem,
        spec,
        session.builder.jobs,
    )?;
    session.report.inputs(&validation)?;

    let submissions =
        problem.submit_labelled(package.solutions.labelled.iter().collect(), session.builder)?;
    // Those that must never be too slow can be judged before the limit is known.
    let needs_no_limit =
        |it: &Submission| it.bounds(Side::Lower).any(|bound| bound.cases.is_none());
    let (mut quick, mut others): (Vec<_>, Vec<_>) =
        submissions.into_iter().partition(needs_no_limit);
    let stated = problem.time_limit();
    let mut results = mark_within(session, &problem, &mut quick, stated.unwrap_or(TRIAL_LIMIT))?;
    let mut slowest = slowest_lower_bound(package, &quick, &results);
    if stated.is_none() {
        slowest = slowest.max(try_lower_bounds(session.builder, &problem, &mut others)?);
    }
    let (limit, described) = match (stated, slowest) {
        (Some(limit), _) => (limit, show_time(limit)),
        (None, Some(slowest)) => {
            let derived = DerivedLimit::new(slowest, package.limits.time_rule);
            (derived.limit, derived.to_string())
        }
        (None, None) if quick.is_empty() && others.iter().all(Submission::has_own_time_limit) => {
            (TRIAL_LIMIT, "the one that each solution's test.yml states".to_owned())
        }
        (None, None) => return Err(no_time_limit(package, NO_ACCEPTED_RUN)),
    };
    let other_results = mark_within(session, &problem, &mut others, limit)?;
    let mut too_slow = Vec::new();
    for (result, submission) in other_results.iter().zip(&others) {
        let times =
            submission.bounds(Side::Upper).filter_map(|it| slowest_run(package, it, result));
        too_slow.extend(times.filter(|&time| time > limit));
    }
    let stopped_at = limit.mul_f64(package.limits.time_rule.margin);
    session.report.time_limit(&TimeLimitFinding {
        package: package.to_string(),
        is_stated: stated.is_some(),
        limit: described,
        margin: describe_margin(slowest, too_slow.into_iter().min(), stopped_at),
    })?;
    results.extend(other_results);
    let folder = package.show(&package.file(package.solutions.folder)) + "/";
    session.report.problem(&results, &folder)?;
    check_all_has_run(package, &validation, &results)
}

/// Each program that could not be run has had a warning, which says what it needs.
fn check_all_has_run(
    package: &Package,
    validation: &Validation,
    results: &[SolutionResult],
) -> Result<(), RunError> {
    let solutions = results.iter().filter(|result| result.verdict == Verdict::Skipped).count();
    let validators = package.validation.validators.len() - validation.validators;
    let programs = counted(solutions + validators, "program");
    let why = if solutions + validators > 0 {
        format!(
            "{programs} could not be run; install what the warnings name, or add a `[language.NAME]` to {CONFIG_FILE}"
        )
    } else if validation.self_tests_left_out > 0 {
        "an interactor cannot be tried on the outputs that test it; remove those".to_owned()
    } else {
        return Ok(());
    };
    Err(RunError::Unusable(format!("{package} is verified only in part, as {why}")))
}

fn mark_within(
    session: &mut Session,
    problem: &ContestProblem,
    submissions: &mut [Submission],
    limit: Duration,
) -> Result<Vec<SolutionResult>, RunError> {
    let is_given = problem.config.flag_settings.time_limit.is_some();
    for submission in submissions.iter_mut().filter(|it| is_given || !it.has_own_time_limit()) {
        // A solution that should be too slow gets longer, to show by how much it is.
        let is_too_slow = submission.bounds(Side::Upper).next().is_some();
        let margin = if is_too_slow { problem.package.limits.time_rule.margin } else { 1.0 };
        submission.set_time_limit(limit.mul_f64(margin));
    }
    let tests = (0..problem.package.tests.len()).collect();
    let plan = Marking::new(problem, submissions, tests, Timing::HeldTo(limit));
    let results = mark(&plan, &mut session.runner, Some(session.report))?;
    Cancel::default().check()?;
    for (submission, result) in submissions.iter().zip(&results).filter(|(_, it)| it.miss.is_none())
    {
        for call in
            submission.labelled.iter().flat_map(|it| close_calls(problem, it, result, limit))
        {
            session.report.tell(Label::Warning, &format!("{}: {}", result.name, call.text));
        }
    }
    Ok(results)
}

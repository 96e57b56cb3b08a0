//! `casebook verify`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::flags::{LimitFlags, ReportFlags, one_of};
use super::judge::prepare;
use super::{Context, Error, Status};
use crate::contest::{
    ContestProblem, DerivedLimit, Marking, SolutionResult, Submission, TRIAL_LIMIT, Validators,
    check_label,
};
use crate::exec::Cancel;
use crate::files::name_of;
use crate::model::{LimitExceeded, Limits, Verdict};
use crate::package::{Kind, Label, LabelledSolution, Package, Search};
use crate::project::{Builder, Overrides, Project};
use crate::report::{
    Format, Reporter, Rerun, Style, invalid_input_json, paint, solution_failures, solution_json,
    solution_table,
};
use crate::run::{self, Flow, RunEvent, RunOptions, Summary};
use crate::sys::interruption;
use crate::text::{counted, rounded, show_time, visible, visible_lines};

#[derive(clap::Args)]
#[command(
    after_help = "A package holds code: its validators, generators and solutions run with your rights."
)]
pub(super) struct Args {
    /// Kattis or Polygon packages, zip files of them, or folders that hold them
    #[arg(value_name = "PACKAGE", default_value = ".")]
    packages: Vec<PathBuf>,
    /// The form of the report
    #[arg(long, default_value = "human", ignore_case = true, value_parser = one_of([("human", Format::Human), ("json", Format::Json)]))]
    pub format: Format,
    #[command(flatten)]
    limits: LimitFlags,
}

struct Verifier<'a> {
    context: &'a Context<'a>,
    project: &'a Project,
    builder: Builder,
    style: &'a Style,
    reporter: Reporter<'a>,
    /// The totals of all cases, for the JSON report.
    summary: Summary,
    results: Vec<SolutionResult>,
    invalid_inputs: usize,
    unusable_packages: usize,
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Status, Error> {
    let started = Instant::now();
    let project =
        &context.project(Overrides { settings: args.limits.settings(), ..Overrides::default() })?;
    let style = &ReportFlags::default().style(context, Rerun::default());
    let (builder, reporter) =
        (context.builder(project, args.limits.jobs(), false), Reporter::new(style, None));
    let mut verifier = Verifier {
        context,
        project,
        builder,
        style,
        reporter,
        summary: Summary::default(),
        results: Vec::new(),
        invalid_inputs: 0,
        unusable_packages: 0,
    };
    for path in &args.packages {
        let mut found = Search { scenarios: None }.find(path)?;
        found.packages.retain(|package| matches!(package.kind, Kind::Kattis | Kind::Polygon));
        if found.packages.is_empty() {
            return Err(Error::Usage(format!(
                "found no Kattis or Polygon package in {}",
                name_of(path)
            )));
        }
        for package in
            std::mem::take(&mut found.packages).into_iter().take_while(|_| interruption().is_none())
        {
            match verifier.verify(package) {
                // One broken package should not hide what is wrong with the others.
                Err(error @ Error::Contest(_)) if interruption().is_none() => {
                    verifier.reporter.tell("error", &error.to_string());
                    verifier.unusable_packages += 1;
                }
                outcome => outcome?,
            }
        }
    }
    (verifier.summary.elapsed, verifier.summary.is_interrupted) =
        (started.elapsed(), interruption().is_some());
    verifier.finish()
}

impl Verifier<'_> {
    fn say(&mut self, text: &str) {
        if self.style.format == Format::Human {
            self.reporter.write(text);
        }
    }

    fn verify(&mut self, package: Package) -> Result<(), Error> {
        let layout = self.style.layout;
        self.say(&format!("{}\n", paint(layout.palette.strong, visible(&package.shown_as))));
        self.reporter.flush()?;
        for unlabelled in &package.unlabelled {
            self.reporter.tell("warning", unlabelled);
        }
        let mut problem = prepare(package, self.project, &self.builder, self.context)?;
        if problem.package.tests.is_empty() || problem.package.solutions.is_empty() {
            let why = format!(
                "{} has no tests or no labelled solutions, so nothing can be verified",
                problem.package.shown_as
            );
            return Err(crate::contest::ContestError::Unusable(why).into());
        }
        self.validate(&problem)?;

        let labelled = problem.package.solutions.clone();
        let submissions = problem.submit_labelled(labelled.iter().collect(), &self.builder)?;
        let (accepted, others): (Vec<_>, Vec<_>) =
            labelled.iter().zip(submissions).partition(|(it, _)| it.is_accepted);
        let stated = problem.time_limit();
        let (mut results, slowest) =
            self.judge(&problem, accepted, stated.unwrap_or(TRIAL_LIMIT))?;
        let derived = slowest.map(|slowest| DerivedLimit::new(slowest, problem.package.time_rule));
        let (limit, described) = match (stated, derived) {
            (Some(limit), _) => (limit, show_time(limit)),
            (_, Some(derived)) => (derived.limit, derived.to_string()),
            _ => (
                Limits::HELPER.time,
                "10 s, as none is stated and no accepted solution passed a case".to_owned(),
            ),
        };
        if stated.is_none() && self.style.format == Format::Json {
            self.reporter.tell(
                "note",
                &format!("the time limit of {} is {described}", problem.package.shown_as),
            );
        }
        problem.set_time_limit(limit);
        let too_slow: Vec<bool> = others.iter().map(|(it, _)| it.label.is_too_slow()).collect();
        let (other_results, _) = self.judge(&problem, others, limit)?;
        let fastest = other_results
            .iter()
            .zip(too_slow)
            .filter(|(it, is_too_slow)| *is_too_slow && it.verdict == Verdict::TimeLimit)
            .map(|(it, _)| it.slowest);
        // One that only waits uses little time, and says nothing of the margin.
        let margin = describe_margin(
            slowest,
            fastest.filter(|&time| time > limit).min(),
            limit.mul_f64(problem.package.time_rule.margin),
        );
        results.extend(other_results);

        self.say(&layout.labelled("time limit", &described));
        margin.iter().for_each(|margin| self.say(&layout.labelled("margin", margin)));
        let prefix =
            problem.package.show(&problem.package.path.join(
                if problem.package.kind == Kind::Kattis { "submissions" } else { "solutions" },
            )) + "/";
        for section in [
            solution_table(&results, &prefix, &layout),
            solution_failures(&results, &prefix, &layout),
        ] {
            self.say(&if section.is_empty() { section } else { format!("\n{section}") });
        }
        self.say("\n");
        self.results.extend(results);
        Ok(self.reporter.flush()?)
    }

    fn validate(&mut self, problem: &ContestProblem) -> Result<(), Error> {
        let (package, layout) = (&problem.package, self.style.layout);
        let validators = Validators::build(problem, &self.builder)?;
        validators.skipped.iter().for_each(|why| self.reporter.tell("warning", why));
        let invalid = validators.check_all(package, self.builder.jobs)?;
        let state = match (validators.built.len(), invalid.len()) {
            (0, 0) => paint(layout.palette.notice, "not validated, as no validator can be run"),
            (count, 0) => format!("all valid, by {}", counted(count, "validator")),
            (_, count) => paint(layout.palette.bad, format_args!("{count} invalid")),
        };
        self.say(
            &layout
                .labelled("inputs", &format!("{}, {state}", counted(package.tests.len(), "test"))),
        );
        for (number, input) in invalid.iter().enumerate() {
            if self.style.format == Format::Json {
                self.reporter.write(&invalid_input_json(input, &package.name));
            }
            // The first few tell what is wrong, and the rest only where.
            let message = if number < 3 {
                &input.message
            } else {
                input.message.lines().next().unwrap_or_default()
            };
            let text = visible_lines(format!("{}: {message}", input.test).as_bytes());
            text.lines().for_each(|line| self.say(&layout.labelled("", line)));
        }
        self.invalid_inputs += invalid.len();
        Ok(self.reporter.flush()?)
    }

    /// Judges solutions against their labels. It also gives the longest time of a case that passed.
    fn judge(
        &mut self,
        problem: &ContestProblem,
        solutions: Vec<(&LabelledSolution, Submission)>,
        limit: Duration,
    ) -> Result<(Vec<SolutionResult>, Option<Duration>), Error> {
        // A solution that should be too slow gets longer, to show by how much it is.
        let limit_for = |it: &LabelledSolution| {
            limit.mul_f64(if it.label.is_too_slow() {
                problem.package.time_rule.margin
            } else {
                1.0
            })
        };
        let (labels, submissions): (Vec<_>, Vec<_>) = solutions
            .into_iter()
            .map(|(it, submission)| (it, submission.with_time_limit(limit_for(it))))
            .unzip();
        let (marking, mut current, mut results, mut slowest) =
            (Marking::new(problem, &submissions, None), None, Vec::new(), None);
        run::run(&marking, &RunOptions::default(), self.builder.jobs, &mut |event| {
            let mut result = match event {
                RunEvent::Case(result) => marking.without_needless(result),
                RunEvent::Progress { done, total } => {
                    return Ok(self.reporter.progress(done, total).map(|()| Flow::Continue)?);
                }
                RunEvent::Warning(_) => return Ok(Flow::Continue),
            };
            if result.usage.time > limit
                && (result.verdict == Verdict::Pass || result.verdict.is_solutions_failure())
            {
                result.credit = None;
                result =
                    result.with(Verdict::TimeLimit, LimitExceeded::CpuTime { limit }.to_string());
            }
            slowest = slowest.max((result.verdict == Verdict::Pass).then_some(result.usage.time));
            let solution = marking.solution_of(&result);
            let LabelledSolution { label, label_name, .. } = labels[solution];
            self.summary.count(&result);
            self.reporter.solution = Some(submissions[solution].name.clone());
            self.reporter.record(&result);
            if let Some(mut done) =
                marking.record(&mut current, &result, !matches!(label, Label::Rules(_)))
            {
                let met = if done.verdict == Verdict::Skipped {
                    Ok(())
                } else {
                    check_label(label, &done, &problem.package)
                };
                done.label = Some((label_name.clone(), met));
                self.reporter.write(&if self.style.format == Format::Json {
                    solution_json(&done)
                } else {
                    String::new()
                });
                results.push(done);
            }
            Ok(Flow::Continue)
        })?;
        Cancel::default().check()?;
        Ok((results, slowest))
    }

    fn finish(mut self) -> Result<Status, Error> {
        let skipped =
            self.results.iter().filter(|result| result.verdict == Verdict::Skipped).count();
        let missed =
            self.results.iter().filter(|result| matches!(result.label, Some((_, Err(_))))).count();
        let met = self.results.len() - skipped - missed;
        let others = [
            (skipped, "skipped"),
            (self.invalid_inputs, "with an invalid input"),
            (self.unusable_packages, "not verified"),
        ];
        let noun = |what: &str, count| {
            if what == "skipped" {
                format!("{count}")
            } else {
                counted(count, if what == "not verified" { "package" } else { "test" })
            }
        };
        let others: String = others
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!(", {} {what}", noun(what, *count)))
            .collect();
        self.say(&format!("{} as labelled, {missed} not{others}\n", counted(met, "solution")));
        if self.style.format == Format::Json {
            self.reporter.finish(&self.summary)?;
        }
        self.reporter.flush()?;
        let has_fault = self.summary.has_faults()
            || self.results.iter().any(|result| result.verdict == Verdict::CheckerError);
        Ok(match () {
            () if has_fault || self.unusable_packages > 0 || met + missed == 0 => Status::Untrusted,
            () if missed + self.invalid_inputs > 0 => Status::Failed,
            () => Status::Success,
        })
    }
}

/// `stopped_at` is the limit that the too-slow solutions were run under.
fn describe_margin(
    slowest_accepted: Option<Duration>,
    fastest_too_slow: Option<Duration>,
    stopped_at: Duration,
) -> Option<String> {
    let (accepted, too_slow) = (slowest_accepted?, fastest_too_slow?);
    let (over, too_slow) =
        if too_slow > stopped_at { ("over ", stopped_at) } else { ("", too_slow) };
    let ratio = rounded(too_slow.div_duration_f64(accepted.max(Duration::from_micros(100))), 1);
    Some(format!(
        "the slowest accepted solution takes {}, and the fastest too-slow one {over}{}: {over}{ratio} times as long",
        show_time(accepted),
        show_time(too_slow)
    ))
}

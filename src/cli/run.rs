//! `casebook run`.

use std::path::{Path, PathBuf};

use super::flags::{self, Judging};
use super::{Context, Error, Status};
use crate::exec::{ExecError, finish_on_signal};
use crate::files;
use crate::report::{Format, Junit, Reporter, Rerun, Style, Verbosity};
use crate::runner::{self, Bless, Options, Plan, Selection, Shard, Summary, Survey};
use crate::scenario::{ScenarioFile, discover};
use crate::setup::Setups;
use crate::text::{did_you_mean, folded, quoted, shell_word};

pub(super) const DEFAULT_FOLDER: &str = "scenarios";

#[derive(clap::Args)]
pub(super) struct Args {
    /// Scenario files, folders of them, or cases as FILE::NAME
    #[arg(value_name = "PATH", default_value = DEFAULT_FOLDER)]
    pub paths: Vec<PathBuf>,
    /// Stop at the first failure
    #[arg(long)]
    fail_fast: bool,
    /// Check and list the cases, but run nothing
    #[arg(long, conflicts_with_all = ["bless", "junit", "score"])]
    dry_run: bool,
    /// Write outputs into the scenarios. Bare, it is `all` for a solver and `missing` for a program
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "bare", ignore_case = true)]
    bless: Option<Bless>,
    /// Run again whenever a scenario, or a file named in a command, changes
    #[arg(short, long)]
    pub watch: bool,

    /// Only cases whose name contains this text
    #[arg(long, value_name = "TEXT", help_heading = "Selection")]
    filter: Vec<String>,
    /// Only cases of this problem
    #[arg(long, value_name = "NAME", help_heading = "Selection")]
    problem: Vec<String>,
    /// Only cases with this tag
    #[arg(long, value_name = "TAG", help_heading = "Selection")]
    tag: Vec<String>,
    /// Only the K-th of N parts of the suite
    #[arg(long, value_name = "K/N", help_heading = "Selection")]
    shard: Option<Shard>,

    /// The form of the report
    #[arg(long, default_value = "human", ignore_case = true, help_heading = "Report")]
    pub format: Format,
    /// Also write a JUnit XML report
    #[arg(long, value_name = "FILE", value_parser = report_file, help_heading = "Report")]
    junit: Option<PathBuf>,
    /// One line for each failure, and the totals
    #[arg(short, long, conflicts_with = "verbose", help_heading = "Report")]
    quiet: bool,
    /// Also a line for each case that did not fail
    #[arg(short, long, help_heading = "Report")]
    verbose: bool,
    /// Show every difference, however long
    #[arg(long, help_heading = "Report")]
    full_diff: bool,
    /// Total the marks for each problem
    #[arg(long, help_heading = "Report")]
    score: bool,

    #[command(flatten)]
    judging: Judging,
}

/// `run --junit a.toml`, with the report's name forgotten, must not cost a scenario.
fn report_file(text: &str) -> Result<PathBuf, &'static str> {
    let path = Some(PathBuf::from(text)).filter(|path| !files::has_extension(path, &["toml"]));
    path.ok_or("this is the file to write the XML to, so it cannot end in .toml")
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Status, Error> {
    finish_on_signal().map_err(ExecError::Worker)?;
    let suite =
        Suite::find(args, context).and_then(|mut suite| suite.build(args, context).map(|()| suite));
    conclude(suite, args, context)
}

/// The scenarios of a run, and how their problems are set up.
pub(super) struct Suite {
    files: Vec<ScenarioFile>,
    selection: Selection,
    pub setups: Setups,
    pub survey: Survey,
}

impl Suite {
    pub fn find(args: &Args, context: &Context) -> Result<Self, Error> {
        let mut setups = Setups::load(context.registry, args.judging.overrides())?;
        let found = discover(&args.paths)?;
        for path in &found.misnamed {
            context.tell(
                "warning",
                format_args!(
                    "{} is not run, as its name does not end in `.toml`",
                    quoted(path.as_os_str().as_encoded_bytes())
                ),
            );
        }
        let fold = |names: &[String]| names.iter().map(|name| folded(name)).collect();
        let selection = Selection {
            filters: args.filter.clone(),
            problems: fold(&args.problem),
            tags: fold(&args.tag),
            shard: args.shard,
        };
        // A mistyped name among several would otherwise drop its cases in silence.
        args.problem.iter().try_for_each(|problem| setups.check(problem)).map_err(Error::Usage)?;

        let flags = setups.flags().clone();
        let has_commands = flags.program.is_some()
            || flags.contest_io
            || setups.iter().any(|setup| setup.build.is_some());
        let needs_survey = has_commands || args.bless.is_some() || args.watch;
        let survey = if needs_survey {
            Survey::of(&found.files, &setups, &selection)
        } else {
            Survey::default()
        };
        if survey.problems.len() > 1 && flags.program.is_some() {
            let names: Vec<String> = survey.problems.iter().take(10).map(quoted).collect();
            let names = names.join(", ");
            return Err(Error::Usage(format!(
                "a program solves one problem, but these cases are of {names}; choose one with `--problem`"
            )));
        }
        let programs = survey
            .problems
            .iter()
            .filter(|problem| setups.admit(problem).program.is_some())
            .count();
        if flags.contest_io && programs == 0 && !survey.problems.is_empty() {
            return Err(Error::Usage(flags::CONTEST_IO_NEEDS_PROGRAM.to_owned()));
        }
        Ok(Self { files: found.files, selection, setups, survey })
    }

    pub fn build(&mut self, args: &Args, context: &Context) -> Result<(), Error> {
        let mut problems = self.survey.problems_in_shard.iter().filter(|_| !args.dry_run);
        problems.try_for_each(|problem| flags::build(self.setups.admit(problem), context))
    }

    fn run(&self, args: &Args, reporter: &mut Reporter) -> Result<Summary, Error> {
        let Args { fail_fast, dry_run, full_diff, bless, .. } = *args;
        let options = Options { jobs: args.judging.jobs(), fail_fast, dry_run, full_diff, bless };
        let Self { files, selection, setups, survey } = self;
        let plan = Plan { files, setups, selection, survey, options };
        let summary = runner::run(&plan, &mut |event| reporter.take(event))?;
        reporter.finish(&summary)?;
        Ok(summary)
    }

    /// A run that checked nothing must not look like a success.
    fn why_nothing_ran(&self, args: &Args, summary: &Summary) -> Option<String> {
        let ran = if args.dry_run { summary.total() } else { summary.ran() + summary.invalid };
        if ran > 0 || summary.has_other_shards || summary.interrupted.is_some() {
            None
        } else if self.files.is_empty() {
            let paths: Vec<_> = args.paths.iter().map(|path| path.to_string_lossy()).collect();
            Some(format!(
                "no case was run: found no scenario file (*.toml) in {}",
                paths.join(", ")
            ))
        } else if summary.skipped > 0 {
            Some("no case was run: every selected case is skipped".to_owned())
        } else {
            let survey = Survey::of(&self.files, &self.setups, &Selection::default());
            let absent =
                |kind: &str, wanted: &[String], present: &std::collections::BTreeSet<String>| {
                    let name = wanted.iter().find(|name| !present.contains(*name))?;
                    Some(format!(
                        "none has the {kind} {}; {}",
                        quoted(name),
                        did_you_mean(name, present.iter().map(String::as_str))
                    ))
                };
            let reason = absent("problem", &self.selection.problems, &survey.problems)
                .or_else(|| absent("tag", &self.selection.tags, &survey.tags));
            Some(format!(
                "no case was run: {}",
                reason.as_deref().unwrap_or("none matches the selection")
            ))
        }
    }
}

/// Runs the suite, if there is one. Either way any JUnit file is rewritten, as a stale one would lie.
pub(super) fn conclude(
    suite: Result<Suite, Error>,
    args: &Args,
    context: &Context,
) -> Result<Status, Error> {
    let style = style(args, context);
    let mut reporter = Reporter::new(&style, args.junit.as_ref().map(|_| Junit::default()));
    let mut summary = Summary::default();
    let outcome = suite.and_then(|suite| {
        summary = suite.run(args, &mut reporter)?;
        suite.why_nothing_ran(args, &summary).map_or(Ok(()), |why| Err(Error::Usage(why)))
    });
    if let (Some(path), Some(mut junit)) = (&args.junit, reporter.junit.take()) {
        match &outcome {
            Err(error) => junit.run_error(&error.to_string()),
            Ok(()) if summary.interrupted.is_some() => junit.run_error("the run was interrupted"),
            Ok(()) => {}
        }
        write_junit(path, &junit.finish(&summary))?;
    }
    outcome.map(|()| match summary {
        _ if summary.invalid + summary.checker_errors > 0 => Status::Untrusted,
        _ if summary.failed > 0 => Status::Failed,
        _ => Status::Success,
    })
}

fn write_junit(path: &Path, xml: &str) -> Result<(), Error> {
    std::fs::create_dir_all(files::folder_of(path))
        .and_then(|()| files::replace(path, xml.as_bytes()))
        .map_err(Error::writing(path))
}

fn style(args: &Args, context: &Context) -> Style {
    let verbosity = match (args.quiet, args.verbose) {
        (true, _) => Verbosity::Quiet,
        (_, true) => Verbosity::Verbose,
        _ => Verbosity::Normal,
    };
    let rerun = Rerun {
        before: format!("{} run", shell_word(&context.name)),
        after: args.judging.repeated(),
    };
    Style {
        format: args.format,
        colour: context.colour,
        verbosity,
        dry_run: args.dry_run,
        score: args.score,
        rerun,
    }
}

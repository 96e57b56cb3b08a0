//! `casebook judge`.

use std::path::PathBuf;

use super::contest_flags::ContestFlags;
use super::context::Context;
use super::flags::{JudgingFlags, ReportFlags, flag, one_of};
use crate::bless::{BlessMode, Blesser};
use crate::contest::report::{ContestReport, Feedback, Listed, MarksFormat, Secrets};
use crate::contest::{JudgeOptions, Session, find_solutions, judge};
use crate::exec::shell_word;
use crate::files::name_of;
use crate::project::own_executable::own_command;
use crate::report::Rerun;
use crate::report::formats::Format;
use crate::run::watch::Watched;
use crate::run::{Outcome, RunError, RunOptions, Runner, Sink};

const FORMATS: [(&str, MarksFormat); 4] = [
    ("human", MarksFormat::Usual(Format::Human)),
    ("json", MarksFormat::Usual(Format::Json)),
    ("csv", MarksFormat::Csv),
    ("github", MarksFormat::Usual(Format::Github)),
];

#[derive(clap::Args)]
pub(super) struct Args {
    /// Source files, folders of them, executables or commands. Or a class's submissions, as a zip or a folder
    #[arg(value_name = "SOLUTION", required = true)]
    solutions: Vec<String>,
    /// A folder of tests, a contest package, a Companion or cph file, or a zip of any [default: the current folder]
    #[arg(long, value_name = "PATH")]
    tests: Option<PathBuf>,
    /// Of several problems there, the one to judge
    #[arg(long, value_name = "NAME")]
    problem: Option<String>,
    /// Only tests whose name contains this text
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Write the answer files that are missing, from the one solution given
    #[arg(long)]
    bless: bool,
    /// Judge again whenever a test or a source file changes
    #[arg(short, long)]
    watch: bool,
    /// Take each entry of the one folder or zip file as a student's, whatever it looks like
    #[arg(long, conflicts_with = "bless", help_heading = "A class")]
    class: bool,
    /// Fill the marks into a copy of Moodle's grading worksheet or of Canvas's gradebook export
    #[arg(long, value_name = "FILE", conflicts_with_all = ["bless", "filter", "debug"], help_heading = "A class")]
    gradebook: Option<PathBuf>,
    // clap drops a requirement for a flag that conflicts with another, so the conflicts are repeated.
    /// Of several assignments in Canvas's gradebook, the one whose name has this text
    #[arg(long, value_name = "TEXT", requires = "gradebook", conflicts_with_all = ["bless", "filter", "debug"], help_heading = "A class")]
    column: Option<String>,
    /// Settle the marks that are withheld, by the lines that the report has printed for them
    #[arg(long, value_name = "FILE", conflicts_with = "bless", help_heading = "A class")]
    decisions: Option<PathBuf>,
    /// Write a file for each student into this folder or zip file, with the data of samples only
    #[arg(long, value_name = "PATH", conflicts_with = "bless", help_heading = "A class")]
    feedback: Option<PathBuf>,
    /// Let those files show the data of secret tests too
    #[arg(long, requires = "feedback", conflicts_with = "bless", help_heading = "A class")]
    show_secret: bool,
    /// The form of the report
    #[arg(long, default_value = "human", ignore_case = true, help_heading = "Report", value_parser = one_of(FORMATS))]
    pub format: MarksFormat,
    #[command(flatten)]
    contest: ContestFlags,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    judging: JudgingFlags,
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Outcome, RunError> {
    let solutions = args.solutions.iter().map(|text| find_solutions(text));
    let options = JudgeOptions {
        solutions: solutions.collect::<Result<Vec<_>, _>>()?.concat(),
        tests: args.tests.clone(),
        problem: args.problem.clone(),
        filters: args.filter.clone(),
        is_class: args.class,
        feedback: args.feedback.clone(),
        decisions: args.decisions.clone(),
        gradebook: args.gradebook.clone(),
        column: args.column.clone(),
    };
    let has_several = options.solutions.len() > 1;
    if args.bless && has_several {
        let why = "`--bless` takes its answers from one solution, so give only that";
        return Err(RunError::Refused(why.to_owned()));
    }
    let repeated = Vec::from_iter(args.solutions.iter().map(shell_word)).join(" ")
        + &flag("tests", args.tests.as_deref().map(name_of))
        + &flag("problem", args.problem.as_ref())
        + &args.contest.repeated()
        + &args.judging.repeated(None);
    let round = |watched: &mut Watched| {
        let before = format!("{} judge {repeated} --filter", own_command());
        let mut style = args.report.style(context, Rerun { before, after: String::new() });
        style.layout.shows_marks = true;
        let run_options = args.report.run_options(&style);
        let listed = if has_several { Listed::Solutions } else { Listed::Cases };
        let junit = args.report.junit.as_deref();
        let mut report = ContestReport::new(context.notifier, args.format, style, junit, listed)?;
        let secrets = if args.show_secret { Secrets::Shown } else { Secrets::Kept };
        report.feedback = args.feedback.as_deref().map(|folder| Feedback::new(folder, secrets));
        let overrides = args.contest.added_to(args.judging.overrides(None));
        let outcome = context.project(overrides).and_then(|project| {
            let jobs = args.judging.limits.jobs();
            let builder = &context.builder(&project, jobs, args.report.build_output());
            let blesser =
                args.bless.then(|| Box::new(Blesser::new(&project, BlessMode::Missing)) as _);
            let run_options = RunOptions { records_dialogue: report.shows_cases(), ..run_options };
            let runner = Runner::new(jobs, run_options, blesser);
            judge(&mut Session { builder, runner, report: &mut report }, &options, watched)
        });
        report.end(outcome)
    };
    context.repeat_if(args.watch, || options.test_files(), round)
}

//! What a stress test has found, and its report.

use std::time::Duration;

use crate::report::formats::Style;
use crate::report::{Layout, failure_text, paint};
use crate::run::CaseResult;
use crate::text::{counted, show_time, visible, visible_lines};

/// A stress test on which the solution has never failed.
pub(super) struct SearchTotals {
    /// `None` if the one input was given.
    pub seed: Option<u64>,
    pub tried: usize,
    /// If not, only a crash or a limit would have been a failure.
    pub checks_answers: bool,
    /// What was left out and how far the search has reached, in sentences.
    pub remarks: Vec<String>,
    pub growth: Option<Growth>,
    pub elapsed: Duration,
}

/// How a solution's time has grown with the size of its input.
#[derive(Clone)]
pub(super) struct Growth {
    /// What the sizes count.
    pub measure: &'static str,
    /// From the smallest size to the largest.
    pub runs: Vec<SlowestRun>,
    /// The power of the size that the time follows, if the times are long enough to tell.
    pub exponent: Option<f64>,
}

/// The slowest of the runs on inputs of about one size.
#[derive(Clone, Copy)]
pub(super) struct SlowestRun {
    pub size: u128,
    pub time: Duration,
    /// It was stopped at the limit, so it would have taken longer.
    pub was_stopped: bool,
}

/// The smallest input on which a stress test has seen the solution fail.
pub(super) struct FoundFailure {
    pub result: CaseResult,
    /// How it was found and how far it can be trusted, in sentences.
    pub remarks: Vec<String>,
    pub growth: Option<Growth>,
    /// Where the generator's own input is, if the shrunk one is unchecked.
    pub original_file: Option<String>,
    pub kept: Kept,
    /// The command that repeats the search, if running the scenario cannot repeat the verdict.
    pub repeat_search: Option<String>,
}

/// What has become of a find's scenario.
pub(super) enum Kept {
    WhereAsked(String),
    InCache(String),
    Nowhere { scenario: String },
}

pub(super) fn spec(text: &str, tests: usize, layout: &Layout) -> String {
    let heading =
        format!("Inferred from {}, to correct and give to `--spec`:", counted(tests, "test"));
    let lines: String = text.lines().map(|line| format!("  {}\n", visible(line))).collect();
    format!("{}\n{lines}\n", layout.fit(&heading, 2))
}

pub(super) fn no_failure(totals: &SearchTotals, layout: &Layout) -> String {
    let verdict = if totals.checks_answers { "No failure" } else { "No crash and no limit" };
    let (tried, time) = (counted(totals.tried, "input"), show_time(totals.elapsed));
    let rest =
        totals.seed.map_or("on this input, so there is nothing to shrink".to_owned(), |seed| {
            format!("on {tried} in {time}, with seed {seed}")
        });
    let mut text = totals.growth.as_ref().map(|it| growth(it, layout)).unwrap_or_default();
    text += &format!("{} {rest}\n", paint(layout.palette.good, verdict));
    text.extend(totals.remarks.iter().map(|remark| layout.fit(remark, 2)));
    text
}

fn growth(Growth { measure, runs, exponent }: &Growth, layout: &Layout) -> String {
    let width = runs.iter().map(|run| run.size.to_string().len()).fold(measure.len(), usize::max);
    let mut text = paint(layout.palette.faint, format_args!("  {measure:>width$}  slowest")) + "\n";
    for run in runs {
        let remark = if run.was_stopped { ", and stopped" } else { "" };
        text += &format!("  {:>width$}  {:>7}{remark}\n", run.size, show_time(run.time));
    }
    if let Some(exponent) = exponent {
        let how = if runs.iter().any(|it| it.was_stopped) { "at least" } else { "about" };
        text += &format!("\nThe time grows {how} as the {measure} to the power of {exponent:.1}\n");
    }
    text + "\n"
}

pub(super) fn failure(found: &FoundFailure, Style { layout, rerun, .. }: &Style) -> String {
    let command = match (&found.repeat_search, &found.kept) {
        (None, Kept::WhereAsked(file) | Kept::InCache(file)) => Some(rerun.of(file)),
        (command, _) => command.clone(),
    };
    let mut text = failure_text(&found.result, command.as_deref(), layout);
    text.extend(found.growth.iter().map(|it| growth(it, layout)));
    text.extend(found.remarks.iter().map(|remark| layout.fit(remark, 2)));
    if let Some(file) = &found.original_file {
        text += &format!("The input that it was shrunk from is in {}\n", visible(file));
    }
    text + &match &found.kept {
        Kept::WhereAsked(file) => format!("Saved as {}\n", visible(file)),
        Kept::InCache(file) => {
            format!("Kept as {}\n`--save DIR` puts it among your scenarios\n", visible(file))
        }
        Kept::Nowhere { scenario } => {
            let scenario = visible_lines(scenario.as_bytes());
            format!("It could not be saved, so here it is as a scenario:\n{scenario}")
        }
    }
}

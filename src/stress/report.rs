//! What a stress test has found, and its report.

use std::time::Duration;

use super::find::{Counterexample, Find};
use super::growth::Growth;
use super::setup::{StressOptions, StressTest};
use crate::compare::Detail;
use crate::model::Verdict;
use crate::report::formats::Style;
use crate::report::{Layout, failure_text, paint};
use crate::run::{CaseId, CaseOutcome, CaseResult, Judged};
use crate::sys::interruption;
use crate::text::{Excerpt, counted, show_time, visible, visible_lines};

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

/// `original_file` holds the generator's own input, if the shrunk one is unchecked.
pub(super) fn failure(
    find: &Find,
    test: &StressTest,
    options: &StressOptions,
    kept: &Kept,
    original_file: Option<String>,
) -> String {
    let Style { layout, rerun, .. } = &options.style;
    let name = match kept {
        _ if !find.is_checked(test) => format!("{} (unchecked input)", test.setup.problem),
        Kept::WhereAsked(file) => file.clone(),
        _ => test.setup.problem.to_string(),
    };
    // The search is repeated where running the scenario cannot repeat the verdict.
    let command = match kept {
        Kept::WhereAsked(file) | Kept::InCache(file) if test.can_be_run => rerun.of(file),
        _ => options.repeat_search.clone(),
    };
    let mut text =
        failure_text(&result(&name, find.best(), options.detail), Some(&command), layout);
    text.extend(find.growth.iter().map(|times| growth(times, layout)));
    text.extend(remarks(find, test).iter().map(|remark| layout.fit(remark, 2)));
    if let Some(file) = original_file {
        text += &format!("The input that it was shrunk from is in {}\n", visible(&file));
    }
    text + &match kept {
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

fn result(name: &str, found: &Counterexample, detail: Detail) -> CaseResult {
    let mut judged = Judged::new(&found.case, &found.evaluation, detail);
    let input = &found.input.text;
    if let Some(evidence) = &mut judged.evidence
        && (detail.full_diff || (input.len() <= 4096 && input.lines().count() <= 60))
    {
        evidence.input = Some(Excerpt::whole(input.as_bytes()));
    }
    // The time and the memory of so small an input tell nothing, unless they are the failure.
    if matches!(judged.verdict, Verdict::WrongAnswer | Verdict::Crash) {
        judged.is_program = false;
        judged.usage.memory = None;
    }
    CaseResult {
        id: CaseId::new(name, None, None),
        place: None,
        outcome: CaseOutcome::Judged(judged.into()),
    }
}

/// How the input was found and how far it can be trusted, in sentences.
fn remarks(find: &Find, test: &StressTest) -> Vec<String> {
    let (first, items) = (find.first_items, find.best().input.items);
    let size = if items < first {
        format!("shrunk from {first} items to {items}")
    } else {
        counted(items, "item")
    };
    let caveat = if interruption().is_some() {
        "; interrupted, so there may be a smaller one"
    } else if find.was_cut_short {
        "; shrinking reached its limit, so there may be a smaller one"
    } else {
        ""
    };
    let origin = match find.run {
        Some(run) => format!("Found on run {run} with seed {}", test.seed),
        None => "It fails on the input that was given".to_owned(),
    };
    let mut remarks = vec![format!("{origin}, {size}{caveat}")];
    remarks.extend(find.remarks.iter().cloned());
    if find.unchecked.is_some() {
        remarks.push("That input is unchecked, and may break the problem's rules; `--spec` or `--validator` would check it.".to_owned());
    } else if !find.is_checked(test) {
        remarks.push("The spec is a guess, so check that input against the statement.".to_owned());
    }
    remarks
}

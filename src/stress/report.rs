//! The report of a stress test.

use crate::contest::results::{FoundFailure, Growth, Kept, SearchTotals};
use crate::report::formats::Style;
use crate::report::{Layout, failure_text, paint};
use crate::text::{counted, show_time, visible, visible_lines};

pub(crate) fn spec(text: &str, tests: usize, layout: &Layout) -> String {
    let heading =
        format!("Inferred from {}, to correct and give to `--spec`:", counted(tests, "test"));
    let lines: String = text.lines().map(|line| format!("  {}\n", visible(line))).collect();
    format!("{}\n{lines}\n", layout.fit(&heading, 2))
}

pub(crate) fn no_failure(totals: &SearchTotals, layout: &Layout) -> String {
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

pub(crate) fn failure(found: &FoundFailure, Style { layout, rerun, .. }: &Style) -> String {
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

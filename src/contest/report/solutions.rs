//! The readable report of whole solutions and packages.

use std::collections::BTreeSet;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::scores::show_points;
use crate::contest::results::{InvalidInput, SolutionResult, Totals, Validation};
use crate::contest::score::GroupScore;
use crate::model::Verdict;
use crate::report::formats::show_counts;
use crate::report::{Layout, Palette, paint, short_message};
use crate::run::{Counts, Summary};
use crate::text::{counted, rounded, show_time, visible, visible_lines};

pub(super) fn short_name(group: &GroupScore) -> &str {
    group.name.strip_prefix("secret/").unwrap_or(&group.name)
}

/// How many cases passed, and how many ran.
pub(super) fn passed_cases(result: &SolutionResult) -> (usize, usize) {
    let run = result.outcomes.iter().filter(|outcome| outcome.has_run());
    (run.clone().filter(|outcome| outcome.verdict == Verdict::Pass).count(), run.count())
}

fn name_within(folder: &str, result: &SolutionResult) -> String {
    visible(result.name.strip_prefix(folder).unwrap_or(&result.name)).into_owned()
}

/// The solutions must all be of one problem.
pub(super) fn table(results: &[SolutionResult], folder: &str, layout: &Layout) -> String {
    let Some(first) = results.first() else { return String::new() };
    let mut titles = vec!["solution", "verdict", "points"];
    titles.extend(first.score.listed_groups().into_iter().map(short_name));
    titles.extend([if first.label.is_some() { "label" } else { "passed" }, "slowest"]);
    let mut rows = vec![Vec::from_iter(
        titles.iter().map(|it| (visible(it).into_owned(), layout.palette.faint)),
    )];
    rows.extend(results.iter().map(|result| row(result, folder, &layout.palette)));
    aligned(rows, 2, layout)
}

/// The first `word_columns` are aligned on the left, and the others, which hold numbers, on the right.
pub(super) fn aligned(
    rows: Vec<Vec<(String, Style)>>,
    word_columns: usize,
    layout: &Layout,
) -> String {
    let mut widths = vec![0; rows.first().map_or(0, Vec::len)];
    for row in &rows {
        widths.iter_mut().zip(row).for_each(|(width, (text, _))| *width = text.width().max(*width));
    }
    let mut table = String::new();
    for row in rows {
        let mut cells = Vec::new();
        for ((text, style), width) in row.into_iter().zip(&widths) {
            let gap = " ".repeat(width - text.width());
            let text = if text.is_empty() { text } else { paint(style, text) };
            cells.push(if cells.len() < word_columns { text + &gap } else { gap + &text });
        }
        table += &layout.fit(cells.join("  ").trim_end(), 4);
    }
    table
}

fn row(result: &SolutionResult, folder: &str, palette: &Palette) -> Vec<(String, Style)> {
    let plain = Style::new();
    let is_skipped = result.verdict == Verdict::Skipped;
    let has_run = (result.has_mark() || result.is_unranked && !is_skipped)
        && result.verdict != Verdict::CompileError;
    let if_run = |text: String| if has_run { text } else { "-".to_owned() };
    let verdict_style = match result.verdict {
        Verdict::Pass => palette.good,
        _ if result.label.is_some() => plain,
        Verdict::Skipped => palette.notice,
        _ => palette.bad,
    };
    let mut row = vec![
        (name_within(folder, result), plain),
        (result.verdict.name().to_owned(), verdict_style),
        (
            if result.has_mark() { show_points(&result.score) } else { "-".to_owned() },
            palette.strong,
        ),
    ];
    for group in result.score.listed_groups() {
        let style = if group.verdict == Verdict::Pass { palette.good } else { palette.faint };
        row.push((if_run(rounded(group.points, 2).to_string()), style));
    }
    let (passed, run) = passed_cases(result);
    row.push(match (&result.label, &result.miss) {
        (None, _) => (if_run(format!("{passed}/{run}")), plain),
        _ if is_skipped => ("-".to_owned(), plain),
        (_, None) => ("met".to_owned(), palette.good),
        (_, Some(_)) => ("MISSED".to_owned(), palette.bad),
    });
    row.push((if_run(show_time(result.slowest)), plain));
    row
}

/// A line for each solution that needs explaining: its first failure, or how it missed its label.
pub(super) fn failures(results: &[SolutionResult], folder: &str, layout: &Layout) -> String {
    let mut text = String::new();
    let mut checker_errors = BTreeSet::new();
    for result in results {
        // The table shows which other solutions have met the same error.
        if let (Verdict::CheckerError, Some((_, message))) = (result.verdict, &result.first_failure)
            && !checker_errors.insert(message)
        {
            continue;
        }
        let mut reasons = Vec::new();
        match (&result.label, &result.miss) {
            (Some(label), Some(miss)) => {
                reasons.push(format!("is labelled {}, but {}", visible(label), visible(miss)));
            }
            (Some(_), None) => continue,
            (None, _) => {}
        }
        // A compiler's errors have been shown already.
        if let Some((case, message)) = &result.first_failure
            && result.verdict != Verdict::CompileError
        {
            reasons.push(format!("{}: {}", visible(case), short_message(message)));
        }
        if !reasons.is_empty() {
            let name = paint(layout.palette.strong, name_within(folder, result));
            text += &layout.fit(&format!("  {name}  {}", reasons.join("; ")), 6);
        }
    }
    text
}

pub(super) fn inputs(validation: &Validation, layout: &Layout) -> String {
    let state = match (validation.validators, validation.invalid.len()) {
        (0, 0) if validation.has_spec => "all valid, by the spec".to_owned(),
        (count, 0) if validation.has_spec => {
            format!("all valid, by the spec and {}", counted(count, "validator"))
        }
        (0, 0) => paint(layout.palette.notice, "not validated, as no validator can be run"),
        (count, 0) => format!("all valid, by {}", counted(count, "validator")),
        (_, count) => paint(layout.palette.bad, format_args!("{count} invalid")),
    };
    let mut text =
        layout.labelled("inputs", &format!("{}, {state}", counted(validation.tests, "test")));
    text += &listed(&validation.invalid, layout);
    if validation.self_tests > 0 {
        let state = match validation.misjudged.len() {
            0 => "all judged as they should be".to_owned(),
            count => paint(layout.palette.bad, format_args!("{count} misjudged")),
        };
        let count = counted(validation.self_tests, "test");
        text += &layout.labelled("validators", &format!("{count} of their own, {state}"));
        text += &listed(&validation.misjudged, layout);
    }
    text
}

fn listed(inputs: &[InvalidInput], layout: &Layout) -> String {
    let mut text = String::new();
    for (number, input) in inputs.iter().enumerate() {
        // The first few tell what is wrong, and the rest only where.
        let most_lines = if number < 3 { usize::MAX } else { 1 };
        let message = visible_lines(format!("{}: {}", input.test, input.message).as_bytes());
        text.extend(message.lines().take(most_lines).map(|line| layout.labelled("", line)));
    }
    text
}

/// The last line of `judge` for several solutions.
pub(super) fn totals_of_solutions(totals: &Totals, summary: &Summary) -> String {
    let solutions = totals.solutions;
    let mut parts = show_counts(Counts { invalid: 0, ..solutions }, &Palette::default());
    parts.extend(
        (solutions.invalid > 0).then(|| format!("{} could not be judged", solutions.invalid)),
    );
    let remark = if summary.is_complete() { "" } else { "; the run was stopped before the rest" };
    format!("{}: {}{remark}\n", counted(solutions.total(), "solution"), parts.join(", "))
}

/// The last line of `verify`.
pub(super) fn totals_of_labels(totals: &Totals) -> String {
    let (skipped, missed) = (totals.solutions.skipped, totals.missed_labels);
    let met = counted(totals.solutions.total() - skipped - missed, "solution");
    let mut line = if totals.has_only_checked_inputs() {
        format!("{} with a valid input", counted(totals.valid_loose_inputs, "test"))
    } else {
        format!("{met} as labelled, {missed} not")
    };
    if skipped > 0 {
        line += &format!(", {skipped} skipped");
    }
    if totals.invalid_inputs > 0 {
        line += &format!(", {} with an invalid input", counted(totals.invalid_inputs, "test"));
    }
    if totals.lacks_accepted {
        line += ", no accepted solution";
    }
    if totals.misjudged > 0 {
        line += &format!(", {} that a validator misjudges", counted(totals.misjudged, "test"));
    }
    if totals.defects > 0 {
        line += &format!(", {} in the package", counted(totals.defects, "error"));
    }
    if totals.unusable_packages > 0 {
        line += &format!(", {} not verified", counted(totals.unusable_packages, "package"));
    }
    line + "\n"
}

//! Whole solutions: as a table, as CSV, and as JSON.

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::failure::short_message;
use super::json::{self, Points};
use super::totals::show_points;
use super::{Layout, paint};
use crate::contest::{InvalidInput, SolutionResult};
use crate::model::Verdict;
use crate::run::GroupScore;
use crate::text::{rounded, show_time, visible};

#[derive(Serialize)]
#[serde(tag = "type", rename = "solution")]
struct SolutionLine<'a> {
    name: &'a str,
    problem: &'a str,
    verdict: &'static str,
    #[serde(flatten)]
    points: Points<'a>,
    seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<&'a str>,
    /// The inner `None` is for a solution that was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    as_labelled: Option<Option<bool>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "invalid-input")]
struct InvalidInputLine<'a> {
    name: &'a str,
    problem: &'a str,
    message: &'a str,
}

pub(crate) fn solution_json(result: &SolutionResult) -> String {
    json::line(&SolutionLine {
        name: &result.name,
        problem: &result.problem,
        verdict: result.verdict.name(),
        points: Points::of(&result.score),
        seconds: rounded(result.slowest.as_secs_f64(), 6),
        label: result.label.as_ref().map(|(label, _)| label.as_str()),
        as_labelled: result
            .label
            .as_ref()
            .map(|(_, met)| (result.verdict != Verdict::Skipped).then_some(met.is_ok())),
        message: result.label.as_ref().and_then(|(_, met)| met.clone().err()),
    })
}

pub(crate) fn invalid_input_json(invalid: &InvalidInput, problem: &str) -> String {
    json::line(&InvalidInputLine { name: &invalid.test, problem, message: &invalid.message })
}

fn short_name(group: &GroupScore) -> &str {
    group.name.strip_prefix("secret/").unwrap_or(&group.name)
}

fn passed_cases(result: &SolutionResult) -> (usize, usize) {
    let run = result.outcomes.iter().flatten();
    (run.clone().filter(|outcome| outcome.verdict == Verdict::Pass).count(), run.count())
}

/// The solutions must all be of one problem. Their names are shown without `prefix`.
pub(crate) fn solution_table(results: &[SolutionResult], prefix: &str, layout: &Layout) -> String {
    let (palette, plain) = (&layout.palette, anstyle::Style::new());
    let Some(first) = results.first() else { return String::new() };
    let mut header = vec!["solution".to_owned(), "verdict".to_owned(), "points".to_owned()];
    header.extend(
        first
            .score
            .listed_groups()
            .into_iter()
            .map(|group| visible(short_name(group)).into_owned()),
    );
    header.extend(
        [if first.label.is_some() { "label" } else { "passed" }, "slowest"].map(String::from),
    );
    let mut rows = vec![header.into_iter().map(|title| (title, palette.faint)).collect::<Vec<_>>()];
    for result in results {
        let has_run = !matches!(result.verdict, Verdict::Skipped | Verdict::CompileError);
        let if_run = |text: String| if has_run { text } else { "-".to_owned() };
        let verdict_style = match result.verdict {
            Verdict::Pass => palette.good,
            _ if result.label.is_some() => plain,
            Verdict::Skipped => palette.notice,
            _ => palette.bad,
        };
        let name = visible(result.name.strip_prefix(prefix).unwrap_or(&result.name)).into_owned();
        let points = if result.verdict == Verdict::Skipped {
            "-".to_owned()
        } else {
            show_points(&result.score)
        };
        let mut row = vec![
            (name, plain),
            (result.verdict.name().to_owned(), verdict_style),
            (points, palette.strong),
        ];
        let group = |it: &GroupScore| {
            (
                if_run(rounded(it.points, 2).to_string()),
                if it.verdict == Verdict::Pass { palette.good } else { palette.faint },
            )
        };
        row.extend(result.score.listed_groups().into_iter().map(group));
        let (passed, run) = passed_cases(result);
        row.push(match &result.label {
            None => (if_run(format!("{passed}/{run}")), plain),
            Some(_) if result.verdict == Verdict::Skipped => ("-".to_owned(), plain),
            Some((_, Ok(()))) => ("met".to_owned(), palette.good),
            Some(_) => ("MISSED".to_owned(), palette.bad),
        });
        row.push((if_run(show_time(result.slowest)), plain));
        rows.push(row);
    }
    let widths: Vec<usize> = (0..rows[0].len())
        .map(|column| {
            rows.iter().filter_map(|row| Some(row.get(column)?.0.width())).max().unwrap_or(0)
        })
        .collect();
    let cell = |(column, ((text, style), width)): (usize, (&(String, anstyle::Style), &usize))| {
        let (text, gap) = (paint(*style, text), " ".repeat(width - text.width()));
        if column < 2 { text + &gap } else { gap + &text }
    };
    rows.iter()
        .map(|row| {
            layout.fit(
                &row.iter().zip(&widths).enumerate().map(cell).collect::<Vec<_>>().join("  "),
                4,
            )
        })
        .collect()
}

/// A line for each solution that needs explaining: its first failure, or how it missed its label.
pub(crate) fn solution_failures(
    results: &[SolutionResult],
    prefix: &str,
    layout: &Layout,
) -> String {
    let explain = |result: &SolutionResult| {
        let failure =
            result.first_failure.as_ref().filter(|_| result.verdict != Verdict::CompileError);
        let failure =
            failure.map(|(case, message)| format!("{}: {}", visible(case), short_message(message)));
        let text = match &result.label {
            None => failure?,
            Some((label, met)) => {
                let failure = failure.map(|failure| format!("; {failure}")).unwrap_or_default();
                format!(
                    "is labelled {}, but {}{failure}",
                    visible(label),
                    visible(met.as_ref().err()?)
                )
            }
        };
        let name = paint(
            layout.palette.strong,
            visible(result.name.strip_prefix(prefix).unwrap_or(&result.name)),
        );
        Some(layout.fit(&format!("  {name}  {text}"), 6))
    };
    results.iter().filter_map(explain).collect()
}

/// A header and a row for each solution. The groups of all the problems get a column each.
pub(crate) fn solution_csv(results: &[SolutionResult]) -> String {
    let mut groups: Vec<&str> = Vec::new();
    for name in results.iter().flat_map(|result| result.score.listed_groups()).map(short_name) {
        groups.extend((!groups.contains(&name)).then_some(name));
    }
    let columns =
        ["solution", "verdict", "points", "max_points", "problem", "passed", "cases", "seconds"];
    let mut lines =
        vec![columns.into_iter().chain(groups.iter().copied()).map(csv_text).collect::<Vec<_>>()];
    for result in results {
        let number = |points: f64| {
            if result.verdict == Verdict::Skipped {
                String::new()
            } else {
                rounded(points, 6).to_string()
            }
        };
        let (passed, run) = passed_cases(result);
        let mut row = vec![
            csv_text(&result.name),
            result.verdict.name().to_owned(),
            number(result.score.points),
        ];
        row.extend([
            result.score.max_points.map(number).unwrap_or_default(),
            csv_text(&result.problem),
            passed.to_string(),
            run.to_string(),
        ]);
        row.push(number(rounded(result.slowest.as_secs_f64(), 3)));
        let own = result.score.listed_groups();
        row.extend(groups.iter().map(|name| {
            own.iter()
                .find(|it| short_name(it) == *name)
                .map(|it| number(it.points))
                .unwrap_or_default()
        }));
        lines.push(row);
    }
    let text: String = lines.iter().map(|row| row.join(",") + "\n").collect();
    // Without a byte order mark, Excel reads UTF-8 as the system's own encoding.
    if text.is_ascii() { text } else { format!("{}{text}", crate::text::BOM) }
}

/// A field that a spreadsheet shows as text. An apostrophe keeps it from being read as a formula.
fn csv_text(text: &str) -> String {
    let text = visible(text);
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    if text.contains([',', '"', ';']) || text.trim() != text {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}

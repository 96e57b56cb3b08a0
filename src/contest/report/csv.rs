//! A header and a row for each solution or student, for a spreadsheet.
//!
//! The csv crate would do only the quoting. Most of the work here is keeping a name from being run
//! as a formula, or from being split where the separator is a semicolon.

use super::class::groups_of;
use super::solutions::{passed_cases, short_name};
use crate::contest::results::SolutionResult;
use crate::contest::{ClassResult, StudentResult};
use crate::text::{BOM, rounded, visible};

const COLUMNS: [&str; 8] =
    ["solution", "verdict", "points", "max_points", "problem", "passed", "cases", "seconds"];

/// The groups of all the problems get a column each.
pub(super) fn table(results: &[SolutionResult]) -> String {
    let mut groups: Vec<&str> = Vec::new();
    for name in results.iter().flat_map(|result| result.score.listed_groups()).map(short_name) {
        if !groups.contains(&name) {
            groups.push(name);
        }
    }
    let header: Vec<String> = COLUMNS.iter().chain(&groups).map(|name| field(name)).collect();
    joined(header, results.iter().map(|result| row(result, &groups)))
}

/// A row is a student's. With several problems it has their totals, and then the points of each.
pub(super) fn class_table(class: &ClassResult) -> String {
    let groups = Vec::from_iter(groups_of(class).into_iter().map(short_name));
    let problems = class.problems.iter().map(String::as_str).filter(|_| class.problems.len() > 1);
    let header =
        COLUMNS.into_iter().chain(groups.clone()).chain(problems).chain(["id", "late", "note"]);
    let rows = class.students.iter().map(|student| {
        let mut fields = match &student.results[..] {
            [only] => row(only, &groups),
            _ => totals(student, &class.problems),
        };
        let reasons = student.reasons().into_iter().map(|why| format!("withheld for {why}"));
        let notes =
            Vec::from_iter(reasons.chain([&student.notes[..], &student.to_look_at].concat()))
                .join("; ");
        fields.extend(
            [student.id.as_str(), if student.is_late { "late" } else { "" }, &notes].map(field),
        );
        fields
    });
    joined(header.map(field).collect(), rows)
}

fn totals(student: &StudentResult, problems: &[String]) -> Vec<String> {
    let (results, total) = (&student.results, student.total());
    let counts = || results.iter().map(passed_cases);
    let slowest = results.iter().map(|result| result.slowest).max().unwrap_or_default();
    let mut row = vec![
        field(&student.name),
        student.verdict_name().to_owned(),
        number(total),
        number(total.and(student.max_total())),
        field(&problems.join(" ")),
        counts().map(|(passed, _)| passed).sum::<usize>().to_string(),
        counts().map(|(_, run)| run).sum::<usize>().to_string(),
        number(total.map(|_| rounded(slowest.as_secs_f64(), 3))),
    ];
    row.extend(results.iter().map(|it| number(it.has_mark().then_some(it.score.points))));
    row
}

fn number(number: Option<f64>) -> String {
    number.map(|number| rounded(number, 6).to_string()).unwrap_or_default()
}

fn joined(header: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let text: String = [header].into_iter().chain(rows).map(|row| row.join(",") + "\n").collect();
    // Without a byte order mark, Excel reads UTF-8 as the system's own encoding.
    if text.is_ascii() { text } else { format!("{BOM}{text}") }
}

fn row(result: &SolutionResult, groups: &[&str]) -> Vec<String> {
    let number = |amount: Option<f64>| number(amount.filter(|_| result.has_mark()));
    let (passed, run) = passed_cases(result);
    let mut row = vec![
        field(&result.name),
        result.verdict_name().to_owned(),
        number(Some(result.score.points)),
        number(result.score.max_points),
        field(&result.problem),
        passed.to_string(),
        run.to_string(),
        number(Some(rounded(result.slowest.as_secs_f64(), 3))),
    ];
    let own = if result.is_decided { Vec::new() } else { result.score.listed_groups() };
    for name in groups {
        row.push(number(own.iter().find(|it| short_name(it) == *name).map(|it| it.points)));
    }
    row
}

/// A field that a spreadsheet shows as text. An apostrophe keeps it from being read as a formula.
fn field(text: &str) -> String {
    let text = visible(text);
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    if text.contains([',', '"', ';']) || text.trim() != text {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}

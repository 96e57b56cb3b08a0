//! A header and a row for each solution, for a spreadsheet.
//!
//! The csv crate would do only the quoting. Most of the work here is keeping a name from being run
//! as a formula, or from being split where the separator is a semicolon.

use super::console::{Output, Report};
use super::solutions::{passed_cases, short_name};
use crate::run::{Event, SolutionResult};
use crate::text::{BOM, rounded, visible};

const COLUMNS: [&str; 8] =
    ["solution", "verdict", "points", "max_points", "problem", "passed", "cases", "seconds"];

#[derive(Default)]
pub(crate) struct Csv(Vec<SolutionResult>);

impl Report for Csv {
    fn write(&mut self, event: &Event, out: &mut Output) {
        match event {
            Event::Solution(result) => self.0.push(SolutionResult::clone(result)),
            Event::Finished(_) => out.add(&table(&self.0)),
            _ => {}
        }
    }
}

/// The groups of all the problems get a column each.
fn table(results: &[SolutionResult]) -> String {
    let mut groups: Vec<&str> = Vec::new();
    for name in results.iter().flat_map(|result| result.score.listed_groups()).map(short_name) {
        if !groups.contains(&name) {
            groups.push(name);
        }
    }
    let header: Vec<String> = COLUMNS.iter().chain(&groups).map(|name| field(name)).collect();
    let rows = results.iter().map(|result| row(result, &groups));
    let text: String = [header].into_iter().chain(rows).map(|row| row.join(",") + "\n").collect();
    // Without a byte order mark, Excel reads UTF-8 as the system's own encoding.
    if text.is_ascii() { text } else { format!("{BOM}{text}") }
}

fn row(result: &SolutionResult, groups: &[&str]) -> Vec<String> {
    let number = |number: Option<f64>| match number {
        Some(number) if result.has_mark() => rounded(number, 6).to_string(),
        _ => String::new(),
    };
    let (passed, run) = passed_cases(result);
    let mut row = vec![
        field(&result.name),
        result.verdict.name().to_owned(),
        number(Some(result.score.points)),
        number(result.score.max_points),
        field(&result.problem),
        passed.to_string(),
        run.to_string(),
        number(Some(rounded(result.slowest.as_secs_f64(), 3))),
    ];
    let own = result.score.listed_groups();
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

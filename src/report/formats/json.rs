//! One JSON object a line. The fields are a public contract.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Serialize;
use serde_json::value::RawValue;

use super::{Console, ExtraTotals, Style};
use crate::model::Credit;
use crate::report::passing_output;
use crate::run::{CaseOutcome, CaseResult, Event, Summary};
use crate::text::{clipped, rounded};

pub(super) fn write(event: &Event, style: &Style, extra: &ExtraTotals, out: &mut Console) {
    match event {
        Event::Case { result, .. } => out.add(&case(result, style)),
        Event::Finished(totals) => out.add(&summary(totals, extra)),
        _ => {}
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "case")]
struct Case<'a> {
    name: &'a str,
    file: &'a str,
    /// This is 0 for a case that is in no scenario.
    line: usize,
    problem: Option<&'a str>,
    verdict: &'static str,
    seconds: f64,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    solution: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    memory_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    points: Option<f64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    blessed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    run_alone: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    report: Option<String>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "summary")]
struct Totals<'a> {
    passed: usize,
    failed: usize,
    skipped: usize,
    invalid: usize,
    seconds: f64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    interrupted: bool,
    #[serde(flatten)]
    extra: BTreeMap<&'a str, &'a RawValue>,
}

fn case(result: &CaseResult, style: &Style) -> String {
    const LONGEST_MESSAGE: usize = 4000;
    let message = clipped(result.message(), LONGEST_MESSAGE);
    let report = if !result.verdict().is_bad() {
        passing_output(result, &style.layout.plain())
    } else if result.is_setup_fault() {
        String::new()
    } else {
        style.plain_failure(result)
    };
    let has_score = style.layout.shows_marks || matches!(result.credit(), Some(Credit::Share(_)));
    json_line(&Case {
        name: &result.id.name,
        file: &result.file(),
        line: result.line().unwrap_or(0),
        problem: result.id.problem.as_deref(),
        verdict: result.verdict().name(),
        seconds: rounded(result.usage().time.as_secs_f64(), 6),
        message: if matches!(result.outcome, CaseOutcome::Listed) { "dry run" } else { message },
        solution: result.id.solution.as_deref(),
        memory_bytes: result.usage().memory,
        score: if has_score { result.share() } else { None },
        points: if let Some(Credit::Points(points)) = result.credit() {
            Some(points)
        } else {
            None
        },
        blessed: result.blessing().is_some_and(|blessed| !blessed.is_preview),
        run_alone: result.judged().is_some_and(|judged| judged.was_run_alone),
        report: (!report.is_empty()).then_some(report),
    })
}

fn summary(summary: &Summary, extra: &ExtraTotals) -> String {
    json_line(&Totals {
        passed: summary.counts.passed,
        failed: summary.counts.failed,
        skipped: summary.counts.skipped,
        invalid: summary.counts.invalid,
        seconds: rounded(summary.elapsed.as_secs_f64(), 6),
        interrupted: summary.is_interrupted,
        extra: extra.fields.iter().map(|(name, value)| (*name, &**value)).collect(),
    })
}

/// An object as a line of the report.
pub(crate) fn json_line(object: &impl Serialize) -> String {
    let mut out = String::new();
    // These types have no map keys or custom code that could fail.
    for c in serde_json::to_string(object).unwrap_or_default().chars() {
        // JSON allows these raw, but a terminal obeys some and line splitters split at others.
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            let _ = write!(out, "\\u{:04x}", u32::from(c));
        } else {
            out.push(c);
        }
    }
    out + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::failure::tests::invalid;

    #[test]
    fn any_text_stays_within_one_line_of_json() {
        let hidden = "\n\x1b\x7f\u{85}\u{2028}\u{202e}\u{2066}";
        let text = &format!("\"a\\{hidden}");
        let line = case(&invalid(text, None, text), &Style::default());
        assert!(!line.trim_end().contains(|c| hidden.contains(c)), "{line:?}");
        let object: serde_json::Value = serde_json::from_str(&line).unwrap();
        assert_eq!([&object["name"], &object["message"]], [text, text]);
    }
}

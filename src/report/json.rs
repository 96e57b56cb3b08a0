//! One JSON object a line. The fields are a public contract.

use std::fmt::Write;

use serde::Serialize;

use super::failure::draw_failure;
use super::{Palette, Style};
use crate::runner::{CaseResult, Marks, Summary};
use crate::text::clipped;
use crate::units::rounded;

#[derive(Serialize)]
#[serde(tag = "type", rename = "case")]
struct Case<'a> {
    name: &'a str,
    file: &'a str,
    line: usize,
    problem: Option<&'a str>,
    verdict: &'static str,
    seconds: f64,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    memory_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    blessed: bool,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    scores: Option<Vec<Score<'a>>>,
}

#[derive(Serialize)]
struct Score<'a> {
    problem: &'a str,
    marks: f64,
    cases: usize,
}

pub(super) fn case(out: &mut String, result: &CaseResult, style: &Style) {
    const LONGEST_MESSAGE: usize = 4000;
    let message = clipped(&result.message, LONGEST_MESSAGE);
    let has_report = result.verdict.is_bad() && !result.is_setup_fault;
    let case = Case {
        name: &result.name,
        file: result.file(),
        line: result.line,
        problem: result.problem.as_deref(),
        verdict: result.verdict.name(),
        seconds: rounded(result.time.as_secs_f64(), 6),
        message: if style.dry_run && message.is_empty() { "dry run" } else { message },
        memory_bytes: result.memory,
        score: result.score().filter(|_| style.score || result.partial_credit > 0.0),
        blessed: result.blessed.is_some(),
        report: has_report.then(|| {
            draw_failure(result, Some(&style.rerun.of(&result.name)), &Palette::default())
        }),
    };
    push_line(out, &case);
}

pub(super) fn summary(summary: &Summary, style: &Style) -> String {
    let scores = summary.marks.iter().map(|(problem, &Marks { earned, cases })| Score {
        problem,
        marks: earned,
        cases,
    });
    let totals = Totals {
        passed: summary.passed,
        failed: summary.failed,
        skipped: summary.skipped,
        invalid: summary.invalid,
        seconds: rounded(summary.elapsed.as_secs_f64(), 6),
        interrupted: summary.interrupted.is_some(),
        scores: style.score.then(|| scores.collect()),
    };
    let mut line = String::new();
    push_line(&mut line, &totals);
    line
}

fn push_line(out: &mut String, object: &impl Serialize) {
    // These types have no map keys or custom code that could fail.
    for c in serde_json::to_string(object).unwrap_or_default().chars() {
        // JSON allows these raw, but a terminal obeys some and line splitters split at others.
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            let _ = write!(out, "\\u{:04x}", u32::from(c));
        } else {
            out.push(c);
        }
    }
    out.push('\n');
}

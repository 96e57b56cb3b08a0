//! One JSON object a line. The fields are a public contract.

use std::fmt::Write;

use serde::Serialize;

use super::Style;
use super::console::{Output, Report};
use crate::contest::StudentResult;
use crate::contest::results::SolutionResult;
use crate::contest::score::{CaseOutcome, GroupScore};
use crate::model::{Credit, Verdict};
use crate::report::passing_output;
use crate::run::{CaseResult, Event, Label, Summary};
use crate::text::{clipped, rounded};

pub(crate) struct Json(pub Style);

impl Report for Json {
    fn write(&mut self, event: &Event, out: &mut Output) {
        match event {
            Event::Case(result) => out.add(&case(result, &self.0)),
            Event::Solution(result) => out.add(&solution(result)),
            Event::ClassJudged(class) => class.students.iter().for_each(|it| out.add(&student(it))),
            Event::InputsChecked(validation) => {
                for input in validation.invalid.iter().chain(&validation.misjudged) {
                    let (name, message) = (&input.test, &input.message);
                    out.add(&line(&InvalidInput { name, problem: &validation.problem, message }));
                }
            }
            Event::TimeLimit(it) if !it.is_stated => {
                let note = format!("the time limit of {} is {}", it.package, it.limit);
                out.notify(Label::Note, &note);
            }
            Event::Finished(totals) => out.add(&summary(totals, &self.0)),
            _ => {}
        }
    }
}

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
#[serde(tag = "type", rename = "solution")]
struct Solution<'a> {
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
    message: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    withheld: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "student")]
struct Student<'a> {
    name: &'a str,
    id: Option<&'a str>,
    late: bool,
    points: Option<f64>,
    max_points: Option<f64>,
    notes: &'a [String],
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "invalid-input")]
struct InvalidInput<'a> {
    name: &'a str,
    problem: &'a str,
    message: &'a str,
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
    #[serde(flatten)]
    points: Option<Points<'a>>,
}

#[derive(Serialize)]
struct Points<'a> {
    points: f64,
    max_points: Option<f64>,
    groups: Vec<Group<'a>>,
}

#[derive(Serialize)]
struct Group<'a> {
    name: &'a str,
    points: f64,
    max_points: Option<f64>,
    verdict: &'static str,
}

impl<'a> Points<'a> {
    fn of(score: &'a GroupScore) -> Self {
        let most = |score: &GroupScore| score.max_points.map(|points| rounded(points, 6));
        let group = |it: &'a GroupScore| Group {
            name: &it.name,
            points: rounded(it.points, 6),
            max_points: most(it),
            verdict: it.verdict.name(),
        };
        Self {
            points: rounded(score.points, 6),
            max_points: most(score),
            groups: score.listed_groups().into_iter().map(group).collect(),
        }
    }
}

fn case(result: &CaseResult, style: &Style) -> String {
    const LONGEST_MESSAGE: usize = 4000;
    let message = clipped(&result.message, LONGEST_MESSAGE);
    let report = if !result.verdict.is_bad() {
        passing_output(result, &style.layout.plain())
    } else if result.is_setup_fault {
        String::new()
    } else {
        style.plain_failure(result)
    };
    let has_score = style.layout.shows_marks || matches!(result.credit, Some(Credit::Share(_)));
    line(&Case {
        name: &result.name,
        file: result.file(),
        line: result.line,
        problem: result.problem.as_deref(),
        verdict: result.verdict.name(),
        seconds: rounded(result.usage.time.as_secs_f64(), 6),
        message: if style.dry_run && message.is_empty() { "dry run" } else { message },
        solution: result.solution.as_deref(),
        memory_bytes: result.usage.memory,
        score: if has_score { CaseOutcome::of(result).share() } else { None },
        points: if let Some(Credit::Points(points)) = result.credit { Some(points) } else { None },
        blessed: result.blessed.as_ref().is_some_and(|blessed| !blessed.is_preview),
        run_alone: result.was_run_alone,
        report: (!report.is_empty()).then_some(report),
    })
}

fn solution(result: &SolutionResult) -> String {
    let is_as_labelled = (result.verdict != Verdict::Skipped).then_some(result.miss.is_none());
    line(&Solution {
        name: &result.name,
        problem: &result.problem,
        verdict: result.verdict.name(),
        points: Points::of(&result.score),
        seconds: rounded(result.slowest.as_secs_f64(), 6),
        label: result.label.as_deref(),
        as_labelled: result.label.as_ref().map(|_| is_as_labelled),
        message: result.miss.as_deref(),
        withheld: result.withheld.as_deref(),
        file: result.file.as_deref(),
    })
}

fn student(student: &StudentResult) -> String {
    line(&Student {
        name: &student.name,
        id: Some(student.id.as_str()).filter(|id| !id.is_empty()),
        late: student.is_late,
        points: student.total().map(|points| rounded(points, 6)),
        max_points: student.max_total().map(|points| rounded(points, 6)),
        notes: &student.notes,
    })
}

fn summary(summary: &Summary, style: &Style) -> String {
    let marked = summary.command.scores.iter().filter(|score| score.marked_cases > 0);
    let scores = marked.map(|it| Score {
        problem: &it.problem,
        marks: it.marks,
        cases: it.marked_cases,
        points: it.points.as_ref().map(Points::of),
    });
    line(&Totals {
        passed: summary.counts.passed,
        failed: summary.counts.failed,
        skipped: summary.counts.skipped,
        invalid: summary.counts.invalid,
        seconds: rounded(summary.elapsed.as_secs_f64(), 6),
        interrupted: summary.is_interrupted,
        scores: style.layout.shows_marks.then(|| scores.collect()),
    })
}

fn line(object: &impl Serialize) -> String {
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

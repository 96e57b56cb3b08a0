//! The JSON objects of `judge` and `verify`, and of `run --score`. The fields are a public contract.

use std::path::Path;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::to_decide::lines_for;
use crate::contest::results::{SolutionResult, Validation};
use crate::contest::score::{GroupScore, ProblemScore};
use crate::contest::{FilledSheet, StudentResult};
use crate::files::name_of;
use crate::model::Verdict;
use crate::report::formats::json_line;
use crate::text::rounded;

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
    to_look_at: &'a [String],
    to_decide: Option<String>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "gradebook")]
struct Gradebook<'a> {
    file: String,
    marks: usize,
    max_points: f64,
    absent: &'a [String],
    not_on_sheet: &'a [String],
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

pub(super) fn solution(result: &SolutionResult) -> String {
    let is_as_labelled = (result.verdict != Verdict::Skipped).then_some(result.miss.is_none());
    json_line(&Solution {
        name: &result.name,
        problem: &result.problem,
        verdict: result.verdict_name(),
        points: Points::of(&result.score),
        seconds: rounded(result.slowest.as_secs_f64(), 6),
        label: result.label.as_deref(),
        as_labelled: result.label.as_ref().map(|_| is_as_labelled),
        message: result.miss.as_deref(),
        withheld: result.withheld.as_deref(),
        file: result.file.as_deref(),
    })
}

pub(super) fn student(student: &StudentResult) -> String {
    json_line(&Student {
        name: &student.name,
        id: Some(student.id.as_str()).filter(|id| !id.is_empty()),
        late: student.is_late,
        points: student.total().map(|points| rounded(points, 6)),
        max_points: student.max_total().map(|points| rounded(points, 6)),
        notes: &student.notes,
        to_look_at: &student.to_look_at,
        to_decide: lines_for(student),
    })
}

pub(super) fn gradebook(sheet: &FilledSheet, path: &Path) -> String {
    json_line(&Gradebook {
        file: name_of(path),
        marks: sheet.marks_filled,
        max_points: sheet.maximum,
        absent: &sheet.absent,
        not_on_sheet: &sheet.not_on_sheet,
        notes: &sheet.remarks,
    })
}

pub(super) fn invalid_inputs(validation: &Validation) -> String {
    let inputs = validation.invalid.iter().chain(&validation.misjudged);
    let problem = &validation.problem;
    inputs
        .map(|input| {
            json_line(&InvalidInput { name: &input.test, problem, message: &input.message })
        })
        .collect()
}

pub(super) fn scores(scores: &[&ProblemScore]) -> Box<RawValue> {
    let scores = Vec::from_iter(scores.iter().map(|score| Score {
        problem: &score.problem,
        marks: score.marks,
        cases: score.marked_cases,
        points: score.points.as_ref().map(Points::of),
    }));
    // These types have no map keys or custom code that could fail.
    to_raw_value(&scores).unwrap_or_default()
}

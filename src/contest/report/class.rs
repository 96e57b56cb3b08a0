//! The readable report of a class: a table of its students by its problems, and why any mark is withheld.

use std::path::Path;

use anstyle::Style;

use super::solutions::{aligned, short_name};
use super::to_decide::lines_for;
use crate::contest::results::SolutionResult;
use crate::contest::score::GroupScore;
use crate::contest::{ClassResult, FilledSheet, StudentResult};
use crate::files::name_of;
use crate::model::Verdict;
use crate::report::formats::Verbosity;
use crate::report::{Layout, Palette, paint, short_message};
use crate::text::{counted, rounded, visible};

const WITHHELD: &str = "withheld";

pub(super) fn report(class: &ClassResult, layout: &Layout, verbosity: Verbosity) -> String {
    let mut sections = vec![table(class, layout)];
    if verbosity != Verbosity::Quiet {
        sections.push(remarks(class, "notes", layout, |student| student.notes.clone()));
        sections.push(remarks(class, "to look at", layout, |student| student.to_look_at.clone()));
    }
    sections.push(remarks(class, WITHHELD, layout, StudentResult::reasons));
    if verbosity != Verbosity::Quiet {
        sections.push(lines_to_paste(class, layout));
    }
    sections.retain(|section| !section.is_empty());
    sections.join("\n") + "\n"
}

/// These lines are never wrapped, as they must stay TOML.
fn lines_to_paste(class: &ClassResult, layout: &Layout) -> String {
    let entries = Vec::from_iter(class.students.iter().filter_map(lines_for));
    if entries.is_empty() {
        return String::new();
    }
    let title = "# To settle these, keep one line for each in a file for `--decisions`.";
    format!("{}\n{}", paint(layout.palette.faint, title), entries.join("\n"))
}

/// `path` is where the sheet has been saved.
pub(super) fn lines_on_sheet(sheet: &FilledSheet, path: &Path) -> Vec<String> {
    let mut lines = Vec::new();
    if !sheet.absent.is_empty() {
        lines.push(format!("handed in nothing, and left alone: {}", sheet.absent.join("; ")));
    }
    if !sheet.not_on_sheet.is_empty() {
        lines.push(format!("not on the sheet: {}", sheet.not_on_sheet.join("; ")));
    }
    lines.extend_from_slice(&sheet.remarks);
    let marks = counted(sheet.marks_filled, "mark");
    lines.push(format!("{} has {marks}, out of {}", name_of(path), sheet.maximum));
    lines
}

pub(super) fn sheet_section(sheet: &FilledSheet, path: &Path, layout: &Layout) -> String {
    let lines = lines_on_sheet(sheet, path).into_iter();
    let text = String::from_iter(lines.map(|line| layout.fit(&format!("  {}", visible(&line)), 6)));
    format!("{}\n{text}\n", paint(layout.palette.faint, "gradebook"))
}

pub(super) fn last_line(class: &ClassResult) -> String {
    let count = |is_counted: fn(&StudentResult) -> bool| {
        class.students.iter().filter(|it| is_counted(it)).count()
    };
    let (withheld, late) = (count(|it| it.total().is_none()), count(|it| it.is_late));
    let all = class.students.len();
    let mut line = format!("{}: {} marked", counted(all, "student"), all - withheld);
    if withheld > 0 {
        line += &format!(", {withheld} with a mark withheld");
    }
    if late > 0 {
        line += &format!("; {late} late, with no penalty taken off");
    }
    line + "\n"
}

/// With one problem, its groups take the place of the problems.
pub(super) fn groups_of(class: &ClassResult) -> Vec<&GroupScore> {
    match (&class.problems[..], class.students.first()) {
        ([_], Some(first)) => first.results[0].score.listed_groups(),
        _ => Vec::new(),
    }
}

fn number(points: Option<f64>) -> String {
    points.map(|points| rounded(points, 3).to_string()).unwrap_or_default()
}

fn table(class: &ClassResult, layout: &Layout) -> String {
    let (palette, groups) = (&layout.palette, groups_of(class));
    let has_one_problem = class.problems.len() == 1;
    let (mut titles, mut maxima) = (vec!["student".to_owned()], vec!["out of".to_owned()]);
    if has_one_problem {
        titles.push("verdict".to_owned());
        titles.extend(groups.iter().map(|group| visible(short_name(group)).into_owned()));
        maxima.push(String::new());
        maxima.extend(groups.iter().map(|group| number(group.max_points)));
    } else {
        titles.extend(class.problems.iter().map(|name| visible(name).into_owned()));
        let first = class.students.iter().take(1).flat_map(|student| &student.results);
        maxima.extend(first.map(|result| number(result.score.max_points)));
    }
    titles.extend(["total".to_owned(), String::new()]);
    maxima.push(number(class.students.first().and_then(StudentResult::max_total)));
    let faint =
        |texts: Vec<String>| Vec::from_iter(texts.into_iter().map(|it| (it, palette.faint)));
    let mut rows = vec![faint(titles)];
    for student in &class.students {
        let mut row = vec![(visible(&student.name).into_owned(), Style::new())];
        match &student.results[..] {
            [only] => row.extend(cells_of_only_problem(only, groups.len(), palette)),
            results => row.extend(results.iter().map(|result| cell(result, palette))),
        }
        row.push(match student.total() {
            Some(total) => (number(Some(total)), palette.strong),
            None => (WITHHELD.to_owned(), palette.notice),
        });
        row.push((if student.is_late { "late" } else { "" }.to_owned(), palette.notice));
        rows.push(row);
    }
    rows.push(faint(maxima));
    aligned(rows, 1 + usize::from(has_one_problem), layout)
}

fn style_of(result: &SolutionResult, palette: &Palette) -> Style {
    match result.verdict {
        _ if !result.has_mark() => palette.notice,
        _ if result.is_decided => Style::new(),
        Verdict::Pass => palette.good,
        _ => palette.bad,
    }
}

fn cell(result: &SolutionResult, palette: &Palette) -> (String, Style) {
    let text = match result.verdict {
        _ if !result.has_mark() => WITHHELD.to_owned(),
        Verdict::Missing | Verdict::CompileError => result.verdict.name().to_owned(),
        _ => number(Some(result.score.points)),
    };
    (text, style_of(result, palette))
}

fn cells_of_only_problem(
    result: &SolutionResult,
    groups: usize,
    palette: &Palette,
) -> Vec<(String, Style)> {
    let own = if result.has_mark() && !result.is_decided {
        result.score.listed_groups()
    } else {
        Vec::new()
    };
    let points = (0..groups).map(|at| (number(own.get(at).map(|it| it.points)), Style::new()));
    // A program whose mark is withheld may well have run, so "skipped" would mislead.
    let is_withheld = !result.has_mark() && result.verdict == Verdict::Skipped;
    let verdict = if is_withheld { WITHHELD } else { result.verdict_name() };
    [(verdict.to_owned(), style_of(result, palette))].into_iter().chain(points).collect()
}

fn remarks(
    class: &ClassResult,
    title: &str,
    layout: &Layout,
    of_student: fn(&StudentResult) -> Vec<String>,
) -> String {
    let mut text = String::new();
    for student in &class.students {
        for remark in of_student(student) {
            let name = paint(layout.palette.strong, visible(&student.name));
            text += &layout.fit(&format!("  {name}  {}", short_message(&remark)), 6);
        }
    }
    if text.is_empty() { text } else { format!("{}\n{text}", paint(layout.palette.faint, title)) }
}

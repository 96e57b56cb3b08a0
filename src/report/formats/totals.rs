//! The totals at the end of a readable report.

use crate::contest::score::GroupScore;
use crate::report::palette::paint;
use crate::report::{Layout, Palette};
use crate::run::{Counts, Summary};
use crate::text::{counted, rounded, show_time, visible};

pub(crate) fn by_problem(summary: &Summary, layout: &Layout) -> String {
    let mut text = String::new();
    for (name, of_problem) in &summary.by_problem {
        text += &layout.labelled(&visible(name), &counts(*of_problem, &layout.palette).join(", "));
    }
    text
}

/// `30/100`, or just the points if there is no maximum.
pub(crate) fn show_points(score: &GroupScore) -> String {
    let most = score.max_points.map(|most| format!("/{}", rounded(most, 3)));
    format!("{}{}", rounded(score.points, 3), most.unwrap_or_default())
}

pub(crate) fn scores(summary: &Summary, layout: &Layout) -> String {
    let mut text = String::new();
    for score in summary.command.scores.iter().filter(|score| score.marked_cases > 0) {
        let (earned, most) = match &score.points {
            Some(points) => (points.points, points.max_points.unwrap_or(0.0)),
            None => (score.marks, score.marked_cases as f64),
        };
        let mut line = format!("{}  {}", visible(&score.problem), rounded(earned, 3));
        if most > 0.0 {
            // The share is rounded down, so that only full marks read as 100%.
            let percent = (earned * 1000.0 / most + 1e-9).floor() / 10.0;
            line += &format!("/{} ({percent}%)", rounded(most, 3));
        }
        text += &layout.labelled("score", &line);
        for group in score.points.iter().flat_map(GroupScore::listed_groups) {
            let (name, verdict) = (visible(&group.name), group.verdict.name());
            text += &layout.labelled("", &format!("  {name}  {}  {verdict}", show_points(group)));
        }
    }
    text
}

fn counts(counts: Counts, palette: &Palette) -> Vec<String> {
    let mut shown = Vec::new();
    let mut add = |count: usize, what: &str, style| {
        let style = if count > 0 { style } else { anstyle::Style::new() };
        shown.push(paint(style, format_args!("{count} {what}")));
    };
    add(counts.passed, "passed", palette.good);
    add(counts.failed, "failed", palette.bad);
    if counts.skipped > 0 {
        add(counts.skipped, "skipped", palette.notice);
    }
    if counts.invalid > 0 {
        add(counts.invalid, "invalid", palette.bad);
    }
    shown
}

/// What the last line of a report of cases gives.
pub(crate) enum CaseTotals {
    Counts,
    CountsAndTime,
    /// A dry run has listed this many.
    Listed(usize),
}

pub(crate) fn of_cases(summary: &Summary, layout: &Layout, totals: CaseTotals) -> String {
    let mut parts = counts(summary.counts, &layout.palette);
    if let CaseTotals::Listed(listed) = totals {
        let skipped = summary.counts.skipped - listed;
        parts = counts(Counts { skipped, ..summary.counts }, &layout.palette);
        parts.splice(..2, [format!("{} would run", counted(listed, "case"))]);
    }
    for (count, what) in [(summary.blessed, "blessed"), (summary.to_bless, "would be blessed")] {
        if count > 0 {
            parts.push(paint(layout.palette.notice, format_args!("{count} {what}")));
        }
    }
    let mut line = parts.join(", ");
    if let CaseTotals::CountsAndTime = totals {
        line += &format!(" in {}", show_time(summary.elapsed));
    }
    if summary.is_interrupted {
        line += "; interrupted before the rest were run";
    } else if let Some(cause) = summary.stopped_by {
        line += &format!("; {cause} stopped the run");
    } else if summary.command.has_other_shards && summary.counts.total() == 0 {
        line += "; this shard is empty";
    }
    layout.fit(&line, 2)
}

pub(crate) fn of_solutions(summary: &Summary) -> String {
    let solutions = summary.command.solutions;
    let mut parts = counts(Counts { invalid: 0, ..solutions }, &Palette::default());
    parts.extend(
        (solutions.invalid > 0).then(|| format!("{} could not be judged", solutions.invalid)),
    );
    let is_cut_short = summary.is_interrupted || summary.stopped_by.is_some();
    let remark = if is_cut_short { "; the run was stopped before the rest" } else { "" };
    format!("{}: {}{remark}\n", counted(solutions.total(), "solution"), parts.join(", "))
}

pub(crate) fn of_labels(summary: &Summary) -> String {
    let totals = &summary.command;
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

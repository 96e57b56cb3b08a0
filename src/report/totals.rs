//! The totals at the end of a readable report.

use super::palette::paint;
use super::{Layout, Palette};
use crate::run::{Counts, GroupScore, Summary};
use crate::text::{counted, rounded, show_time, visible};

pub(super) fn by_problem(summary: &Summary, layout: &Layout) -> String {
    let line = |(name, problem): (&std::sync::Arc<str>, &crate::run::ProblemSummary)| {
        layout.labelled(&visible(name), &counts(problem.counts, &layout.palette).join(", "))
    };
    summary.problems.iter().map(line).collect()
}

/// `30/100`, or just the points if there is no maximum.
pub(super) fn show_points(score: &GroupScore) -> String {
    let most = score.max_points.map(|most| format!("/{}", rounded(most, 3)));
    format!("{}{}", rounded(score.points, 3), most.unwrap_or_default())
}

pub(super) fn scores(summary: &Summary, layout: &Layout) -> String {
    let mut text = String::new();
    for (name, problem) in
        summary.problems.iter().filter(|(_, it)| layout.shows_marks && it.marked_cases > 0)
    {
        let (earned, most) = match &problem.points {
            Some(score) => (score.points, score.max_points),
            None => (problem.marks, Some(problem.marked_cases as f64)),
        };
        // The share is rounded down, so that only full marks read as 100%.
        let share = |most: f64| {
            format!("/{} ({}%)", rounded(most, 3), (earned * 1000.0 / most + 1e-9).floor() / 10.0)
        };
        let share = most.filter(|&most| most > 0.0).map(share).unwrap_or_default();
        text +=
            &layout.labelled("score", &format!("{}  {}{share}", visible(name), rounded(earned, 3)));
        for group in problem.points.iter().flat_map(GroupScore::listed_groups) {
            text += &layout.labelled(
                "",
                &format!(
                    "  {}  {}  {}",
                    visible(&group.name),
                    show_points(group),
                    group.verdict.name()
                ),
            );
        }
    }
    text
}

fn counts(counts: Counts, palette: &Palette) -> Vec<String> {
    let Counts { passed, failed, skipped, invalid } = counts;
    let all = [
        (passed, "passed", palette.good),
        (failed, "failed", palette.bad),
        (skipped, "skipped", palette.notice),
        (invalid, "invalid", palette.bad),
    ];
    let shown = all.into_iter().enumerate().filter(|(at, (count, ..))| *at < 2 || *count > 0);
    shown
        .map(|(_, (count, what, style))| {
            paint(
                if count > 0 { style } else { anstyle::Style::new() },
                format_args!("{count} {what}"),
            )
        })
        .collect()
}

/// `listed` is the number of cases that a dry run has listed.
pub(super) fn last_line(
    summary: &Summary,
    layout: &Layout,
    listed: Option<usize>,
    with_time: bool,
) -> String {
    let skipped = summary.counts.skipped - listed.unwrap_or(0);
    let mut parts = counts(Counts { skipped, ..summary.counts }, &layout.palette);
    if let Some(listed) = listed {
        parts.splice(..2, [format!("{} would run", counted(listed, "case"))]);
    }
    for (count, what) in [(summary.blessed, "blessed"), (summary.to_bless, "would be blessed")] {
        parts.extend(
            (count > 0).then(|| paint(layout.palette.notice, format_args!("{count} {what}"))),
        );
    }
    let time = if with_time && listed.is_none() {
        format!(" in {}", show_time(summary.elapsed))
    } else {
        String::new()
    };
    let remark = match summary {
        Summary { is_interrupted: true, .. } => "; interrupted before the rest were run".to_owned(),
        Summary { stopped_by: Some(cause), .. } => format!("; {cause} stopped the run"),
        Summary { has_other_shards: true, .. } if summary.counts.total() == 0 => {
            "; this shard is empty".to_owned()
        }
        _ => String::new(),
    };
    layout.fit(&format!("{}{time}{remark}", parts.join(", ")), 2)
}

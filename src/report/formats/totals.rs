//! The totals at the end of a readable report.

use crate::report::palette::paint;
use crate::report::{Layout, Palette};
use crate::run::{Counts, Summary};
use crate::text::{counted, show_time, visible};

pub(crate) fn by_problem(summary: &Summary, layout: &Layout) -> String {
    let mut text = String::new();
    for (name, of_problem) in &summary.by_problem {
        text +=
            &layout.labelled(&visible(name), &show_counts(*of_problem, &layout.palette).join(", "));
    }
    text
}

pub(crate) fn show_counts(counts: Counts, palette: &Palette) -> Vec<String> {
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
    let mut parts = show_counts(summary.counts, &layout.palette);
    if let CaseTotals::Listed(listed) = totals {
        let skipped = summary.counts.skipped - listed;
        parts = show_counts(Counts { skipped, ..summary.counts }, &layout.palette);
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
    } else if summary.has_other_shards && summary.counts.total() == 0 {
        line += "; this shard is empty";
    }
    layout.fit(&line, 2)
}

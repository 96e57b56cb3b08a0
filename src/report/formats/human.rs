//! The readable report.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{Console, ExtraTotals, Style, Verbosity};
use crate::model::Verdict;
use crate::report::failure::{
    draw_failure, draw_outputs, headline, place, short_message, show_usage,
};
use crate::report::{Palette, paint};
use crate::run::{Blessing, CaseOutcome, CaseResult, Counts, Event, Summary};
use crate::text::{counted, show_size, show_time, visible};

/// Unless the report is verbose, later failures get one line each.
const SHOWN_IN_FULL: usize = 5;

#[derive(Default)]
pub(super) struct Human {
    style: Style,
    /// A line for each failure, for the end of the report.
    pub failures: Vec<String>,
    shown_in_full: usize,
    /// Each error of a checker that has been shown, with its first case and the number of others.
    checker_errors: BTreeMap<String, (String, usize)>,
    /// The cases of programs that came nearest to their limits.
    slowest: Option<(Duration, String)>,
    largest: Option<(u64, String)>,
    listed: usize,
    /// The next case has been shown in full already, for the user to decide whether to bless it.
    is_reviewing: bool,
    needs_blank_line: bool,
}

impl Human {
    pub fn new(style: Style) -> Self {
        Self { style, ..Self::default() }
    }

    pub fn write(&mut self, event: &Event, extra: &ExtraTotals, out: &mut Console) {
        match *event {
            Event::Case { result, .. } => self.case(out, result),
            Event::Review(result) => {
                self.is_reviewing = true;
                self.show_in_full(out, result, None);
            }
            Event::Finished(summary) => out.add(&self.summary(summary, extra)),
            _ => {}
        }
    }

    fn case(&mut self, out: &mut Console, result: &CaseResult) {
        // A case that was accepted in a review and then refused is shown again, with the reason.
        let was_reviewed = std::mem::take(&mut self.is_reviewing)
            && !matches!(result.outcome, CaseOutcome::NotBlessed { .. });
        if result.judged().is_some_and(|judged| judged.is_program) {
            keep_greatest(&mut self.slowest, result.usage().time, &result.id.name);
            keep_greatest(&mut self.largest, result.usage().memory.unwrap_or(0), &result.id.name);
        }
        if result.is_setup_fault() {
            return;
        }
        if !result.verdict().is_bad() || result.blessing().is_some() {
            return self.list(out, result, was_reviewed);
        }
        let Style { layout, verbosity, .. } = self.style;
        if result.verdict() == Verdict::CheckerError && verbosity != Verbosity::Verbose {
            if let Some((_, repeats)) = self.checker_errors.get_mut(result.message()) {
                *repeats += 1;
                return;
            }
            self.checker_errors.insert(result.message().to_owned(), (result.id.name.clone(), 0));
        }
        let verdict = paint(layout.palette.bad, format_args!("{:<13}", result.verdict().name()));
        let has_shown_enough =
            verbosity == Verbosity::Normal && self.shown_in_full >= SHOWN_IN_FULL;
        if has_shown_enough && !was_reviewed {
            // The verdict stands beside the message, which need not repeat it.
            let lead = result.judged().map_or("", |judged| judged.lead);
            let reason = result.message().strip_prefix(lead).unwrap_or(result.message());
            let start = format!("  {verdict}  {}  ", place(result));
            return self.failures.push(layout.clip(&start, &short_message(reason)));
        }
        self.failures.push(layout.fit(&format!("  {verdict}  {}", visible(&result.id.name)), 17));
        self.shown_in_full += 1;
        if verbosity == Verbosity::Quiet {
            out.add(&headline(result, &layout));
        } else if !was_reviewed {
            self.show_in_full(out, result, Some(&self.style.rerun.of(&result.id.name)));
        }
    }

    fn show_in_full(&mut self, out: &mut Console, result: &CaseResult, rerun: Option<&str>) {
        if std::mem::take(&mut self.needs_blank_line) {
            out.add("\n");
        }
        draw_failure(out, result, rerun, &self.style.layout);
    }

    fn list(&mut self, out: &mut Console, result: &CaseResult, was_reviewed: bool) {
        let Style { layout, verbosity, dry_run, .. } = self.style;
        let palette = &layout.palette;
        let (style, tag, remark) = match (result.verdict(), result.blessing()) {
            (_, Some(blessed)) => (palette.notice, "BLESS", describe(blessed)),
            _ if matches!(result.outcome, CaseOutcome::Listed) => {
                self.listed += 1;
                return out.add(&format!("{}\n", visible(&result.id.name)));
            }
            _ if verbosity != Verbosity::Verbose && !dry_run && result.evidence().is_none() => {
                return;
            }
            (Verdict::Pass, _) => (palette.good, "PASS", show_usage(result.usage())),
            (Verdict::Xfail, _) => (palette.notice, "XFAIL", short_message(result.message())),
            _ => (palette.notice, "SKIP", short_message(result.message())),
        };
        let (tag, remark) = (paint(style, tag), paint(palette.faint, remark));
        out.add(&layout.fit(&format!("{tag}  {}  {remark}", visible(&result.id.name)), 6));
        self.needs_blank_line = true;
        if let Some(evidence) = result.evidence()
            && verbosity != Verbosity::Quiet
            && !was_reviewed
        {
            self.needs_blank_line = !draw_outputs(out, evidence, &layout);
        }
    }

    fn summary(&self, summary: &Summary, extra: &ExtraTotals) -> String {
        let layout = &self.style.layout;
        let mut sections = Vec::new();
        if self.style.verbosity != Verbosity::Quiet {
            sections.push(self.failures.concat());
            for (first, repeats) in self.checker_errors.values().filter(|(_, repeats)| *repeats > 0)
            {
                let more = counted(*repeats, "more case");
                sections[0] += &layout
                    .labelled("", &format!("{more} with the same error as {}", visible(first)));
            }
            // These two would only draw the eye from a failure.
            if summary.counts.bad() == 0
                && let (Some((time, slowest)), Some((bytes, largest))) =
                    (&self.slowest, &self.largest)
            {
                let time = format!("{}, {}", show_time(*time), visible(slowest));
                let memory = format!("{}, {}", show_size(*bytes), visible(largest));
                sections.push(
                    layout.labelled("most time", &time) + &layout.labelled("most memory", &memory),
                );
            }
        }
        if self.is_shortened() {
            let note = format!(
                "the first {SHOWN_IN_FULL} failures are shown in full; `--verbose` shows them all"
            );
            let mut section = layout.labelled("note", &note);
            for (problem, counts) in &summary.by_problem {
                let counts = show_counts(*counts, &layout.palette).join(", ");
                section += &layout.labelled(&visible(problem), &counts);
            }
            sections.push(section);
        }
        sections.push(extra.text.clone());
        sections.retain(|section| !section.is_empty());
        sections.push(self.last_line(summary));
        let blank = if self.needs_blank_line && !self.style.dry_run { "\n" } else { "" };
        format!("{blank}{}", sections.join("\n"))
    }

    /// Whether some failures have had only a line each.
    fn is_shortened(&self) -> bool {
        self.shown_in_full < self.failures.len()
    }

    fn last_line(&self, summary: &Summary) -> String {
        let Style { layout, dry_run, .. } = self.style;
        // The summary counts the cases that a dry run has listed as skipped.
        let skipped = summary.counts.skipped - if dry_run { self.listed } else { 0 };
        let mut parts = show_counts(Counts { skipped, ..summary.counts }, &layout.palette);
        if dry_run {
            parts.splice(..2, [format!("{} would run", counted(self.listed, "case"))]);
        }
        for (count, what) in [(summary.blessed, "blessed"), (summary.to_bless, "would be blessed")]
        {
            if count > 0 {
                parts.push(paint(layout.palette.notice, format_args!("{count} {what}")));
            }
        }
        let mut line = parts.join(", ");
        if !dry_run && (self.is_shortened() || layout.width.is_some()) {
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
}

fn describe(blessed: &Blessing) -> String {
    let action = match blessed {
        Blessing { is_preview: true, was_missing: true, .. } => "would fill in",
        Blessing { is_preview: true, .. } => "would replace",
        Blessing { was_missing: true, .. } => "filled in",
        Blessing { .. } => "replaced",
    };
    format!("{action} {}", visible(&blessed.targets))
}

fn keep_greatest<T: Ord>(record: &mut Option<(T, String)>, amount: T, name: &str) {
    if record.as_ref().is_none_or(|(greatest, _)| amount > *greatest) {
        *record = Some((amount, name.to_owned()));
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_line_counts_each_verdict_under_its_heading() {
        use Verdict::{CheckerError, Crash, Invalid, Pass, Skipped, Xfail, Xpass};
        let mut dry_run = Human { listed: 2, ..Human::default() };
        dry_run.style.dry_run = true;
        let run = Human::default();
        for (report, verdicts, wanted) in [
            (&run, &[Pass][..], "1 passed, 0 failed\n"),
            (&run, &[Crash, Xpass, CheckerError], "0 passed, 3 failed\n"),
            (&run, &[Skipped, Xfail, Invalid], "0 passed, 0 failed, 2 skipped, 1 invalid\n"),
            (&dry_run, &[Skipped, Skipped, Skipped], "2 cases would run, 1 skipped\n"),
        ] {
            let mut summary = Summary::default();
            for verdict in verdicts {
                summary.counts.add(verdict.tally());
            }
            assert_eq!(report.last_line(&summary), wanted);
        }
    }
}

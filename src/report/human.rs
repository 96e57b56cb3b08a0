//! The readable report of a run, case by case.

use std::fmt::Write;
use std::time::Duration;

use super::failure::{draw_failure, draw_outputs, headline, place, short_message, show_usage};
use super::palette::paint;
use super::{Style, totals};
use crate::model::Verdict;
use crate::run::{Blessed, CaseResult, Summary};
use crate::text::{show_size, show_time, visible};

/// Unless the report is verbose, later failures get one line each.
const SHOWN_IN_FULL: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verbosity {
    /// A line for each failure.
    Quiet,
    /// The first few failures in full, and a line for each of the rest.
    Normal,
    /// Every failure in full.
    Thorough,
    /// Every failure in full, and a line for every other case.
    Verbose,
}

pub(super) struct Human<'a> {
    style: &'a Style,
    /// A line for each failure, for the end of the report.
    failures: Vec<String>,
    shown_in_full: usize,
    /// The cases of programs that came nearest to their limits.
    slowest: Option<(Duration, String)>,
    largest: Option<(u64, String)>,
    listed: usize,
    needs_blank_line: bool,
}

impl<'a> Human<'a> {
    pub fn new(style: &'a Style) -> Self {
        Self {
            style,
            failures: Vec::new(),
            shown_in_full: 0,
            slowest: None,
            largest: None,
            listed: 0,
            needs_blank_line: false,
        }
    }

    pub fn failures_so_far(&self) -> String {
        if self.failures.is_empty() {
            String::new()
        } else {
            format!(", {} failed", self.failures.len())
        }
    }

    /// With `was_shown`, the user has seen the case in full already.
    pub fn case(&mut self, out: &mut dyn Write, result: &CaseResult, was_shown: bool) {
        if result.is_program {
            keep_greatest(&mut self.slowest, result.usage.time, &result.name);
            keep_greatest(&mut self.largest, result.usage.memory.unwrap_or(0), &result.name);
        }
        let (layout, verbosity) = (&self.style.layout, self.style.verbosity);
        if result.is_setup_fault {
            return;
        }
        if !result.verdict.is_bad() || result.blessed.is_some() {
            return self.list(out, result, was_shown);
        }
        let is_in_full =
            was_shown || verbosity != Verbosity::Normal || self.shown_in_full < SHOWN_IN_FULL;
        let verdict = paint(layout.palette.bad, format_args!("{:<13}", result.verdict.name()));
        self.failures.push(if is_in_full {
            layout.fit(&format!("  {verdict}  {}", visible(&result.name)), 17)
        } else {
            layout.clip(&format!("  {verdict}  {}  ", place(result)), &reason(result))
        });
        self.shown_in_full += usize::from(is_in_full);
        if verbosity == Verbosity::Quiet {
            let _ = out.write_str(&headline(result, layout));
        } else if is_in_full && !was_shown {
            self.show_in_full(out, result, true);
        }
    }

    pub fn show_in_full(&mut self, out: &mut dyn Write, result: &CaseResult, with_rerun: bool) {
        if std::mem::take(&mut self.needs_blank_line) {
            let _ = out.write_char('\n');
        }
        let rerun = with_rerun.then(|| self.style.rerun.of(&result.name));
        draw_failure(out, result, rerun.as_deref(), &self.style.layout);
    }

    fn list(&mut self, out: &mut dyn Write, result: &CaseResult, was_shown: bool) {
        let (layout, verbosity) = (&self.style.layout, self.style.verbosity);
        let palette = &layout.palette;
        let (style, tag, remark) = match (result.verdict, result.blessed.as_deref()) {
            (_, Some(Blessed { was_missing, targets, is_preview })) => {
                let action = [["replaced", "filled in"], ["would replace", "would fill in"]]
                    [usize::from(*is_preview)][usize::from(*was_missing)];
                (palette.notice, "BLESS", format!("{action} {}", visible(targets)))
            }
            _ if self.style.dry_run && result.message.is_empty() => {
                self.listed += 1;
                let _ = writeln!(out, "{}", visible(&result.name));
                return;
            }
            _ if verbosity != Verbosity::Verbose
                && !self.style.dry_run
                && result.evidence.is_none() =>
            {
                return;
            }
            (Verdict::Pass, _) => (palette.good, "PASS", show_usage(result.usage)),
            (Verdict::Xfail, _) => (palette.notice, "XFAIL", short_message(&result.message)),
            _ => (palette.notice, "SKIP", short_message(&result.message)),
        };
        let line = format!(
            "{}  {}  {}",
            paint(style, tag),
            visible(&result.name),
            paint(palette.faint, remark)
        );
        let _ = out.write_str(&layout.fit(&line, 6));
        let evidence =
            result.evidence.as_deref().filter(|_| verbosity != Verbosity::Quiet && !was_shown);
        self.needs_blank_line =
            !evidence.is_some_and(|evidence| draw_outputs(out, evidence, layout));
    }

    pub fn summary(&self, summary: &Summary) -> String {
        let layout = &self.style.layout;
        let is_shortened = self.shown_in_full < self.failures.len();
        let mut sections = Vec::new();
        if self.style.verbosity != Verbosity::Quiet {
            let slowest =
                self.slowest.iter().map(|(time, name)| ("most time", show_time(*time), name));
            let largest =
                self.largest.iter().map(|(bytes, name)| ("most memory", show_size(*bytes), name));
            let usage = slowest.chain(largest).map(|(label, amount, name)| {
                layout.labelled(label, &format!("{amount}, {}", visible(name)))
            });
            sections.extend([self.failures.concat(), usage.collect()]);
        }
        if is_shortened {
            let note = format!(
                "the first {SHOWN_IN_FULL} failures are shown in full; `--verbose` shows them all"
            );
            sections.push(layout.labelled("note", &note) + &totals::by_problem(summary, layout));
        }
        sections.push(totals::scores(summary, layout));
        sections.retain(|section| !section.is_empty());
        let listed = self.style.dry_run.then_some(self.listed);
        sections.push(totals::last_line(
            summary,
            layout,
            listed,
            is_shortened || layout.width.is_some(),
        ));
        let blank = if self.needs_blank_line && !self.style.dry_run { "\n" } else { "" };
        format!("{blank}{}", sections.join("\n"))
    }
}

/// The message, without the words that the verdict beside it already says.
fn reason(result: &CaseResult) -> String {
    short_message(result.message.strip_prefix(result.lead).unwrap_or(&result.message))
}

fn keep_greatest<T: Ord>(record: &mut Option<(T, String)>, amount: T, name: &str) {
    if record.as_ref().is_none_or(|(greatest, _)| amount > *greatest) {
        *record = Some((amount, name.to_owned()));
    }
}

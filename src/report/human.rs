//! The readable report of a run.

use std::fmt::Write;
use std::time::Duration;

use super::failure::{draw_failure, headline, short_message, usage};
use super::palette::paint;
use super::{Palette, Style};
use crate::judge::Verdict;
use crate::runner::{Blessed, CaseResult, Marks, Summary};
use crate::text::{counted, visible};
use crate::units::{rounded, show_size, show_time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verbosity {
    /// A line for each failure.
    Quiet,
    /// A full report of each failure.
    Normal,
    /// And a line for every other case.
    Verbose,
}

pub(super) struct Human<'a> {
    style: &'a Style,
    palette: Palette,
    failures: Vec<(Verdict, String)>,
    /// The program cases that came nearest to their limits.
    slowest: Option<(Duration, String)>,
    largest: Option<(u64, String)>,
    listed: usize,
    needs_blank_line: bool,
}

impl<'a> Human<'a> {
    pub fn new(style: &'a Style) -> Self {
        let palette = style.colour.for_stdout();
        Self {
            style,
            palette,
            failures: Vec::new(),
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

    pub fn case(&mut self, out: &mut String, result: &CaseResult) {
        if result.is_program {
            keep_greatest(&mut self.slowest, result.time, &result.name);
            keep_greatest(&mut self.largest, result.memory.unwrap_or(0), &result.name);
        }
        if result.is_setup_fault {
            return;
        }
        if !result.verdict.is_bad() {
            let line = self.one_line(result);
            self.needs_blank_line |= line.is_some();
            out.extend(line);
            return;
        }
        self.failures.push((result.verdict, result.name.clone()));
        if self.style.verbosity == Verbosity::Quiet {
            *out += &headline(result, &self.palette);
        } else {
            out.extend(std::mem::take(&mut self.needs_blank_line).then_some('\n'));
            *out += &draw_failure(result, Some(&self.style.rerun.of(&result.name)), &self.palette);
        }
    }

    fn one_line(&mut self, result: &CaseResult) -> Option<String> {
        let palette = &self.palette;
        let (style, tag, remark) = match (result.verdict, result.blessed.as_deref()) {
            (_, Some(Blessed { was_missing, side_file })) => {
                let action = if *was_missing { "filled in" } else { "replaced" };
                let target = side_file.as_deref().map_or("`expected`".into(), visible);
                (palette.notice, "BLESS", format!("{action} {target}"))
            }
            _ if self.style.dry_run && result.message.is_empty() => {
                self.listed += 1;
                return Some(format!("{}\n", visible(&result.name)));
            }
            _ if self.style.verbosity != Verbosity::Verbose && !self.style.dry_run => return None,
            (Verdict::Pass, _) => (palette.good, "PASS", usage(result)),
            (Verdict::Xfail, _) => (palette.notice, "XFAIL", short_message(&result.message)),
            _ => (palette.notice, "SKIP", short_message(&result.message)),
        };
        Some(format!(
            "{}  {}  {}\n",
            paint(style, tag),
            visible(&result.name),
            paint(palette.faint, remark)
        ))
    }

    pub fn summary(&self, summary: &Summary) -> String {
        let palette = &self.palette;
        let mut sections = vec![String::new(); 3];
        if self.style.verbosity != Verbosity::Quiet {
            for (verdict, name) in &self.failures {
                let _ = writeln!(
                    sections[0],
                    "  {}  {}",
                    paint(palette.bad, format_args!("{:<13}", verdict.name())),
                    visible(name)
                );
            }
            let slowest =
                self.slowest.iter().map(|(time, name)| ("most time", show_time(*time), name));
            let largest =
                self.largest.iter().map(|(bytes, name)| ("most memory", show_size(*bytes), name));
            for (label, amount, name) in slowest.chain(largest) {
                let _ = writeln!(
                    sections[1],
                    "  {}  {amount}, {}",
                    paint(palette.faint, format_args!("{label:<13}")),
                    visible(name)
                );
            }
        }
        for (problem, Marks { earned, cases }) in summary.marks.iter().filter(|_| self.style.score)
        {
            // Rounded down, so that only full marks read as 100%.
            let percent = (earned * 1000.0 / *cases as f64 + 1e-9).floor() / 10.0;
            let label = paint(palette.faint, format_args!("{:<13}", "score"));
            let _ = writeln!(
                sections[2],
                "  {label}  {}  {}/{cases} ({percent}%)",
                visible(problem),
                rounded(*earned, 3)
            );
        }
        sections.retain(|section| !section.is_empty());
        sections.push(self.totals(summary));
        let blank = if self.needs_blank_line && !self.style.dry_run { "\n" } else { "" };
        format!("{blank}{}", sections.join("\n"))
    }

    fn totals(&self, summary: &Summary) -> String {
        let palette = &self.palette;
        let mut parts = Vec::new();
        let mut skipped = summary.skipped;
        if self.style.dry_run {
            parts.push(format!("{} would run", counted(self.listed, "case")));
            skipped -= self.listed;
        } else {
            let style_if =
                |count: usize, style| if count > 0 { style } else { anstyle::Style::new() };
            parts.push(paint(
                style_if(summary.passed, palette.good),
                format_args!("{} passed", summary.passed),
            ));
            parts.push(paint(
                style_if(summary.failed, palette.bad),
                format_args!("{} failed", summary.failed),
            ));
        }
        let others = [
            (skipped, "skipped", palette.notice),
            (summary.invalid, "invalid", palette.bad),
            (summary.blessed, "blessed", palette.notice),
        ];
        for (count, what, style) in others.into_iter().filter(|(count, ..)| *count > 0) {
            parts.push(paint(style, format_args!("{count} {what}")));
        }
        let remark = match summary {
            Summary { interrupted: Some(_), .. } => "; interrupted before the rest were run",
            Summary { stopped_early: true, .. } => "; --fail-fast stopped the run",
            Summary { has_other_shards: true, .. } if summary.total() == 0 => {
                "; this shard is empty"
            }
            _ => "",
        };
        format!("{}{remark}\n", parts.join(", "))
    }
}

fn keep_greatest<T: Ord>(record: &mut Option<(T, String)>, amount: T, name: &str) {
    if record.as_ref().is_none_or(|(greatest, _)| amount > *greatest) {
        *record = Some((amount, name.to_owned()));
    }
}

//! The report of one failure: all that is needed to understand it without opening a file.

use std::fmt::Write;

use super::palette::paint;
use super::{Palette, diff};
use crate::judge::{Evidence, Verdict};
use crate::runner::CaseResult;
use crate::text::{Excerpt, Snippet, Window, shell_word, visible};
use crate::units::{rounded, show_size, show_time};

/// The command that runs one case again, around the case's name.
#[derive(Clone, Debug)]
pub(crate) struct Rerun {
    pub before: String,
    /// Empty, or starting with a space.
    pub after: String,
}

impl Rerun {
    pub fn of(&self, case: &str) -> String {
        let guard = if case.starts_with('-') { "./" } else { "" };
        format!("{} {}{}", self.before, shell_word(format!("{guard}{case}")), self.after)
    }
}

/// The first line of a message, no longer than a few lines of a terminal.
pub(super) fn short_message(message: &str) -> String {
    let first = message.split('\n').next().unwrap_or_default().as_bytes();
    Window::around(first, 0, 400).show(first)
}

/// The time and memory that a case used.
pub(super) fn usage(result: &CaseResult) -> String {
    let memory = result.memory.map(|bytes| format!(", {}", show_size(bytes)));
    show_time(result.time) + &memory.unwrap_or_default()
}

pub(super) fn headline(result: &CaseResult, palette: &Palette) -> String {
    let tag = if result.verdict == Verdict::Invalid { "INVALID" } else { "FAIL" };
    let line = if result.label().is_none() && result.line > 0 {
        format!(":{}", result.line)
    } else {
        String::new()
    };
    let place = paint(palette.strong, format_args!("{}{line}", visible(&result.name)));
    format!("{}  {place}  {}\n", paint(palette.bad, tag), short_message(&result.message))
}

/// Ends in a blank line.
pub(crate) fn draw_failure(result: &CaseResult, rerun: Option<&str>, palette: &Palette) -> String {
    let mut page = Page { text: headline(result, palette) + "\n", palette };
    let nothing = Evidence::default();
    let evidence = result.evidence.as_deref().unwrap_or(&nothing);

    if result.label().is_some() {
        page.field("file", [format!("{}:{}", visible(result.file()), result.line)]);
    }
    if let Some((_, rest)) = result.message.split_once('\n') {
        page.field("", Excerpt::of_log(rest.as_bytes()).lines());
    }
    page.field("about", evidence.description.iter().flat_map(Excerpt::lines));
    page.snippet("", evidence.source.as_deref());
    page.excerpts(evidence.input.iter().map(|input| ("input", input)));
    page.snippet("at", evidence.rejected.as_ref());
    page.end_section();

    if let Some(difference) = &evidence.diff {
        diff::draw(&mut page.text, difference, palette);
        page.end_section();
    }
    page.excerpts(evidence.texts.iter().map(|(label, text)| (*label, text)));
    page.end_section();

    page.field("note", evidence.notes.iter().map(|note| short_message(note)));
    page.field("marks", marks(result.partial_credit));
    page.field("used", (result.is_program || result.memory.is_some()).then(|| usage(result)));
    page.field("rerun", rerun.filter(|_| result.verdict != Verdict::Invalid));
    page.end_section();
    page.text
}

pub(super) fn marks(credit: f64) -> Option<String> {
    let percent = rounded(credit * 100.0, 1);
    match credit {
        0.0 => None,
        0.5 => Some("earned half the marks (50%)".to_owned()),
        _ => Some(format!("earned {percent}% of the marks")),
    }
}

struct Page<'a> {
    text: String,
    palette: &'a Palette,
}

impl Page<'_> {
    fn field(&mut self, mut label: &str, lines: impl IntoIterator<Item = impl std::fmt::Display>) {
        for line in lines {
            let label =
                paint(self.palette.faint, format_args!("{:<7}", std::mem::take(&mut label)));
            let _ = writeln!(self.text, "  {label} {line}");
        }
    }

    fn excerpts<'e>(&mut self, texts: impl Iterator<Item = (&'e str, &'e Excerpt)>) {
        for (label, text) in texts {
            let is_empty = text.lines().next().is_none();
            self.field(label, text.lines().chain(is_empty.then_some("(empty)")));
        }
    }

    fn snippet(&mut self, label: &str, snippet: Option<&Snippet>) {
        if let Some([line, carets]) = snippet.map(Snippet::lines) {
            let (before, carets) = carets.split_at(carets.find('^').unwrap_or(0));
            self.field(label, [line, format!("{before}{}", paint(self.palette.bad, carets))]);
        }
    }

    fn end_section(&mut self) {
        if !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }
}

//! The report of one case: all that is needed to understand it without opening a file.

use std::fmt::{Display, Write};

use super::{Layout, diff, paint};
use crate::compare::{Diff, Evidence, Stream};
use crate::exec::shell_word;
use crate::files::file_of;
use crate::model::{Credit, Usage, Verdict};
use crate::run::CaseResult;
use crate::text::{Excerpt, Place, Snippet, Window, rounded, show_size, show_time, visible};

/// The column at which a field's text starts.
const INDENT: usize = 10;

/// The first line of a message, no longer than a few lines of a terminal.
pub(crate) fn short_message(message: &str) -> String {
    let first = message.split('\n').next().unwrap_or_default().as_bytes();
    Window::around(first, 0, 400).show(first)
}

pub(super) fn show_usage(usage: Usage) -> String {
    let memory = usage.memory.map(|bytes| format!(", {}", show_size(bytes)));
    show_time(usage.time) + &memory.unwrap_or_default()
}

/// The case's name, with its line if that makes a place to click on.
pub(super) fn place(result: &CaseResult) -> String {
    match (result.id.label(), &result.place) {
        (None, Some(Place { side_file: None, line })) => {
            format!("{}:{line}", visible(&result.id.name))
        }
        _ => visible(&result.id.name).into_owned(),
    }
}

fn show_place(place: &Place, own_file: &str) -> String {
    format!("{}:{}", visible(&file_of(place, own_file)), place.line)
}

pub(super) fn headline(result: &CaseResult, layout: &Layout) -> String {
    let tag = if result.verdict() == Verdict::Invalid { "INVALID" } else { "FAIL" };
    tagged_headline(tag, result, layout)
}

fn tagged_headline(tag: &str, result: &CaseResult, layout: &Layout) -> String {
    let (tag, place) =
        (paint(layout.palette.bad, tag), paint(layout.palette.strong, place(result)));
    layout.fit(&format!("{tag}  {place}  {}", short_message(result.message())), 6)
}

pub(crate) fn failure_text(result: &CaseResult, rerun: Option<&str>, layout: &Layout) -> String {
    let mut text = String::new();
    draw_failure(&mut text, result, rerun, layout);
    text
}

/// A failure's text, with another word in place of `FAIL`.
pub(crate) fn failure_text_tagged(
    tag: &str,
    result: &CaseResult,
    rerun: Option<&str>,
    layout: &Layout,
) -> String {
    let mut text = tagged_headline(tag, result, layout) + "\n";
    draw_details(&mut text, result, rerun, layout);
    text
}

/// Ends in a blank line.
pub(super) fn draw_failure(
    out: &mut dyn Write,
    result: &CaseResult,
    rerun: Option<&str>,
    layout: &Layout,
) {
    let _ = writeln!(out, "{}", headline(result, layout));
    draw_details(out, result, rerun, layout);
}

fn draw_details(out: &mut dyn Write, result: &CaseResult, rerun: Option<&str>, layout: &Layout) {
    let mut page = Page { out, layout, is_section_empty: true };
    let nothing = Evidence::default();
    let evidence = result.evidence().unwrap_or(&nothing);

    let show_place = |place| show_place(place, result.id.file());
    if let Some(place) = &result.place
        && (result.id.has_named_label() || place.side_file.is_some())
    {
        page.field("file", [show_place(place)]);
    }
    if let Some((_, rest)) = result.message().split_once('\n') {
        page.field("", Excerpt::ends_of(rest.as_bytes(), 30, 6, 300).lines());
    }
    page.field("about", evidence.description.iter().flat_map(Excerpt::lines));
    for (number, diagnostic) in result.errors().iter().enumerate() {
        if number > 0 {
            let (place, message) =
                (show_place(&diagnostic.place), short_message(&diagnostic.message));
            page.field("also", [format!("{place}  {message}")]);
        }
        page.snippet("", diagnostic.snippet.as_deref());
    }
    page.snippet("source", evidence.source.as_ref());
    page.inputs(evidence);
    page.snippet("at", evidence.rejected.as_ref());
    page.end_section();
    page.outputs(evidence);

    page.field("note", evidence.notes.iter().map(|note| short_message(note)));
    if layout.shows_marks {
        page.field("marks", marks(result.credit()));
    }
    if result.judged().is_some_and(|judged| judged.is_program) || result.usage().memory.is_some() {
        page.field("used", [show_usage(result.usage())]);
    }
    // A command that is broken across lines could not be pasted, so the terminal wraps this one.
    if let Some(command) = rerun
        && result.verdict() != Verdict::Invalid
    {
        page.put(format!("  {}   {command}\n", paint(layout.palette.faint, "rerun")));
    }
    page.end_section();
}

/// The diffs and the streams of a case that is listed in one line, if it has any.
pub(super) fn draw_outputs(out: &mut dyn Write, evidence: &Evidence, layout: &Layout) -> bool {
    let has_any =
        !evidence.diffs.is_empty() || !evidence.files.is_empty() || !evidence.texts.is_empty();
    Page { out, layout, is_section_empty: true }.outputs(evidence);
    has_any
}

/// What a case that did not fail has printed or changed, if that was asked for.
pub(crate) fn passing_output(result: &CaseResult, layout: &Layout) -> String {
    let mut text = String::new();
    if let Some(evidence) = result.evidence() {
        draw_outputs(&mut text, evidence, layout);
    }
    text
}

fn marks(credit: Option<Credit>) -> Option<String> {
    Some(match credit? {
        Credit::Share(0.5) => "earned half the marks (50%)".to_owned(),
        Credit::Share(share) => format!("earned {}% of the marks", rounded(share * 100.0, 1)),
        Credit::Points(points) => format!("earned {} points", rounded(points, 3)),
    })
}

struct Page<'a> {
    out: &'a mut dyn Write,
    layout: &'a Layout,
    is_section_empty: bool,
}

impl Page<'_> {
    fn put(&mut self, text: String) {
        self.is_section_empty = false;
        let _ = self.out.write_str(&text);
    }

    fn field(&mut self, mut label: &str, lines: impl IntoIterator<Item = impl Display>) {
        for line in lines {
            let label =
                paint(self.layout.palette.faint, format_args!("{:<7}", std::mem::take(&mut label)));
            self.put(self.layout.fit(&format!("  {label} {line}"), INDENT));
        }
    }

    fn excerpt(&mut self, label: &str, text: &Excerpt) {
        let is_empty = text.lines().next().is_none();
        self.field(label, text.lines().chain(is_empty.then_some("(empty)")));
    }

    fn inputs(&mut self, evidence: &Evidence) {
        let args: Vec<String> = evidence.args.iter().map(shell_word).collect();
        self.field("args", (!args.is_empty()).then(|| args.join(" ")));
        evidence.setup.iter().for_each(|(label, text)| self.field(label, [short_message(text)]));
        if let Some(input) = &evidence.input
            && ((args.is_empty() && evidence.setup.is_empty()) || input.lines().next().is_some())
        {
            self.excerpt("input", input);
        }
    }

    fn outputs(&mut self, evidence: &Evidence) {
        for (stream, difference) in &evidence.diffs {
            self.diff(stream, difference);
        }
        for file in &evidence.files {
            let remark = file.remark.as_deref().map(short_message);
            self.field(file.label, std::iter::once(visible(&file.name).into_owned()).chain(remark));
            // Its name stands just above, so the diff need not repeat it.
            file.diff.iter().for_each(|difference| self.diff(&Stream::Output, difference));
        }
        self.end_section();
        evidence.texts.iter().for_each(|(label, text)| self.excerpt(label, text));
        self.end_section();
    }

    fn diff(&mut self, stream: &Stream, difference: &Diff) {
        diff::draw(self.out, stream, difference, self.layout);
        self.is_section_empty = false;
        self.end_section();
    }

    fn snippet(&mut self, label: &str, snippet: Option<&Snippet>) {
        if let Some([line, carets]) = snippet.map(Snippet::lines) {
            let (before, carets) = carets.split_at(carets.find('^').unwrap_or(0));
            let carets = paint(self.layout.palette.bad, carets);
            self.field(label, [line, format!("{before}{carets}")]);
        }
    }

    fn end_section(&mut self) {
        if !std::mem::replace(&mut self.is_section_empty, true) {
            let _ = self.out.write_char('\n');
        }
    }
}

/// The command that runs one case again, around the case's name.
#[derive(Clone, Debug, Default)]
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

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::run::{CaseId, CaseOutcome};

    /// A case on line 7 that is invalid for this reason.
    pub fn invalid(file: &str, label: Option<&str>, why: &str) -> CaseResult {
        let id = CaseId::new(file, label, None);
        CaseResult { id, place: Some(Place::in_own_file(7)), outcome: CaseOutcome::invalid(why) }
    }

    #[test]
    fn a_failure_gives_its_file_and_its_line_once() {
        for (file, label, wanted) in [
            ("a.toml", None, "INVALID  a.toml:7  why\n\n"),
            ("a.toml", Some("big"), "INVALID  a.toml::big  why\n\n  file    a.toml:7\n\n"),
            ("a.md", Some("7"), "INVALID  a.md:7  why\n\n"),
            ("a\n.toml", None, "INVALID  a␊.toml:7  why\n\n"),
        ] {
            let text = failure_text(&invalid(file, label, "why"), None, &Layout::default());
            assert_eq!(text, wanted);
        }
    }

    #[test]
    fn the_rerun_command_takes_any_name_as_one_path() {
        let rerun = Rerun { before: "casebook run".into(), after: " --jobs 1".into() };
        for (name, path) in [("a b.toml::c;d", "a b.toml::c;d"), ("-a.toml", "./-a.toml")] {
            let words = crate::sys::split_command(&rerun.of(name)).unwrap();
            assert_eq!(words, ["casebook", "run", path, "--jobs", "1"]);
        }
    }
}

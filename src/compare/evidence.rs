//! What a report shows of a case, cut down to a size that can wait its turn in memory.

use super::difference::Form;
use super::files::Contrast;
use super::{Detail, Diff, Difference, Expected, FileFault, Judgement, Requirements, Stream, diff};
use crate::files::name_of;
use crate::model::{Ending, Execution, Placeholders, Text};
use crate::text::{Diagnostic, Excerpt, SharedBytes, Snippet};

#[derive(Debug, Default)]
pub(crate) struct Evidence {
    pub description: Option<Excerpt>,
    /// Where the expectation is missing, if the case has been run in order to bless it.
    pub missing_expectation: Option<Diagnostic>,
    pub args: Vec<String>,
    /// What else the case has set up, such as its variables, each under a label.
    pub setup: Vec<(&'static str, String)>,
    pub input: Option<Excerpt>,
    /// The place of an error in the input.
    pub rejected: Option<Snippet>,
    /// The line of the solution at which a debug build has stopped.
    pub source: Option<Snippet>,
    pub diffs: Vec<(Stream, Diff)>,
    pub files: Vec<FileEvidence>,
    /// Further texts, each under a label.
    pub texts: Vec<(&'static str, Excerpt)>,
    pub notes: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct FileEvidence {
    /// What has happened to it, in a word.
    pub label: &'static str,
    pub name: String,
    pub remark: Option<String>,
    pub diff: Option<Diff>,
}

/// The columns that a report puts before a text, and a mark at each end that is cut.
const MARGIN: usize = 12;

impl Evidence {
    pub fn of_failure(
        input: &[u8],
        requirements: &Requirements,
        execution: &Execution,
        judgement: &Judgement,
        detail: Detail,
    ) -> Self {
        let start_of = |text: &[u8]| Excerpt::start_of(text, detail.room(MARGIN, 100));
        let mut evidence = Self { input: Some(start_of(input)), ..Self::default() };
        for difference in &judgement.differences {
            evidence.diffs.push((difference.stream.clone(), diff::diff(difference, detail)));
            evidence.notes.extend(notes_on(difference));
            let Difference { expected, actual, .. } = difference;
            let redacted = requirements.redacted_or_plain(expected);
            if *redacted != **expected && redacted.trim_ascii_end() == actual.trim_ascii_end() {
                evidence.notes.push("`redact` has put names into the actual text, so the expected one must have them too".to_owned());
            }
        }
        evidence.add_files(&judgement.file_faults, detail);
        let has_diff = |stream| judgement.differences.iter().any(|found| found.stream == stream);
        let (stdout, ending) = (execution.stdout.with_lf(), &execution.ending);
        if let Ending::Rejected(error) = ending {
            let width = detail.room(MARGIN + 8, 100);
            let place = |(line, column)| Snippet::at_position(input, line, column, width);
            evidence.rejected = error.position().and_then(place);
            let error = error.to_string();
            let is_in_headline = !matches!(requirements.expected, Expected::Rejection(_))
                && !error.trim().contains('\n');
            if !is_in_headline && !has_diff(Stream::Rejection) {
                let error = error.trim_end().as_bytes();
                let lines = if detail.show_output {
                    Excerpt::whole(error)
                } else {
                    Excerpt::ends_of(error, 30, 6, 300)
                };
                evidence.texts.push(("error", lines));
            }
        }
        if detail.show_output || !requirements.exit_code.accepts(ending) {
            // What a program printed last shows how far it got.
            evidence.add_log("output", &stdout, detail);
        } else if judgement.differences.is_empty()
            && judgement.file_faults.is_empty()
            && !stdout.is_empty()
        {
            evidence.texts.push(("output", start_of(&stdout)));
            if let Expected::Output(answer) = &requirements.expected {
                evidence.texts.push(("answer", start_of(answer)));
            }
        }
        evidence.add_log(
            "checker",
            &SharedBytes::from(judgement.remarks.clone()).with_lf(),
            detail,
        );
        if detail.show_output || !has_diff(Stream::Errors) {
            evidence.add_log("printed", &execution.stderr.with_lf(), detail);
        }
        evidence
    }

    /// The streams alone, for a case that did not fail.
    pub fn of_streams(execution: &Execution, detail: Detail) -> Self {
        let mut evidence = Self::default();
        evidence.add_log("output", &execution.stdout.with_lf(), detail);
        evidence.add_log("printed", &execution.stderr.with_lf(), detail);
        evidence
    }

    /// The input too, for a case whose output the user is left to judge.
    pub fn of_unjudged(input: &[u8], execution: &Execution, detail: Detail) -> Self {
        let mut evidence = Self::of_streams(execution, detail);
        evidence.texts.insert(0, ("input", Excerpt::start_of(input, detail.room(MARGIN, 100))));
        if execution.stdout.trim_ascii().is_empty() {
            evidence.texts.insert(1, ("output", Excerpt::whole(b"")));
        }
        evidence
    }

    fn add_files(&mut self, faults: &[FileFault], detail: Detail) {
        let (most_diffs, most_names) =
            if detail.full_diff { (usize::MAX, usize::MAX) } else { (10, 50) };
        for (number, FileFault { path, kind, contrast, .. }) in
            faults.iter().take(most_names).enumerate()
        {
            let mut file =
                FileEvidence { label: kind.label(), name: name_of(path), remark: None, diff: None };
            match contrast {
                Some(Contrast::Lines(difference)) => {
                    file.remark = difference.explanation().map(String::from);
                    file.diff = (number < most_diffs).then(|| diff::diff(difference, detail));
                }
                Some(Contrast::Words(words)) => file.remark = Some(words.clone()),
                None => {}
            }
            self.files.push(file);
        }
        if faults.len() > most_diffs {
            self.notes.push(format!(
                "{} files are at fault; --full-diff shows them all, each with its diff",
                faults.len()
            ));
        }
    }

    pub fn add_log(&mut self, label: &'static str, log: &[u8], detail: Detail) {
        let excerpt = match log.trim_ascii_end() {
            [] => return,
            log if detail.show_output => Excerpt::whole(log),
            log => Excerpt::of_log(log),
        };
        self.texts.push((label, excerpt));
    }
}

fn notes_on(difference: &Difference) -> Vec<String> {
    let Difference { stream, comparison, expected, actual, first, form } = difference;
    let mut notes = Vec::new();
    if let Form::Rearranged { note, .. } = form {
        notes.extend(note.map(String::from));
    } else if *form == Form::AsGiven
        && *stream != Stream::Rejection
        && let Some(looser) = comparison.looser_that_accepts(expected, actual)
    {
        notes.push(format!("this would pass with {}", comparison.keys_for(looser)));
    }
    // trycmd gives `[ROOT]` the other meaning.
    let has = |text: &[u8], name: &str| memchr::memmem::find(text, name.as_bytes()).is_some();
    let names_own_folder = has(actual, "[CWD]") || has(actual, Placeholders::CASE_ROOT);
    if matches!(form, Form::Pattern | Form::Transcript)
        && has(expected, "[ROOT]")
        && !has(actual, "[ROOT]")
        && names_own_folder
    {
        notes.push(
            "`[ROOT]` is the project's root; for the case's own folder, write `[CASE_ROOT]`"
                .to_owned(),
        );
    }
    notes.extend(first.code_points(expected, actual));
    if str::from_utf8(actual).is_err() {
        notes.push(format!("the {} is not UTF-8; \\xNN stands for a byte", stream.name()));
    }
    notes
}

/// What may be wrong with the way a scenario writes the value of `key`.
pub(crate) fn quoting_hints(key: &str, text: &Text) -> Vec<String> {
    /// A longer text was not typed by hand.
    const LONGEST: usize = 64 << 10;
    let Text::Inline(text, Some(quoting)) = text else { return Vec::new() };
    if text.len() > LONGEST {
        return Vec::new();
    }
    let mut hints = Vec::new();
    let is_block = quoting.keeps_lines && text.contains(&b'\n');
    let mut lines = text.split(|&byte| byte == b'\n');
    let mut filled = lines.clone().filter(|line| !line.trim_ascii().is_empty()).peekable();
    if is_block && filled.peek().is_some() && filled.all(|line| line[0].is_ascii_whitespace()) {
        hints.push(format!(
            "every line of `{key}` is indented, and between ''' that is part of the text"
        ));
    }
    if is_block
        && lines.next().is_some_and(|first| !first.is_empty() && first.trim_ascii().is_empty())
    {
        hints.push(format!("a space after the opening ''' makes `{key}` start with a blank line"));
    }
    if quoting.is_literal && has_escape(text) {
        hints.push(format!(
            "in `{key}`, \\n between single quotes is a backslash and an n; write real lines between '''"
        ));
    }
    hints
}

/// Whether `\n` stands in the text where a line break was probably meant.
pub(crate) fn has_escape(text: &[u8]) -> bool {
    memchr::memmem::find(text, br"\n").is_some() && !text.trim_ascii().contains(&b'\n')
}

//! Finds the commands and the files among a transcript's fenced blocks, by trycmd's rules.
//!
//! A Markdown parser would also find the fences that are indented or quoted, which trycmd leaves alone.

use std::ops::Range;

use crate::text::{BOM, folded};

pub(super) enum Piece<'a> {
    /// A block with `file=`. The span is that of its opening fence.
    File {
        name: String,
        content: &'a str,
        span: Range<usize>,
    },
    Command(WrittenCommand),
    Error(Range<usize>, &'static str),
    Warning(Range<usize>, &'static str),
}

pub(super) struct WrittenCommand {
    /// Its first line.
    pub span: Range<usize>,
    /// All its lines, without their prompts.
    pub text: String,
    /// Its `? ` line with the line end. It is empty if there is none.
    pub status: Range<usize>,
    pub output: Range<usize>,
    pub fence_length: usize,
}

/// A line with its line end, and where it starts.
#[derive(Clone, Copy)]
struct Line<'a> {
    start: usize,
    text: &'a str,
}

impl Line<'_> {
    fn end(self) -> usize {
        self.start + self.text.len()
    }

    fn span(self) -> Range<usize> {
        self.start..self.start + self.text.trim_end().len()
    }
}

pub(super) fn pieces(text: &str) -> Vec<Piece<'_>> {
    if let Some(at) = text.find('\r').filter(|_| !text.contains('\n')) {
        return vec![Piece::Error(
            at..at,
            "the lines of this file end in CR alone; save it with LF or CRLF",
        )];
    }
    let unmarked = text.strip_prefix(BOM).unwrap_or(text);
    let mut lines =
        unmarked.split_inclusive('\n').scan(text.len() - unmarked.len(), |start, text| {
            *start += text.len();
            Some(Line { start: *start - text.len(), text })
        });
    let mut pieces = Vec::new();
    while let Some(opening) = lines.next() {
        let info = opening.text.trim_start_matches('`');
        let fence = &opening.text[..opening.text.len() - info.len()];
        if fence.len() < 3 || info.contains('`') {
            let why =
                "this block is not run, as only a fence of backticks at the start of its line is";
            pieces
                .extend(is_other_fence(opening.text).then(|| Piece::Warning(opening.span(), why)));
            continue;
        }
        let (mut body, mut closing) = (Vec::new(), None);
        for line in lines.by_ref() {
            if line.text.starts_with(fence) {
                closing = Some(line);
                break;
            }
            body.push(line);
        }
        let Some(closing) = closing else {
            pieces.push(Piece::Error(opening.span(), "this block is never closed"));
            break;
        };
        let (language, attributes) = split_info(info);
        let file = attributes
            .iter()
            .find_map(|it| it.split_once('=').filter(|(key, _)| folded(key) == "file"));
        if let Some((_, name)) = file {
            let content = &text[opening.end()..closing.start];
            pieces.push(Piece::File { name: name.to_owned(), content, span: opening.span() });
        } else if is_run(&language, &attributes) {
            add_commands(&body, fence.len(), &mut pieces);
        }
    }
    pieces
}

/// The folded language of a fence, and the words after it.
fn split_info(info: &str) -> (String, Vec<String>) {
    let info = info.trim().replace(',', " ");
    let mut words = shlex::split(&info.replace('\\', "\\\\"))
        .unwrap_or_else(|| info.split_whitespace().map(String::from).collect());
    let has_language = words.first().is_some_and(|word| !word.contains('='));
    (if has_language { folded(&words.remove(0)) } else { String::new() }, words)
}

fn is_run(language: &str, attributes: &[String]) -> bool {
    ["", "console", "trycmd"].contains(&language)
        && !attributes.iter().any(|it| folded(it) == "ignore")
}

/// Whether the line opens what a reader would take for a block of commands.
fn is_other_fence(line: &str) -> bool {
    let line = line.trim_start();
    let Some(info) = line.strip_prefix("```").or(line.strip_prefix("~~~")) else { return false };
    let (language, attributes) = split_info(info.trim_start_matches(['`', '~']));
    !language.is_empty() && is_run(&language, &attributes)
}

fn add_commands(body: &[Line], fence_length: usize, pieces: &mut Vec<Piece>) {
    let mut lines = body.iter().copied().skip_while(|line| line.text.trim().is_empty()).peekable();
    while let Some(first) = lines.next() {
        let Some(text) = first.text.strip_prefix("$ ") else {
            let why = "a block of commands starts with `$ `; if this block is no such thing, label it `text`";
            return pieces.push(Piece::Error(first.span(), why));
        };
        let (mut text, mut end) = (text.trim().to_owned(), first.end());
        while let Some(line) = lines.next_if(|line| line.text.starts_with("> ")) {
            text =
                format!("{}\n{}", text.strip_suffix('\\').unwrap_or(&text), line.text[2..].trim());
            end = line.end();
        }
        let status = end..lines.next_if(|line| line.text.starts_with("? ")).map_or(end, Line::end);
        let mut output = status.end..status.end;
        while let Some(line) = lines.next_if(|line| !line.text.starts_with("$ ")) {
            output.end = line.end();
        }
        pieces.push(Piece::Command(WrittenCommand {
            span: first.span(),
            text,
            status,
            output,
            fence_length,
        }));
    }
}

//! Finds the commands and the files among a transcript's fenced blocks.

use std::iter::Peekable;
use std::ops::Range;

use super::markdown::{self, Block, Fences, Found, Line, trimmed};
use super::words::document_ends;
use crate::text::{QuoteRules, folded, spliced, unquoted_operators};

pub(super) enum Piece {
    /// A block with `file=`. The span is that of its opening fence.
    File {
        name: String,
        content: String,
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
    /// The texts of its here-documents, which are not among those lines.
    pub documents: Vec<String>,
    pub outcome: WrittenOutcome,
    /// The whole lines of the page that hold the status, and those that hold the output.
    pub status_place: Range<usize>,
    pub output_place: Range<usize>,
    pub fences: Fences,
}

/// What a transcript expects of one command.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct WrittenOutcome {
    /// What follows `? `, if the command has such a line.
    pub status: Option<String>,
    pub output: String,
}

pub(super) fn pieces(page: &str) -> Vec<Piece> {
    if let Some(at) = page.find('\r').filter(|_| !page.contains('\n')) {
        let why = "the lines of this file end in CR alone; save it with LF or CRLF";
        return vec![Piece::Error(at..at, why)];
    }
    let mut pieces = Vec::new();
    for found in markdown::blocks(page) {
        match found {
            Found::Block(block) => add_block(page, block, &mut pieces),
            Found::Fault(span, why) => pieces.push(Piece::Error(span, why)),
            Found::FalseFence { place, label, next_line } => {
                let label = FenceLabel::parse(label);
                if label.is_run() && (!label.language.is_empty() || next_line.starts_with("$ ")) {
                    let why = "this block is not run, as Markdown takes its fence for part of the text, the HTML or the indented code around it; put a blank line before it, and indent it no further than that text";
                    pieces.push(Piece::Warning(place, why));
                }
            }
        }
    }
    pieces
}

/// What follows an opening fence.
struct FenceLabel {
    /// Folded.
    language: String,
    attributes: Vec<String>,
}

impl FenceLabel {
    fn parse(text: &str) -> Self {
        // A backslash escapes nothing here, and a comma outside quotes separates words.
        let escaped = text.trim().replace('\\', "\\\\");
        let commas = unquoted_operators(&escaped, ",", QuoteRules::Posix).into_iter();
        let spaces = commas.map(|(at, run)| (at..at + run.len(), " ".to_owned()));
        let mut words = shlex::split(&spliced(&escaped, spaces.collect())).unwrap_or_else(|| {
            text.replace(',', " ").split_whitespace().map(String::from).collect()
        });
        let has_language = words.first().is_some_and(|word| !word.contains('='));
        let language = if has_language { folded(&words.remove(0)) } else { String::new() };
        Self { language, attributes: words }
    }

    fn is_run(&self) -> bool {
        ["", "console", "trycmd"].contains(&&*self.language)
            && !self.attributes.iter().any(|word| folded(word) == "ignore")
    }

    fn file(&self) -> Option<&str> {
        let mut pairs = self.attributes.iter().filter_map(|word| word.split_once('='));
        pairs.find(|(key, _)| folded(key) == "file").map(|(_, name)| name)
    }
}

fn add_block(page: &str, block: Block, pieces: &mut Vec<Piece>) {
    let label = FenceLabel::parse(block.label);
    let has_prompt = block.content.lines().any(|line| line.starts_with("$ "));
    if let Some(name) = label.file() {
        let (name, span) = (name.to_owned(), block.fences.opening);
        pieces.push(Piece::File { name, content: block.content, span });
    } else if label.is_run() && (has_prompt || !label.language.is_empty()) {
        add_commands(page, &block, pieces);
    }
}

fn add_commands(page: &str, block: &Block, pieces: &mut Vec<Piece>) {
    let mut lines = block.lines(page).skip_while(|line| line.text.trim().is_empty()).peekable();
    while let Some(first) = lines.next() {
        let span = trimmed(page, first.place.clone());
        let Some(text) = first.text.strip_prefix("$ ") else {
            let why = "a block of commands starts with `$ `; if this block is no such thing, label it `text`";
            return pieces.push(Piece::Error(span, why));
        };
        let (mut text, mut end) = (text.trim().to_owned(), first.place.end);
        let (mut documents, mut opens_document) = (Vec::new(), text.contains("<<"));
        loop {
            // A here-document starts below the line that opens it, unless that line goes on.
            if !text.ends_with('\\') && std::mem::take(&mut opens_document) {
                for last in document_ends(&text).iter().skip(documents.len()) {
                    documents.extend(read_document(&mut lines, last, &mut end));
                }
            }
            let Some(line) = lines.next_if(|line| line.text.starts_with("> ")) else { break };
            if text.ends_with('\\') {
                text.pop();
            }
            text.extend(["\n", line.text[2..].trim()]);
            opens_document |= line.text.contains("<<");
            end = line.place.end;
        }
        let status = lines.next_if(|line| line.text.starts_with("? "));
        let status_place = status.as_ref().map_or(end..end, |line| line.place.clone());
        let (mut output, mut output_place) = (String::new(), status_place.end..status_place.end);
        while let Some(line) = lines.next_if(|line| !line.text.starts_with("$ ")) {
            output += line.text;
            output_place.end = line.place.end;
        }
        let status = status.map(|line| line.text[2..].trim().to_owned());
        let (outcome, fences) = (WrittenOutcome { status, output }, block.fences.clone());
        let command =
            WrittenCommand { span, text, documents, outcome, status_place, output_place, fences };
        pieces.push(Piece::Command(command));
    }
}

/// Takes the lines up to `last`, and moves `end` past them. `None` if no such line comes.
fn read_document<'b>(
    lines: &mut Peekable<impl Iterator<Item = Line<'b>>>,
    last: &str,
    end: &mut usize,
) -> Option<String> {
    let mut document = String::new();
    loop {
        // Editors drop the space after the `>` of an empty line.
        let line = lines.next_if(|line| line.text.starts_with("> ") || line.text == ">\n")?;
        let text = line.text.strip_prefix("> ").unwrap_or("\n");
        *end = line.place.end;
        if text.trim_end() == last {
            return Some(document);
        }
        document += text;
    }
}

#[cfg(test)]
#[test]
fn a_comma_in_quotes_is_part_of_a_files_name() {
    for (label, name) in [
        ("c file=\"a, b.c\"", "a, b.c"),
        ("c,file='a,,b.c',ignore", "a,,b.c"),
        (r"c,,file=a\,b.c", r"a\"),
        ("c,file=it's.c,ignore", "it's.c"),
    ] {
        assert_eq!(FenceLabel::parse(label).file(), Some(name), "{label}");
    }
}

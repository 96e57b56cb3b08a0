//! Finds the fenced blocks of a page, as CommonMark defines them.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::text::{BOM, line_end, line_places, line_start};

pub(super) enum Found<'a> {
    Block(Block<'a>),
    /// The page's fences are not paired as its author meant them to be.
    Fault(Range<usize>, &'static str),
    /// A line that looks like an opening fence but is none.
    FalseFence {
        place: Range<usize>,
        label: &'a str,
        next_line: &'a str,
    },
}

pub(super) struct Block<'a> {
    pub fences: Fences,
    /// What follows the opening fence on its line.
    pub label: &'a str,
    /// What a reader sees between the fences, with LF after each line.
    pub content: String,
    /// Where the page has those lines, each with the marks of any quote or list around the block.
    body: Range<usize>,
}

/// The places of the two runs of backticks or tildes around a block.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Fences {
    pub opening: Range<usize>,
    pub closing: Range<usize>,
}

/// A line of a block.
pub(super) struct Line<'b> {
    /// What a reader sees, with its LF.
    pub text: &'b str,
    /// The whole line of the page, with its line end.
    pub place: Range<usize>,
}

impl Block<'_> {
    pub fn lines<'b>(&'b self, page: &'b str) -> impl Iterator<Item = Line<'b>> {
        self.content
            .split_inclusive('\n')
            .zip(line_places(page, self.body.clone()))
            .map(|(text, place)| Line { text, place })
    }
}

impl Fences {
    /// What each line of the block must start with, to stay within the quotes and lists around it.
    pub fn margin(&self, page: &str) -> String {
        let before = &page[line_start(page.as_bytes(), self.opening.start)..self.opening.start];
        let mut marks = before.trim_start_matches(BOM).chars().peekable();
        let mut margin = String::new();
        while let Some(mark) = marks.next() {
            margin.push(if matches!(mark, '>' | '\t') { mark } else { ' ' });
            // One space after `>` belongs to the quote, so without it a line would lose its own.
            if mark == '>' && !matches!(marks.peek(), Some(' ' | '\t')) {
                margin.push(' ');
            }
        }
        margin
    }

    pub fn character(&self, page: &str) -> char {
        if page[self.opening.start..].starts_with('~') { '~' } else { '`' }
    }
}

/// The length of the fence that a line of a block seems to start with, or 0 if there is none.
pub(super) fn fence_length_in(line: &str, character: char) -> usize {
    let unindented = line.trim_start_matches(' ');
    if line.len() - unindented.len() > 3 {
        return 0;
    }
    let after_number = unindented.trim_start_matches(|it: char| it.is_ascii_digit());
    let is_numbered = after_number.len() < unindented.len();
    let markers: &[&str] = if is_numbered { &[". ", ") "] } else { &["- ", "* ", "+ "] };
    let after_marker = markers.iter().find_map(|marker| after_number.strip_prefix(marker));
    let rest = after_marker.map_or(unindented, str::trim_start);
    let label = rest.trim_start_matches(character);
    // With a second run of backticks, the line starts with inline code.
    if character == '`' && label.contains('`') { 0 } else { rest.len() - label.len() }
}

/// A place of the page without the marks of quotes and the whitespace around its text.
pub(super) fn trimmed(page: &str, place: Range<usize>) -> Range<usize> {
    let text = page[place.clone()].trim_start_matches([' ', '\t', '>']);
    let start = place.end - text.len();
    start..start + text.trim_end().len()
}

pub(super) fn blocks(page: &str) -> Vec<Found<'_>> {
    let unmarked = page.strip_prefix(BOM).unwrap_or(page);
    let skipped = page.len() - unmarked.len();
    let mut events = Parser::new(unmarked).into_offset_iter();
    let (mut found, mut searched) = (Vec::new(), skipped);
    while let Some((event, place)) = events.next() {
        let place = place.start + skipped..place.end + skipped;
        let is_fenced = matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
        // A block that is commented out is meant not to run.
        let is_comment = event == Event::Start(Tag::HtmlBlock)
            && page[place.clone()].trim_start().starts_with("<!--")
            && page[place.clone()].contains("-->");
        if is_fenced || is_comment {
            found.extend(false_fences(page, searched..place.start));
            searched = place.end;
        }
        if is_fenced {
            let texts = events.by_ref().map_while(|(event, _)| match event {
                Event::Text(text) => Some(text.into_string()),
                _ => None,
            });
            found.push(fenced_block(page, place, texts.collect()));
        }
    }
    found.extend(false_fences(page, searched..page.len()));
    found
}

/// Those within a part of the page that has no fenced block.
fn false_fences(page: &str, within: Range<usize>) -> impl Iterator<Item = Found<'_>> {
    line_places(page, within).filter_map(|line| {
        let next_line = &page[trimmed(page, line.end..line_end(page.as_bytes(), line.end))];
        let place = trimmed(page, line);
        let text = &page[place.clone()];
        let label =
            text.strip_prefix("```").or(text.strip_prefix("~~~"))?.trim_start_matches(['`', '~']);
        (!label.contains('`')).then_some(Found::FalseFence { place, label, next_line })
    })
}

/// CommonMark lets a block run on where its closing fence was forgotten. What follows would then be
/// taken for an output, and blessing would replace it, so such a block is a fault.
fn fenced_block(page: &str, place: Range<usize>, content: String) -> Found<'_> {
    let first_line = place.start..line_end(page.as_bytes(), place.start);
    let opening = fence_in(page, first_line.clone()).unwrap_or_default();
    let mut lines = line_places(page, place.clone());
    let body_start = lines.next().map_or(place.end, |line| line.end);
    let body_lines = lines.take(content.split_inclusive('\n').count());
    let body = body_start..body_lines.last().map_or(body_start, |line| line.end);
    let closing = fence_in(page, body.end..place.end);
    let block = Block {
        fences: Fences { opening: opening.clone(), closing: closing.clone().unwrap_or_default() },
        label: page[opening.end..first_line.end].trim(),
        content,
        body,
    };
    let character = block.fences.character(page);
    let is_fence = |line: &Line| fence_length_in(line.text, character) >= opening.len();
    let why = if block.lines(page).any(|line| is_fence(&line)) {
        "this block is not closed before the next one opens; add its closing fence, or make its fences longer than the one that it holds"
    } else if closing.is_none() {
        "this block is never closed"
    } else {
        return Found::Block(block);
    };
    Found::Fault(trimmed(page, first_line), why)
}

/// The first run of backticks or of tildes within a place.
fn fence_in(page: &str, within: Range<usize>) -> Option<Range<usize>> {
    let start = within.start + page[within.clone()].find(['`', '~'])?;
    let bytes = &page.as_bytes()[start..within.end];
    Some(start..start + bytes.iter().take_while(|&&byte| byte == bytes[0]).count())
}

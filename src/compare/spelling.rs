//! What has a meaning of its own in a pattern, and how to write a text so that it has none.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use memchr::memmem;

use crate::model::{Placeholder, PlaceholderKind};

pub(super) const ANY_TEXT: &[u8] = b"[..]";
pub(super) const ANY_LINES: &[u8] = b"...";
/// What follows this, up to the first `]`, stands for itself.
const LITERAL_START: &[u8] = b"[literal:";

/// The spelling of a text that has no `]`.
pub(crate) fn literal(text: &str) -> String {
    format!("[literal:{text}]")
}

/// A `[literal:TEXT]` at the start of some part of a pattern.
struct Literal<'a> {
    text: &'a [u8],
    /// The length of its spelling.
    length: usize,
}

fn literal_at_start(pattern: &[u8]) -> Option<Literal<'_>> {
    let rest = pattern.strip_prefix(LITERAL_START)?;
    let text = &rest[..memchr::memchr(b']', rest)?];
    Some(Literal { text, length: LITERAL_START.len() + text.len() + 1 })
}

/// A pattern with a literal in it does not match an output that has the same bytes.
pub(super) fn has_literal(pattern: &[u8]) -> bool {
    memmem::find(pattern, LITERAL_START).is_some()
}

pub(super) fn is_any_lines(line: &[u8]) -> bool {
    line.trim_ascii() == ANY_LINES
}

/// The parts of a pattern's line between its wildcards, as they are spelt.
pub(super) fn between_wildcards(line: &[u8]) -> Vec<&[u8]> {
    let (mut parts, mut start, mut next) = (Vec::new(), 0, 0);
    while let Some(at) = memchr::memchr(b'[', &line[next..]).map(|offset| next + offset) {
        if !line[at..].starts_with(ANY_TEXT) {
            next = at + literal_at_start(&line[at..]).map_or(1, |literal| literal.length);
            continue;
        }
        // Wildcards that touch are as good as one, and would each cost time on every line.
        if at > start || parts.is_empty() {
            parts.push(&line[start..at]);
        }
        next = at + ANY_TEXT.len();
        start = next;
    }
    parts.push(&line[start..]);
    parts
}

/// How many wildcards of either kind a pattern has.
pub(super) fn count_wildcards(pattern: &[u8]) -> usize {
    let in_line = |line| if is_any_lines(line) { 1 } else { between_wildcards(line).len() - 1 };
    pattern.split(|byte| b"\r\n".contains(byte)).map(in_line).sum()
}

/// The text with every backslash read as a slash.
pub(super) fn with_slashes(text: &[u8]) -> Vec<u8> {
    text.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect()
}

/// The text that a part with no wildcard stands for. What has been put in is never replaced in turn.
pub(super) fn expanded<'a>(mut part: &'a [u8], placeholders: &[Placeholder]) -> Cow<'a, [u8]> {
    if !part.contains(&b'[') {
        return part.into();
    }
    let mut text = Vec::with_capacity(part.len());
    while !part.is_empty() {
        let named = placeholders.iter().find(|known| part.starts_with(known.name.as_bytes()));
        let (length, meaning) = match (literal_at_start(part), named) {
            (Some(literal), _) => (literal.length, literal.text),
            (None, Some(placeholder)) => (placeholder.name.len(), placeholder.value.as_bytes()),
            (None, None) => (1, &part[..1]),
        };
        text.extend(meaning);
        part = &part[length..];
    }
    text.into()
}

/// A pattern for a part of a line of output. Placeholders take the place of their values, and what
/// would read as a wildcard or a placeholder is spelt as a literal.
pub(super) fn spelt(line: &[u8], part: Range<usize>, placeholders: &[Placeholder]) -> Vec<u8> {
    let (mut pattern, mut at, mut has_path) = (Vec::with_capacity(part.len()), part.start, false);
    while at < part.end {
        let rest = &line[at..part.end];
        let is_value = |known: &&Placeholder| {
            rest.starts_with(known.value.as_bytes()) && stands_alone(line, at, known)
        };
        let is_name = |known: &&Placeholder| rest.starts_with(known.name.as_bytes());
        // A literal ends at the first `]`, so the closing bracket of the text comes after it.
        let special = if rest.starts_with(ANY_TEXT) {
            Some("[..")
        } else if rest.starts_with(LITERAL_START) {
            Some("[")
        } else {
            placeholders.iter().find(is_name).map(|known| known.name.trim_end_matches(']'))
        };
        if let Some(placeholder) = placeholders.iter().find(is_value) {
            pattern.extend(placeholder.name.as_bytes());
            has_path |= placeholder.kind == PlaceholderKind::Path;
            at += placeholder.value.len();
        } else if let Some(text) = special {
            pattern.extend(literal(text).as_bytes());
            at += text.len();
        } else {
            pattern.push(rest[0]);
            at += 1;
        }
    }
    if has_path && std::path::is_separator('\\') { with_slashes(&pattern) } else { pattern }
}

/// Carries over from the line `old` each placeholder whose value is empty, as that of `[EXE]` is
/// outside Windows. Such a one can only be found by the word before it.
pub(super) fn restore_empty(new: &mut Vec<u8>, old: &[u8], placeholders: &[Placeholder]) {
    let is_in_name = |byte: &u8| is_in_word(byte) || *byte == b'-';
    for name in placeholders
        .iter()
        .filter(|known| known.value.is_empty())
        .map(|known| known.name.as_bytes())
    {
        let mut from = 0;
        for at in memmem::find_iter(old, name) {
            let word = old[..at].rsplit(|byte| !is_in_name(byte)).next().unwrap_or_default();
            let is_whole = |&start: &usize| {
                !new[..start].last().is_some_and(is_in_name)
                    && !new.get(start + word.len()).is_some_and(is_in_name)
            };
            let start = memmem::find_iter(&new[from..], word).map(|at| from + at).find(is_whole);
            if let Some(end) = start.filter(|_| !word.is_empty()).map(|start| start + word.len()) {
                new.splice(end..end, name.iter().copied());
                from = end + name.len();
            }
        }
    }
}

pub(super) fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

/// Whether the value that starts at this place is there in its own right, and not as a piece of a
/// longer word or number.
fn stands_alone(line: &[u8], at: usize, placeholder: &Placeholder) -> bool {
    // A value of one character, such as a root of `/`, would be found everywhere.
    let value @ [first, .., last] = placeholder.value.as_bytes() else { return false };
    let (before, after) = (&line[..at], &line[at + value.len()..]);
    let goes_on = match after {
        [b'.', digit, ..] => last.is_ascii_digit() && digit.is_ascii_digit(),
        [next, ..] => is_in_word(next) || *next == b'-',
        [] => false,
    };
    let may_follow_a_word = || match placeholder.kind {
        PlaceholderKind::Text => false,
        // A path of several folders is no accident, even after an option as in `-I/src/app`.
        PlaceholderKind::Path => Path::new(&placeholder.value).iter().count() > 2,
        PlaceholderKind::Suffix => true,
    };
    let has_started = match before {
        [.., digit, b'.'] => first.is_ascii_digit() && digit.is_ascii_digit(),
        [earlier @ .., b'v'] if first.is_ascii_digit() => earlier.last().is_some_and(is_in_word),
        [.., previous] => is_in_word(previous) && !may_follow_a_word(),
        [] => false,
    };
    !has_started && !goes_on
}

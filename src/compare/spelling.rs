//! What has a meaning of its own in a pattern, and how to write a text so that it has none.

pub(super) const ANY_TEXT: &[u8] = b"[..]";
pub(super) const ANY_LINES: &[u8] = b"...";
/// What follows this, up to the first `]`, stands for itself.
pub(super) const LITERAL_START: &[u8] = b"[literal:";

/// The spelling of a text that has no `]`.
pub(crate) fn literal(text: &str) -> String {
    format!("[literal:{text}]")
}

/// A `[literal:TEXT]` at the start of some part of a pattern.
pub(super) struct Literal<'a> {
    pub text: &'a [u8],
    /// The length of its spelling.
    pub length: usize,
}

pub(super) fn literal_at_start(pattern: &[u8]) -> Option<Literal<'_>> {
    let rest = pattern.strip_prefix(LITERAL_START)?;
    let text = &rest[..memchr::memchr(b']', rest)?];
    Some(Literal { text, length: LITERAL_START.len() + text.len() + 1 })
}

/// A pattern with a literal in it does not match an output that has the same bytes.
pub(super) fn has_literal(pattern: &[u8]) -> bool {
    memchr::memmem::find(pattern, LITERAL_START).is_some()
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

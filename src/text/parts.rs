//! Finds the literal parts of a pattern in a text.

/// Whether the text is these parts in order, with anything between them.
///
/// Taking the first occurrence of each part is never worse than a later one, so nothing is retried.
pub(crate) fn has_parts(parts: &[impl AsRef<[u8]>], text: &[u8]) -> bool {
    let [first, middle @ .., last] = parts else {
        return parts.first().is_some_and(|only| only.as_ref() == text);
    };
    let Some(mut rest) = text.strip_prefix(first.as_ref()) else { return false };
    for part in middle.iter().map(AsRef::as_ref) {
        let Some(at) = memchr::memmem::find(rest, part) else { return false };
        rest = &rest[at + part.len()..];
    }
    rest.ends_with(last.as_ref())
}

//! Puts values in place of a pattern's placeholders, and placeholders in place of an output's values.

use memchr::memmem;

use crate::model::Placeholder;

/// The text with every backslash read as a slash.
pub(super) fn with_slashes(text: &[u8]) -> Vec<u8> {
    text.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect()
}

/// Goes through the text once, so that what has been put in is never replaced in turn.
fn replaced<'p>(mut text: &[u8], find: impl Fn(&[u8]) -> Option<(usize, &'p str)>) -> Vec<u8> {
    let mut result = Vec::with_capacity(text.len());
    while !text.is_empty() {
        let (length, new) =
            find(text).map_or((1, &text[..1]), |(length, new)| (length, new.as_bytes()));
        result.extend(new);
        text = &text[length..];
    }
    result
}

pub(super) fn expanded(pattern: &[u8], placeholders: &[Placeholder]) -> Vec<u8> {
    replaced(pattern, |rest| {
        let found = placeholders.iter().find(|it| rest.starts_with(it.name.as_bytes()))?;
        Some((found.name.len(), found.value.as_str()))
    })
}

/// A line of output as a line of a pattern, which takes the place of the line `old`.
pub(super) fn redacted(line: &[u8], old: &[u8], placeholders: &[Placeholder]) -> Vec<u8> {
    let mut new = replaced(line, |rest| {
        let found = placeholders.iter().find(|it| starts_with_value(rest, it))?;
        Some((found.value.len(), found.name.as_str()))
    });
    let has_path =
        |it: &Placeholder| it.is_path && memmem::find(&new, it.name.as_bytes()).is_some();
    if std::path::is_separator('\\') && placeholders.iter().any(has_path) {
        new = with_slashes(&new);
    }
    // An empty value, as `[EXE]` has outside Windows, can only be found by the word before it.
    for name in placeholders.iter().filter(|it| it.value.is_empty()).map(|it| it.name.as_bytes()) {
        let mut from = 0;
        for at in memmem::find_iter(old, name) {
            let word = old[..at].rsplit(|&byte| !is_in_name(byte)).next().unwrap_or_default();
            let ends = memmem::find_iter(&new[from..], word).map(|start| from + start + word.len());
            let end = ends.into_iter().find(|&end| !new.get(end).copied().is_some_and(is_in_name));
            if let Some(end) = end.filter(|_| !word.is_empty()) {
                new.splice(end..end, name.iter().copied());
                from = end + name.len();
            }
        }
    }
    new
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_".contains(&byte)
}

/// A value of one character, such as a root of `/`, would be found everywhere.
fn starts_with_value(text: &[u8], placeholder: &Placeholder) -> bool {
    let rest = text.strip_prefix(placeholder.value.as_bytes());
    placeholder.value.len() > 1
        && rest.is_some_and(|rest| !rest.first().copied().is_some_and(is_in_name))
}

//! Users' text: how it is read, located and made safe to show.

mod diagnostic;
mod escape;
mod excerpt;
mod json;
mod names;
mod operators;
mod shared;
mod units;
mod wrap;

use std::ops::Range;

pub(crate) use diagnostic::{Diagnostic, LineIndex, Place};
pub(crate) use escape::{is_printable, spelled_out, visible, visible_bytes, visible_lines};
pub(crate) use excerpt::{Excerpt, Snippet, Window, clipped, quoted};
pub(crate) use json::{json_pieces, json_string};
pub(crate) use names::{choose_by_name, did_you_mean, natural_key, nearest};
pub(crate) use operators::{QuoteRules, unquoted_operators};
pub(crate) use shared::SharedBytes;
use similar::DiffOp;
use similar::algorithms::{Capture, Compact, Replace, myers};
pub(crate) use units::{
    parse_size, parse_time, rounded, show_size, show_time, write_size, write_time,
};
pub(crate) use wrap::wrapped;
use xxhash_rust::xxh3::Xxh3;

pub(crate) const BOM: &str = "\u{feff}";

pub(crate) fn count_newlines(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

/// Counts a last line that has no line end, too.
pub(crate) fn count_lines(bytes: &[u8]) -> usize {
    count_newlines(bytes) + usize::from(bytes.last().is_some_and(|&last| last != b'\n'))
}

/// The offset at which the line that holds `offset` starts.
pub(crate) fn line_start(bytes: &[u8], offset: usize) -> usize {
    memchr::memrchr(b'\n', &bytes[..offset]).map_or(0, |newline| newline + 1)
}

/// The offset of the line end that follows `offset`, or of the end of the text.
pub(crate) fn line_end(bytes: &[u8], offset: usize) -> usize {
    memchr::memchr(b'\n', &bytes[offset..]).map_or(bytes.len(), |length| offset + length)
}

/// The place of each line within a part of a text, with its line end.
pub(crate) fn line_places(text: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    text[within.clone()].split_inclusive('\n').scan(within.start, |end, line| {
        *end += line.len();
        Some(*end - line.len()..*end)
    })
}

/// "1 line", "2 lines".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The form in which names that ignore letter case and stray spaces are compared.
pub(crate) fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}

/// A place in a text, and what it is to hold.
pub(crate) type Splice = (Range<usize>, String);

/// The places must not overlap. What is inserted at one place keeps its order.
pub(crate) fn spliced(old: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|(place, _)| place.start);
    let (mut text, mut copied) = (String::new(), 0);
    for (place, replacement) in splices {
        text += &old[copied..place.start];
        text += &replacement;
        copied = place.end;
    }
    text + &old[copied..]
}

/// The stretches in which two lists of lines or words agree, and those in which they differ.
///
/// `similar::capture_diff_slices` would compile all six of that crate's algorithms for each type of item.
pub(crate) fn aligned(old: &[&[u8]], new: &[&[u8]]) -> Vec<DiffOp> {
    let mut steps = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut steps, old, 0..old.len(), new, 0..new.len());
    steps.into_inner().into_inner().into_ops()
}

/// A file name that stands for these parts.
pub(crate) fn fingerprint(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Xxh3::new();
    for part in parts {
        hasher.update(&part.as_ref().len().to_le_bytes());
        hasher.update(part.as_ref());
    }
    format!("{:032x}", hasher.digest128())
}

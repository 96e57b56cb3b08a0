//! Compares lines whose order does not count.

use std::collections::HashMap;

use super::texts::{Comparison, fold};
use crate::text::quoted;

pub(super) struct Unmatched {
    pub why: String,
    /// The lines that were expected come first, in the expected order, so that a diff shows the rest.
    pub reordered: Vec<u8>,
}

/// `None` if both have the same lines, as often.
pub(super) fn unmatched(
    comparison: Comparison,
    expected: &[u8],
    actual: &[u8],
) -> Option<Unmatched> {
    let key = |line| fold(comparison.letter_case, line);
    let mut unused: HashMap<_, usize> = HashMap::new();
    comparison.lines(actual).for_each(|line| *unused.entry(key(line)).or_default() += 1);
    let mut take = |line| {
        unused.get_mut(&key(line)).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    };
    let (mut lines, missing): (Vec<_>, Vec<_>) =
        comparison.lines(expected).partition(|it| take(it));
    let extra: Vec<_> = comparison.lines(actual).filter(|it| take(it)).collect();
    let why = match (missing.first(), extra.first()) {
        (Some(line), _) => format!("the line {} is missing", quoted(line)),
        (None, Some(line)) => format!("the line {} is one too many", quoted(line)),
        (None, None) => return None,
    };
    // A blank line would not count at the end.
    let (blank, filled): (Vec<_>, Vec<_>) = extra.into_iter().partition(|line| line.is_empty());
    lines.splice(..0, blank);
    lines.extend(filled);
    Some(Unmatched { why, reordered: lines.join(&b'\n') })
}

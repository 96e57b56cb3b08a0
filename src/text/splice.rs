//! Replaces parts of a text.

use std::ops::Range;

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

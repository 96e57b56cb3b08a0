//! Guesses a column's bounds or its alphabet from the few values that have been seen.
//!
//! A guess that is too narrow only misses bugs, but one that is too wide gives false finds. So there
//! is a guess for each of several fits, and no bound crosses zero.

use std::collections::BTreeSet;

use super::column::{Column, MOST_WORDS};
use crate::stress::spec::expression::{Decimal, Interval, LARGEST};

/// How closely a guess keeps to the inputs that it is made from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fit {
    /// Every relation that they all show is kept, and so are their ranges.
    Exact,
    /// Their ranges are rounded outwards.
    Close,
    /// Their numbers may also be as large as those of most problems are.
    Wide,
    /// Only their structure is kept, as a validator will tell what else holds.
    Loose,
}

/// The limits that the wide fits assume of a number and of a count.
const USUAL_LIMIT: i128 = 1_000_000_000;
const WIDE_COUNT: i128 = 100;

/// A bound is not rounded past a usual modulus, or past the end of an integer type.
const NATURAL_LIMITS: [i128; 6] =
    [998_244_352, (1 << 31) - 1, (1 << 32) - 1, (1 << 63) - 1, (1 << 64) - 1, LARGEST];

/// 10, 100, or else the next number with one leading digit. A power of two stays as it is.
pub(super) fn rounded_up(number: i128) -> i128 {
    let unit = 10_i128.pow(number.max(1).ilog10());
    let rounded = match number {
        ..=10 => 10,
        64.. if number.count_ones() == 1 => number,
        11..=100 => 100,
        _ => (number + unit - 1) / unit * unit,
    };
    NATURAL_LIMITS.into_iter().filter(|&limit| number <= limit).fold(rounded, i128::min)
}

/// Whether a column has a few values, each of which has been seen, and most of them twice.
pub(super) fn is_complete(column: &Column) -> bool {
    column.integers().is_some_and(|seen| {
        let values = seen.width() + 1;
        values == column.words.len() as i128 && column.seen as i128 >= (2 * values + 2).max(6)
    })
}

pub(super) fn number_bounds(column: &Column, fit: Fit) -> Interval {
    let seen = column.numbers.unwrap_or(Interval::new(1, 10));
    let mut reach = rounded_up(seen.high.max(-seen.low));
    if matches!(fit, Fit::Wide | Fit::Loose) {
        reach = reach.max(USUAL_LIMIT.saturating_mul(10_i128.pow(column.places)).min(LARGEST));
    }
    let is_flag = seen == Interval::new(0, 1) && column.seen >= 4;
    let low = match fit {
        Fit::Exact => return seen,
        Fit::Close | Fit::Wide if is_complete(column) || is_flag => return seen,
        _ if seen.low < 0 => -reach,
        Fit::Loose => 0,
        // A find then leaves only the range that it needs to leave.
        Fit::Wide => seen.low,
        // Among many values, the least has been seen, and more than once.
        Fit::Close if column.at_least >= 3 && column.seen >= 20 => seen.low,
        Fit::Close => seen.low.min(1),
    };
    Interval::new(low, if seen.high > 0 || seen.low == 0 { reach } else { 0 })
}

/// `usual_least` is the least that a count of its kind has in most problems.
pub(super) fn count_bounds(seen: Interval, usual_least: i128, fit: Fit) -> Interval {
    match fit {
        Fit::Exact => seen,
        Fit::Close => Interval::new(usual_least.min(seen.low), rounded_up(seen.high)),
        Fit::Wide => Interval::new(seen.low, rounded_up(seen.high).max(WIDE_COUNT)),
        Fit::Loose => Interval::new(seen.low.min(0), rounded_up(seen.high).max(WIDE_COUNT)),
    }
}

/// A count that nothing in the input gives. One that has been the same several times is fixed.
pub(super) fn open_count(lengths: Option<Interval>, times_seen: usize, fit: Fit) -> Interval {
    let lengths = lengths.unwrap_or(Interval::point(1));
    let is_fixed =
        lengths.width() == 0 && (times_seen >= 3 || (times_seen > 0 && lengths.high == 1));
    let bounds = if is_fixed { lengths } else { count_bounds(lengths, 1, fit) };
    Interval::new(bounds.low.max(1), bounds.high.max(1))
}

/// Such as `2e5`, where that is shorter.
pub(super) fn shown(digits: i128, places: u32) -> String {
    let text = Decimal { digits, places }.to_string();
    let leading = text.trim_end_matches('0');
    let zeros = text.len() - leading.len();
    if places == 0 && zeros >= 4 { format!("{leading}e{zeros}") } else { text }
}

pub(super) fn shown_range(bounds: Interval, places: u32) -> String {
    let [low, high] = [bounds.low, bounds.high].map(|digits| shown(digits, places));
    if low == high { low } else { format!("{low}..{high}") }
}

/// `None` if it has both kinds of quotes.
pub(super) fn in_quotes(text: &str) -> Option<String> {
    let quote = ['"', '\''].into_iter().find(|&quote| !text.contains(quote))?;
    Some(format!("{quote}{text}{quote}"))
}

/// The words that a column chooses among, if there are a few and they recur.
pub(super) fn keywords(column: &Column) -> Option<Vec<String>> {
    let words = &column.words;
    let recur = words.len() < MOST_WORDS && 2 * column.seen >= 3 * words.len();
    let are_words = words.iter().any(|word| word.len() > 1 && word.contains(char::is_alphabetic));
    if recur && are_words { words.iter().map(|word| in_quotes(word)).collect() } else { None }
}

/// The letters in quotes. Where many of a class have been seen, the wider fits take the whole class.
pub(super) fn alphabet(seen: &BTreeSet<char>, fit: Fit) -> String {
    let (mut letters, mut text) = (seen.clone(), String::new());
    let has_both_quotes = letters.contains(&'"') && letters.contains(&'\'');
    for (class, is_wanted) in
        [('!'..='~', has_both_quotes), ('a'..='z', false), ('A'..='Z', false), ('0'..='9', false)]
    {
        let of_class = letters.range(class.clone()).count();
        if is_wanted || (of_class >= 7 && *class.start() != '!' && fit != Fit::Exact) {
            letters.retain(|letter| !class.contains(letter));
            text += &format!("{}-{}", class.start(), class.end());
        }
    }
    let has_dash = letters.remove(&'-');
    text.extend(letters.into_iter().chain(has_dash.then_some('-')));
    in_quotes(&text).unwrap_or_default()
}

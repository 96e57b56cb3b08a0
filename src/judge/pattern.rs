//! Patterns, in which `[..]` matches any part of a line and a line of `...` any number of lines.

use memchr::memmem;

use super::compare::{Comparison, Mode, fold};
use crate::model::LetterCase;
use crate::text::has_parts;

const ANY_TEXT: &[u8] = b"[..]";
const ANY_LINES: &[u8] = b"...";

fn lines(text: &[u8]) -> Vec<&[u8]> {
    Comparison { mode: Mode::Lines, letter_case: LetterCase::Counts }.lines(text).collect()
}

/// The literal parts of a line, between its wildcards.
fn literals(mut line: &[u8]) -> Vec<&[u8]> {
    let mut parts = Vec::new();
    while let Some(at) = memmem::find(line, ANY_TEXT) {
        parts.push(&line[..at]);
        line = &line[at + ANY_TEXT.len()..];
    }
    parts.push(line);
    parts
}

/// A line of a pattern, as its literal parts. `None` stands for `...`.
type PatternLine<'a> = Option<Vec<&'a [u8]>>;

fn parse(pattern: &[u8]) -> Vec<PatternLine<'_>> {
    lines(pattern)
        .into_iter()
        .map(|line| (line.trim_ascii() != ANY_LINES).then(|| literals(line)))
        .collect()
}

/// Spaces at a line's end do not count, so `a [..]` also matches a line of just `a`.
fn accepts(parts: &[&[u8]], line: &[u8]) -> bool {
    has_parts(parts, line)
        || matches!(parts, [.., before, []] if before.ends_with(b" ")
            && has_parts(parts, &[line, &before[before.trim_ascii_end().len()..]].concat()))
}

/// It takes at most the product of the two lengths, as only the last `...` is ever retried.
pub(super) fn matches(pattern: &[u8], text: &[u8], letter_case: LetterCase) -> bool {
    let (pattern, text) = (fold(letter_case, pattern), fold(letter_case, text));
    let (pattern, text) = (parse(&pattern), lines(&text));
    let (mut wanted, mut found, mut retry) = (0, 0, None);
    loop {
        match (pattern.get(wanted), text.get(found)) {
            (None, None) => return true,
            (Some(None), _) => {
                wanted += 1;
                retry = Some((wanted, found));
            }
            (Some(Some(parts)), Some(line)) if accepts(parts, line) => {
                (wanted, found) = (wanted + 1, found + 1);
            }
            // Blank lines at the end do not count, so `[..]` may stand for one that is not there.
            (Some(Some(parts)), None) if accepts(parts, b"") => wanted += 1,
            (_, None) => return false,
            _ => {
                let Some((after_dots, start)) = retry else { return false };
                retry = Some((after_dots, start + 1));
                (wanted, found) = (after_dots, start + 1);
            }
        }
    }
}

/// A pattern that matches the text, with every wildcard of the old one that still applies.
pub(crate) fn updated_pattern(pattern: &[u8], text: &[u8], letter_case: LetterCase) -> Vec<u8> {
    /// Beyond this, the table of costs would be too large, and lines are paired by position.
    const MOST_PAIRS: usize = 4_000_000;
    const DROP_OR_ADD: u32 = 100;
    let (folded_pattern, folded_text) = (fold(letter_case, pattern), fold(letter_case, text));
    let (parsed, folded_lines) = (parse(&folded_pattern), lines(&folded_text));
    let (old, new) = (lines(pattern), lines(text));
    let is_match =
        |i: usize, j: usize| parsed[i].as_ref().is_some_and(|it| accepts(it, folded_lines[j]));
    let paired = |i: usize, j: usize| {
        if is_match(i, j) { old[i].to_vec() } else { updated_line(old[i], new[j]) }
    };
    let ended = |lines: Vec<Vec<u8>>| {
        lines.into_iter().flat_map(|line| line.into_iter().chain([b'\n'])).collect()
    };
    if (old.len() + 1) * (new.len() + 1) > MOST_PAIRS {
        let by_position = |j| if j < old.len() { paired(j, j) } else { new[j].to_vec() };
        return ended((0..new.len()).map(by_position).collect());
    }

    // Changing a line costs less than dropping it, or else a `...` beside it would swallow the
    // change and the new pattern would check less than the old.
    let change = |i: usize, j: usize| {
        let (a, b) = (old[i].iter(), new[j].iter());
        let alike = |(a, b): &(&u8, &u8)| a == b;
        let shared = a.clone().zip(b.clone()).take(25).take_while(alike).count()
            + a.rev().zip(b.rev()).take(25).take_while(alike).count();
        if is_match(i, j) { 0 } else { 60 - shared as u32 }
    };
    // Each entry is the least cost of turning the pattern from line i on into the text from j on.
    let mut cost = vec![vec![0; new.len() + 1]; old.len() + 1];
    let steps = |cost: &[Vec<u32>], i: usize, j: usize| {
        let is_dots = parsed.get(i).is_some_and(Option::is_none);
        let skip = if is_dots { 0 } else { DROP_OR_ADD };
        let add = (j < new.len()).then(|| (skip + cost[i][j + 1], 0, 1));
        let pair = (i < old.len() && j < new.len() && !is_dots)
            .then(|| (change(i, j) + cost[i + 1][j + 1], 1, 1));
        let drop = (i < old.len()).then(|| (skip + cost[i + 1][j], 1, 0));
        [pair, add, drop].into_iter().flatten().min_by_key(|step| step.0)
    };
    for i in (0..=old.len()).rev() {
        for j in (0..=new.len()).rev() {
            cost[i][j] = steps(&cost, i, j).map_or(0, |step| step.0);
        }
    }
    let (mut i, mut j, mut updated) = (0, 0, Vec::new());
    while let Some((_, in_old, in_new)) = steps(&cost, i, j) {
        let is_dots = parsed.get(i).is_some_and(Option::is_none);
        match (in_old, in_new) {
            (1, 1) => updated.push(paired(i, j)),
            (1, _) if is_dots => updated.push(old[i].to_vec()),
            (0, _) if !is_dots => updated.push(new[j].to_vec()),
            _ => {}
        }
        (i, j) = (i + in_old, j + in_new);
    }
    ended(updated)
}

/// The new line, with each wildcard of the old one whose neighbouring words are still there.
fn updated_line(old: &[u8], mut new: &[u8]) -> Vec<u8> {
    let parts = literals(old);
    let mut updated = Vec::new();
    for (at, pair) in parts.windows(2).enumerate() {
        let word_start = pair[0].trim_ascii_end().iter().rposition(|&byte| byte == b' ');
        let before = &pair[0][word_start.map_or(0, |space| space + 1)..];
        let spaces = pair[1].len() - pair[1].trim_ascii_start().len();
        let word = pair[1][spaces..].split(|&byte| byte == b' ').next().unwrap_or_default();
        let after = &pair[1][..spaces + word.len()];
        let Some(start) = memmem::find(new, before).map(|found| found + before.len()) else {
            continue;
        };
        let is_last = after.is_empty() && at + 2 == parts.len();
        let length =
            if is_last { Some(new.len() - start) } else { memmem::find(&new[start..], after) };
        let Some(length) = length else { continue };
        updated.extend([&new[..start], ANY_TEXT].concat());
        new = &new[start + length..];
    }
    [&updated, new].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_match(pattern: &str, text: &str) -> bool {
        matches(pattern.as_bytes(), text.as_bytes(), LetterCase::Counts)
    }

    fn updated(pattern: &str, text: &str) -> String {
        String::from_utf8(updated_pattern(pattern.as_bytes(), text.as_bytes(), LetterCase::Counts))
            .unwrap()
    }

    /// The rules as the manual states them, by trying every split.
    fn by_definition(pattern: &[&str], text: &[&str]) -> bool {
        fn line(pattern: &str, text: &str) -> bool {
            match pattern.split_once("[..]") {
                None => pattern == text,
                Some((head, rest)) => text
                    .strip_prefix(head)
                    .is_some_and(|text| (0..=text.len()).any(|at| line(rest, &text[at..]))),
            }
        }
        match (pattern, text) {
            ([], _) => text.is_empty(),
            (["...", rest @ ..], _) => (0..=text.len()).any(|at| by_definition(rest, &text[at..])),
            ([first, rest @ ..], []) => line(first, "") && by_definition(rest, &[]),
            ([first, rest @ ..], [found, more @ ..]) => {
                line(first, found) && by_definition(rest, more)
            }
        }
    }

    #[test]
    fn matching_follows_the_definition_and_an_updated_pattern_matches() {
        let mut rng = fastrand::Rng::with_seed(9);
        for _ in 0..20_000 {
            let mut lines = |options: &[&'static str]| -> Vec<&str> {
                (0..rng.usize(..5)).map(|_| *rng.choice(options).unwrap()).collect()
            };
            let pattern = lines(&["...", "a", "ab", "[..]", "a[..]", "[..]b[..]a", "a[..]a"]);
            let text = lines(&["a", "b", "ab", "aba", "ba"]);
            let [joined, output] = [&pattern, &text].map(|lines| lines.join("\n"));
            assert_eq!(
                is_match(&joined, &output),
                by_definition(&pattern, &text),
                "{pattern:?} {text:?}"
            );
            assert!(is_match(&updated(&joined, &output), &output), "{pattern:?} {text:?}");
        }
    }

    #[test]
    fn many_wildcards_do_not_make_matching_explode() {
        assert!(!is_match(&("a[..]".repeat(200) + "b"), &"a".repeat(5000)));
        assert!(!is_match(&("...\na\n".repeat(200) + "b"), &"a\n".repeat(5000)));
    }

    #[test]
    fn updating_keeps_the_wildcards_and_loses_no_check() {
        assert_eq!(updated("id [..]\nold\n", "id 7\nnew\n"), "id [..]\nnew\n");
        assert_eq!(updated("...\ntotal 5\n", "a\ntotal 6\n"), "...\ntotal 6\n");
        assert_eq!(
            updated("took [..] ms, 5 items\n", "took 9 ms, 6 items\n"),
            "took [..] ms, 6 items\n"
        );
        assert!(is_match("name: [..]", "name: \n"));
    }
}

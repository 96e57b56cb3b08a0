//! Lines up two texts from their first difference on.
//!
//! Only a window of lines is aligned at a time, so the cost follows what is shown and not the
//! texts' size.

use std::ops::Range;

use similar::DiffTag;

use super::rows::{Builder, CONTEXT, Numbered, Pair, Start};
use super::texts::{Comparison, Mismatch, Mode, words};
use super::{Difference, Row};
use crate::text::{aligned, count_lines, line_start};

const WINDOW: usize = 120;
const SHOWN_ROWS: usize = 20;

/// Tells whether every change got a row. Without a `width`, every change does.
pub(super) fn make_rows(
    difference: &Difference,
    width: Option<usize>,
    emit: &mut dyn FnMut(Row),
) -> bool {
    let Difference { comparison, ref expected, ref actual, first, .. } = *difference;
    let (expected, actual) = (&**expected, &**actual);
    let totals = [expected, actual].map(count_lines);
    let [old, new] = starts(comparison, [expected, actual], first);
    let mut left = (old.number..).zip(comparison.lines(&expected[old.offset..]));
    let mut right = (new.number..).zip(comparison.lines(&actual[new.offset..]));
    let alike = |(old, new): &(Numbered, Numbered)| {
        comparison.lines_match(old.1.trim_ascii_end(), new.1.trim_ascii_end())
    };
    let before = lines_before(expected, old).zip(lines_before(actual, new));
    let mut before: Vec<_> = before.take(CONTEXT).take_while(alike).collect();
    before.reverse();
    let mut builder = Builder::new(comparison, width, emit, [old, new], before);

    let same_length = totals[0] + new.number == totals[1] + old.number;
    loop {
        let old: Vec<Numbered> = left.clone().take(WINDOW).collect();
        let new: Vec<Numbered> = right.clone().take(WINDOW).collect();
        if old.is_empty() && new.is_empty() {
            break;
        }
        for (old, new) in pair_up(comparison, &old, &new, same_length) {
            if old.is_some() {
                left.next();
            }
            if new.is_some() {
                right.next();
            }
            let is_same = matches!((old, new), (Some(old), Some(new)) if comparison.lines_match(old.1, new.1));
            if !is_same && width.is_some() && builder.row_count() >= SHOWN_ROWS {
                builder.finish();
                return false;
            }
            builder.push((old, new), is_same);
        }
        // Matching lines are passed over cheaply, however many there are.
        while let (Some(old), Some(new)) = (left.clone().next(), right.clone().next())
            && comparison.lines_match(old.1, new.1)
        {
            builder.push((left.next(), right.next()), true);
        }
    }
    builder.finish();
    true
}

/// Usually the lines of the first difference. By tokens, a text can run out within a line, or the
/// two can be laid out so differently that only the differing words themselves line up.
fn starts(comparison: Comparison, texts: [&[u8]; 2], first: Mismatch) -> [Start; 2] {
    let offsets = [first.expected, first.actual];
    let words_before =
        |side: usize, at: usize| words(&texts[side][line_start(texts[side], at)..at]).count();
    let is_mid_line = |side: usize| offsets[side].is_some_and(|at| words_before(side, at) > 0);
    let (has_run_out, is_mid_line) = (offsets.contains(&None), is_mid_line(0) || is_mid_line(1));
    let differs =
        [0, 1].map(|side| offsets[side].unwrap_or_else(|| comparison.counted_length(texts[side])));
    let is_laid_out_alike = !matches!(comparison.mode, Mode::Tokens(_))
        || (has_run_out && !is_mid_line)
        || words_before(0, differs[0]) == words_before(1, differs[1]);

    [0, 1].map(|side| {
        let (text, differs) = (texts[side], differs[side]);
        if offsets[side].is_none() && !(is_mid_line && is_laid_out_alike) {
            let number = count_lines(&text[..differs]) + 1;
            return Start { offset: differs, number, focus: 0, is_cut: false };
        }
        let line = line_start(text, differs);
        let offset = if is_laid_out_alike { line } else { differs };
        let number = count_lines(&text[..line]) + 1;
        Start { offset, number, focus: differs - offset, is_cut: offset > line }
    })
}

/// The whole lines before a start, nearest first.
fn lines_before(text: &[u8], start: Start) -> impl Iterator<Item = Numbered<'_>> {
    let before = if start.is_cut { &[] } else { &text[..start.offset] };
    (1..start.number).rev().zip(before.split_inclusive(|&byte| byte == b'\n').rev())
}

/// Pairs at least one line of the windows, and all of them if they reach the texts' ends.
fn pair_up<'a>(
    comparison: Comparison,
    old: &[Numbered<'a>],
    new: &[Numbered<'a>],
    same_length: bool,
) -> Vec<Pair<'a>> {
    let opposite = |from_old: Range<usize>, from_new: Range<usize>| {
        let (old, new) = (&old[from_old], &new[from_new]);
        (0..old.len().max(new.len())).map(|at| (old.get(at).copied(), new.get(at).copied()))
    };
    let keys = [old, new]
        .map(|lines| Vec::from_iter(lines.iter().map(|line| comparison.line_key(line.1))));
    let [old_keys, new_keys] =
        keys.each_ref().map(|keys| Vec::from_iter(keys.iter().map(|key| &key[..])));
    let operations = aligned(&old_keys, &new_keys);
    let is_change = |operation: &&similar::DiffOp| operation.tag() != DiffTag::Equal;
    let changes = operations.iter().filter(is_change);
    let edits: usize = changes.map(|edit| edit.old_range().len().max(edit.new_range().len())).sum();

    // An answer usually has a line for each query. Among a few recurring values the shortest
    // diff finds shifts that mean nothing, so it is believed only if it explains far more.
    let misplaced =
        old.iter().zip(new).filter(|(old, new)| !comparison.lines_match(old.1, new.1)).count();
    let unpaired = old.len().abs_diff(new.len());
    if misplaced + unpaired <= edits || (same_length && misplaced <= 2 * edits) {
        return opposite(0..old.len(), 0..new.len()).collect();
    }
    // What follows the last match may only seem changed because the window ends there.
    let last_match = operations.iter().rposition(|operation| !is_change(&operation));
    let trusted = match last_match {
        Some(last) if old.len().max(new.len()) == WINDOW => &operations[..=last],
        _ => &operations[..],
    };
    trusted.iter().flat_map(|step| opposite(step.old_range(), step.new_range())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::{Line, Stream};
    use crate::model::{Compare, Settings};

    fn rows_of(
        compare: Compare,
        expected: &str,
        actual: &str,
        width: Option<usize>,
    ) -> Option<Vec<Row>> {
        let settings = Settings { compare: Some(compare), ..Settings::default() };
        let (expected, actual) = (expected.into(), actual.into());
        let difference =
            Difference::between(Stream::Output, &settings, Vec::new, &expected, &actual)?;
        let mut rows = Vec::new();
        make_rows(&difference, width, &mut |row| rows.push(row));
        Some(rows)
    }

    fn full_diff(compare: Compare, expected: &str, actual: &str) -> Option<Vec<Row>> {
        rows_of(compare, expected, actual, None)
    }

    fn text(line: &Line) -> String {
        String::from_utf8(line.text.clone()).unwrap()
    }

    #[test]
    fn a_full_diff_turns_the_expected_lines_into_the_actual_ones() {
        let mut rng = fastrand::Rng::with_seed(7);
        for _ in 0..300 {
            let (length, variety) =
                (rng.choice([3, 20, 400]).unwrap(), rng.choice([2, 1000]).unwrap());
            let expected: Vec<String> =
                (0..length).map(|_| format!("{} x", rng.usize(..variety))).collect();
            let mut actual = expected.clone();
            for _ in 0..rng.usize(1..6) {
                let at = rng.usize(..=actual.len());
                let end = (at + rng.choice([0, 1, 150]).unwrap()).min(actual.len());
                actual.splice(at..end, (0..rng.usize(..3)).map(|n| n.to_string()));
            }
            let Some(diff) = full_diff(Compare::Lines, &expected.join("\n"), &actual.join("\n"))
            else {
                continue;
            };

            let mut patched = expected.clone();
            for row in diff.iter().rev() {
                if let Row::Expected(line) = row {
                    patched.remove(line.number - 1);
                }
            }
            for row in &diff {
                if let Row::Actual(line) = row {
                    patched.insert(line.number - 1, text(line));
                }
            }
            assert_eq!(patched, actual);
        }
    }

    #[test]
    fn lines_that_look_alike_in_different_layouts_still_show_the_differing_words() {
        let diff = full_diff(Compare::Tokens, "1 2", "1\n1 2").unwrap();
        let [Row::Expected(old), Row::Actual(new)] = &diff[..] else { panic!("{diff:?}") };
        assert_eq!((old.number, old.cut_before, text(old)), (1, true, "2".to_owned()));
        assert_eq!((new.number, new.cut_before, text(new)), (2, false, "1 2".to_owned()));
    }

    #[test]
    fn a_clipped_row_marks_only_the_word_that_differs() {
        let line = |changed: &str| {
            let word = |n| if n == 30 { changed.to_owned() } else { format!("word{n} ") };
            (0..60).map(word).collect::<String>()
        };
        for (changed, wanted) in [
            ("x ", ["word30", "x"]),
            ("a-longer-word ", ["word30", "a-longer-word"]),
            ("word30 new ", ["", "new"]),
            ("", ["word30", ""]),
        ] {
            for compare in [Compare::Lines, Compare::Tokens] {
                let rows = rows_of(compare, &line("word30 "), &line(changed), Some(90)).unwrap();
                let [Row::Expected(old), Row::Actual(new)] = &rows[..] else { panic!("{rows:?}") };
                let marked = |line: &Line| {
                    let text = text(line);
                    line.marks.iter().map(|mark| text[mark.clone()].trim()).collect::<String>()
                };
                assert_eq!([old, new].map(marked), wanted, "{compare:?}");
            }
        }
    }

    #[test]
    fn any_mismatch_shows_a_changed_row() {
        let mut rng = fastrand::Rng::with_seed(8);
        let pieces = ["a", "é", "a ", " ", "\n", "a\n"];
        let mut text =
            || String::from_iter((0..rng.usize(..10)).map(|_| rng.choice(pieces).unwrap()));
        for _ in 0..20_000 {
            let (expected, actual) = (text(), text());
            for mode in Compare::ALL {
                let is_change = |row: &Row| matches!(row, Row::Expected(_) | Row::Actual(_));
                if let Some(diff) = full_diff(mode, &expected, &actual) {
                    assert!(diff.iter().any(is_change), "{expected:?} {actual:?} {mode:?}");
                }
            }
        }
    }
}

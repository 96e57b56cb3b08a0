//! The checkers that are built into DMOJ, and that no comparison of a scenario matches.

use crate::compare::{is_space, trim_end, words};
use crate::model::{Compare, CustomComparison, Tolerance};

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| matches!(byte, b'\n' | b'\r'))
}

fn filled_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    lines(text).filter(|line| !line.is_empty())
}

fn trim(line: &[u8]) -> &[u8] {
    trim_end(&line[line.iter().take_while(|byte| is_space(byte)).count()..])
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items
}

/// Lines without the whitespace at their ends. Every line end counts.
pub(super) const STRIPPED_LINES: CustomComparison =
    CustomComparison::new("its lines or its line ends differ", |expected, actual, _| {
        lines(expected).map(trim_end).eq(lines(actual).map(trim_end))
    });

pub(super) const FILLED_STRIPPED_LINES: CustomComparison =
    CustomComparison::new("its lines differ", |expected, actual, _| {
        filled_lines(expected).map(trim_end).eq(filled_lines(actual).map(trim_end))
    });

/// The words of each line that is not empty, with the lines in any order.
pub(super) const SORTED_LINES: CustomComparison =
    CustomComparison::new("its lines differ, whatever their order", |expected, actual, _| {
        let rows = |text| sorted(filled_lines(text).map(|line| Vec::from_iter(words(line))));
        rows(expected) == rows(actual)
    });

pub(super) const SORTED_WORDS: CustomComparison =
    CustomComparison::new("its words differ, whatever their order", |expected, actual, _| {
        sorted(words(expected)) == sorted(words(actual))
    });

pub(super) const CHARACTERS: CustomComparison = CustomComparison::new(
    "its characters differ, whatever their order and case",
    |expected, actual, _| {
        let letters = |text: &[u8]| {
            sorted(text.iter().filter(|byte| !is_space(byte)).map(u8::to_ascii_lowercase))
        };
        letters(expected) == letters(actual)
    },
);

pub(super) const POINTS_PER_LINE: CustomComparison = CustomComparison {
    share: Some(share_of_lines),
    ..CustomComparison::new("not all its lines are right", |expected, actual, _| {
        share_of_lines(expected, actual) == 1.0
    })
};

/// The share of the expected lines that are right. An output with too many lines earns nothing.
fn share_of_lines(expected: &[u8], actual: &[u8]) -> f64 {
    let wanted = filled_lines(expected).count();
    if filled_lines(actual).count() > wanted {
        return 0.0;
    }
    let pairs = filled_lines(expected).zip(filled_lines(actual));
    let right = pairs.filter(|(a, b)| trim(a) == trim(b)).count();
    if wanted == 0 { 1.0 } else { right as f64 / wanted as f64 }
}

/// The words of each line that is not empty, with numbers compared in doubles.
pub(super) const FLOATS: CustomComparison = CustomComparison {
    resembles: Some(Compare::FilledLineTokens),
    ..CustomComparison::new(
        "a number is not near enough in doubles, or a line of spaces differs",
        |expected, actual, tolerance| {
            let rows =
                |text| Vec::from_iter(filled_lines(text).map(|it| Vec::from_iter(words(it))));
            let (expected, actual) = (rows(expected), rows(actual));
            let mut pairs = expected.iter().flatten().zip(actual.iter().flatten());
            expected.iter().map(Vec::len).eq(actual.iter().map(Vec::len))
                && pairs.all(|(wanted, found)| match (python_float(wanted), tolerance) {
                    (Some(wanted), Some(tolerance)) => {
                        python_float(found).is_some_and(|found| is_near(wanted, found, tolerance))
                    }
                    _ => wanted == found,
                })
        },
    )
};

/// Python also takes an underscore between two digits.
fn python_float(word: &[u8]) -> Option<f64> {
    let text = str::from_utf8(word).ok()?;
    let is_digit = |c: char| c.is_ascii_digit();
    let joins_digits =
        |(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit);
    text.match_indices('_').all(joins_digits).then(|| text.replace('_', "").parse().ok())?
}

/// Each of DMOJ's three modes has its own formula, whose rounding decides at the boundary.
fn is_near(wanted: f64, found: f64, Tolerance { absolute, relative }: Tolerance) -> bool {
    if absolute == 0.0 {
        let [a, b] = [wanted * (1.0 - relative), wanted * (1.0 + relative)];
        return (a..=b).contains(&found) || (b..=a).contains(&found);
    }
    (found - wanted).abs() <= absolute
        || (relative > 0.0 && wanted.abs() >= relative && (1.0 - found / wanted).abs() <= relative)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_allows_only_its_own_differences() {
        for (rule, right, wrong) in [
            (STRIPPED_LINES, "a b \nc\n", "a b\nc"),
            (FILLED_STRIPPED_LINES, "a b \n\nc", " a b\nc\n"),
            (SORTED_LINES, "c\n\na  b", "c\nb a"),
            (SORTED_WORDS, "c b\na", "ab c"),
            (CHARACTERS, "CbA", "a b c c"),
            (POINTS_PER_LINE, " a b\n\nc", "a b\nc\nd"),
        ] {
            let passes = |output: &str| (rule.accepts)(b"a b\nc\n", output.as_bytes(), None);
            assert!(passes(right) && !passes(wrong), "{rule:?}");
        }
        assert_eq!(share_of_lines(b"1\n2\n3\n4", b"1\nx\n3"), 0.5);
    }
}

//! The rarer checkers that are built into DMOJ.

use super::texts::{is_space, trim_end, words};
use crate::model::DmojRule;

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| matches!(byte, b'\n' | b'\r'))
}

fn filled_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    lines(text).filter(|line| !line.is_empty())
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items
}

impl DmojRule {
    /// Says what differs, if the output is not right.
    pub(super) fn fault(self, expected: &[u8], actual: &[u8]) -> Option<&'static str> {
        let (is_right, why) = match self {
            Self::StrippedLines => (
                lines(expected).map(trim_end).eq(lines(actual).map(trim_end)),
                "its lines or its line ends differ",
            ),
            Self::FilledStrippedLines => (
                filled_lines(expected).map(trim_end).eq(filled_lines(actual).map(trim_end)),
                "its lines differ",
            ),
            Self::SortedLines => {
                let [expected, actual] = [expected, actual]
                    .map(|text| sorted(filled_lines(text).map(|line| Vec::from_iter(words(line)))));
                (expected == actual, "its lines differ, whatever their order")
            }
            Self::SortedWords => (
                sorted(words(expected)) == sorted(words(actual)),
                "its words differ, whatever their order",
            ),
            Self::Characters => {
                let [expected, actual] = [expected, actual].map(|text| {
                    sorted(text.iter().filter(|it| !is_space(it)).map(u8::to_ascii_lowercase))
                });
                (expected == actual, "its characters differ, whatever their order and case")
            }
            Self::PointsPerLine => {
                (share_of_lines(expected, actual) == 1.0, "not all its lines are right")
            }
        };
        (!is_right).then_some(why)
    }
}

/// The share of the expected lines that are right. An output with too many lines earns nothing.
pub(super) fn share_of_lines(expected: &[u8], actual: &[u8]) -> f64 {
    let wanted = filled_lines(expected).count();
    if filled_lines(actual).count() > wanted {
        return 0.0;
    }
    let pairs = filled_lines(expected).zip(filled_lines(actual));
    let right = pairs.filter(|(a, b)| a.trim_ascii() == b.trim_ascii()).count();
    if wanted == 0 { 1.0 } else { right as f64 / wanted as f64 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_allows_only_its_own_differences() {
        for (rule, right, wrong) in [
            (DmojRule::StrippedLines, "a b \nc\n", "a b\nc"),
            (DmojRule::FilledStrippedLines, "a b \n\nc", " a b\nc\n"),
            (DmojRule::SortedLines, "c\n\na  b", "c\nb a"),
            (DmojRule::SortedWords, "c b\na", "ab c"),
            (DmojRule::Characters, "CbA", "a b c c"),
            (DmojRule::PointsPerLine, " a b\n\nc", "a b\nc\nd"),
        ] {
            let passes = |output: &str| rule.fault(b"a b\nc\n", output.as_bytes()).is_none();
            assert!(passes(right) && !passes(wrong), "{rule:?}");
        }
        assert_eq!(share_of_lines(b"1\n2\n3\n4", b"1\nx\n3"), 0.5);
    }
}

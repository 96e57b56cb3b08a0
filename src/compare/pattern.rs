//! Patterns, in which `[..]` matches any part of a line and a line of `...` any number of lines.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

use super::line_search::{LineSearch, TooCostly};
use super::spelling::{between_wildcards, expanded, is_any_lines, with_slashes};
use super::texts::{Comparison, Mode, fold};
use crate::model::{Compare, LetterCase, Placeholder, Settings};

/// How a pattern is read.
#[derive(Default)]
pub(crate) struct PatternRules {
    letter_case: LetterCase,
    /// Whitespace counts at the end of a line and of the text too.
    pub(super) is_exact: bool,
    slash_matches_backslash: bool,
    /// A carriage return of its own ends a line too, as in a progress report.
    return_ends_line: bool,
    pub(super) placeholders: Vec<Placeholder>,
}

/// A line of a pattern, as the literal parts of each way to read it. `None` stands for `...`.
pub(super) type PatternLine<'a> = Option<Vec<Vec<Cow<'a, [u8]>>>>;

/// A line of output, in each way to read it.
pub(super) struct TextLine<'a> {
    plain: Cow<'a, [u8]>,
    with_slashes: Option<Vec<u8>>,
}

impl PatternRules {
    pub fn new(settings: &Settings, placeholders: Vec<Placeholder>) -> Self {
        Self {
            letter_case: settings.letter_case.unwrap_or_default(),
            is_exact: settings.compare == Some(Compare::Trycmd),
            slash_matches_backslash: settings.compare != Some(Compare::Pattern)
                || std::path::is_separator('\\'),
            return_ends_line: settings.compare != Some(Compare::Pattern),
            placeholders,
        }
    }

    pub(super) fn with_line_ends<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        if !self.return_ends_line || !text.contains(&b'\r') {
            return text.into();
        }
        text.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect()
    }

    pub(super) fn lines<'a>(&self, text: &'a [u8]) -> Vec<&'a [u8]> {
        let mode = if self.is_exact { Mode::Exact } else { Mode::Lines };
        Comparison { mode, letter_case: LetterCase::Counts }.lines(text).collect()
    }

    /// A placeholder also matches its own name, which an output may well have.
    pub(super) fn pattern_line<'a>(&self, line: &'a [u8]) -> PatternLine<'a> {
        if is_any_lines(line) {
            return None;
        }
        let parts = between_wildcards(line);
        let read = |placeholders: &[Placeholder]| -> Vec<Cow<'a, [u8]>> {
            let read_part = |part: &&'a [u8]| match expanded(part, placeholders) {
                Cow::Borrowed(text) => fold(self.letter_case, text),
                Cow::Owned(text) => fold(self.letter_case, &text).into_owned().into(),
            };
            parts.iter().map(read_part).collect()
        };
        let mut readings = vec![read(&[])];
        if self.placeholders.iter().any(|known| memmem::find(line, known.name.as_bytes()).is_some())
        {
            let parts = read(&self.placeholders);
            if std::path::is_separator('\\') {
                readings.push(parts.iter().map(|part| with_slashes(part).into()).collect());
            }
            readings.push(parts);
        }
        Some(readings)
    }

    pub(super) fn text_line<'a>(&self, line: &'a [u8]) -> TextLine<'a> {
        let plain = fold(self.letter_case, line);
        let has_backslash = self.slash_matches_backslash && line.contains(&b'\\');
        TextLine { with_slashes: has_backslash.then(|| with_slashes(&plain)), plain }
    }

    pub(super) fn parse<'a>(
        &self,
        pattern: &[&'a [u8]],
        text: &[&'a [u8]],
    ) -> (Vec<PatternLine<'a>>, Vec<TextLine<'a>>) {
        let pattern = pattern.iter().map(|line| self.pattern_line(line)).collect();
        (pattern, text.iter().map(|line| self.text_line(line)).collect())
    }

    pub(super) fn accepts(&self, readings: &[Vec<Cow<[u8]>>], line: &TextLine) -> bool {
        let mut lines = [Some(&*line.plain), line.with_slashes.as_deref()].into_iter().flatten();
        lines.any(|line| {
            readings.iter().any(|parts| {
                has_parts(parts, line) || (!self.is_exact && lacks_only_spaces(parts, line))
            })
        })
    }

    /// Matching gives up once it has read the texts many times over.
    pub(super) fn matches(&self, pattern: &[u8], text: &[u8]) -> Result<bool, TooCostly> {
        const COST_OF_LINE: usize = 16;
        let (pattern, text) = (self.with_line_ends(pattern), self.with_line_ends(text));
        let size = pattern.len() + text.len();
        let (pattern, text) = self.parse(&self.lines(&pattern), &self.lines(&text));
        let size = size + COST_OF_LINE * (pattern.len() + text.len());
        // Blank lines at the end do not count, so `[..]` may stand for one that is not there.
        let blank = self.text_line(b"");
        let compare = |wanted: usize, found: usize| {
            let line = text.get(found).unwrap_or(&blank);
            let is_match = pattern[wanted].as_ref().is_some_and(|ways| self.accepts(ways, line));
            (is_match, COST_OF_LINE + line.plain.len())
        };
        let mut runs = Vec::new();
        for lines in pattern.split(Option::is_none) {
            let start = runs.last().map_or(0, |before: &Range<usize>| before.end + 1);
            runs.push(start..start + lines.len());
        }
        LineSearch { compare, text_lines: text.len(), allowance: 16 * size + (64 << 20) }
            .matches(&runs)
    }
}

/// Spaces at a line's end do not count, so `a [..]` also matches a line of just `a`.
fn lacks_only_spaces(parts: &[Cow<[u8]>], line: &[u8]) -> bool {
    let [.., before, last] = parts else { return false };
    let spaces = &before[before.trim_ascii_end().len()..];
    last.is_empty() && before.ends_with(b" ") && has_parts(parts, &[line, spaces].concat())
}

/// Whether the text is these parts in order, with anything between them.
///
/// Taking the first occurrence of each part is never worse than a later one, so nothing is retried.
fn has_parts(parts: &[impl AsRef<[u8]>], text: &[u8]) -> bool {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::PlaceholderKind;

    fn is_match(pattern: &str, text: &str) -> bool {
        PatternRules::default().matches(pattern.as_bytes(), text.as_bytes()).unwrap()
    }

    fn updated(pattern: &str, text: &str) -> String {
        String::from_utf8(PatternRules::default().updated(pattern.as_bytes(), text.as_bytes()))
            .unwrap()
    }

    fn rules(compare: Compare) -> PatternRules {
        let placeholder = |name: &str, value: &str| Placeholder {
            name: name.into(),
            value: value.into(),
            kind: PlaceholderKind::Text,
        };
        let placeholders = vec![
            placeholder("[CWD]", "/tmp/a"),
            placeholder("[EXE]", ""),
            placeholder("[USER]", "al"),
            placeholder("[VERSION]", "1.2"),
        ];
        PatternRules::new(&Settings { compare: Some(compare), ..Settings::default() }, placeholders)
    }

    #[test]
    fn placeholders_match_their_values_and_are_written_back() {
        let rules = rules(Compare::Pattern);
        assert!(rules.matches(b"x[EXE] in [CWD]/b", b"x in /tmp/a/b").unwrap());
        assert!(rules.matches(b"[CWD] [..]", b"[CWD] 1").unwrap());
        assert!(!rules.matches(b"[CWD]", b"/tmp/b").unwrap());
        let updated = rules.updated(b"use x[EXE] -a\n", b"use x -b\n/tmp/a/c /tmp/ab\n");
        assert_eq!(updated, b"use x[EXE] -b\n[CWD]/c /tmp/ab\n");
    }

    #[test]
    fn a_value_within_a_longer_word_or_number_is_not_written_as_a_placeholder() {
        let output = "total al also éal al. 1.2 v1.2 dev1.2 11.2 0.1.2 1.2.3 x-1.2 max\n";
        let wanted = "total [USER] also éal [USER]. [VERSION] v[VERSION] dev1.2 11.2 0.1.2 1.2.3 x-[VERSION] max\n";
        let updated = rules(Compare::Pattern).updated(b"ax[EXE]", output.as_bytes());
        assert_eq!(String::from_utf8(updated).unwrap(), wanted);
    }

    #[test]
    fn the_suffix_of_programs_is_written_as_a_placeholder_where_it_ends_a_name() {
        let (name, value) = ("[EXE]".into(), ".exe".into());
        let suffix = Placeholder { name, value, kind: PlaceholderKind::Suffix };
        let rules = PatternRules::new(&Settings::default(), vec![suffix]);
        let updated = rules.updated(b"", b"tool.exe, gcc12.exe and db.execute\n");
        assert_eq!(updated, b"tool[EXE], gcc12[EXE] and db.execute\n");
    }

    #[test]
    fn a_pattern_that_is_made_for_an_output_matches_no_other() {
        let (rules, mut rng) = (rules(Compare::Pattern), fastrand::Rng::with_seed(4));
        let pieces =
            ["...", "[..]", "[", "]", "..", "[literal:", "[CWD]", "[EXE]", "x", "\nx", "\n...\nx"];
        for _ in 0..20_000 {
            let [output, other] = [(); 2].map(|()| {
                String::from_iter((0..rng.usize(..4)).map(|_| rng.choice(pieces).unwrap()))
            });
            let pattern = rules.updated(b"", output.as_bytes());
            let shown = String::from_utf8_lossy(&pattern);
            for text in [&output, &other, shown.trim_end(), &output.replace("[CWD]", "/tmp/a")] {
                assert_eq!(
                    rules.matches(&pattern, text.as_bytes()),
                    Ok(text == output),
                    "{shown:?} {text:?}"
                );
            }
        }
    }

    #[test]
    fn under_trycmds_rules_whitespace_counts_and_a_slash_matches_a_backslash() {
        let rules = rules(Compare::Trycmd);
        for (pattern, text, wanted) in [
            ("a/b\n", "a\\b\n", true),
            ("a\\b\n", "a/b\n", false),
            ("a\nb", "a\rb", true),
            ("a\n", "a \n", false),
            ("a\n", "a", false),
            ("a\n", "a\n\n", false),
            ("a[..]", "ab\n", true),
            ("a[..]", "ab\nc", false),
            ("...\n", "", true),
            ("...\n", "a\nb", true),
        ] {
            let (old, text) = (pattern.as_bytes(), text.as_bytes());
            assert_eq!(rules.matches(old, text), Ok(wanted), "{pattern:?}");
            assert!(rules.matches(&rules.updated(old, text), text).unwrap(), "{pattern:?}");
        }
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
            let pattern = lines(&["...", "a", "ab", "[..][..]", "a[..]", "[..]b[..]a", "a[..]a"]);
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
        // Comparing each line at each place would pass the allowance, and so fail this.
        let pattern = format!("...\n{}b\n...", "a[..]\n".repeat(25_000));
        assert!(!is_match(&pattern, &"ax\n".repeat(50_000)));
        assert!(is_match(&pattern, &("ax\n".repeat(50_000) + "b\nc")));
    }

    #[test]
    fn updating_keeps_the_wildcards_and_loses_no_check() {
        assert_eq!(updated("id [..]\nold\n", "id 7\nnew\n"), "id [..]\nnew\n");
        assert_eq!(updated("...\ntotal 5\n", "a\ntotal 6\n"), "...\ntotal 6\n");
        assert_eq!(
            updated("took [..] ms, 5 items\n", "took 9 ms, 6 items\n"),
            "took [..] ms, 6 items\n"
        );
        assert_eq!(updated("in [..] a\n", "within 5 b\n"), "within 5 b\n");
        assert_eq!(updated("id [..] a\n", "[..] id 7 a\n"), "[literal:[..]] id [..] a\n");
        assert!(is_match("name: [..]", "name: \n"));
    }
}

//! Decides whether two texts match, and finds where they first do not.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::model::{LetterCase, Tolerance};
use crate::text::{Window, line_start};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    Exact,
    Lines,
    Tokens(Option<Tolerance>),
    SpacedTokens(Option<Tolerance>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Comparison {
    pub mode: Mode,
    pub letter_case: LetterCase,
}

/// The offsets at which two texts first differ. One that has run out has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mismatch {
    pub expected: Option<usize>,
    pub actual: Option<usize>,
}

/// The whitespace of C's `isspace`, as on judges. A no-break space is part of a word.
pub(crate) fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub(crate) fn trim_end(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|byte| !is_space(byte)).map_or(0, |last| last + 1)]
}

pub(crate) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(is_space).filter(|word| !word.is_empty())
}

/// The text in the form in which it is compared.
pub(super) fn fold(letter_case: LetterCase, text: &[u8]) -> Cow<'_, [u8]> {
    match letter_case {
        LetterCase::Counts => text.into(),
        LetterCase::Ignored if !text.is_ascii() => str::from_utf8(text)
            .map_or_else(|_| text.to_ascii_lowercase(), |text| text.to_lowercase().into_bytes())
            .into(),
        _ => text.to_ascii_lowercase().into(),
    }
}

impl Comparison {
    pub(super) fn first_mismatch(self, expected: &[u8], actual: &[u8]) -> Option<Mismatch> {
        // Lines that are the same to the byte match under any comparison.
        let same = line_start(expected, shared_prefix(expected, actual));
        let (rest_expected, rest_actual) = (&expected[same..], &actual[same..]);
        let (left, right) = match self.mode {
            Mode::Tokens(_) => self.first_unlike(words(rest_expected), words(rest_actual)),
            Mode::SpacedTokens(_) => self.first_unlike(pieces(rest_expected), pieces(rest_actual)),
            _ => self.first_unlike(self.lines(rest_expected), self.lines(rest_actual)),
        }?;
        let within = match (left, right, self.mode) {
            (Some(left), Some(right), Mode::Exact | Mode::Lines) => {
                let alike = |(a, b): &(&u8, &u8)| {
                    a == b || (self.ignores_case() && a.eq_ignore_ascii_case(b))
                };
                left.iter().zip(right).take_while(alike).count()
            }
            _ => 0,
        };
        let offset = |text: &[u8], piece: Option<&[u8]>| {
            Some(piece?.as_ptr().addr() - text.as_ptr().addr() + within)
        };
        Some(Mismatch { expected: offset(expected, left), actual: offset(actual, right) })
    }

    fn ignores_case(self) -> bool {
        self.letter_case != LetterCase::Counts
    }

    pub(super) fn counts_line_ends(self) -> bool {
        matches!(self.mode, Mode::Exact | Mode::SpacedTokens(_))
    }

    /// The length of the text without any whitespace at its end that does not count.
    pub(super) fn counted_length(self, text: &[u8]) -> usize {
        if self.counts_line_ends() { text.len() } else { trim_end(text).len() }
    }

    /// The lines that count. Each keeps its line end if that counts too.
    pub(super) fn lines(self, text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
        let is_exact = self.counts_line_ends();
        let lines = text[..self.counted_length(text)].split_inclusive(|&byte| byte == b'\n');
        lines.map(move |line| if is_exact { line } else { trim_end(line) })
    }

    /// A hash that is the same for lines that match, tolerance aside.
    pub(super) fn line_key(self, line: &[u8]) -> [u8; 8] {
        let mut hasher = DefaultHasher::new();
        match self.mode {
            Mode::Tokens(_) => {
                words(line).for_each(|word| fold(self.letter_case, word).hash(&mut hasher))
            }
            _ => fold(self.letter_case, line).hash(&mut hasher),
        }
        hasher.finish().to_ne_bytes()
    }

    pub(super) fn lines_match(self, expected: &[u8], actual: &[u8]) -> bool {
        match self.mode {
            Mode::Tokens(_) => self.first_unlike(words(expected), words(actual)).is_none(),
            Mode::SpacedTokens(_) => self.first_unlike(pieces(expected), pieces(actual)).is_none(),
            _ => self.pieces_match(expected, actual),
        }
    }

    /// Compares two words, or two lines if the mode is not by tokens.
    pub(super) fn pieces_match(self, expected: &[u8], actual: &[u8]) -> bool {
        expected == actual
            || (self.ignores_case()
                && fold(self.letter_case, expected) == fold(self.letter_case, actual))
            || matches!(self.mode, Mode::Tokens(Some(tolerance)) | Mode::SpacedTokens(Some(tolerance)) if tolerance.accepts(expected, actual))
    }

    #[expect(clippy::type_complexity, reason = "a piece of each text, unless it has run out")]
    fn first_unlike<'a>(
        self,
        mut expected: impl Iterator<Item = &'a [u8]>,
        mut actual: impl Iterator<Item = &'a [u8]>,
    ) -> Option<(Option<&'a [u8]>, Option<&'a [u8]>)> {
        loop {
            match (expected.next(), actual.next()) {
                (None, None) => return None,
                (Some(left), Some(right)) if self.pieces_match(left, right) => {}
                unlike => return Some(unlike),
            }
        }
    }

    /// The least loosening under which the texts would match.
    pub(super) fn looser_that_accepts(self, expected: &[u8], actual: &[u8]) -> Option<Self> {
        let (modes, own_tolerance) = match self.mode {
            Mode::Exact => (&[Mode::Lines, Mode::Tokens(None)][..], None),
            Mode::Lines => (&[Mode::Tokens(None)][..], None),
            Mode::Tokens(tolerance) => (&[][..], tolerance),
            Mode::SpacedTokens(_) => return None,
        };
        let accepts = |mode, letter_case| {
            Self { mode, letter_case }.first_mismatch(expected, actual).is_none()
        };
        // Whole numbers that differ are simply wrong.
        let is_fractional = [expected, actual].iter().any(|text| text.contains(&b'.'));
        let tolerances =
            [1e-9, 1e-6, 1e-4].into_iter().filter_map(|bound| Tolerance::new(bound, bound));
        let tolerances = tolerances.filter(|&wider| is_fractional && Some(wider) != own_tolerance);
        let modes = modes.iter().copied().chain(tolerances.map(|wider| Mode::Tokens(Some(wider))));

        let mode = std::iter::once(self.mode)
            .chain(modes)
            .find(|&mode| accepts(mode, LetterCase::Ignored))?;
        let keeps_case = accepts(mode, self.letter_case);
        Some(Self {
            mode,
            letter_case: if keeps_case { self.letter_case } else { LetterCase::Ignored },
        })
    }

    /// The scenario keys that would make this comparison the other one.
    pub(super) fn keys_for(self, Self { mode, letter_case }: Self) -> String {
        let mode_key = match mode {
            _ if mode == self.mode => None,
            Mode::Tokens(Some(tolerance)) => Some(format!("tolerance = {tolerance}")),
            Mode::Tokens(None) => Some("compare = \"tokens\"".to_owned()),
            _ => Some("compare = \"lines\"".to_owned()),
        };
        let case_key = (letter_case != self.letter_case).then(|| "ignore_case = true".to_owned());
        mode_key.into_iter().chain(case_key).collect::<Vec<_>>().join(" and ")
    }
}

fn shared_prefix(a: &[u8], b: &[u8]) -> usize {
    const BLOCK: usize = 1024;
    let blocks =
        a.chunks_exact(BLOCK).zip(b.chunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    let from = blocks * BLOCK;
    from + a[from..].iter().zip(&b[from..]).take_while(|(a, b)| a == b).count()
}

impl Mismatch {
    /// Names the first characters that differ, if one is outside ASCII and so may be a look-alike.
    pub fn code_points(self, expected: &[u8], actual: &[u8]) -> Option<String> {
        fn from(text: &[u8], offset: usize) -> impl Iterator<Item = char> {
            // The offset may lie within a character.
            let start = Window::around(text, 0, offset).end;
            let word = &text[start..text.len().min(start + 100)];
            word.utf8_chunks().take(1).flat_map(|chunk| chunk.valid().chars())
        }
        let mut pairs = from(expected, self.expected?).zip(from(actual, self.actual?));
        let (wanted, found) = pairs.find(|(wanted, found)| wanted != found)?;
        let [wanted, found] = [wanted, found].map(u32::from);
        (wanted.max(found) > 0x7f)
            .then(|| format!("the first difference is U+{found:04X} in place of U+{wanted:04X}"))
    }
}

/// The words of a text and the runs of whitespace between them.
pub(super) fn pieces(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.chunk_by(|a, b| is_space(a) == is_space(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn comparison(mode: Mode, ignore_case: bool) -> Comparison {
        let letter_case = if ignore_case { LetterCase::Ignored } else { LetterCase::Counts };
        Comparison { mode, letter_case }
    }

    /// The rules as the format states them, with no shortcuts.
    fn canonical(text: &str, mode: Mode, ignore_case: bool) -> Vec<String> {
        let text = if ignore_case { text.to_lowercase() } else { text.to_owned() };
        match mode {
            Mode::Exact | Mode::SpacedTokens(_) => vec![text],
            Mode::Tokens(_) => text.split_ascii_whitespace().map(String::from).collect(),
            Mode::Lines => {
                let mut lines: Vec<_> =
                    text.split('\n').map(|line| line.trim_ascii_end().to_owned()).collect();
                while lines.pop_if(|line| line.is_empty()).is_some() {}
                lines
            }
        }
    }

    #[test]
    fn texts_match_exactly_when_their_canonical_forms_are_equal() {
        let mut rng = fastrand::Rng::with_seed(6);
        let mut text = || -> String {
            (0..rng.usize(..6))
                .map(|_| rng.choice(["a", "A", "é", "É", " ", "\n", "\n", "\t"]).unwrap())
                .collect()
        };
        for _ in 0..20_000 {
            let shared = text();
            let (a, b) = (shared.clone() + &text(), shared + &text());
            let modes = [Mode::Exact, Mode::Lines, Mode::Tokens(None), Mode::SpacedTokens(None)];
            for (mode, ignore_case) in
                modes.into_iter().flat_map(|mode| [(mode, false), (mode, true)])
            {
                let mismatch =
                    comparison(mode, ignore_case).first_mismatch(a.as_bytes(), b.as_bytes());
                let should_match =
                    canonical(&a, mode, ignore_case) == canonical(&b, mode, ignore_case);
                assert_eq!(mismatch.is_none(), should_match, "{a:?} {b:?} {mode:?} {ignore_case}");
            }
        }
    }

    #[test]
    fn the_least_loosening_is_named() {
        let looser = |mode, expected: &str, actual: &str| {
            let strict = comparison(mode, false);
            let looser = strict.looser_that_accepts(expected.as_bytes(), actual.as_bytes());
            looser.map(|looser| strict.keys_for(looser))
        };
        assert_eq!(looser(Mode::Exact, "a\n", "a").unwrap(), "compare = \"lines\"");
        assert_eq!(looser(Mode::Lines, "Yes", "YES").unwrap(), "ignore_case = true");
        assert_eq!(
            looser(Mode::Lines, "a b", "A\nb").unwrap(),
            "compare = \"tokens\" and ignore_case = true"
        );
        assert_eq!(looser(Mode::Lines, "0.5", "0.5000001").unwrap(), "tolerance = 1e-6");
        assert_eq!(looser(Mode::Lines, "100000000", "100000001"), None);
    }
}

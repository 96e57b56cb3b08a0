//! Reads an input as words between whitespace, with errors that give their place.

use std::fmt::Display;
use std::ops::{Bound, RangeBounds};
use std::str::FromStr;

use super::InputError;
use crate::text::{BOM, count_newlines, line_start, quoted};

/// Reads the words of an input one by one.
///
/// Any whitespace separates words, and a leading byte order mark is dropped. Each method takes a
/// description of what is `wanted`, which is formatted only for an error.
///
/// ```
/// let mut tokens = casebook::Tokens::new("2\n5 9");
/// assert_eq!(tokens.integer("the count", 0..), Ok(2));
/// assert_eq!(tokens.integer("a row", 1..=8), Ok(5));
/// assert_eq!(
///     tokens.integer("a column", 1..=8).unwrap_err().to_string(),
///     "line 2, column 3: expected a column (a whole number from 1 to 8), found `9`",
/// );
/// ```
#[derive(Clone, Debug)]
pub struct Tokens<'a> {
    text: &'a str,
    /// The last word read is `text[start..end]`. It is empty once the input has run out.
    start: usize,
    end: usize,
}

impl<'a> Tokens<'a> {
    /// Starts at the beginning of `input`.
    pub fn new(input: &'a str) -> Self {
        Self { text: input.strip_prefix(BOM).unwrap_or(input), start: 0, end: 0 }
    }

    /// Reads the next word.
    pub fn word(&mut self, wanted: impl Display) -> Result<&'a str, InputError> {
        self.advance().ok_or_else(|| self.expected(wanted))
    }

    /// Reads a whole number within `range`.
    #[inline(always)]
    pub fn integer<T>(
        &mut self,
        wanted: impl Display,
        range: impl RangeBounds<T>,
    ) -> Result<T, InputError>
    where
        T: FromStr + TryFrom<u64> + PartialOrd + Display,
    {
        let value = match self.advance_over_digits() {
            Some(value) => T::try_from(value).ok(),
            None => self.parse_next(),
        };
        match value {
            Some(value) if range.contains(&value) => Ok(value),
            _ => Err(self.expected_integer(&wanted, &range, value.is_some())),
        }
    }

    /// Reads a value of any type that can be parsed from one word.
    pub fn parse<T: FromStr>(&mut self, wanted: impl Display) -> Result<T, InputError> {
        self.parse_next().ok_or_else(|| self.expected(wanted))
    }

    /// Reads one of the named options, in either ASCII letter case, and gives its value.
    pub fn one_of<T: Clone>(
        &mut self,
        wanted: impl Display,
        options: &[(&str, T)],
    ) -> Result<T, InputError> {
        let word = self.advance();
        let is_word = |name: &str| word.is_some_and(|word| word.eq_ignore_ascii_case(name));
        match options.iter().find(|(name, _)| is_word(name)) {
            Some((_, value)) => Ok(value.clone()),
            None => {
                let names: Vec<&str> = options.iter().map(|(name, _)| *name).collect();
                Err(self.expected(format_args!("{wanted} (one of {})", names.join(", "))))
            }
        }
    }

    /// Whether no word is left.
    pub fn is_finished(&self) -> bool {
        self.text[self.end..].trim_start().is_empty()
    }

    /// Checks that no word is left.
    pub fn finish(mut self) -> Result<(), InputError> {
        match self.advance() {
            Some(_) => Err(self.expected("the end of the input")),
            None => Ok(()),
        }
    }

    /// An error placed at the last word read.
    pub fn error(&self, message: impl Into<String>) -> InputError {
        self.error_within(0, message)
    }

    /// An error placed `offset` bytes into the last word read.
    pub(crate) fn error_within(&self, offset: usize, message: impl Into<String>) -> InputError {
        let before = &self.text[..self.start + offset];
        let line = count_newlines(before.as_bytes()) + 1;
        let column = before[line_start(before.as_bytes(), before.len())..].chars().count() + 1;
        InputError::new(message).at(line, column)
    }

    #[inline(never)]
    fn parse_next<T: FromStr>(&mut self) -> Option<T> {
        self.advance()?.parse().ok()
    }

    fn advance(&mut self) -> Option<&'a str> {
        let rest = self.text[self.end..].trim_start();
        if rest.is_empty() {
            self.start = self.end;
            return None;
        }
        let ascii = rest.bytes().position(|byte| !byte.is_ascii_graphic()).unwrap_or(rest.len());
        let length = rest[ascii..].find(char::is_whitespace).map_or(rest.len(), |at| ascii + at);
        self.start = self.text.len() - rest.len();
        self.end = self.start + length;
        Some(&rest[..length])
    }

    /// Reads the usual number, which is up to seven digits between two separators, as one machine
    /// word: a loop over the digits would mispredict its end. Anything else is left unread.
    #[inline(always)]
    fn advance_over_digits(&mut self) -> Option<u64> {
        const EACH_BYTE: u64 = u64::MAX / 0xff;
        let is_separator = |byte: u8| (byte == b' ') | (byte == b'\n');
        let [before, word @ ..]: [u8; 9] = *self.text.as_bytes().get(self.end..)?.first_chunk()?;
        let word = u64::from_le_bytes(word);
        let digits = word ^ (EACH_BYTE * u64::from(b'0'));
        // A byte's top bit ends up set if it is above 9. Carries only spoil the bytes after it.
        let others = (digits.wrapping_add(EACH_BYTE * (0x80 - 10)) | digits) & (EACH_BYTE * 0x80);
        let length = others.trailing_zeros() as usize / 8;
        if !(is_separator(before)
            && (1..8).contains(&length)
            && is_separator((word >> (8 * length)) as u8))
        {
            return None;
        }
        (self.start, self.end) = (self.end + 1, self.end + 1 + length);
        // Pad with leading zeros, then merge neighbours: pairs of digits, fours, and all eight.
        let digits = digits << (64 - 8 * length);
        let pairs = (digits.wrapping_mul(10) + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs.wrapping_mul(100) + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        Some((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff)
    }

    #[cold]
    fn expected(&self, wanted: impl Display) -> InputError {
        let found = match &self.text[self.start..self.end] {
            "" => "the end of the input".to_owned(),
            word => quoted(word),
        };
        self.error(format!("expected {wanted}, found {found}"))
    }

    #[cold]
    fn expected_integer<T: Display>(
        &self,
        wanted: &dyn Display,
        range: &impl RangeBounds<T>,
        fits_type: bool,
    ) -> InputError {
        let low = match range.start_bound() {
            Bound::Included(low) => format!(" from {low}"),
            Bound::Excluded(low) => format!(" above {low}"),
            Bound::Unbounded => String::new(),
        };
        let word = &self.text[self.start..self.end];
        let overflows = !fits_type && !word.is_empty() && word.bytes().all(|b| b.is_ascii_digit());
        let high = match range.end_bound() {
            Bound::Included(high) if low.is_empty() => format!(" up to {high}"),
            Bound::Included(high) => format!(" to {high}"),
            Bound::Excluded(high) => format!(" below {high}"),
            Bound::Unbounded if overflows => format!(" that fits in {} bits", 8 * size_of::<T>()),
            Bound::Unbounded if low.is_empty() => String::new(),
            Bound::Unbounded => " up".to_owned(),
        };
        self.expected(format_args!("{wanted} (a whole number{low}{high})"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_whitespace_separates_words() {
        let mut tokens = Tokens::new("\u{feff}\r\n 12\u{a0}-3\t+4\u{b}é 007\n\n");
        assert_eq!(tokens.integer("n", ..), Ok(12));
        assert_eq!(tokens.integer("n", ..), Ok(-3));
        assert_eq!(tokens.parse("x"), Ok(4.0));
        assert_eq!(tokens.word("w"), Ok("é"));
        assert!(!tokens.is_finished());
        assert_eq!(tokens.integer("n", ..), Ok(7));
        assert_eq!(tokens.finish(), Ok(()));
    }

    #[test]
    fn numbers_are_read_as_the_standard_library_reads_them() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let letter =
                |rng: &mut fastrand::Rng| char::from(*rng.choice(b"0123456789901 \n-x").unwrap());
            let text: String = (0..60).map(|_| letter(&mut rng)).collect();
            let mut tokens = Tokens::new(&text);
            for word in text.split_whitespace() {
                assert_eq!(tokens.integer::<i32>("n", ..).ok(), word.parse().ok(), "{text:?}");
            }
        }
    }

    #[test]
    fn a_missing_word_is_placed_after_the_last_one() {
        let mut tokens = Tokens::new("a\nné\n\n");
        tokens.word("w").unwrap();
        tokens.word("w").unwrap();
        let error = tokens.word("a name").unwrap_err().to_string();
        assert_eq!(error, "line 2, column 3: expected a name, found the end of the input");
    }

    #[test]
    fn an_overflow_is_named() {
        let error = Tokens::new("300").integer::<u8>("n", 0..).unwrap_err();
        assert!(error.message().contains("fits in 8 bits"), "{error}");
    }
}

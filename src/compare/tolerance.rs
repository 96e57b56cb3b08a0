//! Compares numbers within a tolerance, exactly.

use bigdecimal::BigDecimal;

use crate::model::Tolerance;

/// Exact arithmetic takes time and memory in the digits, so it stops at this many.
const MOST_DIGITS: usize = 5000;

impl Tolerance {
    /// Whether both words are numbers, and near enough.
    pub(super) fn accepts(self, expected: &[u8], actual: &[u8]) -> bool {
        let (Some((expected_text, expected)), Some((actual_text, actual))) =
            (number(expected), number(actual))
        else {
            return false;
        };
        let excess = (expected - actual).abs() - self.absolute.max(self.relative * expected.abs());
        // Floating point decides unless its rounding could tip the balance, as it does for
        // 1.1 against 1.0 within 0.1, or an overflow has left it nothing to go on.
        let rounding = 1e-14 * (expected.abs() + actual.abs()) + 1e-300;
        if excess.is_finite() && excess.abs() > rounding {
            return excess < 0.0;
        }
        self.accepts_exactly(expected_text, actual_text).unwrap_or(false)
    }

    fn accepts_exactly(self, expected: &str, actual: &str) -> Option<bool> {
        let exact = |text: &str| {
            let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
            let size = exponent.parse::<i32>().ok()?.unsigned_abs() as usize + digits.len();
            (size <= MOST_DIGITS).then(|| text.parse::<BigDecimal>().ok())?
        };
        // The shortest decimal that gives the float is the bound as the user wrote it.
        let bound = |bound: f64| exact(&format!("{bound:e}"));
        let expected = exact(expected)?;
        let allowed = bound(self.absolute)?.max(bound(self.relative)? * expected.abs());
        Some((expected - exact(actual)?).abs() <= allowed)
    }
}

/// Only a decimal, with or without an exponent, is a number: not `nan`, `inf` or hexadecimal.
fn number(word: &[u8]) -> Option<(&str, f64)> {
    let is_decimal = word.iter().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(byte));
    let text = str::from_utf8(word).ok()?;
    if is_decimal { Some((text, text.parse().ok()?)) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(absolute: f64, relative: f64, expected: &str, actual: &str) -> bool {
        Tolerance::new(absolute, relative).unwrap().accepts(expected.as_bytes(), actual.as_bytes())
    }

    #[test]
    fn a_bound_is_inclusive_and_no_wider() {
        assert!(accepts(0.1, 0.0, "1.0", "1.1"));
        assert!(!accepts(0.1, 0.0, "1.0", "1.10000000000000000001"));
        assert!(accepts(0.0, 0.1, "-3", "-3.3"));
        assert!(!accepts(0.5, 0.0, "1000000000000000000", "1000000000000000001"));
        for same in ["+0.50", ".5", "5.e-1", "+.5E+0", "0.05e01"] {
            assert!(accepts(0.0, 0.0, "0.5", same), "{same}");
        }
        assert!(accepts(0.0, 0.0, "0", "-0.0"));
    }

    #[test]
    fn the_relative_bound_is_a_share_of_the_expected_value() {
        assert!(accepts(0.0, 0.5, "10", "5"));
        assert!(!accepts(0.0, 0.5, "5", "10"));
        assert!(!accepts(0.0, 0.5, "0", "1e-400"));
    }

    #[test]
    fn only_finite_decimals_are_numbers() {
        for word in
            ["nan", "inf", "-infinity", "0x1", "1_0", "1,0", "1e", ".", "", "1e999999999999"]
        {
            assert!(!accepts(1e9, 1e9, "1", word) && !accepts(1e9, 1e9, word, "1"), "{word}");
        }
        assert!(accepts(0.0, 0.1, "1e400", "1.05e400"));
        assert!(!accepts(0.0, 0.1, "1e400", "2e400"));
    }
}

//! Numbers as an input writes them.

use super::expression::LARGEST;

/// A number with a point, or without one if `places` is 0.
#[derive(Clone, Copy)]
pub(super) struct Decimal {
    /// The number without its point.
    pub digits: i128,
    pub places: u32,
}

impl Decimal {
    /// Contests' validators refuse a plus sign, a leading zero and `-0`, and so does this.
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let has_leading_zero = whole.len() > 1 && whole.starts_with('0');
        if whole.is_empty() || has_leading_zero || unsigned.ends_with('.') || fraction.len() > 30 {
            return None;
        }
        let mut digits = 0;
        for digit in whole.chars().chain(fraction.chars()) {
            digits = digits * 10 + i128::from(digit.to_digit(10)?);
            if digits > LARGEST {
                return None;
            }
        }
        let digits = if text.starts_with('-') { -digits } else { digits };
        (text != "-0").then_some(Self { digits, places: fraction.len() as u32 })
    }

    /// Its digits with this many places, unless it has more.
    pub fn scaled(self, places: u32) -> Option<i128> {
        let factor = 10_i128.checked_pow(places.checked_sub(self.places)?)?;
        self.digits.checked_mul(factor).filter(|it| it.abs() <= LARGEST)
    }
}

impl std::fmt::Display for Decimal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.places == 0 {
            return self.digits.fmt(f);
        }
        let (sign, unit) = (if self.digits < 0 { "-" } else { "" }, 10_i128.pow(self.places));
        let (whole, fraction) = (self.digits.abs() / unit, self.digits.abs() % unit);
        write!(f, "{sign}{whole}.{fraction:0width$}", width = self.places as usize)
    }
}

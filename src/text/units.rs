//! Times and sizes, as users write and read them.

use std::time::Duration;

use bytesize::ByteSize;

use super::{folded, quoted};

/// Reads `2s`, `1.5 s` or `500ms`.
pub(crate) fn parse_time(text: &str) -> Result<Duration, String> {
    // Longer texts are never meant, and humantime's arithmetic can overflow on them.
    const LONGEST: usize = 16;
    refuse_decimal_comma(text)?;
    let time = Some(folded(text)).filter(|text| text.len() <= LONGEST);
    let time = time.and_then(|text| humantime::parse_duration(&text).ok());
    // Any longer time means no limit as well, and this one can still be written back.
    const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
    time.filter(|time| !time.is_zero()).map(|time| time.min(YEAR)).ok_or_else(|| {
        format!("expected a time above zero, such as \"2s\" or \"500ms\", found {}", quoted(text))
    })
}

/// Reads `256MiB` or `1 GB`. A bare number is refused: judges disagree on what it would mean.
pub(crate) fn parse_size(text: &str) -> Result<u64, String> {
    refuse_decimal_comma(text)?;
    match text.trim().parse() {
        Ok(ByteSize(bytes @ 1..)) if text.contains(char::is_alphabetic) => Ok(bytes),
        _ => Err(format!("expected a size above zero, such as \"256MiB\", found {}", quoted(text))),
    }
}

fn refuse_decimal_comma(text: &str) -> Result<(), String> {
    if text.contains(',') {
        Err(format!("{} has a decimal comma; write a point", quoted(text)))
    } else {
        Ok(())
    }
}

/// In a form that [`parse_time`] reads back.
pub(crate) fn write_time(time: Duration) -> String {
    match time.subsec_nanos() {
        0 => format!("{}s", time.as_secs()),
        nanos if nanos.is_multiple_of(1_000_000) => format!("{}ms", time.as_millis()),
        _ => format!("{}us", time.as_nanos().div_ceil(1000)),
    }
}

/// In a form that [`parse_size`] reads back.
pub(crate) fn write_size(bytes: u64) -> String {
    if bytes.is_multiple_of(1 << 20) { format!("{}MiB", bytes >> 20) } else { format!("{bytes}B") }
}

pub(crate) fn show_time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds < 1.0 => format!("{} ms", rounded(seconds * 1e3, 2)),
        seconds => format!("{} s", rounded(seconds, 3)),
    }
}

pub(crate) fn show_size(bytes: u64) -> String {
    match bytes {
        _ if bytes > 0 && bytes.is_multiple_of(1 << 30) => format!("{} GiB", bytes >> 30),
        ..0x10_0000 => format!("{} KiB", rounded(bytes as f64 / 1024.0, 1)),
        _ => format!("{} MiB", rounded(bytes as f64 / f64::from(1 << 20), 1)),
    }
}

/// The number to at most `decimals` places.
pub(crate) fn rounded(number: f64, decimals: i32) -> f64 {
    let scale = 10_f64.powi(decimals);
    (number * scale).round() / scale
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_read_in_any_case_and_spacing() {
        assert_eq!(parse_time(" 1.5 S "), Ok(Duration::from_millis(1500)));
        assert_eq!(parse_time("500MS"), Ok(Duration::from_millis(500)));
        assert_eq!(parse_size(" 256 mib"), Ok(256 << 20));
        assert_eq!(parse_size("1.5MB"), Ok(1_500_000));
    }

    #[test]
    fn a_bare_zero_or_negative_amount_is_refused() {
        for text in ["2", "0", "0s", "0MiB", "-1s", "-1MiB", "", "soon"] {
            assert!(parse_time(text).is_err() && parse_size(text).is_err(), "{text}");
        }
    }
}

//! Natural order, in which 2 comes before 10.

use std::cmp::Ordering;

/// Orders paths folder by folder, with runs of digits compared as numbers.
pub(crate) fn natural_order(a: &[u8], b: &[u8]) -> Ordering {
    // Skipping what the two share is quicker, but must not split a number.
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let start = a[..shared].iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |at| at + 1);
    pieces(&a[start..]).cmp(pieces(&b[start..])).then_with(|| a.cmp(b))
}

/// Each piece as its rank among bytes and, for a number, its length and digits without leading zeros.
fn pieces(text: &[u8]) -> impl Iterator<Item = (u8, usize, &[u8])> {
    text.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|piece| match piece[0] {
        b'0'..=b'9' => {
            let digits = &piece[piece.iter().take_while(|&&digit| digit == b'0').count()..];
            (b'0', digits.len(), digits)
        }
        b'/' => (0, 0, &[][..]),
        byte => (byte, 0, &[][..]),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_compare_by_value_and_folders_stay_together() {
        let long = format!("a{}", "9".repeat(40));
        let sorted = ["a/2", "a/10", "a-1", "a01", "a1", "a01b", "a2", "a19", "a100", &long, "ab"];
        for (i, a) in sorted.iter().enumerate() {
            for (j, b) in sorted.iter().enumerate() {
                assert_eq!(natural_order(a.as_bytes(), b.as_bytes()), i.cmp(&j), "{a} {b}");
            }
        }
    }
}

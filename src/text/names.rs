//! Names as users type and read them: suggestions for mistyped ones, and the order in which 2 comes before 10.

use super::{folded, quoted};

/// Longer texts are not mistyped names, and comparing them would take long.
const LONGEST_NAME: usize = 100;

/// The name that `typed` is most like, if it is like any.
pub(crate) fn nearest<'a>(
    typed: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let typed = folded(typed);
    let short = names.into_iter().filter(|name| typed.len().max(name.len()) <= LONGEST_NAME);
    let likenesses = short.map(|name| (strsim::jaro_winkler(&typed, &folded(name)), name));
    let alike = likenesses.filter(|(likeness, _)| *likeness > 0.8);
    alike.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, name)| name)
}

/// Suggests the name nearest to `typed`, or lists the names when none is near.
pub(crate) fn did_you_mean<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 20;
    let names: Vec<&str> = names.into_iter().collect();
    match nearest(typed, names.iter().copied()) {
        Some(name) => format!("did you mean {}?", quoted(name)),
        None if names.is_empty() => "there are none to choose from".to_owned(),
        None => {
            let listed: Vec<String> = names.iter().take(LISTED).map(quoted).collect();
            let more = if names.len() > LISTED { ", …" } else { "" };
            format!("choose from {}{more}", listed.join(", "))
        }
    }
}

/// The option that `typed` names, in any letter case.
pub(crate) fn choose_by_name<T: Copy>(
    kind: &str,
    typed: &str,
    options: &[T],
    name: fn(T) -> &'static str,
) -> Result<T, String> {
    let options = || options.iter().copied();
    options().find(|&option| name(option) == folded(typed)).ok_or_else(|| {
        format!("unknown {kind} {}; {}", quoted(typed), did_you_mean(typed, options().map(name)))
    })
}

/// A key that orders paths folder by folder, with runs of digits compared as numbers.
pub(crate) fn natural_key(name: impl AsRef<[u8]>) -> Vec<u8> {
    let name = name.as_ref();
    let mut key = Vec::with_capacity(2 * name.len() + 16);
    for piece in name.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()) {
        match piece[0] {
            b'0'..=b'9' => {
                // Without leading zeros, the longer number is the greater.
                let digits = &piece[piece.iter().take_while(|&&digit| digit == b'0').count()..];
                key.push(b'0');
                key.extend((digits.len() as u32).to_be_bytes());
                key.extend(digits);
            }
            b'/' => key.push(1),
            byte => key.push(byte),
        }
    }
    // The name itself decides between `01` and `1`.
    key.push(0);
    key.extend(name);
    key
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
                assert_eq!(natural_key(a).cmp(&natural_key(b)), i.cmp(&j), "{a} {b}");
            }
        }
    }
}

//! JSON in pieces, for whatever must keep the spelling of its numbers and the order of its keys.

/// The text in quotes, with JSON's escapes.
pub(crate) fn json_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The strings, the other scalars and the single characters between them. The text must be JSON.
pub(crate) fn json_pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length = if text.chars().next()? == '"' {
            string_length(text)
        } else {
            let ends_scalar = |c: char| c.is_ascii_whitespace() || "[]{},:".contains(c);
            text.find(ends_scalar).unwrap_or(text.len()).max(1)
        };
        let (piece, rest) = text.split_at(length);
        text = rest;
        Some(piece)
    })
}

/// The length of the string that starts the text, with both its quotes.
fn string_length(text: &str) -> usize {
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'"' => return at + 1,
            b'\\' => _ = bytes.next(),
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
#[test]
fn a_string_is_one_piece_whatever_it_holds() {
    let pieces = Vec::from_iter(json_pieces(r#"{"a\\": [-1.5e3,"\", é"]}"#));
    assert_eq!(pieces, ["{", r#""a\\""#, ":", " ", "[", "-1.5e3", ",", r#""\", é""#, "]", "}"]);
}

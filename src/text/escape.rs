//! Keeps users' text from acting on a terminal or a shell.

use std::borrow::Cow;
use std::fmt::Write;

/// Characters that act on a terminal, hide themselves, pass for a space, or are illegal in XML.
fn is_hidden(c: char) -> bool {
    c.is_control()
        || (c.is_whitespace() && c != ' ')
        || matches!(c,
            '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{fffe}' | '\u{ffff}'
            | '\u{e0000}'..='\u{e007f}')
}

fn draw(out: &mut String, c: char) {
    const CONTROL_PICTURES: u32 = 0x2400;
    match c {
        '\t' => out.push('→'),
        '\0'..='\x1f' => out.extend(char::from_u32(CONTROL_PICTURES + u32::from(c))),
        _ => drop(write!(out, "<U+{:04X}>", u32::from(c))),
    }
}

fn drawn(bytes: &[u8], needs_drawing: impl Fn(char) -> bool) -> String {
    let mut out = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            if needs_drawing(c) {
                draw(&mut out, c);
            } else {
                out.push(c);
            }
        }
        for byte in chunk.invalid() {
            let _ = write!(out, "\\x{byte:02x}");
        }
    }
    out
}

/// The text on one line, with every hidden character drawn.
pub(crate) fn visible(text: &str) -> Cow<'_, str> {
    if text.chars().any(is_hidden) { visible_bytes(text.as_bytes()).into() } else { text.into() }
}

/// [`visible`] for bytes that need not be UTF-8.
pub(crate) fn visible_bytes(bytes: &[u8]) -> String {
    drawn(bytes, is_hidden)
}

/// [`visible_bytes`] that keeps line breaks and tabs.
pub(crate) fn visible_lines(bytes: &[u8]) -> String {
    drawn(bytes, |c| is_hidden(c) && c != '\n' && c != '\t')
}

/// [`visible_bytes`] for the place where two texts differ: combining marks are drawn too.
pub(crate) fn spelled_out(bytes: &[u8]) -> String {
    drawn(bytes, |c| is_hidden(c) || (!c.is_ascii() && c.escape_debug().len() > 1))
}

/// Whether the bytes can go to a terminal as they are.
pub(crate) fn is_printable(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok_and(|text| !text.chars().any(is_hidden))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_characters_are_drawn() {
        assert_eq!(visible("\x1b[2J\t\u{9b}\u{202e}é\n"), "␛[2J→<U+009B><U+202E>é␊");
        assert_eq!(visible_bytes(b"a\xffb"), "a\\xffb");
        assert_eq!(spelled_out("e\u{301}".as_bytes()), "e<U+0301>");
    }
}

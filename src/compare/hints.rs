//! Slips in how a text is quoted, which show only as a failing case.

use crate::model::Text;

/// What may be wrong with the way a scenario writes the value of `key`.
pub(crate) fn quoting_hints(key: &str, text: &Text) -> Vec<String> {
    /// A longer text was not typed by hand.
    const LONGEST: usize = 64 << 10;
    let Text::Inline(text, Some(quoting)) = text else { return Vec::new() };
    if text.len() > LONGEST {
        return Vec::new();
    }
    let mut hints = Vec::new();
    let is_block = quoting.keeps_lines && text.contains(&b'\n');
    let mut lines = text.split(|&byte| byte == b'\n');
    let mut filled = lines.clone().filter(|line| !line.trim_ascii().is_empty()).peekable();
    if is_block && filled.peek().is_some() && filled.all(|line| line[0].is_ascii_whitespace()) {
        hints.push(format!(
            "every line of `{key}` is indented, and between ''' that is part of the text"
        ));
    }
    if is_block
        && lines.next().is_some_and(|first| !first.is_empty() && first.trim_ascii().is_empty())
    {
        hints.push(format!("a space after the opening ''' makes `{key}` start with a blank line"));
    }
    if quoting.is_literal && has_escape(text) {
        hints.push(format!(
            "in `{key}`, \\n between single quotes is a backslash and an n; write real lines between '''"
        ));
    }
    hints
}

/// Whether `\n` stands in the text where a line break was probably meant.
pub(crate) fn has_escape(text: &[u8]) -> bool {
    memchr::memmem::find(text, br"\n").is_some() && !text.trim_ascii().contains(&b'\n')
}

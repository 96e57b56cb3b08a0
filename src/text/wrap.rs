//! Fits lines to a terminal's width.
//!
//! textwrap would lose a run of spaces at a break, and in a diff that may be what differs.

use unicode_width::UnicodeWidthChar;

/// Breaks a line that is wider than `width`, between words where it can. Further lines start with
/// `indent` spaces. Colour codes take no room, and are never split. Text in backticks is kept
/// together if it fits, as a break inside it would look like a part of what is quoted.
pub(crate) fn wrapped(line: &str, width: usize, indent: usize) -> String {
    let indent = indent.min(width / 2);
    let (mut out, mut column, mut in_code) = (String::new(), 0, false);
    // This is the offset of the last space in `out`, and the column just after it.
    let mut last_space: Option<(usize, usize)> = None;
    let (mut is_quoted, mut last_unquoted_space) = (false, None);
    for c in line.chars() {
        if c == '\x1b' || in_code {
            in_code = c != 'm';
            out.push(c);
            continue;
        }
        let needed = c.width().unwrap_or(0);
        if column + needed > width && column > indent {
            let line_break = format!("\n{:indent$}", "");
            let (unquoted, any) = (last_unquoted_space.take(), last_space.take());
            let before_quote = if is_quoted { unquoted } else { None };
            let between_words = if c == ' ' { None } else { any };
            match before_quote.or(between_words) {
                Some((offset, after)) => {
                    out.replace_range(offset..=offset, &line_break);
                    column = indent + column - after;
                }
                None => {
                    out += &line_break;
                    column = indent;
                    if c == ' ' {
                        continue;
                    }
                }
            }
        }
        column += needed;
        if c == ' ' && column > indent + 1 {
            last_space = Some((out.len(), column));
            if !is_quoted {
                last_unquoted_space = last_space;
            }
        }
        is_quoted ^= c == '`';
        out.push(c);
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_break_between_words_and_colour_takes_no_room() {
        assert_eq!(wrapped("one two three four", 9, 2), "one two\n  three\n  four");
        assert_eq!(wrapped("\x1b[31mabcd\x1b[0mef", 4, 0), "\x1b[31mabcd\x1b[0m\nef");
        assert_eq!(wrapped("日本語", 5, 0), "日本\n語");
    }

    #[test]
    fn quoted_text_is_broken_only_if_it_is_wider_than_a_line() {
        assert_eq!(wrapped("it got `8 8` here", 10, 0), "it got\n`8 8` here");
        assert_eq!(wrapped("a `bb cc dd ee`", 8, 0), "a\n`bb cc\ndd ee`");
    }
}

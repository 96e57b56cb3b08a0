//! Finds the characters of a command that a shell would take for operators.

/// The rules by which a command quotes its words.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum QuoteRules {
    Posix,
    /// A backslash is part of a path, a single quote counts only at the start of a word, and there
    /// are no comments.
    Windows,
}

impl QuoteRules {
    pub const OF_SYSTEM: Self =
        if std::path::MAIN_SEPARATOR == '\\' { Self::Windows } else { Self::Posix };
}

/// Each run of these characters that is outside quotes and comments and is not escaped, with its offset.
///
/// The `shlex` crate cannot tell this, as the words that it gives have lost their quotes.
pub(crate) fn unquoted_operators<'c>(
    command: &'c str,
    operators: &str,
    rules: QuoteRules,
) -> Vec<(usize, &'c str)> {
    let is_posix = rules == QuoteRules::Posix;
    let mut found: Vec<(usize, &str)> = Vec::new();
    let (mut open_quote, mut is_word_start) = (None, true);
    let mut characters = command.char_indices();
    while let Some((at, character)) = characters.next() {
        let was_word_start = std::mem::replace(&mut is_word_start, false);
        match (open_quote, character) {
            (None | Some('"'), '\\') if is_posix => _ = characters.next(),
            (Some(quote), _) if character == quote => open_quote = None,
            (Some(_), _) => {}
            (None, '"') => open_quote = Some(character),
            (None, '\'') if is_posix || was_word_start => open_quote = Some(character),
            (None, '#') if is_posix && was_word_start => {
                characters.find(|&(_, later)| later == '\n');
                is_word_start = true;
            }
            (None, _) if operators.contains(character) => {
                let touching = found.pop_if(|(start, text)| *start + text.len() == at);
                let start = touching.map_or(at, |(start, _)| start);
                found.push((start, &command[start..at + character.len_utf8()]));
                is_word_start = true;
            }
            (None, _) => is_word_start = character.is_ascii_whitespace(),
        }
    }
    found
}

#[cfg(test)]
#[test]
fn quotes_escapes_and_comments_hide_an_operator() {
    use QuoteRules::{Posix, Windows};
    for (command, rules, wanted) in [
        ("a|b >>c 2>&1", Posix, "| >> >&"),
        (r#"a '|' "\"|" \| '\' > b"#, Posix, ">"),
        ("a # b | c\nd#e > f", Posix, ">"),
        (r"C:\O'Brien\ > 'a|b' #|", Windows, "> |"),
    ] {
        let found = unquoted_operators(command, "|&>", rules).into_iter().map(|(_, text)| text);
        assert_eq!(Vec::from_iter(found).join(" "), wanted, "{command}");
    }
}

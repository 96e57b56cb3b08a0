//! Fills in the words in braces that make one table stand for many cases.

use std::borrow::Cow;

/// A match of `for_each`: its path from the scenario's folder, with `/` between its parts.
#[derive(Clone, Copy)]
pub(super) struct Match<'a>(pub &'a str);

impl<'a> Match<'a> {
    /// The match as a path within a case's folder, which no `..` may leave.
    pub fn in_case_folder(self) -> Self {
        Self(self.0.trim_start_matches("../"))
    }

    fn words(self) -> [(&'static str, &'a str); 3] {
        let name = self.0.rsplit('/').next().unwrap_or_default();
        let extension = name.rfind('.').filter(|&dot| dot > 0).map_or(0, |dot| name.len() - dot);
        [("{path}", self.0), ("{base}", &self.0[..self.0.len() - extension]), ("{name}", name)]
    }
}

/// The text with the match in place of each word for it. A match may itself hold such a word.
pub(super) fn filled<'t>(text: &'t str, matched: Option<Match>) -> Cow<'t, str> {
    let Some(words) = matched.map(Match::words) else { return text.into() };
    let (mut filled, mut copied) = (String::new(), 0);
    for (at, _) in text.match_indices('{') {
        if let Some((word, value)) = words.iter().find(|(word, _)| text[at..].starts_with(word)) {
            filled.extend([&text[copied..at], value]);
            copied = at + word.len();
        }
    }
    if copied == 0 { text.into() } else { (filled + &text[copied..]).into() }
}

#[cfg(test)]
#[test]
fn each_word_is_replaced_once() {
    let fill = |path| filled("{path} {base} {name} {other}", Some(Match(path))).into_owned();
    assert_eq!(fill("a.d/b.tar.gz"), "a.d/b.tar.gz a.d/b.tar b.tar.gz {other}");
    assert_eq!(fill("a.d/{name}"), "a.d/{name} a.d/{name} {name} {other}");
    assert_eq!(filled("{name}", None), "{name}");
}

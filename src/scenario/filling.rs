//! Fills in the words in braces that make one table stand for many cases.

use std::borrow::Cow;

use super::rows::Row;
use crate::files::SIZE_LIMIT;
use crate::text::{Diagnostic, spliced};

/// What tells one case of a table from the others.
#[derive(Clone, Copy)]
pub(super) enum Filling<'a> {
    /// The table is one case.
    None,
    Match(Match<'a>),
    Row(&'a Row<'a>),
}

impl Filling<'_> {
    pub fn is_none(self) -> bool {
        matches!(self, Self::None)
    }

    /// The same for a path within a case's folder, which no `..` may leave.
    pub fn in_case_folder(self) -> Self {
        match self {
            Self::Match(Match(path)) => Self::Match(Match(path.trim_start_matches("../"))),
            other => other,
        }
    }

    /// What has been put in is never searched for such words again.
    pub fn fill(self, template: &str) -> Result<Cow<'_, str>, Diagnostic> {
        match self {
            Self::None => Ok(template.into()),
            Self::Match(matched) => Ok(matched.fill(template)),
            Self::Row(row) => with_fields(template, row),
        }
    }
}

/// A match of `for_each`: its path from the scenario's folder, with `/` between its parts.
#[derive(Clone, Copy)]
pub(super) struct Match<'a>(pub &'a str);

impl<'a> Match<'a> {
    fn words(self) -> [(&'static str, &'a str); 3] {
        let name = self.0.rsplit('/').next().unwrap_or_default();
        let extension = name.rfind('.').filter(|&dot| dot > 0).map_or(0, |dot| name.len() - dot);
        [("{path}", self.0), ("{base}", &self.0[..self.0.len() - extension]), ("{name}", name)]
    }

    pub fn fill(self, text: &str) -> Cow<'_, str> {
        let (words, mut filled, mut copied) = (self.words(), String::new(), 0);
        for (at, _) in text.match_indices('{') {
            if let Some((word, value)) = words.iter().find(|(word, _)| text[at..].starts_with(word))
            {
                filled.extend([&text[copied..at], value]);
                copied = at + word.len();
            }
        }
        if copied == 0 { text.into() } else { (filled + &text[copied..]).into() }
    }
}

/// Each `{FIELD}` of a template, by its offset and without its braces. Any other brace is text.
fn fields_in(template: &str) -> impl Iterator<Item = (usize, &str)> {
    template.match_indices('{').filter_map(|(at, _)| {
        let rest = &template[at + 1..];
        let (name, after) =
            rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && !"_-. ".contains(c))?);
        let is_name =
            name.starts_with(|c: char| c.is_alphabetic() || c == '_') && !name.ends_with(' ');
        (is_name && after.starts_with('}')).then_some((at, name))
    })
}

pub(super) fn has_field(template: &str) -> bool {
    fields_in(template).next().is_some()
}

/// A glob for the paths that a template gives for any row. `None` if it could give any path at all.
pub(super) fn with_wildcards(template: &str) -> Option<String> {
    let wildcard = |(start, name): (usize, &str)| {
        // A field may hold folders too.
        let starts_name = start == 0 || template[..start].ends_with('/');
        (start..start + name.len() + "{}".len(), if starts_name { "**/*" } else { "*" }.to_owned())
    };
    let glob = spliced(template, fields_in(template).map(wildcard).collect());
    glob.contains(char::is_alphanumeric).then_some(glob)
}

/// `{{FIELD}}` stands for the text `{FIELD}`.
fn with_fields<'t>(template: &'t str, row: &Row) -> Result<Cow<'t, str>, Diagnostic> {
    let (mut filled, mut copied) = (String::new(), 0);
    for (start, name) in fields_in(template) {
        let end = start + name.len() + "{}".len();
        filled += &template[copied..start];
        if template[..start].ends_with('{') && template[end..].starts_with('}') {
            filled += name;
        } else {
            filled += &row.field(name)?;
        }
        if filled.len() as u64 > SIZE_LIMIT {
            return Err(row.error("with this row, a text is larger than the limit of 256 MiB"));
        }
        copied = end;
    }
    Ok(if copied == 0 { template.into() } else { (filled + &template[copied..]).into() })
}

#[cfg(test)]
#[test]
fn each_word_is_replaced_once() {
    let fill = |path| Match(path).fill("{path} {base} {name} {other}").into_owned();
    assert_eq!(fill("a.d/b.tar.gz"), "a.d/b.tar.gz a.d/b.tar b.tar.gz {other}");
    assert_eq!(fill("a.d/{name}"), "a.d/{name} a.d/{name} {name} {other}");
}

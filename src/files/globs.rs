//! The one dialect of globs, with `*`, `**`, `?`, `[a-z]` and `{a,b}`.

use std::io;
use std::path::Path;
use std::str::FromStr;

use glob::{MatchOptions, Pattern};
use walkdir::WalkDir;

use super::name_of;
use crate::text::{natural_key, quoted};

#[derive(Clone, Debug)]
pub(crate) struct Glob {
    /// The folders at its start that have no wildcard, each with its `/`.
    pub start: String,
    /// The rest, once for each choice between braces.
    patterns: Vec<Pattern>,
    /// It ends in `/`.
    wants_folders: bool,
}

impl FromStr for Glob {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let whole = text.trim().trim_start_matches("./").trim_end_matches('/');
        let plain = whole.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default();
        let (start, rest) = whole.split_at(plain.rfind('/').map_or(0, |slash| slash + 1));
        let patterns = patterns_of(rest, str::to_owned).map_err(|why| refusal(text, why))?;
        Ok(Self { start: start.to_owned(), patterns, wants_folders: text.trim().ends_with('/') })
    }
}

pub(super) fn refusal(text: &str, why: &str) -> String {
    format!("{} is not a glob: {why}", quoted(text))
}

/// A pattern for each choice between the glob's braces. `adapt` may change each choice first.
pub(super) fn patterns_of(
    glob: &str,
    adapt: impl Fn(&str) -> String,
) -> Result<Vec<Pattern>, &'static str> {
    if glob.contains('\\') {
        return Err("write `/` between folders");
    } else if glob.contains("[[:") {
        return Err("write a range such as `[0-9]` in place of a named class");
    }
    let choices = choices_of(&glob.replace("[^", "[!"));
    if choices.iter().all(String::is_empty) {
        return Err("it is empty, or has a `{` that is not closed");
    }
    choices.iter().map(|choice| Pattern::new(&adapt(choice)).map_err(|error| error.msg)).collect()
}

/// The glob without braces, once for each choice. Choices multiply, so there is a limit.
fn choices_of(glob: &str) -> Vec<String> {
    const MOST: usize = 1000;
    let (mut done, mut rest) = (vec![String::new()], glob);
    while let Some((before, after)) = rest.split_once('{') {
        let Some((choices, after)) = after.split_once('}') else { return Vec::new() };
        let extend = |start: &String| {
            Vec::from_iter(
                choices.split(',').map(|choice| format!("{start}{before}{}", choice.trim())),
            )
        };
        done = done.iter().flat_map(extend).take(MOST).collect();
        rest = after;
    }
    done.into_iter().map(|start| start + rest).filter(|choice| !choice.contains('{')).collect()
}

/// Letter case counts, and a wildcard stays within one name.
pub(super) fn matches_path(pattern: &Pattern, path: &str) -> bool {
    pattern
        .matches_with(path, MatchOptions { require_literal_separator: true, ..MatchOptions::new() })
}

/// A glob that is held against names, and never against the disk.
pub(crate) struct PathGlob(Vec<Pattern>);

impl PathGlob {
    /// A text that is no glob matches nothing.
    pub fn new(glob: &str) -> Self {
        Self(patterns_of(glob.trim_end_matches('/'), str::to_owned).unwrap_or_default())
    }

    /// Whether it matches a name that has `/` between its parts, or a folder that holds that.
    pub fn covers(&self, path: &str) -> bool {
        self.0.iter().any(|pattern| folders_and_path(path).any(|part| matches_path(pattern, part)))
    }
}

/// `a`, `a/b` and `a/b/c`, for the last of those.
pub(crate) fn folders_and_path(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at]).chain([path])
}

pub(crate) fn glob_matches(glob: &str, path: &str) -> bool {
    PathGlob::new(glob).covers(path)
}

impl Glob {
    /// The glob without braces, once for each choice between them.
    pub fn choices(&self) -> impl Iterator<Item = String> {
        self.patterns.iter().map(|pattern| {
            let any_name = if pattern.as_str().ends_with("**") { "/*" } else { "" };
            [&self.start, pattern.as_str(), any_name].concat()
        })
    }

    /// The matches in natural order, each with [`Self::start`]. `folder` is where that start leads.
    ///
    /// As in a shell, a wildcard does not match what is hidden. Letter case does not count, so that
    /// a file saved as `B.JSON` is not passed over. With `**`, a folder matches only if one is asked for.
    pub fn find(&self, folder: &Path) -> io::Result<Vec<String>> {
        const MOST_ENTRIES: usize = 5_000_000;
        if !folder.exists() {
            return Ok(Vec::new());
        }
        let options = MatchOptions {
            case_sensitive: false,
            require_literal_leading_dot: true,
            require_literal_separator: true,
        };
        let texts = || self.patterns.iter().map(Pattern::as_str);
        let is_deep = texts().any(|text| text.contains("**"));
        let depth = texts().map(|text| text.split('/').count()).max().filter(|_| !is_deep);
        let names_hidden = texts().any(|text| text.starts_with('.') || text.contains("/."));
        let walk = WalkDir::new(folder)
            .follow_links(true)
            .min_depth(1)
            .max_depth(depth.unwrap_or(usize::MAX));
        let is_searched =
            |entry: &walkdir::DirEntry| names_hidden || !super::is_hidden(entry.file_name());
        let rest_of = |path: &Path| name_of(path.strip_prefix(folder).unwrap_or(path));
        let mut found = Vec::new();
        for (number, entry) in walk.into_iter().filter_entry(is_searched).enumerate() {
            if number > MOST_ENTRIES {
                return Err(io::Error::other("there are more than five million files to search"));
            }
            let (path, is_folder) = match entry {
                Ok(entry) => (rest_of(entry.path()), entry.file_type().is_dir()),
                // A broken link is reported by whoever opens it.
                Err(error) if error.path().is_some_and(Path::is_symlink) => {
                    (rest_of(error.path().unwrap_or(folder)), false)
                }
                Err(error) => return Err(error.into()),
            };
            let is_right_kind =
                if self.wants_folders { is_folder } else { !(is_folder && is_deep) };
            if is_right_kind && self.patterns.iter().any(|it| it.matches_with(&path, options)) {
                found.push(self.start.clone() + &path);
            }
        }
        found.sort_by_cached_key(|path| natural_key(path));
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stays_within_a_name_and_a_folder_covers_its_contents() {
        for (glob, path, wanted) in [
            ("large/*", "large/1.toml", true),
            ("large", "large/deep/1.toml", true),
            ("large/*", "larger/1.toml", false),
            ("*.py", "accepted/a.py", false),
            ("*/{a,b*}.py", "accepted/bc.py", true),
            ("{a", "a", false),
            ("**/[1-3].in", "a/b/2.in", true),
        ] {
            assert_eq!(glob_matches(glob, path), wanted, "{glob} {path}");
        }
    }
}

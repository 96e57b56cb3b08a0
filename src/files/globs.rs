//! Finds files by the globs of scenarios and of `casebook.toml`, with `*`, `**`, `?`, `[a-z]` and `{a,b}`.

use std::io;
use std::path::Path;
use std::str::FromStr;

use glob::{MatchOptions, Pattern};
use walkdir::WalkDir;

use super::name_of;
use crate::text::{alternatives, natural_order, quoted};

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
        let refusal = |why: &str| format!("{} is not a glob: {why}", quoted(text));
        let whole = text.trim().trim_start_matches("./").trim_end_matches('/');
        if whole.contains('\\') {
            return Err(refusal("write `/` between folders"));
        }
        let plain = whole.split(['*', '?', '[', '{']).next().unwrap_or_default();
        let (start, rest) = whole.split_at(plain.rfind('/').map_or(0, |slash| slash + 1));
        let patterns =
            alternatives(rest).iter().map(|it| Pattern::new(it)).collect::<Result<Vec<_>, _>>();
        let patterns = patterns.map_err(|error| refusal(error.msg))?;
        if rest.is_empty() || patterns.is_empty() {
            return Err(refusal("it is empty, or has a `{` that is not closed"));
        }
        Ok(Self { start: start.to_owned(), patterns, wants_folders: text.trim().ends_with('/') })
    }
}

impl Glob {
    /// The matches in natural order, each with [`Self::start`]. `folder` is where that start leads.
    ///
    /// As in a shell, a wildcard does not match what is hidden. Letter case does not count, so that
    /// a file saved as `B.JSON` is not passed over. With `**`, a folder matches only if one is asked for.
    pub fn find(&self, folder: &Path) -> io::Result<Vec<String>> {
        const MOST_ENTRIES: usize = 5_000_000;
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
        let is_searched = |entry: &walkdir::DirEntry| {
            names_hidden || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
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
        found.sort_by(|a, b| natural_order(a.as_bytes(), b.as_bytes()));
        Ok(found)
    }
}

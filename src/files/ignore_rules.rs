//! Lists of globs for what is left out, such as `ignore_files`, which follow the rules of `.gitignore`.
//!
//! The `ignore` crate has those rules too, but with a dialect of globs that differs from `for_each`'s.

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use glob::Pattern;

use super::globs::{matches_path, patterns_of, refusal};
use super::name_of;

/// One entry of a list.
#[derive(Clone, Debug)]
pub(crate) struct IgnoreRule {
    /// One for each choice between braces. Each is matched against a whole path.
    patterns: Vec<Pattern>,
    /// The entry starts with `!`, so it takes back what an earlier one has left out.
    is_exception: bool,
    /// The entry ends in `/`.
    is_for_folders: bool,
}

impl FromStr for IgnoreRule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let entry = text.trim();
        let glob = entry.strip_prefix('!').unwrap_or(entry).trim_end_matches('/');
        let as_whole_path = |choice: &str| {
            if choice.contains('/') || choice.is_empty() {
                choice.trim_start_matches("./").trim_start_matches('/').to_owned()
            } else {
                format!("**/{choice}")
            }
        };
        let patterns = patterns_of(glob, as_whole_path).map_err(|why| refusal(text, why))?;
        let (is_exception, is_for_folders) = (entry.starts_with('!'), entry.ends_with('/'));
        Ok(Self { patterns, is_exception, is_for_folders })
    }
}

impl IgnoreRule {
    fn matches(&self, path: &str, is_folder: bool) -> bool {
        (is_folder || !self.is_for_folders)
            && self.patterns.iter().any(|pattern| matches_path(pattern, path))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct IgnoreRules(Arc<[IgnoreRule]>);

impl IgnoreRules {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// These rules and then `later`, which outrank them.
    pub fn followed_by(&self, later: &Self) -> Self {
        self.0.iter().chain(&*later.0).cloned().collect()
    }

    /// Whether the path is left out. The last rule that matches decides, and a folder that is left
    /// out takes all that it holds.
    pub fn cover(&self, path: &Path, is_folder: bool) -> bool {
        let is_left_out = |part: &Path| {
            let (name, is_folder) = (name_of(part), is_folder || part != path);
            let last = self.0.iter().rfind(|rule| rule.matches(&name, is_folder));
            last.is_some_and(|rule| !rule.is_exception)
        };
        !self.is_empty()
            && path.ancestors().filter(|part| !part.as_os_str().is_empty()).any(is_left_out)
    }
}

impl FromIterator<IgnoreRule> for IgnoreRules {
    fn from_iter<I: IntoIterator<Item = IgnoreRule>>(rules: I) -> Self {
        Self(rules.into_iter().collect())
    }
}

/// What is wanted comes from the manual page gitignore(5). A path that ends in `/` is a folder.
#[cfg(test)]
#[test]
fn rules_cover_paths_as_gitignore_does() {
    for (rules, path, wanted) in [
        ("*.log", "a/b.log", true),
        ("*.log", "a.logs", false),
        ("cache", "a/cache/b", true),
        ("cache/", "cache/b", true),
        ("cache/", "a/cache/", true),
        ("cache/", "cache", false),
        ("/cache", "a/cache", false),
        ("./cache", "a/cache", false),
        ("/cache", "cache/a", true),
        ("a/*.log", "a/b/c.log", false),
        ("a/**/*.{log,tmp}", "a/b/c.tmp", true),
        ("{x,a/b}", "d/x", true),
        ("**", ".hidden/a", true),
        ("a/**", "a/", false),
        ("[^a]", "a", false),
        ("*.log !a.log", "d/a.log", false),
        ("*.log !a.log", "b.log", true),
        ("!a.log *.log", "a.log", true),
        ("d !d/a", "d/a", true),
        ("d/* !d/a", "d/a", false),
        ("* !*/ !*.txt", "d/a.txt", false),
    ] {
        let parsed: IgnoreRules = rules.split(' ').map(|rule| rule.parse().unwrap()).collect();
        let is_covered = parsed.cover(path.trim_end_matches('/').as_ref(), path.ends_with('/'));
        assert_eq!(is_covered, wanted, "{rules} {path}");
    }
}

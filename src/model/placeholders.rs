//! The names in square brackets that stand for a text in a pattern.

use std::path::{Path, PathBuf};

use super::FolderState;

#[derive(Debug, Default)]
pub(crate) struct Placeholders {
    /// The project's root, with links resolved.
    pub root: PathBuf,
    /// Where a case runs unless it has a folder of its own.
    pub usual_folder: PathBuf,
    /// Those of `casebook.toml`.
    pub own: Vec<Placeholder>,
}

#[derive(Clone, Debug)]
pub(crate) struct Placeholder {
    /// With its brackets.
    pub name: String,
    pub value: String,
    pub kind: PlaceholderKind,
}

/// What a value is, which decides where blessing takes a piece of an output for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PlaceholderKind {
    Text,
    Path,
    /// The end of a file's name, which follows a word with nothing between them.
    Suffix,
}

impl Placeholders {
    pub const CWD: &str = "[CWD]";
    pub const ROOT: &str = "[ROOT]";
    pub const BUILT_IN: [&str; 3] = [Self::CWD, Self::ROOT, "[EXE]"];
    pub const CASE_ROOT: &str = "[CASE_ROOT]";

    /// A name with its brackets, which the user may have typed too.
    pub fn name_for(typed: &str) -> Result<String, &'static str> {
        let bare = typed.trim_matches(['[', ']', ' ']);
        let is_in_name = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
        if bare.is_empty() || !bare.chars().all(is_in_name) {
            return Err("a placeholder's name has only capitals, digits and `_`");
        }
        Ok(format!("[{bare}]"))
    }

    /// Each of them, for a case that has run in this folder. The longest value comes first.
    pub fn in_folder(&self, folder: Option<&FolderState>) -> Vec<Placeholder> {
        let [cwd, root, exe] = Self::BUILT_IN.map(String::from);
        let path = |name, path: &Path| Placeholder {
            name,
            value: path.display().to_string(),
            kind: PlaceholderKind::Path,
        };
        let mut all = vec![
            path(cwd, folder.map_or(&self.usual_folder, |folder| &folder.cwd)),
            path(root, &self.root),
            Placeholder {
                name: exe,
                value: std::env::consts::EXE_SUFFIX.to_owned(),
                kind: PlaceholderKind::Suffix,
            },
        ];
        all.extend(self.own.iter().cloned());
        // A project may have given this name a value of its own.
        if all.iter().all(|placeholder| placeholder.name != Self::CASE_ROOT) {
            let case_root = folder.map_or(&self.usual_folder, |folder| &folder.root);
            all.push(path(Self::CASE_ROOT.to_owned(), case_root));
        }
        all.sort_by_key(|placeholder| std::cmp::Reverse(placeholder.value.len()));
        all
    }
}

//! A command as users write it: words, with no shell.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::Word;
use crate::sys;
use crate::text::{QuoteRules, is_printable, unquoted_operators};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CommandLine {
    text: String,
    /// Never empty.
    words: Vec<String>,
    /// The folder that it runs in, and that its paths start from. Empty means the current one.
    folder: PathBuf,
}

impl CommandLine {
    /// A command of one word, whatever that holds.
    pub fn of_path(path: &Path) -> Self {
        let text = path.to_string_lossy().into_owned();
        Self { words: vec![text.clone()], text, folder: PathBuf::new() }
    }

    /// The same, to be run in a folder.
    pub fn in_folder(self, folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..self }
    }

    /// Reads a command that runs in `folder`. The whole name of a file needs no quotes.
    pub fn parse_in(text: &str, folder: &Path) -> Result<Self, String> {
        if !text.trim().is_empty() && folder.join(text.trim()).exists() {
            return Ok(Self::of_path(text.trim().as_ref()).in_folder(folder));
        }
        let words = sys::split_command(text).ok_or("the command has a quote that is not closed")?;
        if words.is_empty() {
            return Err("the command is empty".to_owned());
        }
        // Passed on as arguments, these would fail in ways that hide the cause.
        if let [(_, operator), ..] = unquoted_operators(text, "|&;<>", QuoteRules::OF_SYSTEM)[..] {
            let shell = sys::SHELL_EXAMPLE;
            return Err(format!("no shell runs commands, so `{operator}` needs `{shell}`"));
        }
        Ok(Self { text: text.trim().to_owned(), words, folder: folder.to_owned() })
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// The words for a program, with the paths among them marked as they are at this moment.
    pub fn program_words(&self) -> Vec<Word> {
        self.words.iter().map(|word| Word::written(word, &self.folder)).collect()
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The file or folder that the first word names, if it is taken as a path.
    pub fn first_path(&self) -> PathBuf {
        self.folder.join(&self.words[0])
    }

    /// The first word, if that has no folder in it.
    pub fn bare_name(&self) -> Option<&str> {
        let name = self.words[0].as_str();
        let is_bare = Path::new(name).components().count() == 1 && !matches!(name, "." | "..");
        is_bare.then_some(name)
    }

    /// Whether the first word is the name of an installed program.
    pub fn is_on_path(&self) -> bool {
        self.bare_name().and_then(find_on_path).is_some()
    }

    /// Every path that the command may read, those within the script of `sh -c '…'` included.
    pub fn named_paths(&self) -> Vec<PathBuf> {
        let split = |word: &String| {
            if self.folder.join(word).exists() {
                vec![word.clone()]
            } else {
                sys::split_command(word).unwrap_or_default()
            }
        };
        let words: Vec<String> = self.words.iter().flat_map(split).collect();
        let is_output = |at: usize| at > 0 && ["-o", ">", ">>"].contains(&words[at - 1].as_str());
        let path =
            |word: &str| self.folder.join(word.trim_start_matches("./").trim_end_matches(';'));
        (0..words.len()).filter(|&at| !is_output(at)).map(|at| path(&words[at])).collect()
    }
}

impl FromStr for CommandLine {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse_in(text, Path::new(""))
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The text as one word of a command, for the system's shell.
pub(crate) fn shell_word(word: impl AsRef<[u8]>) -> String {
    sys::quote_word(word.as_ref(), is_printable(word.as_ref()))
}

/// The executable that a bare name stands for.
pub(crate) fn find_on_path(name: &str) -> Option<PathBuf> {
    all_on_path(name).next()
}

/// Every executable of this name, in the order of the PATH.
pub(crate) fn all_on_path(name: &str) -> impl Iterator<Item = PathBuf> {
    let folders = Vec::from_iter(std::env::var_os("PATH").iter().flat_map(std::env::split_paths));
    folders.into_iter().filter_map(move |folder| sys::executable_at(&folder.join(name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shell_syntax_is_refused_unless_quoted() {
        for command in ["make && ./a", "make;./a", "./a >out", "./a 2>/dev/null", "./a<in"] {
            assert!(command.parse::<CommandLine>().unwrap_err().contains(sys::SHELL_EXAMPLE));
        }
        assert_eq!("sh -c 'make && ./a'".parse::<CommandLine>().unwrap().words().len(), 3);
        assert_eq!("tr '|' x".parse::<CommandLine>().unwrap().words(), ["tr", "|", "x"]);
    }
}

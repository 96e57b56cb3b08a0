//! Asks a compiler which files it has read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::files::read_text;

/// The target of the make rules that a compiler is asked for.
const RULE_START: &str = "casebook:";

/// What is known of a build command, and so of how to learn what it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Compiler {
    /// It reads only the files that it is handed.
    SelfContained,
    /// GCC or Clang, whose linker is asked too.
    Gcc,
    Rustc,
    /// Nothing tells what it reads, so it is run every time.
    Unknown,
}

/// What a compiler says that it has read.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Listing {
    /// The sources and whatever they pull in.
    pub sources: Vec<PathBuf>,
    /// What the linker has opened. Its temporary files are among these.
    pub linked: Vec<PathBuf>,
    pub variables: Vec<String>,
}

/// Whether a word such as `g++-13` or `x86_64-w64-mingw32-gcc.exe` names GCC or Clang.
pub(super) fn is_gcc(word: &str) -> bool {
    let name = Path::new(word).file_name().unwrap_or_default().to_string_lossy();
    let mut parts = name.trim_end_matches(".exe").split('-');
    parts.any(|part| ["gcc", "g++", "cc", "c++", "clang", "clang++"].contains(&part))
}

impl Compiler {
    /// `words` are a command of the user's own, with the contents of its `@files`.
    pub fn of_command(words: &[String]) -> Self {
        let Some((first, options)) = words.split_first() else { return Self::Unknown };
        let has = |starts: &[&str]| {
            options.iter().any(|word| starts.iter().any(|start| word.starts_with(start)))
        };
        // These options would send the list elsewhere, or bring in files that it leaves out.
        if is_gcc(first) && !has(&["-M", "-Wp,-M", "-pipe", "-fmodule", "-fprofile-use"]) {
            Self::Gcc
        } else if Path::new(first).file_stem() == Some("rustc".as_ref())
            && !has(&["--emit", "--extern", "-L", "-l", "-Clink", "link-arg"])
        {
            Self::Rustc
        } else {
            Self::Unknown
        }
    }

    /// The options that make it list what it reads on its standard output.
    pub fn listing_options(self) -> &'static [&'static str] {
        match self {
            Self::Gcc => &["-MD", "-MF", "-", "-MT", "casebook", "-Wl,-t"],
            Self::Rustc => &["--emit=link", "--emit=dep-info=-"],
            Self::SelfContained | Self::Unknown => &[],
        }
    }

    /// The variables that it takes options from.
    pub fn variables(self) -> &'static [&'static str] {
        match self {
            Self::Gcc => {
                &["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "SDKROOT"]
            }
            Self::SelfContained => &["JDK_JAVAC_OPTIONS"],
            Self::Rustc | Self::Unknown => &[],
        }
    }

    /// `None` if its standard output does not tell.
    pub fn read_listing(self, stdout: &[u8]) -> Option<Listing> {
        let text = String::from_utf8_lossy(stdout).replace("\r\n", "\n").replace("\\\n", " ");
        let mut listing = Listing::default();
        match self {
            Self::SelfContained => return Some(listing),
            Self::Unknown => return None,
            Self::Rustc => {
                listing.sources = prerequisites(text.lines().next()?);
                let variables = text.lines().filter_map(|line| line.strip_prefix("# env-dep:"));
                listing.variables =
                    variables.flat_map(|it| it.split('=').next()).map(String::from).collect();
            }
            Self::Gcc => {
                for line in text.lines() {
                    if line.starts_with(RULE_START) {
                        listing.sources.extend(prerequisites(line));
                    } else {
                        // Some linkers write a library's member as `libx.a(x.o)` or `(libx.a)x.o`.
                        let parts = line.split(['(', ')']).chain([line]);
                        listing.linked.extend(parts.map(PathBuf::from));
                    }
                }
            }
        }
        (!listing.sources.is_empty()).then_some(listing)
    }
}

/// The paths after the colon of a make rule.
pub(crate) fn prerequisites(rule: &str) -> Vec<PathBuf> {
    let (_, paths) = rule.split_once(": ").unwrap_or_default();
    let paths = paths.replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    paths.split_whitespace().map(|path| path.replace('\0', " ").into()).collect()
}

/// The words, each `@file` followed by the words that it holds.
pub(super) fn with_option_files(words: &[String], folder: &Path) -> Vec<String> {
    let (mut all, mut seen) = (words.to_vec(), BTreeSet::new());
    let mut at = 0;
    while let Some(word) = all.get(at) {
        at += 1;
        if let Some(name) = word.strip_prefix('@')
            && seen.insert(name.to_owned())
            && let Ok(text) = read_text(&folder.join(name))
        {
            all.splice(at..at, crate::sys::split_command(&text).unwrap_or_default());
        }
    }
    all
}

/// The folders of headers that variables add.
pub(super) fn folders_from_variables() -> impl Iterator<Item = PathBuf> {
    let values = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"].map(std::env::var_os);
    let folders = Vec::from_iter(values.iter().flatten().flat_map(std::env::split_paths));
    folders.into_iter().filter(|folder| folder.exists())
}

/// The files and the folders that some options name.
pub(super) fn named_paths(options: &[String], folder: &Path) -> Vec<PathBuf> {
    let starts = ["@", "-I", "-L", "-iquote", "-isystem", "-idirafter", "-include"];
    let mut paths = Vec::new();
    for part in options.iter().flat_map(|word| word.split(['=', ',', ':']).chain([word.as_str()])) {
        let name = starts.iter().find_map(|start| part.strip_prefix(start)).unwrap_or(part);
        paths.extend((!name.is_empty()).then(|| folder.join(name)));
    }
    paths.retain(|path| path.exists());
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_keeps_odd_names_and_tells_headers_from_libraries() {
        let stdout = "casebook: a.c x\\ y.h \\\r\n C:\\z\\#$$.h\ncasebook: b.c\nlib/libx.a(x.o)\n";
        let listing = Compiler::Gcc.read_listing(stdout.as_bytes()).unwrap();
        assert_eq!(listing.sources, ["a.c", "x y.h", "C:\\z#$.h", "b.c"].map(PathBuf::from));
        assert!(listing.linked.contains(&"lib/libx.a".into()));
        assert_eq!(Compiler::Gcc.read_listing(b"lib/libx.a\n"), None);
    }
}

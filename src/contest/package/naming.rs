//! Whether a test or a problem is named after a solution.

use std::path::Path;

use super::{Package, Test};
use crate::files::file_stem;

/// These words say that something is a test, and not whose test it is.
const GENERIC_WORDS: [&str; 10] =
    ["test", "sample", "example", "case", "testcase", "data", "testdata", "secret", "in", "input"];

/// A file's name without its extension, in the form in which names are compared.
pub(super) fn plain_name(path: &Path) -> String {
    file_stem(&path.file_stem().unwrap_or_default().to_string_lossy())
}

/// `a/1.in`, `a.in`, `a2.in` and `a-big.in` are all named after `a`.
pub(super) fn is_test_of(test: &Test, name: &str) -> bool {
    let parts: Vec<String> = test.stem.split('/').map(file_stem).collect();
    let Some((last, folders)) = parts.split_last() else { return false };
    // `1.in` is the first test, and has nothing to do with a source called `1.cpp`.
    let ends_in_digit = name.ends_with(|c: char| c.is_ascii_digit());
    let goes_on_well = |rest: &str| match rest.chars().next() {
        None => !is_number(name),
        Some(next) => "-_".contains(next) || (next.is_ascii_digit() && !ends_in_digit),
    };
    folders.iter().any(|folder| folder == name) || last.strip_prefix(name).is_some_and(goes_on_well)
}

fn is_generic(word: &str) -> bool {
    GENERIC_WORDS.contains(&word.to_lowercase().trim_end_matches('s'))
}

impl Package {
    /// Whether a student may be shown this test's data.
    pub fn is_sample(&self, test: &Test) -> bool {
        test.is_sample.unwrap_or_else(|| is_named_as_sample(test, &self.name))
    }
}

/// Whether its file or the folder that holds it is called a sample, as `sample/1.in` and
/// `sum.example2.in` are. The word proves nothing if it is in the problem's own name.
fn is_named_as_sample(test: &Test, problem: &str) -> bool {
    let is_word = |word: &str| {
        let word = word.trim_end_matches('s');
        ["sample", "example"].contains(&word) && !problem.to_lowercase().contains(word)
    };
    let file = test.file.to_lowercase();
    let mut parts = file.rsplit('/');
    let (name, folder) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    name.split(|c: char| !c.is_alphabetic()).any(is_word) || is_word(folder)
}

/// The problem that a loose test's path names, as `sum/1.in`, `sum.1.in` and `tests/sum2.in` all
/// name `sum`. `parts` are the folders and the name of its stem.
pub(super) fn problem_in_path<'a>(parts: &[&'a str]) -> Option<&'a str> {
    let (file, folders) = parts.split_last()?;
    let is_name = |name: &&str| !name.is_empty() && !is_generic(name);
    let before_separator = file.split_once('.').or(file.split_once('-')).map(|(start, _)| start);
    let start = before_separator.unwrap_or(file.trim_end_matches(|c: char| c.is_ascii_digit()));
    let of_file = Some(start.trim_end_matches('_')).filter(|it| is_name(it) && !is_number(it));
    folders.iter().copied().find(is_name).or(of_file)
}

/// Whether nothing in the test's path could name a problem, as in `1.in` or `tests/sample-1.in`.
pub(super) fn is_anonymous(test: &Test) -> bool {
    let stem = test.stem.to_lowercase();
    let (folders, last) = stem.rsplit_once('/').unwrap_or(("", &stem));
    let mut words = last.split(|c: char| !c.is_alphabetic()).chain(folders.split('/'));
    words.all(|word| word.is_empty() || is_generic(word))
}

/// `A_Sum` and `ASum` both name the problem `a-sum`.
pub(super) fn is_same_problem(problem: &str, name: &str) -> bool {
    !letters(name).is_empty() && letters(problem) == letters(name)
}

/// Whether the problem's title starts with this label, as "C1. Sum" does with `c1`.
pub(super) fn has_label(problem: &str, name: &str) -> bool {
    let after_letter = name.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(name);
    is_number(after_letter) && file_stem(problem).split('-').next() == Some(name)
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A name as it is compared: in lower case, and with only its letters and digits.
pub(crate) fn letters(text: &str) -> String {
    text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

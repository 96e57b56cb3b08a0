//! Which problem a student's file or folder is named after.

use std::ffi::OsStr;
use std::ops::Range;
use std::path::Path;

use crate::contest::package::{Package, letters};

/// The names of all the problems that are known, also those that are not being marked.
#[derive(Default)]
pub(super) struct ProblemNames {
    /// Each way to write a name, as lower-case letters and digits, with the index of its problem.
    spellings: Vec<(String, usize)>,
    /// Each problem's name as a report writes it.
    titles: Vec<String>,
}

/// Which problem a path among a student's files is named after.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    /// Its own name has that of this problem.
    File(usize),
    Folder(usize),
    Nameless,
}

impl Naming {
    pub fn of(file: &Path, names: &ProblemNames) -> Self {
        let problem = |name: Option<&OsStr>| Some(names.find(&name?.to_string_lossy())?.problem);
        let mut folders = file.ancestors().skip(1);
        match problem(file.file_stem()) {
            Some(problem) => Self::File(problem),
            None => {
                folders.find_map(|it| problem(it.file_name())).map_or(Self::Nameless, Self::Folder)
            }
        }
    }

    pub fn problem(self) -> Option<usize> {
        match self {
            Self::File(problem) | Self::Folder(problem) => Some(problem),
            Self::Nameless => None,
        }
    }
}

/// Where a name has a problem's.
pub(super) struct Mention {
    pub problem: usize,
    pub place: Range<usize>,
    /// The name has no other word.
    pub is_whole: bool,
}

/// The places of the words, as `hw1_MaxSum` has `hw`, `1`, `Max` and `Sum`.
pub(super) fn words(name: &str) -> Vec<Range<usize>> {
    let (mut words, mut before) = (Vec::<Range<usize>>::new(), ' ');
    for (at, c) in name.char_indices() {
        let goes_on = before.is_alphanumeric()
            && before.is_numeric() == c.is_numeric()
            && !(before.is_lowercase() && c.is_uppercase());
        match words.last_mut() {
            _ if !c.is_alphanumeric() => {}
            Some(word) if goes_on => word.end = at + c.len_utf8(),
            _ => words.push(at..at + c.len_utf8()),
        }
        before = c;
    }
    words
}

impl ProblemNames {
    pub fn of<'a>(packages: impl IntoIterator<Item = &'a Package>) -> Self {
        let mut names = Self::default();
        for package in packages {
            let mut spellings = vec![letters(&package.name)];
            // A package may call its problem one thing, and lie in a folder that is called another.
            if package.is_from_contest() {
                let folder = Path::new(&package.location.shown_as).file_stem().unwrap_or_default();
                spellings.push(letters(&folder.to_string_lossy()));
            }
            // A title such as "A. Sum" is known by either part.
            if let Some((label, title)) = package.name.split_once(['.', '-', '_', ' '])
                && label.trim_end_matches(|c: char| c.is_ascii_digit()).len() <= 1
            {
                spellings.extend([letters(label), letters(title)]);
            }
            spellings.retain(|spelling| !spelling.is_empty());
            names.spellings.extend(spellings.into_iter().map(|it| (it, names.titles.len())));
            names.titles.push(package.name.clone());
        }
        names
    }

    pub fn only(name: &str) -> Self {
        Self::of([&Package { name: name.to_owned(), ..Package::default() }])
    }

    /// From now on, this name stands for this problem and for no other.
    pub fn add(&mut self, name: &str, problem: usize) {
        let spelling = letters(name);
        self.spellings.retain(|(known, _)| *known != spelling);
        self.spellings.push((spelling, problem));
    }

    pub fn count(&self) -> usize {
        self.titles.len()
    }

    pub fn titles(&self) -> impl Iterator<Item = &str> {
        self.titles.iter().map(String::as_str)
    }

    /// The problem whose whole name this is.
    pub fn called(&self, name: &str) -> Option<usize> {
        let by_spelling = || Some(self.find(name).filter(|mention| mention.is_whole)?.problem);
        self.titles().position(|title| title == name).or_else(by_spelling)
    }

    /// `None` if the name has no problem's, or those of two. A number counts only as the whole name.
    pub fn find(&self, name: &str) -> Option<Mention> {
        let (words, mut found) = (words(name), Vec::new());
        for first in 0..words.len() {
            let mut run = String::new();
            for last in first..words.len() {
                run += &name[words[last].clone()].to_lowercase();
                let is_whole = first == 0 && last + 1 == words.len();
                let counts = is_whole || run.chars().any(char::is_alphabetic);
                for (_, problem) in self.spellings.iter().filter(|it| counts && it.0 == run) {
                    let place = words[first].start..words[last].end;
                    found.push(Mention { problem: *problem, place, is_whole });
                }
            }
        }
        // `max_sum` is not also a mention of `sum`.
        let at = (0..found.len()).max_by_key(|&at| found[at].place.len())?;
        let longest = found.swap_remove(at);
        let is_inside = |it: &Range<usize>| {
            longest.place.start <= it.start && it.end <= longest.place.end && *it != longest.place
        };
        found
            .iter()
            .all(|it| it.problem == longest.problem || is_inside(&it.place))
            .then_some(longest)
    }

    pub fn is_whole_name(&self, name: &str) -> bool {
        self.find(name).is_some_and(|mention| mention.is_whole)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_matched_by_whole_words() {
        let names = ["sum", "max-sum", "sum2", "7", "B. Count"];
        let packages = names.map(|name| Package { name: name.to_owned(), ..Package::default() });
        let known = ProblemNames::of(&packages);
        for (file, wanted) in [
            ("SUM", Some("sum")),
            ("ada_sum_final", Some("sum")),
            ("MaxSum", Some("max-sum")),
            ("ada max sum", Some("max-sum")),
            ("ada_sum2", Some("sum2")),
            ("7", Some("7")),
            ("b", Some("B. Count")),
            ("count", Some("B. Count")),
            ("hw7", None),
            ("summary", None),
            ("sum_and_count", None),
        ] {
            assert_eq!(known.find(file).map(|it| names[it.problem]), wanted, "{file}");
        }
    }
}

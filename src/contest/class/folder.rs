//! Looks into a folder that is given as one solution, as it may hold a student's several.

use std::path::Path;

use super::matching::{Chosen, Marked, Match, Matcher};
use super::problem_names::ProblemNames;
use super::work::{WorkFile, files_below};
use crate::contest::package::Package;
use crate::contest::problem::FolderContents;
use crate::toolchain::Languages;

pub(in crate::contest) fn contents_of(
    folder: &Path,
    problem: &str,
    languages: &Languages,
) -> FolderContents {
    const MOST_FILES: usize = 200;
    let files = files_below(folder).take(MOST_FILES).map(|path| WorkFile::in_place(path, folder));
    let files = Vec::from_iter(files);
    let names = ProblemNames::of([&Package { name: problem.to_owned(), ..Package::default() }]);
    let matcher = Matcher::new(&files, &names, languages);
    let starts = || matcher.programs.starts();
    if starts().count() < 2 {
        return FolderContents::OneProgram;
    }
    // A folder that has a `main` has always started from that.
    if starts().any(|it| it.is_called_main() && it.naming.problem().is_none()) {
        return FolderContents::SeveralPrograms;
    }
    match matcher.find(0, Marked::SeveralProblems) {
        Match::Found(Chosen { path, companions, .. }) => FolderContents::Named { path, companions },
        _ => FolderContents::SeveralPrograms,
    }
}

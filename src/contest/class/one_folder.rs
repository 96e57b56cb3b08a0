//! Looks into a folder that is given as one solution, as it may hold one person's several.

use std::path::Path;

use super::chosen::Chosen;
use super::matching::{Marked, Match, Matcher};
use super::problem_names::{Naming, ProblemNames};
use super::work::{WorkFile, files_below};
use crate::contest::problem::FolderContents;
use crate::toolchain::Languages;

pub(in crate::contest) fn contents_of(
    folder: &Path,
    problem: &str,
    languages: &Languages,
) -> FolderContents {
    const MOST_FILES: usize = 200;
    let paths = files_below(folder).take(MOST_FILES);
    let files = Vec::from_iter(paths.map(|path| WorkFile::in_place(path, folder, languages)));
    let names = ProblemNames::only(problem);
    let matcher = Matcher::new(&files, &names, Marked::SeveralProblems, languages);
    let starts = || matcher.programs.starts();
    if starts().count() < 2 {
        return FolderContents::OneProgram;
    }
    // A folder that has a `main` starts from that. Outside a class, no guess can be made good later.
    let has_main = starts().any(|start| start.is_called_main() && start.naming == Naming::Nameless);
    let named_alike = |naming| starts().filter(|start| start.naming == naming).count();
    let is_clear = match named_alike(Naming::File(0)) {
        0 => named_alike(Naming::Folder(0)) == 1,
        named => named == 1,
    };
    match matcher.find(0) {
        Match::Found(chosen) if is_clear && !has_main => {
            let Chosen { path, companions, libraries, .. } = *chosen;
            FolderContents::Named { path, companions: [companions, libraries].concat() }
        }
        _ => FolderContents::SeveralPrograms,
    }
}

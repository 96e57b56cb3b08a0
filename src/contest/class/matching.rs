//! Picks a student's solution to a problem, or says why that cannot be done.

use std::path::{Path, PathBuf};

use super::problem_names::ProblemNames;
use super::programs::{
    Naming, Programs, StudentSource, is_accessory, is_in_tests_folder, is_never_work,
};
use super::work::{NO_LANGUAGE, WorkFile, files_below};
use crate::contest::package::Package;
use crate::contest::problem::FolderContents;
use crate::toolchain::Languages;

pub(super) enum Match {
    Found(Chosen),
    /// Nothing that the student has handed in could be meant for this problem.
    Missing,
    /// The mark is withheld, for this reason.
    Unclear(String),
}

pub(super) struct Chosen {
    pub path: PathBuf,
    pub companions: Vec<PathBuf>,
    pub shown_as: String,
    /// It has been picked for its name, and not for being the only program.
    pub is_named: bool,
}

pub(super) struct Matcher<'a> {
    files: &'a [WorkFile],
    names: &'a ProblemNames,
    languages: &'a Languages,
    pub programs: Programs<'a>,
}

/// How many problems the student is marked on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Marked {
    /// A program needs no name to be taken for it.
    OneProblem,
    SeveralProblems,
}

fn listed<'a>(files: impl IntoIterator<Item = &'a WorkFile>) -> String {
    const MOST: usize = 4;
    let names = Vec::from_iter(files.into_iter().map(|file| file.shown_as.as_str()));
    let more = if names.len() > MOST { ", …" } else { "" };
    names[..names.len().min(MOST)].join(", ") + more
}

impl<'a> Matcher<'a> {
    pub fn new(files: &'a [WorkFile], names: &'a ProblemNames, languages: &'a Languages) -> Self {
        Self { files, names, languages, programs: Programs::among(files, names, languages) }
    }

    pub fn find(&self, problem: usize, marked: Marked) -> Match {
        let mut namings = vec![Naming::File(problem), Naming::Folder(problem)];
        namings.extend((marked == Marked::OneProblem).then_some(Naming::Nameless));
        for &naming in &namings {
            let starts_named =
                |naming| self.programs.starts().filter(move |it| it.naming == naming);
            let mut starts = Vec::from_iter(starts_named(naming));
            // `sum_old.py` is no likelier than `solution.py` to be the one solution that is meant.
            let is_loosely_named = naming == Naming::File(problem)
                && !starts.is_empty()
                && !starts.iter().any(|it| it.has_whole_name);
            if is_loosely_named && marked == Marked::OneProblem {
                starts.extend(starts_named(Naming::Nameless));
            }
            // A source that cannot be read may be the one that is meant.
            let unreadable = self.unusable(naming).find(|it| self.languages.is_source(&it.name));
            if let Some(file) = unreadable {
                return Match::Unclear(why_unusable(file));
            } else if !starts.is_empty() {
                return self.one_of(starts, problem, &namings);
            }
        }
        let has_nameless_program = self.programs.starts().any(|it| it.naming == Naming::Nameless);
        for &naming in &namings {
            // With no `main` anywhere, it is for the package's grader, or else it does not compile.
            let sources =
                Vec::from_iter(self.programs.sources.iter().filter(|it| it.naming == naming));
            if !sources.is_empty() && !has_nameless_program {
                return self.one_of(sources, problem, &[]);
            } else if let Some(file) = self.unusable(naming).next() {
                return Match::Unclear(why_unusable(file));
            }
        }
        let nameless = self.programs.sources.iter().filter(|it| it.naming == Naming::Nameless);
        let unused = nameless.filter(|it| !self.serves_a_problem(it)).map(|it| it.file);
        let has_no_source = self.programs.sources.is_empty();
        let may_be_meant = |file: &&WorkFile| {
            let is_named = Naming::of(&file.name, self.names).problem();
            !is_never_work(&file.name)
                && (is_named == Some(problem) || (has_no_source && is_named.is_none()))
        };
        let names = listed(unused.chain(self.files.iter().filter(may_be_meant)));
        match self.unusable(Naming::Nameless).next() {
            Some(file) if has_no_source || names.is_empty() => Match::Unclear(why_unusable(file)),
            _ if names.is_empty() => Match::Missing,
            _ => Match::Unclear(format!("no program is named after it, but it may be in {names}")),
        }
    }

    /// The programs and the documents that are named after no problem, other than these.
    pub fn left_out(&self, chosen: &[&Chosen]) -> Option<String> {
        let starts = self.programs.starts().filter(|it| !matches!(it.naming, Naming::File(_)));
        let unused = starts.filter(|it| chosen.iter().all(|chosen| chosen.path != it.path));
        let names = listed(unused.map(|it| it.file).chain(self.unusable(Naming::Nameless)));
        (!names.is_empty()).then(|| format!("not used: {names}"))
    }

    fn serves_a_problem(&self, source: &StudentSource<'a>) -> bool {
        let is_start = self.programs.starts().any(|it| it.path == source.path);
        let mut named = self.programs.starts().filter(|it| it.naming != Naming::Nameless);
        !is_start
            && named.any(|start| start.imports(source) || (start.is_linked() && source.is_linked()))
    }

    /// The files that are no source which can be read, and yet may hold a solution.
    fn unusable(&self, naming: Naming) -> impl Iterator<Item = &'a WorkFile> {
        let is_unusable = |file: &WorkFile| {
            if is_in_tests_folder(&file.name) {
                false
            } else if self.languages.is_source(&file.name) {
                file.place.is_err()
            } else {
                !file.is_executable && !is_accessory(&file.name)
            }
        };
        self.files
            .iter()
            .filter(move |it| is_unusable(it) && Naming::of(&it.name, self.names) == naming)
    }

    /// `namings` are those under which a file that is called `main` may be the start in its place.
    fn one_of<'s>(
        &'s self,
        mut starts: Vec<&'s StudentSource<'a>>,
        problem: usize,
        namings: &[Naming],
    ) -> Match {
        let first = starts[0];
        starts.retain(|it| it.path == first.path || it.code != first.code);
        let is_driver = |start: &&StudentSource| {
            !matches!(start.naming, Naming::File(_)) && start.imports(first)
        };
        let drivers = Vec::from_iter(self.programs.starts().filter(is_driver));
        match (&starts[..], &drivers[..]) {
            ([_], &[main]) if main.is_called_main() && namings.contains(&main.naming) => {
                starts = vec![main]
            }
            _ => starts.extend(drivers),
        }
        let [start] = starts[..] else {
            let names = listed(starts.iter().map(|it| it.file));
            return Match::Unclear(format!("it is not clear which file is meant: {names}"));
        };
        Match::Found(Chosen {
            path: start.path.to_owned(),
            companions: self.programs.companions(start, problem),
            shown_as: start.file.shown_as.clone(),
            is_named: start.naming != Naming::Nameless,
        })
    }
}

fn why_unusable(file: &WorkFile) -> String {
    format!("{}: {}", file.shown_as, file.place.as_ref().err().map_or(NO_LANGUAGE, |why| why))
}

/// Looks into a folder that is given as one solution, as it may hold a student's several.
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
    if starts().any(|start| start.is_called_main() && start.naming.problem().is_none()) {
        return FolderContents::SeveralPrograms;
    }
    match matcher.find(0, Marked::SeveralProblems) {
        Match::Found(Chosen { path, companions, .. }) => FolderContents::Named { path, companions },
        _ => FolderContents::SeveralPrograms,
    }
}

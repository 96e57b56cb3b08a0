//! Picks a student's solution to each problem.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::Path;

use super::chosen::Chosen;
use super::file_kind::{FileKind, is_settings};
use super::guesses::Guesses;
use super::problem_names::{Naming, ProblemNames};
use super::programs::{Programs, StudentSource};
use super::work::{NO_LANGUAGE, WorkFile, names_of};
use crate::files::name_of;
use crate::text::{did_you_mean, natural_key, quoted};
use crate::toolchain::Languages;

pub(super) enum Match {
    Found(Box<Chosen>),
    /// Nothing that the student has handed in could be meant for this problem.
    Missing,
    /// There is no program to run, and the mark is withheld for this reason.
    Unclear(String),
    /// The teacher has given these points.
    Decided(f64),
}

impl Match {
    /// The file that its program starts from.
    pub fn start(&self) -> Option<&Path> {
        if let Self::Found(chosen) = self { Some(&chosen.path) } else { None }
    }
}

/// How many problems the student is marked on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Marked {
    /// A program needs no name to be taken for it.
    OneProblem,
    SeveralProblems,
}

/// Why a source may be the solution to a problem. The best reason comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// It is called `main`, and uses the file that is named after the problem.
    Main,
    WholeName,
    PartOfName,
    Folder,
    /// It has no name of its own, and uses a file that is named after the problem.
    UsesNamedFile,
    OnlyProblem,
}

pub(super) struct Matcher<'a> {
    names: &'a ProblemNames,
    marked: Marked,
    pub programs: Programs<'a>,
    /// The names, as they were handed in, of the files that some problem's program uses.
    used: HashSet<&'a str>,
}

fn why_unusable(file: &WorkFile) -> String {
    format!("{}: {}", file.shown_as, file.place.as_ref().err().map_or(NO_LANGUAGE, |why| why))
}

impl<'a> Matcher<'a> {
    /// With [`Marked::OneProblem`], that is the first among the `names`.
    pub fn new(
        files: &'a [WorkFile],
        names: &'a ProblemNames,
        marked: Marked,
        languages: &'a Languages,
    ) -> Self {
        let programs = Programs::among(files, names, languages);
        let mut matcher = Self { names, marked, programs, used: HashSet::new() };
        let mut used = HashSet::new();
        for problem in 0..names.count() {
            if let Some(start) = matcher.likeliest(problem) {
                used.extend(matcher.programs.parts(start, problem).files());
            }
        }
        matcher.used = used;
        matcher
    }

    pub fn find(&self, problem: usize) -> Match {
        let Some(start) = self.likeliest(problem) else { return self.without_program(problem) };
        let parts = self.programs.parts(start, problem);
        let unused = Vec::from_iter(self.unused_for(problem));
        let guesses = Some(Guesses::about(&parts, &unused, self.names));
        let needs_judgement = unused.iter().any(|file| {
            file.kind == FileKind::Code
                && !is_settings(&file.name)
                && !self.programs.is_source(file)
        });
        Match::Found(Box::new(Chosen { guesses, needs_judgement, ..Chosen::of(&parts) }))
    }

    /// The program that starts from the file which the teacher has named. Its files then count as used.
    pub fn decide(&mut self, name: &str, problem: usize) -> Result<Match, String> {
        let wanted = name.replace('\\', "/").to_lowercase();
        let ends_so = |path: &str| Path::new(&path.to_lowercase()).ends_with(&wanted);
        let fits = |file: &&WorkFile| {
            ends_so(&file.shown_as) || (!file.is_outdated && ends_so(&name_of(&file.name)))
        };
        let exact = self.programs.files.iter().find(|file| file.shown_as == name);
        let file = match (exact, &Vec::from_iter(self.programs.files.iter().filter(fits))[..]) {
            (Some(file), _) | (None, &[file]) => file,
            (None, []) => {
                let advice =
                    did_you_mean(name, self.programs.files.iter().map(|file| &*file.shown_as));
                return Err(format!("this student has no file {}; {advice}", quoted(name)));
            }
            (None, several) => {
                return Err(format!(
                    "{} fits several files: {}",
                    quoted(name),
                    names_of(several.iter().copied())
                ));
            }
        };
        let mut sources = self.programs.sources.iter().filter(|it| !it.is_header());
        let Some(start) = sources.find(|it| it.file.shown_as == file.shown_as) else {
            return Err(format!("{}; give `points` for it", why_unusable(file)));
        };
        let parts = self.programs.parts(start, problem);
        self.used.extend(parts.files());
        Ok(Match::Found(Box::new(Chosen::of(&parts))))
    }

    /// The other programs that may be meant for the problem, the likeliest first.
    pub fn other_programs(&self, problem: usize) -> Vec<Match> {
        const MOST: usize = 6;
        let unused =
            HashSet::<&str>::from_iter(self.unused_for(problem).map(|file| &*file.shown_as));
        let likeliest = self.likeliest(problem).map(|it| it.path);
        let mut others = Vec::from_iter(self.programs.sources.iter().filter(|it| {
            let is_unused = unused.contains(&*it.file.shown_as);
            let is_rival = it.can_run_alone && self.claim(it, problem).is_some();
            let is_program = it.is_start() || (it.is_test && it.naming == Naming::File(problem));
            Some(it.path) != likeliest
                && it.file.kind == FileKind::Code
                && ((is_unused && is_program) || is_rival)
        }));
        others.sort_by_key(|it| self.claim(it, problem).is_none());
        let program = |start: &StudentSource<'a>| {
            let is_version = start.file.is_outdated || start.naming.problem() == Some(problem);
            let mut chosen = Chosen::of(&self.programs.parts(start, problem));
            chosen.needs_judgement = is_version && likeliest.is_some();
            Match::Found(Box::new(chosen))
        };
        others.into_iter().take(MOST).map(program).collect()
    }

    /// Names the code and the documents that no problem's program uses.
    pub fn note_on_unused(&self) -> Option<String> {
        let names = names_of(self.unused().filter(|file| file.kind.may_be_work()));
        (!names.is_empty()).then(|| format!("not used: {names}"))
    }

    fn claim(&self, source: &StudentSource<'a>, problem: usize) -> Option<Claim> {
        let may_be_nameless = self.marked == Marked::OneProblem && problem == 0;
        let uses_named_file = || {
            let parts = || self.programs.parts(source, problem).named;
            source.is_start() && parts().iter().any(|part| part.naming == Naming::File(problem))
        };
        match source.naming {
            _ if source.is_test || source.is_header() || source.file.kind == FileKind::Note => None,
            Naming::File(own) | Naming::Folder(own) if own != problem => None,
            Naming::File(_) if source.has_whole_name => Some(Claim::WholeName),
            Naming::File(_) => Some(Claim::PartOfName),
            Naming::Nameless if !may_be_nameless => {
                uses_named_file().then_some(Claim::UsesNamedFile)
            }
            _ if source.is_called_main() && uses_named_file() => Some(Claim::Main),
            Naming::Folder(_) => Some(Claim::Folder),
            Naming::Nameless => Some(Claim::OnlyProblem),
        }
    }

    /// A source with no `main` comes last. It is for the package's grader, or else it does not compile.
    fn likeliest(&self, problem: usize) -> Option<&StudentSource<'a>> {
        let rank = |source: &StudentSource<'a>| {
            let name =
                natural_key(source.file.name.with_extension("").as_os_str().as_encoded_bytes());
            let claim = self.claim(source, problem)?;
            // Of `sum_v1.py` and `sum_v2.py`, the second is likelier.
            Some((
                !source.is_start(),
                source.file.is_outdated,
                claim,
                !source.is_called_main(),
                Reverse(name),
            ))
        };
        let ranked = self.programs.sources.iter().filter_map(|it| Some((rank(it)?, it)));
        ranked.min_by(|a, b| a.0.cmp(&b.0)).map(|(_, source)| source)
    }

    /// A second copy of a source that is used counts as used too, and so does an empty source.
    fn unused(&self) -> impl Iterator<Item = &'a WorkFile> {
        let is_used = |file: &WorkFile| self.used.contains(&*file.shown_as);
        let sources = || self.programs.sources.iter();
        let mut known_code = HashSet::from([""]);
        known_code.extend(sources().filter(|it| is_used(it.file)).map(|it| it.code.trim()));
        let copies = sources().filter(|it| known_code.contains(it.code.trim()));
        let copies = HashSet::<&str>::from_iter(copies.map(|it| &*it.file.shown_as));
        self.programs
            .files
            .iter()
            .filter(move |file| !is_used(file) && !copies.contains(&*file.shown_as))
    }

    /// A folder's name may be that of only one of the problems in it, so only a file's own name clears it.
    fn unused_for(&self, problem: usize) -> impl Iterator<Item = &'a WorkFile> {
        self.unused().filter(move |file| {
            !matches!(Naming::of(&file.name, self.names), Naming::File(own) if own != problem)
        })
    }

    fn without_program(&self, problem: usize) -> Match {
        let is_named =
            |file: &WorkFile| Naming::of(&file.name, self.names) == Naming::File(problem);
        let may_be_meant = |file: &&WorkFile| match file.kind {
            FileKind::Note => false,
            FileKind::ByProduct => is_named(file) || self.used.is_empty(),
            FileKind::Document | FileKind::Code => true,
        };
        // A source that is named after it may also be a part of another problem's program, or a copy.
        let named_sources =
            self.programs.sources.iter().filter(|it| {
                is_named(it.file) && may_be_meant(&it.file) && !it.code.trim().is_empty()
            });
        let mut files = Vec::from_iter(
            self.unused_for(problem).filter(may_be_meant).chain(named_sources.map(|it| it.file)),
        );
        files.sort_by_key(|file| (!is_named(file), &file.shown_as));
        files.dedup_by_key(|file| &file.shown_as);
        match files[..] {
            [] => Match::Missing,
            [first, ref rest @ ..]
                if !self.programs.is_source(first)
                    && (is_named(first) || (rest.is_empty() && !is_settings(&first.name))) =>
            {
                Match::Unclear(why_unusable(first))
            }
            _ => Match::Unclear(format!(
                "no program is named after it, but it may be in {}",
                names_of(files)
            )),
        }
    }
}

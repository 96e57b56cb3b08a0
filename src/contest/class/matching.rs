//! Picks a student's solution to each problem, and notes what it has had to guess.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::file_kind::{FileKind, is_settings};
use super::guesses::Guesses;
use super::problem_names::{Naming, ProblemNames};
use super::programs::{Parts, Programs, StudentSource};
use super::work::{NO_LANGUAGE, WorkFile};
use crate::contest::file_io::file_names_in;
use crate::contest::listed;
use crate::files::name_of;
use crate::text::{did_you_mean, natural_key, quoted};
use crate::toolchain::Languages;

pub(super) enum Match {
    Found(Chosen),
    /// Nothing that the student has handed in could be meant for this problem.
    Missing,
    /// There is no program to run, and the mark is withheld for this reason.
    Unclear(String),
    /// The teacher has given these points.
    Decided(f64),
}

pub(super) struct Chosen {
    pub path: PathBuf,
    /// Its other sources, and the student's data files that it opens.
    pub companions: Vec<PathBuf>,
    pub header_folders: Vec<PathBuf>,
    pub shown_as: String,
    /// The other files that its code names, one of which may be meant to hold the input.
    pub opened_files: Vec<String>,
    /// This stands for its code without any whitespace. `None` if nothing is left.
    pub fingerprint: Option<String>,
    pub guesses: Guesses,
    /// The teacher has named it, so whatever it earns stands.
    pub is_decided: bool,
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
    files: &'a [WorkFile],
    names: &'a ProblemNames,
    marked: Marked,
    pub programs: Programs<'a>,
    /// The names, as they were handed in, of the files that some problem's program uses.
    used: HashSet<&'a str>,
}

fn names_of<'a>(files: impl IntoIterator<Item = &'a WorkFile>) -> String {
    listed(files.into_iter().map(|file| &file.shown_as))
}

fn why_unusable(file: &WorkFile) -> String {
    format!("{}: {}", file.shown_as, file.place.as_ref().err().map_or(NO_LANGUAGE, |why| why))
}

/// The files as the subject of a sentence, with its verb.
fn subject(files: &[&WorkFile]) -> Option<String> {
    let verb = if files.len() == 1 { "is" } else { "are" };
    (!files.is_empty()).then(|| format!("{} {verb}", names_of(files.iter().copied())))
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
        let mut matcher = Self { files, names, marked, programs, used: HashSet::new() };
        let mut used = HashSet::new();
        for problem in 0..names.count() {
            if let Some(start) = matcher.likeliest(problem) {
                used.extend(matcher.files_of(&matcher.programs.parts(start, problem)));
            }
        }
        matcher.used = used;
        matcher
    }

    pub fn find(&self, problem: usize) -> Match {
        let Some(start) = self.likeliest(problem) else { return self.without_program(problem) };
        let parts = self.programs.parts(start, problem);
        Match::Found(Chosen { guesses: self.guesses(&parts, problem), ..self.program(&parts) })
    }

    /// The program that starts from the file which the teacher has named. Its files then count as used.
    pub fn decide(&mut self, name: &str, problem: usize) -> Result<Chosen, String> {
        let wanted = name.replace('\\', "/").to_lowercase();
        let ends_so = |path: &str| Path::new(&path.to_lowercase()).ends_with(&wanted);
        let fits = |file: &&WorkFile| {
            ends_so(&file.shown_as) || (!file.is_outdated && ends_so(&name_of(&file.name)))
        };
        let exact = self.files.iter().find(|file| file.shown_as == name);
        let file = match (exact, &Vec::from_iter(self.files.iter().filter(fits))[..]) {
            (Some(file), _) | (None, &[file]) => file,
            (None, []) => {
                let advice = did_you_mean(name, self.files.iter().map(|file| &*file.shown_as));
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
        let (chosen, used) = (self.program(&parts), self.files_of(&parts));
        self.used.extend(used);
        Ok(Chosen { is_decided: true, ..chosen })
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
        let program = |start| Match::Found(self.program(&self.programs.parts(start, problem)));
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

    /// The student's own data files that the program names, and the other names of files in its code.
    fn opened_by(&self, parts: &Parts<'_, 'a>) -> (Vec<&'a WorkFile>, Vec<String>) {
        let (mut own, mut others) = (Vec::new(), Vec::new());
        let names = parts.named.iter().flat_map(|part| file_names_in(&part.code));
        for name in BTreeSet::from_iter(names) {
            let path = parts.named[0].file.name.with_file_name(name);
            // A student's own `input.txt` is only an example of what the tests will put there.
            let is_data = |file: &&WorkFile| file.name == path && file.kind != FileKind::Note;
            match self.files.iter().find(is_data) {
                Some(file) => own.push(file),
                None => others.push(name.to_owned()),
            }
        }
        own.retain(|file| self.programs.sources.iter().all(|it| it.file.name != file.name));
        (own, others)
    }

    fn files_of(&self, parts: &Parts<'_, 'a>) -> Vec<&'a str> {
        let sources = parts.named.iter().chain(&parts.unnamed).map(|part| part.file);
        sources.chain(self.opened_by(parts).0).map(|file| file.shown_as.as_str()).collect()
    }

    fn program(&self, parts: &Parts<'_, 'a>) -> Chosen {
        let (start, (data, opened_files)) = (parts.named[0], self.opened_by(parts));
        let mut companions = parts.companions();
        companions.extend(data.iter().flat_map(|file| file.place.clone()));
        // `#include "lib/ops.h"` may be meant from any folder above the header.
        let mut header_folders = BTreeSet::new();
        for header in parts.named.iter().filter(|part| part.is_header()) {
            let depth = header.file.name.components().count();
            header_folders.extend(header.path.ancestors().skip(1).take(depth).map(Path::to_owned));
        }
        // The compiler looks there by itself, and only for the names that are in quotes.
        header_folders.retain(|folder| Some(&**folder) != start.path.parent());
        Chosen {
            path: start.path.to_owned(),
            companions,
            header_folders: header_folders.into_iter().rev().collect(),
            shown_as: start.file.shown_as.clone(),
            opened_files,
            fingerprint: parts.fingerprint(),
            guesses: Guesses::default(),
            is_decided: false,
        }
    }

    fn guesses(&self, parts: &Parts<'_, 'a>, problem: usize) -> Guesses {
        let (start, helpers) = (parts.named[0], &parts.named[1..]);
        let among = |sources: &[&StudentSource<'a>], is_meant: &dyn Fn(&StudentSource) -> bool| {
            subject(&Vec::from_iter(sources.iter().filter(|it| is_meant(it)).map(|it| it.file)))
        };
        let unused = self.unused_for(problem).filter(|file| file.kind == FileKind::Code);
        // The name of the file that a program starts from tells only its language.
        let is_renamed = |it: &StudentSource| {
            let (old, new) = (Path::new(&it.file.shown_as), &it.file.name);
            if it.path == start.path {
                old.extension() != new.extension()
            } else {
                old.file_name() != new.file_name()
            }
        };
        let has_rival = |it: &StudentSource| {
            let mut others = helpers.iter().filter(|other| other.path != it.path);
            it.can_run_alone
                || (it.is_header()
                    && others.any(|other| other.path.file_name() == it.path.file_name()))
        };
        let is_unnamed = start.naming == Naming::Nameless && self.names.count() > 1;
        let of_meaning = [
            subject(&Vec::from_iter(unused)).map(|files| format!("{files} not used")),
            among(&parts.named, &is_renamed)
                .map(|files| format!("{files} used under another name")),
            among(helpers, &has_rival).map(|files| format!("{files} taken for a part of it")),
            among(&parts.unnamed, &|_| true).map(|files| format!("{files} built into it")),
            (start.is_helper || is_unnamed)
                .then(|| "it may not be meant for this problem".to_owned()),
        ];
        let of_building = [
            (!helpers.is_empty()).then_some("its files may be meant to be built in another way"),
            start.code.contains(char::REPLACEMENT_CHARACTER).then_some("it is not saved as UTF-8"),
        ];
        Guesses {
            of_meaning: of_meaning.into_iter().flatten().collect(),
            of_building: of_building.into_iter().flatten().map(String::from).collect(),
        }
    }

    /// A second copy of a source that is used counts as used too, and so does an empty source.
    fn unused(&self) -> impl Iterator<Item = &'a WorkFile> {
        let is_used = |file: &WorkFile| self.used.contains(&*file.shown_as);
        let sources = || self.programs.sources.iter();
        let mut known_code = HashSet::from([""]);
        known_code.extend(sources().filter(|it| is_used(it.file)).map(|it| it.code.trim()));
        let copies = sources().filter(|it| known_code.contains(it.code.trim()));
        let copies = HashSet::<&str>::from_iter(copies.map(|it| &*it.file.shown_as));
        self.files.iter().filter(move |file| !is_used(file) && !copies.contains(&*file.shown_as))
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
        let is_source =
            |file: &WorkFile| self.programs.sources.iter().any(|it| it.file.name == file.name);
        match files[..] {
            [] => Match::Missing,
            [first, ref rest @ ..]
                if !is_source(first)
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

//! Tells the programs among a student's files from the files that only serve them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::file_kind::{FileKind, is_header};
use super::problem_names::{Naming, ProblemNames};
use super::work::WorkFile;
use crate::contest::file_io::file_names_in;
use crate::files::read_bytes;
use crate::text::{BOM, fingerprint};
use crate::toolchain::{Languages, imported_words, is_test_or_marker, module_name};

/// In these a program has a function `main`, and is built together with the sources that have none.
const LINKED_LANGUAGES: [&str; 5] = ["c", "cpp", "java", "kotlin", "go"];

pub(super) struct StudentSource<'a> {
    pub file: &'a WorkFile,
    pub path: &'a Path,
    pub naming: Naming,
    pub code: String,
    /// `None` for a header or an executable.
    language: Option<&'a str>,
    /// The name by which other files would use it.
    module: String,
    /// The words by which it may use other files.
    uses: HashSet<String>,
    /// The names of the files that it has the whole text of, through `#include`.
    included: HashSet<String>,
    /// It has a function `main`, or does something when it is run as a script.
    pub can_run_alone: bool,
    /// Its name has no other word than a problem's.
    pub has_whole_name: bool,
    /// It looks like a test of the student's own.
    pub is_test: bool,
    /// Another source uses it, and so it is hardly a program itself.
    pub is_helper: bool,
}

impl<'a> StudentSource<'a> {
    /// `None` if it is no source or header, or cannot be read.
    fn read(
        file: &'a WorkFile,
        all_names: &[&PathBuf],
        names: &ProblemNames,
        languages: &'a Languages,
    ) -> Option<Self> {
        let path = file.place.as_ref().ok()?;
        let language = languages.name_for(&file.name).filter(|_| !file.is_executable);
        if language.is_none() && !file.is_executable && !is_header(&file.name) {
            return None;
        }
        let code = String::from_utf8_lossy(&read_bytes(path).ok()?).into_owned();
        let uses = if language.is_none_or(|it| LINKED_LANGUAGES.contains(&it)) {
            code.split(|c: char| !c.is_alphanumeric() && c != '_').map(String::from).collect()
        } else {
            let lines = code.lines().flat_map(|line| line.split('#').next()?.split("//").next());
            imported_words(&Vec::from_iter(lines).join("\n"), all_names).into_iter().collect()
        };
        let stem = file.name.file_stem().unwrap_or_default().to_string_lossy();
        let has_whole_name = names.is_whole_name(&stem);
        let has_name_of_test =
            is_test_or_marker(&file.name) || (stem.ends_with("Test") && stem != "Test");
        let mut folders = file.name.parent().into_iter().flatten();
        Some(Self {
            file,
            path,
            naming: Naming::of(&file.name, names),
            language,
            module: module_name(&file.name),
            uses,
            included: code.lines().filter_map(included_file).map(String::from).collect(),
            can_run_alone: can_run_alone(&code),
            has_whole_name,
            is_test: folders.any(|folder| folder == "test" || folder == "tests")
                || (has_name_of_test && !has_whole_name && !file.is_executable),
            is_helper: false,
            code,
        })
    }

    fn is_linked(&self) -> bool {
        self.language.is_some_and(|it| LINKED_LANGUAGES.contains(&it))
    }

    pub fn is_header(&self) -> bool {
        self.language.is_none() && !self.file.is_executable
    }

    /// Whether it looks like the file that a program starts from.
    pub fn is_start(&self) -> bool {
        let is_set_aside = self.is_helper || self.is_test || self.is_header();
        !is_set_aside && (self.can_run_alone || !self.is_linked())
    }

    pub fn is_called_main(&self) -> bool {
        self.module.trim_matches('_').eq_ignore_ascii_case("main")
    }

    fn mentions(&self, other: &Self) -> bool {
        self.uses.contains(&other.module)
    }

    fn includes(&self, other: &Self) -> bool {
        self.included.contains(&*other.file.name.file_name().unwrap_or_default().to_string_lossy())
    }

    /// Whether the other is a part of its program, even if that could also run alone.
    pub fn imports(&self, other: &Self) -> bool {
        match self.language {
            None | Some("c" | "cpp") => self.includes(other),
            language => {
                language == other.language && self.module != other.module && self.mentions(other)
            }
        }
    }
}

/// The last part of the path in a line such as `#include "lib/ops.h"`.
fn included_file(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
    rest.split(['"', '<', '>']).nth(1)?.rsplit(['/', '\\']).next()
}

fn can_run_alone(code: &str) -> bool {
    let is_function = |(at, _): (usize, &str)| {
        !code[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_')
            && code[at + "main".len()..].trim_start().starts_with('(')
    };
    code.match_indices("main").any(is_function)
        || code.contains("__main__")
        || code.lines().any(|line| line.starts_with("print(") || line.starts_with("console.log("))
}

/// The files of one program.
pub(super) struct Parts<'s, 'a> {
    /// The file that it starts from, and then those that are named in its code, directly or not.
    pub named: Vec<&'s StudentSource<'a>>,
    /// These lie beside it and may be needed, as C can call a function without naming its file. Their
    /// headers are among them.
    pub unnamed: Vec<&'s StudentSource<'a>>,
    programs: &'s Programs<'a>,
}

/// The files that a program's code names.
#[derive(Default)]
pub(super) struct OpenedFiles<'a> {
    /// The data files that the student has handed in.
    pub own: Vec<&'a WorkFile>,
    pub others: Vec<String>,
}

impl<'a> Parts<'_, 'a> {
    pub fn all(&self) -> impl Iterator<Item = &StudentSource<'a>> {
        self.named.iter().chain(&self.unnamed).copied()
    }

    pub fn opened_files(&self) -> OpenedFiles<'a> {
        let mut opened = OpenedFiles::default();
        let names = self.named.iter().flat_map(|part| file_names_in(&part.code));
        for name in BTreeSet::from_iter(names) {
            let path = self.named[0].file.name.with_file_name(name);
            // A student's own `input.txt` is only an example of what the tests will put there.
            let is_data = |file: &&WorkFile| file.name == path && file.kind != FileKind::Note;
            match self.programs.files.iter().find(is_data) {
                Some(file) => opened.own.push(file),
                None => opened.others.push(name.to_owned()),
            }
        }
        opened.own.retain(|file| !self.programs.is_source(file));
        opened
    }

    /// The names, as they were handed in, of its sources and its data files.
    pub fn files(&self) -> Vec<&'a str> {
        let sources = self.all().map(|part| part.file);
        sources.chain(self.opened_files().own).map(|file| file.shown_as.as_str()).collect()
    }

    pub fn fingerprint(&self) -> Option<String> {
        let is_space = |c: char| c.is_whitespace() || BOM.contains(c);
        let mut texts = Vec::from_iter(self.all().map(|part| part.code.replace(is_space, "")));
        texts.retain(|text| !text.is_empty());
        texts.sort();
        (!texts.is_empty()).then(|| fingerprint(texts))
    }

    /// Those of these parts that the compiler must be given.
    pub fn to_compile(&self, parts: &[&StudentSource]) -> Vec<PathBuf> {
        let is_compiled = |part: &&&StudentSource| {
            part.is_linked() && !self.all().any(|other| other.includes(part))
        };
        parts.iter().filter(is_compiled).map(|part| part.path.to_owned()).collect()
    }

    /// The unnamed sources that no other program of the student names either.
    pub fn of_no_program(&self) -> Vec<&'a WorkFile> {
        let is_named = |part: &StudentSource| self.programs.starts().any(|it| it.mentions(part));
        let sources = self.unnamed.iter().filter(|part| !part.is_header() && !is_named(part));
        sources.map(|part| part.file).collect()
    }
}

pub(super) struct Programs<'a> {
    pub files: &'a [WorkFile],
    pub sources: Vec<StudentSource<'a>>,
}

impl<'a> Programs<'a> {
    pub fn among(files: &'a [WorkFile], names: &ProblemNames, languages: &'a Languages) -> Self {
        let all_names = Vec::from_iter(files.iter().map(|file| &file.name));
        let mut sources = Vec::from_iter(
            files.iter().filter_map(|file| StudentSource::read(file, &all_names, names, languages)),
        );
        for at in 0..sources.len() {
            let source = &sources[at];
            let is_user = |other: &StudentSource| {
                !other.is_test && other.imports(source) && !source.imports(other)
            };
            // `import queue` does not make the solution to a problem called `queue` a helper.
            sources[at].is_helper = !source.has_whole_name && sources.iter().any(is_user);
        }
        Self { files, sources }
    }

    pub fn starts(&self) -> impl Iterator<Item = &StudentSource<'a>> {
        self.sources.iter().filter(|source| source.is_start())
    }

    pub fn is_source(&self, file: &WorkFile) -> bool {
        self.sources.iter().any(|source| source.file.name == file.name)
    }

    /// The files of the program that starts from this one, as a solution to this problem.
    pub fn parts<'s>(&'s self, start: &'s StudentSource<'a>, problem: usize) -> Parts<'s, 'a> {
        let is_java = start.language == Some("java");
        // A second `main` would keep a program from being linked, but Java's `Main` may call another.
        let takes_programs = !start.is_linked() || (is_java && start.is_called_main());
        let could_serve = |other: &&StudentSource| {
            let is_anothers = matches!(other.naming, Naming::Folder(own) if own != problem);
            other.path != start.path
                && !other.file.is_outdated
                && (!is_anothers || other.naming == start.naming)
                && (takes_programs || !other.is_start() || start.includes(other))
        };
        let mut others = Vec::from_iter(self.sources.iter().filter(could_serve));
        let is_library = |other: &StudentSource| {
            start.is_linked()
                && other.language == start.language
                && !other.can_run_alone
                && other.naming.problem().is_none_or(|own| own == problem)
        };
        let with_all_they_name = |mut parts: Vec<&'s StudentSource<'a>>, others: &mut Vec<_>| {
            let mut next = 0;
            while let Some(&part) = parts.get(next) {
                let is_named = |other: &mut &'s StudentSource<'a>| {
                    part.imports(other) || (is_library(other) && part.mentions(other))
                };
                parts.extend(others.extract_if(.., is_named));
                next += 1;
            }
            parts
        };
        let named = with_all_they_name(vec![start], &mut others);
        let is_beside = |other: &StudentSource| other.path.parent() == start.path.parent();
        let libraries = others
            .extract_if(.., |other| {
                !is_java && is_library(other) && !other.is_test && is_beside(other)
            })
            .collect();
        Parts { named, unnamed: with_all_they_name(libraries, &mut others), programs: self }
    }
}

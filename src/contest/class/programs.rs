//! Tells the programs among a student's files from the files that only serve them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::problem_names::ProblemNames;
use super::work::WorkFile;
use crate::files::{has_extension, read_bytes};
use crate::toolchain::{Languages, imported_words, is_test_or_marker, module_name};

/// In these a program has a function `main`, and is built together with the sources that have none.
const LINKED_LANGUAGES: [&str; 5] = ["c", "cpp", "java", "kotlin", "go"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    /// Its own name has that of this problem.
    File(usize),
    Folder(usize),
    Nameless,
}

impl Naming {
    pub fn of(file: &Path, names: &ProblemNames) -> Self {
        let problem =
            |name: Option<&std::ffi::OsStr>| Some(names.find(&name?.to_string_lossy())?.problem);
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

/// Whether it is a kind of file that is never a solution, such as a README or a test's input.
pub(super) fn is_never_work(file: &Path) -> bool {
    const STARTS: [&str; 7] =
        ["readme", "license", "makefile", "cmakelists", "requirements", "input", "output"];
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_text = file.extension().is_none() || has_extension(file, &["txt", "md"]);
    (is_text && STARTS.iter().any(|start| name.starts_with(start)))
        || has_extension(file, &["in", "out", "ans"])
}

/// The same, or a kind that usually lies beside a solution, such as a header or an editor's settings.
pub(super) fn is_accessory(file: &Path) -> bool {
    const EXTENSIONS: &[&str] = &[
        "h", "hpp", "json", "toml", "yml", "yaml", "xml", "iml", "lock", "mod", "csv", "xlsx",
        "log", "sln", "vcxproj", "filters", "cbp", "gradle",
    ];
    is_never_work(file) || has_extension(file, EXTENSIONS)
}

/// `name` is a path among a student's files.
pub(super) fn is_in_tests_folder(name: &Path) -> bool {
    name.parent().into_iter().flatten().any(|folder| folder == "test" || folder == "tests")
}

pub(super) struct StudentSource<'a> {
    pub file: &'a WorkFile,
    pub path: &'a Path,
    pub naming: Naming,
    pub code: String,
    language: &'a str,
    /// The name by which other files would use it.
    module: String,
    /// The words by which it may use other files.
    uses: HashSet<String>,
    has_main: bool,
    /// Its name has no other word than a problem's.
    pub has_whole_name: bool,
}

impl<'a> StudentSource<'a> {
    /// `None` if it is no source, cannot be read, or is a test of the student's own.
    fn read(
        file: &'a WorkFile,
        all_names: &[&PathBuf],
        names: &ProblemNames,
        languages: &'a Languages,
    ) -> Option<Self> {
        let path = file.place.as_ref().ok()?;
        let language = if file.is_executable { "" } else { languages.name_for(&file.name)? };
        let stem = file.name.file_stem().unwrap_or_default().to_string_lossy();
        let has_whole_name = names.is_whole_name(&stem);
        let is_test = is_test_or_marker(&file.name) || (stem.ends_with("Test") && stem != "Test");
        if is_in_tests_folder(&file.name) || (is_test && !has_whole_name && !file.is_executable) {
            return None;
        }
        let code = String::from_utf8_lossy(&read_bytes(path).ok()?).into_owned();
        let uses = if LINKED_LANGUAGES.contains(&language) {
            code.split(|c: char| !c.is_alphanumeric() && c != '_').map(String::from).collect()
        } else {
            imported_words(&code, all_names).into_iter().collect()
        };
        let is_function = |(at, _): (usize, &str)| {
            !code[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_')
                && code[at + "main".len()..].trim_start().starts_with('(')
        };
        let has_main = code.match_indices("main").any(is_function);
        let (naming, module) = (Naming::of(&file.name, names), module_name(&file.name));
        Some(Self { file, path, naming, code, language, module, uses, has_main, has_whole_name })
    }

    pub fn is_linked(&self) -> bool {
        LINKED_LANGUAGES.contains(&self.language)
    }

    pub fn is_called_main(&self) -> bool {
        self.module.trim_matches('_').eq_ignore_ascii_case("main")
    }

    fn mentions(&self, other: &Self) -> bool {
        self.language == other.language
            && self.module != other.module
            && self.uses.contains(&other.module)
    }

    /// Whether it has the other's whole text, through `#include`.
    fn includes(&self, other: &Self) -> bool {
        let name = other.file.name.file_name().unwrap_or_default().display();
        let quoted = format!("{name}\"");
        self.mentions(other)
            && self.code.lines().any(|it| it.contains("include") && it.contains(&quoted))
    }

    /// Whether the other is a part of its program, even if that could also run alone.
    pub fn imports(&self, other: &Self) -> bool {
        match self.language {
            "c" | "cpp" => self.includes(other),
            _ => self.mentions(other),
        }
    }
}

pub(super) struct Programs<'a> {
    pub sources: Vec<StudentSource<'a>>,
    /// For each source, whether a program can start from it.
    is_start: Vec<bool>,
}

impl<'a> Programs<'a> {
    pub fn among(files: &'a [WorkFile], names: &ProblemNames, languages: &'a Languages) -> Self {
        let all_names = Vec::from_iter(files.iter().map(|file| &file.name));
        let sources = Vec::from_iter(
            files.iter().filter_map(|file| StudentSource::read(file, &all_names, names, languages)),
        );
        let is_start = |source: &StudentSource| {
            // `import queue` does not make the solution to a problem called `queue` a helper.
            let is_helper = !source.has_whole_name
                && sources.iter().any(|it| it.imports(source) && !source.imports(it));
            !is_helper && (source.has_main || !source.is_linked())
        };
        Self { is_start: sources.iter().map(is_start).collect(), sources }
    }

    pub fn starts(&self) -> impl Iterator<Item = &StudentSource<'a>> {
        self.sources.iter().zip(&self.is_start).filter(|(_, is_start)| **is_start).map(|it| it.0)
    }

    /// The other sources that the compiler must be given, for a program that solves this problem.
    pub fn companions(&self, start: &StudentSource<'a>, problem: usize) -> Vec<PathBuf> {
        let mut others = Vec::new();
        for (source, &is_start) in self.sources.iter().zip(&self.is_start) {
            let could_serve = start.is_linked()
                && source.language == start.language
                && source.path != start.path
                && source.naming.problem().is_none_or(|own| own == problem);
            if could_serve && !is_start && !self.sources.iter().any(|it| it.includes(source)) {
                others.push(source);
            }
        }
        // Other languages than Java can call a function without naming the file that has it.
        let is_beside = |other: &StudentSource| {
            other.path.parent() == start.path.parent() && other.language != "java"
        };
        let (mut parts, mut next) = (vec![start], 0);
        while let Some(&part) = parts.get(next) {
            parts.extend(others.extract_if(.., |it| part.mentions(it) || is_beside(it)));
            next += 1;
        }
        parts[1..].iter().map(|part| part.path.to_owned()).collect()
    }
}

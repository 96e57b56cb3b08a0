//! The source files of one program.

use std::path::{Path, PathBuf};

use crate::exec::Profile;

#[derive(Clone, Debug, Default)]
pub(crate) struct Sources {
    /// A file, or a folder whose files are built together.
    pub path: PathBuf,
    /// Further files that are built with that file.
    pub companions: Vec<PathBuf>,
    /// The language's name, if the extension is not to decide.
    pub language: Option<String>,
    /// The file or class to start from, if that is not the usual one.
    pub entry_point: Option<String>,
    /// Whether `build` and `run` scripts in the folder are used. A solution's are not.
    pub allows_scripts: bool,
    pub origin: Origin,
    pub purpose: BuildPurpose,
    pub additions: Additions,
    pub compiler: CompilerOptions,
    pub restrictions: Restrictions,
}

/// Whose the files are.
#[derive(Clone, Debug, Default)]
pub(crate) enum Origin {
    /// `{{name}}` is not replaced in a user's source, as that is valid C++.
    #[default]
    User,
    /// A student's files, copied into this folder. As a user's, they keep any `{{name}}`. A class has
    /// too many builds for the user to be told of each.
    Student(PathBuf),
    /// A program of the package that has this root.
    Package(PathBuf),
    /// One of a package's solutions that the user has named, which needs the package's constants.
    NamedInPackage,
}

/// What a package adds to a program's own files.
#[derive(Clone, Debug, Default)]
pub(crate) struct Additions {
    pub grader: Option<LinkedGrader>,
    /// Folders in which headers such as `testlib.h` are looked for.
    pub header_folders: Vec<PathBuf>,
    /// A Kattis `include/` folder. Its subfolder for the language is copied over the sources.
    pub overlays: Option<PathBuf>,
    /// The values that take the place of `{{name}}`.
    pub constants: Vec<(String, String)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CompilerOptions {
    /// Where a language has several compilers or interpreters, the one that the contest's judge uses.
    pub preferred_tool: Option<&'static str>,
    /// The option for the standard of C++ that the program is written in, if that is stated.
    pub standard: Option<String>,
    /// Further options for a compiler of C or C++.
    pub c_options: Vec<String>,
    pub profile: Profile,
}

/// What a contest allows of a solution.
#[derive(Clone, Debug, Default)]
pub(crate) struct Restrictions {
    /// The languages, by their names in a Kattis package. Empty means all.
    pub languages: Vec<String>,
    /// The most bytes that the files may have.
    pub size: Option<u64>,
    /// A rule for Java and Kotlin that casebook cannot enforce, so that such a solution gets no verdict.
    pub unenforced_on_jvm: Option<&'static str>,
}

impl Restrictions {
    /// Whether an executable or a command would escape them.
    pub fn need_source(&self) -> bool {
        !self.languages.is_empty() || self.size.is_some()
    }
}

/// A package's own start for a solution that is only some functions.
#[derive(Clone, Debug)]
pub(crate) struct LinkedGrader {
    /// There is one for each language that the package allows.
    pub files: Vec<PathBuf>,
    /// The name by which it imports the solution.
    pub module: String,
}

/// What a program is built for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum BuildPurpose {
    /// The program runs as it would from the user's shell.
    #[default]
    Command,
    /// The program is judged alone, and the files beside it may be other people's.
    Submission,
    /// A submission on a contest's package, which is told so by [`ONLINE_JUDGE`].
    ContestSubmission,
}

/// The macro, property and variable by which a solution knows that it runs on a judge.
pub(crate) const ONLINE_JUDGE: &str = "ONLINE_JUDGE";

impl Origin {
    /// The folder within which a build is known by its files, wherever they have been unpacked or
    /// copied to. A source there is built by its language even if it is an executable script, as a
    /// contest's judge would build it.
    pub(super) fn root(&self) -> Option<&Path> {
        match self {
            Self::Student(root) | Self::Package(root) => Some(root),
            Self::User | Self::NamedInPackage => None,
        }
    }
}

impl Additions {
    /// The text with each `{{name}}` filled in.
    pub fn with_constants(&self, text: &str) -> String {
        self.constants.iter().fold(text.to_owned(), |text, (name, value)| {
            text.replace(&format!("{{{{{name}}}}}"), value)
        })
    }
}

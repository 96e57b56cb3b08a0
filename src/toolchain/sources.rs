//! The source files of one program.

use std::path::PathBuf;

use crate::exec::Profile;

#[derive(Clone, Debug, Default)]
pub(crate) struct Sources {
    /// A file, or a folder whose files are built together.
    pub path: PathBuf,
    /// Further files that are built with that file.
    pub companions: Vec<PathBuf>,
    pub grader: Option<LinkedGrader>,
    /// The language's name, if the extension is not to decide.
    pub language: Option<String>,
    /// The file or class to start from, if that is not the usual one.
    pub entry_point: Option<String>,
    /// Folders in which headers such as `testlib.h` are looked for.
    pub header_folders: Vec<PathBuf>,
    /// A Kattis `include/` folder. Its subfolder for the language is copied over the sources.
    pub overlays: Option<PathBuf>,
    /// The values that take the place of `{{name}}`.
    pub constants: Vec<(String, String)>,
    /// It is not the package's own, so only its overlay has constants. In C++, `{{n}}` is plain code.
    pub is_outsiders: bool,
    /// Whether `build` and `run` scripts in the folder are used. A solution's are not.
    pub allows_scripts: bool,
    /// The root of the package that it belongs to. It is then built by its language even if it is an
    /// executable script, as the contest's judge would.
    pub package: Option<PathBuf>,
    /// Where a language has several compilers or interpreters, the one that the contest's judge uses.
    pub preferred_tool: Option<&'static str>,
    /// The option for the standard of C++ that it is written in, if that is stated.
    pub standard: Option<String>,
    /// Further options for a compiler of C or C++.
    pub c_options: Vec<String>,
    pub role: Role,
    /// It is one of too many builds for the user to be told of each.
    pub is_unannounced: bool,
    pub profile: Profile,
    /// The languages that a contest allows, by their names in a Kattis package. Empty means all.
    pub allowed_languages: Vec<String>,
    /// The most bytes that a contest allows its files to have.
    pub size_limit: Option<u64>,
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
pub(crate) enum Role {
    /// It runs as it would from the user's shell.
    #[default]
    Command,
    /// It is judged alone, and the files beside it may be other people's.
    Submission,
    /// The same, on a contest's package. It is told so by [`ONLINE_JUDGE`].
    ContestSubmission,
}

/// The macro, property and variable by which a solution knows that it runs on a judge.
pub(crate) const ONLINE_JUDGE: &str = "ONLINE_JUDGE";

impl Sources {
    /// The text with each `{{name}}` filled in.
    pub fn with_constants(&self, text: &str) -> String {
        self.constants.iter().fold(text.to_owned(), |text, (name, value)| {
            text.replace(&format!("{{{{{name}}}}}"), value)
        })
    }
}

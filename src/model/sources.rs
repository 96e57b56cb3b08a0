//! The source files of one program.

use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub(crate) struct Sources {
    /// A file, or a folder whose files are built together.
    pub path: PathBuf,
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
    /// Whether `build` and `run` scripts in the folder are used. A solution's are not.
    pub allows_scripts: bool,
    /// The root of the package that it belongs to. It is then built by its language even if it is an
    /// executable script, as the contest's judge would.
    pub package: Option<PathBuf>,
    /// Where a language has several compilers or interpreters, the one that the contest's judge uses.
    pub preferred_tool: Option<&'static str>,
}

impl Sources {
    /// The text with each `{{name}}` filled in.
    pub fn with_constants(&self, text: &str) -> String {
        self.constants.iter().fold(text.to_owned(), |text, (name, value)| {
            text.replace(&format!("{{{{{name}}}}}"), value)
        })
    }
}

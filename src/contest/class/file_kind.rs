//! What a student's file may be, going by its name.

use std::path::Path;

use crate::files::has_extension;
use crate::toolchain::Languages;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FileKind {
    /// It is never a solution, as a README or a test's input is not.
    Note,
    /// A tool has made it beside a program, as it does `sum.o`.
    ByProduct,
    /// It may hold a solution in place of a program, but changes nothing beside one that gives answers.
    Document,
    /// It may be a program, a part of one or the way to build one. A kind that is not known is this.
    Code,
}

const NOTES: [&str; 4] = ["readme", "license", "input", "output"];
const BY_PRODUCTS: [&str; 16] = [
    "class", "o", "obj", "exe", "pdb", "ilk", "pyc", "gch", "iml", "lock", "log", "filters",
    "user", "csv", "xlsx", "plist",
];
const DOCUMENTS: [&str; 19] = [
    "txt", "md", "pdf", "doc", "docx", "odt", "rtf", "pages", "tex", "html", "htm", "ppt", "pptx",
    "png", "jpg", "jpeg", "gif", "heic", "mp4",
];

impl FileKind {
    pub fn of(file: &Path, languages: &Languages) -> Self {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_text = file.extension().is_none() || has_extension(file, &["txt", "md"]);
        if languages.is_source(file) || is_settings(file) {
            Self::Code
        } else if (is_text && NOTES.iter().any(|start| name.starts_with(start)))
            || has_extension(file, &["in", "out", "ans"])
        {
            Self::Note
        } else if has_extension(file, &BY_PRODUCTS) {
            Self::ByProduct
        } else if has_extension(file, &DOCUMENTS) {
            Self::Document
        } else {
            Self::Code
        }
    }

    /// The kind of a file that could be read, whose content may tell more than its name.
    pub fn of_content(file: &Path, content: &[u8], languages: &Languages) -> Self {
        // Students paste their code into a text file or the site's text box. Every program has a parenthesis.
        let may_be_pasted = has_extension(file, &["txt", "html", "htm"]) && content.contains(&b'(');
        match Self::of(file, languages) {
            _ if file.extension().is_none() && content.contains(&0) => Self::ByProduct,
            Self::Document if may_be_pasted => Self::Code,
            kind => kind,
        }
    }

    pub fn may_be_work(self) -> bool {
        matches!(self, Self::Code | Self::Document)
    }
}

/// Whether it says how to build or to run something. Beside the submissions, such a file is nobody's.
pub(super) fn is_settings(file: &Path) -> bool {
    const NAMES: [&str; 3] = ["makefile", "cmakelists.txt", "requirements.txt"];
    NAMES.iter().any(|name| file.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)))
        || has_extension(file, &["json", "toml", "yml", "yaml", "xml", "gradle", "sln"])
}

pub(super) fn is_header(file: &Path) -> bool {
    has_extension(file, &["h", "hh", "hpp", "hxx", "inl", "tpp"])
}

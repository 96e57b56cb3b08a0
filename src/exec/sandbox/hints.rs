//! Tells from what a failed program has printed that the sandbox may have stopped it.

use std::path::Path;

use super::Access;
use crate::exec::shell_word;
use crate::files::{folder_of, name_of};

/// How the usual languages word a refusal, in lower case.
const DENIALS: [&str; 4] =
    ["permission denied", "permissiondenied", "operation not permitted", "accessdenied"];

/// Python and the system's loader pass over a folder that they cannot read, and then say this.
const ABSENCES: [&str; 2] = ["cannot open shared object", "modulenotfounderror"];

/// Whether a confined program's messages say that something was refused to it.
pub(crate) fn speaks_of_denial(messages: &[u8]) -> bool {
    lines_with(&DENIALS, &String::from_utf8_lossy(messages)).next().is_some()
}

/// A note for the report of a confined program's failure, if the sandbox may be the cause.
pub(crate) fn hint_on_refusal(messages: &[u8]) -> Option<&'static str> {
    if speaks_of_denial(messages) {
        return Some(
            "in the sandbox it has no network, writes only in a folder of its own, and reads neither the tests nor your other files; `--allow-read PATH` lets it read more",
        );
    }
    let hint =
        "if that library lies among your own files, the sandbox needs `--allow-read PATH` for it";
    lines_with(&ABSENCES, &String::from_utf8_lossy(messages)).next().map(|_| hint)
}

impl Access {
    /// The flag that lets a tool read what its messages say it could not. Where they name nothing, it
    /// is for the folder that the tool is installed in.
    pub fn flag_for(&self, tool: &Path, messages: &[u8]) -> String {
        let messages = String::from_utf8_lossy(messages);
        let words = lines_with(&DENIALS, &messages)
            .flat_map(|line| line.split([' ', ':', '\'', '"', '`', ',']));
        let mut paths = words.map(Path::new).filter(|it| it.is_absolute() && it.exists());
        let refused = paths.find(|path| !self.can_read(path));
        let real = crate::sys::resolve(refused.unwrap_or(tool)).unwrap_or(tool.to_owned());
        let folder = if real.is_dir() { &real } else { folder_of(&real) };
        let folder = if folder.ends_with("bin") { folder_of(folder) } else { folder };
        format!("--allow-read {}", shell_word(name_of(folder)))
    }
}

fn lines_with<'a>(signs: &'a [&str], messages: &'a str) -> impl Iterator<Item = &'a str> {
    messages.lines().filter(|line| {
        let line = line.to_ascii_lowercase();
        signs.iter().any(|sign| line.contains(sign))
    })
}

//! Tells from what a failed program has printed that the sandbox may have stopped it.

use std::path::Path;

use super::Access;
use crate::exec::shell_word;
use crate::files::{folder_of, name_of};

/// How the usual languages and the system's loader word a refusal, in lower case.
const SIGNS: [&str; 6] = [
    "permission denied",
    "permissiondenied",
    "operation not permitted",
    "accessdenied",
    "cannot open shared object",
    "modulenotfounderror",
];

/// A note for the report of a confined program's failure, if its messages speak of a refusal.
pub(crate) fn hint_on_refusal(messages: &[u8]) -> Option<&'static str> {
    let hint = "the sandbox keeps the tests, your files and the network from it; `--allow-read PATH` lets it read a library of yours";
    refusals(&String::from_utf8_lossy(messages)).next().map(|_| hint)
}

impl Access {
    /// The flag that lets a tool read what its messages say it could not. Where they name nothing, it
    /// is for the folder that the tool is installed in.
    pub fn flag_for(&self, tool: &Path, messages: &[u8]) -> String {
        let messages = String::from_utf8_lossy(messages);
        let words =
            refusals(&messages).flat_map(|line| line.split([' ', ':', '\'', '"', '`', ',']));
        let mut paths = words.map(Path::new).filter(|it| it.is_absolute() && it.exists());
        let refused = paths.find(|path| !self.can_read(path));
        let real = crate::sys::resolve(refused.unwrap_or(tool)).unwrap_or(tool.to_owned());
        let folder = if real.is_dir() { &real } else { folder_of(&real) };
        let folder = if folder.ends_with("bin") { folder_of(folder) } else { folder };
        format!("--allow-read {}", shell_word(name_of(folder)))
    }
}

fn refusals(messages: &str) -> impl Iterator<Item = &str> {
    messages.lines().filter(|line| {
        let line = line.to_ascii_lowercase();
        SIGNS.iter().any(|sign| line.contains(sign))
    })
}

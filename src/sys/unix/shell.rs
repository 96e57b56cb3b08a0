//! Commands and terminals, as the system's users know them.

use std::path::{Path, PathBuf};

use super::is_executable;

/// The keys that end what is typed at a terminal.
pub(crate) const END_OF_INPUT: &str = "Ctrl-D on a new line";

/// How a command asks for a shell.
pub(crate) const SHELL_EXAMPLE: &str = "sh -c '…'";

/// The names that Python may have, the likeliest first.
pub(crate) const PYTHON_NAMES: &[&str] = &["python3", "pypy3", "python"];

/// The variables that a program is given, unless the user has set them.
pub(crate) const DEFAULT_VARIABLES: &[(&str, &str)] = &[];

/// Whether the system itself has stand-ins for Python and Java that only say how to install them.
pub(crate) const HAS_STAND_INS: bool = cfg!(target_os = "macos");

/// The options that give a compiled program a judge's stack. Linux takes it from the worker.
pub(crate) const LINKER_STACK_OPTIONS: &[&str] =
    if cfg!(target_os = "macos") { &["-Wl,-stack_size,0x20000000"] } else { &[] };

/// Splits a command into words as a shell would. `None` if a quote is left open.
pub(crate) fn split_command(text: &str) -> Option<Vec<String>> {
    shlex::split(text)
}

/// The bytes as one word of a command. Unprintable ones are escaped, so a terminal ignores them.
pub(crate) fn quote_word(word: &[u8], is_printable: bool) -> String {
    match str::from_utf8(word).map(shlex::try_quote) {
        Ok(Ok(quoted)) if is_printable => quoted.into_owned(),
        _ => format!("$'{}'", word.escape_ascii()),
    }
}

/// The executable that a path names.
pub(crate) fn executable_at(path: &Path) -> Option<PathBuf> {
    is_executable(path).then(|| path.to_owned())
}

/// The file that a command's first word stands for, unless it is to be looked for on the PATH.
pub(crate) fn local_program(word: &Path, folder: &Path) -> Option<PathBuf> {
    word.as_os_str().as_encoded_bytes().contains(&b'/').then(|| folder.join(word))
}

/// Terminals here understand escape codes as they are.
pub(crate) fn enable_escape_codes() -> bool {
    true
}

/// Carries on as another program. It returns only if that cannot start.
pub(crate) fn continue_as(command: &mut std::process::Command) -> std::io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

/// Renames an executable that is running, where a build could not replace it otherwise.
pub(crate) fn make_replaceable(_executable: &Path) {}

//! Commands and terminals, as the system's users know them.

use std::path::{Path, PathBuf};

use windows_sys::Win32::System::Console::{
    ENABLE_VIRTUAL_TERMINAL_PROCESSING, GetConsoleMode, GetStdHandle, STD_ERROR_HANDLE,
    STD_OUTPUT_HANDLE, SetConsoleMode,
};

use super::files::{EXECUTABLE_EXTENSIONS, is_executable};

/// The keys that end what is typed at a terminal.
pub(crate) const END_OF_INPUT: &str = "Ctrl-Z and Enter on a new line";

/// How a command asks for a shell.
pub(crate) const SHELL_EXAMPLE: &str = "cmd /c \"…\"";

/// The names that Python may have, the likeliest first. `python3` is often only a shortcut to
/// the Microsoft Store.
pub(crate) const PYTHON_NAMES: &[&str] = &["py", "python", "python3", "pypy3"];

/// The variables that a program is given, unless the user has set them. Python would otherwise read
/// and write the tests in the system's code page.
pub(crate) const DEFAULT_VARIABLES: &[(&str, &str)] = &[("PYTHONUTF8", "1")];

/// Whether the system itself has stand-ins for Python and Java that only say how to install them.
pub(crate) const HAS_STAND_INS: bool = true;

/// The options that give a compiled program a judge's stack, which is fixed when it is linked.
pub(crate) const LINKER_STACK_OPTIONS: &[&str] = &["-Wl,--stack,268435456"];

/// Splits a command into words. A backslash is part of a path, and escapes nothing. Single quotes
/// work as double ones do at the start of a word, so that one `casebook.toml` serves every system.
/// Inside them, two stand for one, as in PowerShell. `None` if a quote is left open.
pub(crate) fn split_command(text: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut open) = (Vec::new(), None::<String>, None);
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        match open {
            Some('\'') if c == '\'' && characters.next_if_eq(&c).is_some() => {
                word.get_or_insert_default().push(c);
            }
            Some(quote) if c == quote => open = None,
            None if c == '"' || (c == '\'' && word.is_none()) => {
                open = Some(c);
                word.get_or_insert_default();
            }
            None if c.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    open.is_none().then_some(words)
}

/// The bytes as one word that both PowerShell and cmd read. Where no spelling serves both, it is
/// PowerShell's.
pub(crate) fn quote_word(word: &[u8], is_printable: bool) -> String {
    let text = String::from_utf8_lossy(word);
    let is_plain = |c: char| c.is_alphanumeric() || "-_./\\:+".contains(c);
    if !is_printable {
        let escape = |c: char| {
            if is_plain(c) && c.is_ascii() {
                c.to_string()
            } else {
                format!("`u{{{:x}}}", u32::from(c))
            }
        };
        format!("\"{}\"", text.chars().map(escape).collect::<String>())
    } else if !text.is_empty() && text.chars().all(is_plain) {
        text.into_owned()
    } else if text.contains(['$', '`', '"', '%', '“', '”', '„']) || text.ends_with('\\') {
        let doubled = |c: char| if "'‘’‚‛".contains(c) { vec![c, c] } else { vec![c] };
        format!("'{}'", text.chars().flat_map(doubled).collect::<String>())
    } else {
        format!("\"{text}\"")
    }
}

/// The executable that a path names, with or without its extension.
pub(crate) fn executable_at(path: &Path) -> Option<PathBuf> {
    let extended = EXECUTABLE_EXTENSIONS.map(|extension| {
        let mut name = path.as_os_str().to_owned();
        name.push(format!(".{extension}"));
        PathBuf::from(name)
    });
    [path.to_owned()].into_iter().chain(extended).find(|path| is_executable(path))
}

/// The file that a command's first word stands for, unless it is to be looked for on the PATH.
/// As in cmd, a bare name is looked for in the folder first.
pub(crate) fn local_program(word: &Path, folder: &Path) -> Option<PathBuf> {
    let path = folder.join(word);
    executable_at(&path).or((word.components().count() > 1).then_some(path))
}

/// Whether the console, if there is one, now understands escape codes.
pub(crate) fn enable_escape_codes() -> bool {
    [STD_OUTPUT_HANDLE, STD_ERROR_HANDLE].into_iter().all(|stream| {
        let mut mode = 0;
        // SAFETY: the calls check the handle, and `mode` outlives them.
        unsafe {
            let handle = GetStdHandle(stream);
            GetConsoleMode(handle, &raw mut mode) == 0
                || SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0
        }
    })
}

/// Carries on as another program. It returns only if that cannot start.
pub(crate) fn continue_as(command: &mut std::process::Command) -> std::io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}

/// Windows lets a running executable be renamed but not replaced, so a copy takes its place.
pub(crate) fn make_replaceable(executable: &Path) {
    let aside = executable.with_extension(format!("{}.old", std::process::id()));
    if std::fs::rename(executable, &aside).is_ok() && std::fs::copy(&aside, executable).is_err() {
        let _ = std::fs::rename(&aside, executable);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_keep_their_backslashes_and_apostrophes() {
        let words = split_command(r#"C:\O'Neil\sol.exe "D:\my tests\" 'it''s b' """#).unwrap();
        assert_eq!(words, [r"C:\O'Neil\sol.exe", r"D:\my tests\", "it's b", ""]);
    }

    #[test]
    fn words_are_quoted_for_both_shells_where_they_can_be() {
        let quoted = [r".\sol.exe", "a b&c", "it's $x"].map(|it| quote_word(it.as_bytes(), true));
        assert_eq!(quoted, [r".\sol.exe", "\"a b&c\"", "'it''s $x'"]);
    }
}

//! Starts a script that was saved on Windows. The system would take its carriage return for a part
//! of the interpreter's name, and it knows no `#!` after a byte order mark.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::find_on_path;
use crate::files::read_text;
use crate::sys;
use crate::text::BOM;

/// The `#!` line of a script.
pub(crate) struct Shebang {
    /// The interpreter, and its options. It is never empty.
    pub words: Vec<String>,
    is_readable_by_system: bool,
}

impl Shebang {
    pub fn of(script: &Path) -> Option<Self> {
        let mut start = Vec::new();
        File::open(script).ok()?.take(256).read_to_end(&mut start).ok()?;
        let line = str::from_utf8(start.split(|&byte| byte == b'\n').next()?).ok()?;
        let command = line.trim_start_matches(BOM).strip_prefix("#!")?;
        let words = Vec::from_iter(command.split_whitespace().map(String::from));
        let is_readable_by_system = !line.starts_with(BOM) && !line.ends_with('\r');
        (!words.is_empty()).then_some(Self { words, is_readable_by_system })
    }

    /// The program that the line asks for, be it through `env`.
    fn interpreter(&self) -> &str {
        let is_option = |word: &&String| word.starts_with('-') || word.contains('=');
        let through_env = self.words[1..].iter().find(|word| !is_option(word));
        through_env.filter(|_| self.words[0].ends_with("/env")).unwrap_or(&self.words[0])
    }

    /// `None` if it is not installed.
    pub fn interpreter_path(&self) -> Option<PathBuf> {
        let named = Path::new(self.interpreter());
        if named.is_absolute() {
            sys::executable_at(named)
        } else {
            find_on_path(self.interpreter())
        }
    }
}

/// The words to use in place of the executable's name, if the system cannot start it.
pub(super) fn words_to_start(executable: &Path) -> Option<Vec<OsString>> {
    if !sys::is_executable(executable) {
        return None;
    }
    let shebang = Shebang::of(executable).filter(|it| !it.is_readable_by_system)?;
    let mut words = Vec::from_iter(shebang.words.iter().map(OsString::from));
    // A shell would take the carriage return of every other line for a part of a word, too.
    let name = Path::new(shebang.interpreter()).file_name()?;
    if ["sh", "bash", "dash", "ksh", "zsh"].iter().any(|shell| name == *shell) {
        words.extend(["-c".into(), read_text(executable).ok()?.into()]);
    }
    words.push(executable.into());
    Some(words)
}

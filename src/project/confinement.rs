//! Which of a project's programs are confined, by its flags and its `casebook.toml`.

use std::path::PathBuf;

use super::Project;
use crate::exec::{Author, Sandbox};

/// Only this variable and a flag can turn the sandbox off, as a file may come from a stranger.
const OFF_VARIABLE: &str = "CASEBOOK_NO_SANDBOX";

/// What the command line says of the sandbox.
#[derive(Clone, Debug, Default)]
pub(crate) struct SandboxOptions {
    pub scope: SandboxScope,
    pub allow_read: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum SandboxScope {
    /// Other people's code is confined, and so is whatever `casebook.toml` asks for.
    #[default]
    Usual,
    Everything,
    Nothing,
}

impl Project {
    /// `None` if the user has turned the sandbox off.
    pub fn sandbox_for_strangers(&self) -> Option<Sandbox> {
        let SandboxOptions { scope, allow_read } = &self.flags.sandbox;
        let is_off = match scope {
            SandboxScope::Usual => std::env::var_os(OFF_VARIABLE).is_some_and(|value| value == "1"),
            scope => *scope == SandboxScope::Nothing,
        };
        let allowed =
            self.allow_read.iter().map(|path| self.root.join(path)).chain(allow_read.clone());
        (!is_off).then(|| Sandbox::new(self.root.clone(), allowed.collect()))
    }

    /// Whether `--sandbox` or `casebook.toml` asks to confine a problem whose table says `own_choice`.
    pub(super) fn asks_for_sandbox(&self, own_choice: Option<bool>) -> bool {
        self.flags.sandbox.scope == SandboxScope::Everything
            || own_choice.unwrap_or(self.wants_sandbox)
    }

    /// The sandbox of a problem's own commands. `own_choice` is what its table says.
    pub(super) fn sandbox_for_commands(&self, own_choice: Option<bool>) -> Option<Sandbox> {
        let is_wanted = self.asks_for_sandbox(own_choice);
        let make = || {
            let mut sandbox = self.sandbox_for_strangers()?;
            sandbox.shared.extend(self.shared_folders.iter().chain([&self.root]).cloned());
            let is_named = self.flags.commands.program.is_some();
            sandbox.author = if is_named { Author::User } else { Author::Project };
            Some(sandbox)
        };
        if is_wanted { self.own_sandbox.get_or_init(make).clone() } else { None }
    }

    /// Whether a flag or `casebook.toml` has asked for the sandbox for this problem.
    pub fn insists_on_sandbox(&self, problem: &str) -> bool {
        self.problem_or_new(problem).sandbox.is_some()
    }
}

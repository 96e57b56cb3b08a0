//! The flags that say which programs are confined.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};

use super::flags::{flag, switch};
use crate::files::name_of;
use crate::project::{SandboxOptions, SandboxScope};

#[derive(clap::Args, Default)]
pub(super) struct SandboxFlags {
    /// Confine your own commands too, and not only what `judge` and `verify` run
    #[arg(long, conflicts_with = "no_sandbox", help_heading = "Sandbox")]
    sandbox: bool,
    /// Confine nothing, so that programs can read the answers, change your files and use the network
    #[arg(long, help_heading = "Sandbox")]
    no_sandbox: bool,
    /// Let confined programs read this file or folder, such as a toolchain in an unusual place
    #[arg(long, value_name = "PATH", value_parser = existing_path(), conflicts_with = "no_sandbox", help_heading = "Sandbox")]
    allow_read: Vec<PathBuf>,
}

pub(super) fn existing_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| path.metadata().map(|_| path))
}

impl SandboxFlags {
    pub fn options(&self) -> SandboxOptions {
        let scope = if self.sandbox {
            SandboxScope::Everything
        } else if self.no_sandbox {
            SandboxScope::Nothing
        } else {
            SandboxScope::Usual
        };
        SandboxOptions { scope, allow_read: self.allow_read.clone() }
    }

    /// These flags, for a command that repeats a verdict.
    pub fn repeated(&self) -> String {
        let allowed = self.allow_read.iter().map(|path| flag("allow-read", Some(name_of(path))));
        switch("sandbox", self.sandbox)
            + &switch("no-sandbox", self.no_sandbox)
            + &String::from_iter(allowed)
    }
}

//! The sandbox. Each guard is tried with a program that succeeds under `--no-sandbox`, and every such
//! program aims only at files, processes and loopback servers that its test has made.

mod bounds;
mod builds;
mod guards;
mod honest;
mod packages;
mod scenarios;

use std::path::Path;

use libtest_mimic::Trial;

use crate::support::{Project, Run};

/// The versions of Landlock that change the rules: the first, and those that bring renaming, truncation,
/// devices, signals and named sockets. A kernel that is older than one of them uses its own.
const LANDLOCK_VERSIONS: [&str; 6] = ["1", "2", "3", "5", "6", "9"];

pub fn trials() -> Vec<Trial> {
    [
        bounds::trials(),
        builds::trials(),
        guards::trials(),
        honest::trials(),
        packages::trials(),
        scenarios::trials(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The path as a string in C, Python or Rust.
fn literal(path: impl AsRef<Path>) -> String {
    serde_json::json!(path.as_ref()).to_string()
}

/// What a system may lack.
#[derive(Clone, Copy)]
enum Lacking {
    Landlock,
    /// Another program supervises system calls already, as under WSL's mirrored networking.
    Supervisor,
}

impl Project {
    #[cfg(not(casebook_posix))]
    fn run_with_landlock(&self, version: &str, line: &str) -> Run {
        Run::of(self.command(line).env("CASEBOOK_TEST_LANDLOCK_ABI", version))
    }

    /// Runs casebook below a seccomp filter that makes the system lack something.
    fn run_lacking(&self, lacking: Lacking, line: &str) -> Run {
        if !self.path("../lacking").exists() {
            self.write("../lacking.c", include_str!("lacking.c"));
            self.shell("gcc ../lacking.c -o ../lacking").exits(0);
        }
        let what = match lacking {
            Lacking::Landlock => "landlock",
            Lacking::Supervisor => "supervisor",
        };
        self.shell(&format!("../lacking {what} casebook {line}"))
    }
}

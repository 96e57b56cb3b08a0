//! Runs the transcripts in `tests/cmd/` with casebook itself, each page as one test.
//!
//! After a change of wording, `CASEBOOK_BLESS=all cargo test --test e2e cmd::` rewrites the pages.

use std::env;
use std::path::{Path, PathBuf};

use libtest_mimic::Trial;

use crate::support::{Project, Run};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cmd");

/// A page named `NAME.unix.md` needs something that the tests on Windows do without, such as Python.
pub fn trials() -> Vec<Trial> {
    let entries = walkdir::WalkDir::new(FOLDER).max_depth(2).sort_by_file_name();
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let as_test = |page: PathBuf| {
        let name = page.strip_prefix(FOLDER).unwrap().with_extension("");
        let name = name.to_str().unwrap().replace(['/', '\\'], "::");
        let is_for_another_system = cfg!(windows) && name.ends_with(".unix");
        crate::trial("cmd", &name, move || run(&page)).with_ignored_flag(is_for_another_system)
    };
    pages.map(as_test).collect()
}

/// A command is charged for every compiler that it starts, so the default time limit would make
/// this a test of the machine's speed.
fn run(page: &Path) {
    let project = Project::new();
    let mut command = project.command("run --time-limit 5m --full-diff");
    command.arg(page).current_dir(FOLDER);
    let mode = env::var("CASEBOOK_BLESS").ok();
    // Each command has its own limit, so the page needs no deadline, which a long one might miss.
    let output = command.args(mode.iter().map(|mode| format!("--bless={mode}"))).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    let run = Run { code: output.status.code(), out, err }.exits(0);
    if mode.is_none() {
        // A block that is passed over, or a command that is skipped, would check nothing.
        run.never_says("warning:").never_says(" skipped");
    }
}

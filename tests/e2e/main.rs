//! Drives the real binary in temporary projects, with a file for each topic.
//!
//! This executable also plays the programs that the tests run, so that they are the same on every
//! system; see `roles/`. That needs its own `main`, so each file lists its tests in `trials!`. A
//! test that is left off the list is dead code, which the lints refuse.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod roles;
mod support;

use std::env;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

mod add;
mod api;
mod bless;
mod bless_files;
#[cfg(unix)]
mod bless_property;
mod build_cache;
mod bystanders;
mod cargo_package;
mod checkers;
mod choosing;
mod ci;
mod class;
mod class_guesses;
mod class_layouts;
mod class_of_200;
mod cmd;
mod cms;
mod command_lines;
mod comparisons;
mod compatibility;
mod culprits;
mod debug;
mod discovery;
mod dmoj;
mod exact_bytes;
mod feedback;
mod fixtures;
mod for_each;
mod format;
mod generators;
mod gradebook;
mod import;
mod interaction;
mod isolation;
mod judge;
mod layers;
mod library;
mod listen;
mod manual;
mod package_defects;
mod package_rules;
mod packages;
mod planted_faults;
mod programs;
mod report;
mod rerun;
#[cfg(target_os = "linux")]
mod sandbox;
#[cfg(unix)]
mod signals;
mod solve;
mod sources;
mod specs;
mod stress;
mod stress_by_spec;
mod surroundings;
#[cfg(unix)]
mod terminal;
mod transcripts;
mod trycmd;
mod watch;
#[cfg(windows)]
mod windows;
mod workspaces;

/// Lists a file's functions as its tests. `test => ["tool"]` names what a test needs beyond gcc, g++
/// and python3. Without that it is reported as ignored, unless `CASEBOOK_TEST_ALL_TOOLS` is set.
/// `test unless function` is ignored where that function gives true.
macro_rules! trials {
    ($($(#[$condition:meta])* $test:ident $(unless $obstacle:path)? $(=> $tools:expr)?),* $(,)?) => {
        pub fn trials() -> Vec<libtest_mimic::Trial> {
            vec![$(
                $(#[$condition])*
                crate::trial(module_path!(), stringify!($test), $test)
                    $(.with_ignored_flag($obstacle()))?
                    $(.with_ignored_flag(crate::can_be_ignored(&$tools)))?
            ),*]
        }
    };
}
use trials;

fn can_be_ignored(tools: &[&str]) -> bool {
    env::var_os("CASEBOOK_TEST_ALL_TOOLS").is_none() && !tools.iter().all(|it| is_installed(it))
}

fn is_installed(tool: &str) -> bool {
    let name = format!("{tool}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH").unwrap()).any(|folder| folder.join(&name).is_file())
}

fn trial(module: &str, name: &str, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(format!("{}::{name}", module.trim_start_matches("e2e::")), move || {
        test();
        Ok(())
    })
}

fn main() -> ExitCode {
    if let Some(code) = roles::play() {
        return code;
    }
    let topics = [
        add::trials(),
        api::trials(),
        bless::trials(),
        bless_files::trials(),
        #[cfg(unix)]
        bless_property::trials(),
        build_cache::trials(),
        bystanders::trials(),
        cargo_package::trials(),
        checkers::trials(),
        choosing::trials(),
        ci::trials(),
        class::trials(),
        class_guesses::trials(),
        class_layouts::trials(),
        class_of_200::trials(),
        cmd::trials(),
        cms::trials(),
        command_lines::trials(),
        comparisons::trials(),
        compatibility::trials(),
        culprits::trials(),
        debug::trials(),
        discovery::trials(),
        dmoj::trials(),
        exact_bytes::trials(),
        feedback::trials(),
        fixtures::trials(),
        for_each::trials(),
        format::trials(),
        generators::trials(),
        gradebook::trials(),
        import::trials(),
        interaction::trials(),
        isolation::trials(),
        judge::trials(),
        layers::trials(),
        library::trials(),
        listen::trials(),
        manual::trials(),
        package_defects::trials(),
        package_rules::trials(),
        packages::trials(),
        planted_faults::trials(),
        programs::trials(),
        report::trials(),
        rerun::trials(),
        #[cfg(target_os = "linux")]
        sandbox::trials(),
        #[cfg(unix)]
        signals::trials(),
        solve::trials(),
        sources::trials(),
        surroundings::trials(),
        specs::trials(),
        stress::trials(),
        stress_by_spec::trials(),
        #[cfg(unix)]
        terminal::trials(),
        transcripts::trials(),
        trycmd::trials(),
        watch::trials(),
        #[cfg(windows)]
        windows::trials(),
        workspaces::trials(),
    ];
    libtest_mimic::run(&Arguments::from_args(), topics.into_iter().flatten().collect()).exit_code()
}

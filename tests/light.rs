//! The library without its features. Run this with `--no-default-features`.
//!
//! The test starts this executable again in a temporary project, where it calls `test_main`.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::process::{Command, ExitCode};
use std::{env, fs};

use casebook::Registry;
use libtest_mimic::{Arguments, Trial};

const IN_PROJECT: &str = "CASEBOOK_TEST_IN_PROJECT";

fn main() -> ExitCode {
    if env::var_os(IN_PROJECT).is_some() {
        return casebook::test_main(Registry::new().with_fn("length", str::len));
    }
    let trial = Trial::test("a_scenario_that_needs_a_feature_names_it", || {
        a_scenario_that_needs_a_feature_names_it();
        Ok(())
    });
    let trials = vec![trial.with_ignored_flag(cfg!(feature = "sources"))];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn a_scenario_that_needs_a_feature_names_it() {
    let project = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(project.path().join(name), text).unwrap();
    write("casebook.toml", "[problem.sum]\nprogram = 'sum.c'\n[language.c]\nextensions = 'c'\n");
    write("sum.c", "int main() {}");
    fs::create_dir(project.path().join("scenarios")).unwrap();
    for problem in ["length", "othello", "sum"] {
        let scenario = format!("problem = '{problem}'\ninput = 'abc'\nexpected = '3'\n");
        write(&format!("scenarios/{problem}.toml"), &scenario);
    }
    let run = || {
        let mut command = Command::new(env::current_exe().unwrap());
        command.current_dir(project.path()).env(IN_PROJECT, "1").env_remove("CASEBOOK_NO_SANDBOX");
        let output =
            command.env("CASEBOOK_CACHE_DIR", project.path().join("cache")).output().unwrap();
        (
            output.status.success(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    };
    let (_, report) = run();
    assert!(report.contains("1 passed; 2 failed"), "{report}");
    for (problem, feature) in [("othello", "`problems` feature"), ("sum", "`sources` feature")] {
        let start = format!("INVALID  scenarios/{problem}.toml");
        assert!(
            report.lines().any(|line| line.starts_with(&start) && line.contains(feature)),
            "{report}"
        );
    }

    write("casebook.toml", "sandbox = true\n[problem.sum]\nprogram = 'cargo --version'\n");
    fs::remove_file(project.path().join("scenarios/othello.toml")).unwrap();
    let (has_passed, report) = run();
    assert!(!has_passed && (cfg!(windows) || report.contains("`sandbox` feature")), "{report}");
}

//! The installed command in a Cargo package: its binaries, its examples and its tests' solvers.

use crate::roles;
use crate::support::{Project, Run, failing, passing, scenario};

crate::trials![
    programs_still_run_if_the_test_target_does_not_build,
    the_command_uses_the_solvers_of_a_test_target,
    a_test_target_that_cannot_serve_is_named,
    the_command_and_the_tests_agree_on_the_built_in_problems,
    the_packages_own_programs_need_no_table => ["cargo"],
    #[cfg(unix)]
    a_change_to_a_solver_is_built_under_watch => ["cargo"],
];

const MANIFEST: &str = "[package]\nname = 'user'\nedition = '2024'\n[workspace]\n";
const TEST_TARGET: &str = "[[test]]\nname = 'cases'\nharness = false\n";

/// A stand-in for Cargo says that it has built a role, which spares building casebook a second time.
pub fn run_with(role: &str, project: &Project, line: &str) -> Run {
    let path = |name| roles::FOLDER.join(name).with_extension(std::env::consts::EXE_EXTENSION);
    Run::of(project.command(line).env("CARGO", path("says-built")).env("BUILT", path(role)))
}

fn package() -> Project {
    let project = Project::new();
    project
        .write("Cargo.toml", [MANIFEST, TEST_TARGET].concat())
        .write("tests/cases.rs", "// casebook::test_main");
    project
}

fn the_command_uses_the_solvers_of_a_test_target() {
    let project = package();
    let run = |line: &str| run_with("harness", &project, line);
    project
        .case("a", scenario("double", "2", "5", ""))
        .case("b", scenario("anagram", "ab", "ab", ""))
        .case("c", failing());
    run("run --format json --junit r.xml").exits(1).verdicts(&[
        "wrong-answer",
        "pass",
        "wrong-answer",
    ]);
    assert!(project.read("r.xml").contains("expected `5`, got `4`"));
    run("run --failed --bless").exits(0).prints("2 blessed");
    project.write("Cargo.toml", [MANIFEST, TEST_TARGET, "[features]\nloud = []"].concat());
    run("run --features loud").exits(0).prints("3 passed");
    assert_eq!(run("solve double --text 21").exits(0).out.trim(), "42");
    assert!(run("solve variable --text PWD").exits(0).out.trim().ends_with("project"));
    run("add repeat --arg 2 --expected ''").exits(0);
    run("list").prints("double").prints("othello");
    project
        .case("a", scenario("rogue", "panic", "", ""))
        .write("casebook.toml", crate::support::ACT);
    project.case("b", crate::support::acting("say 1", "expected = 1"));
    run("run -j1 --format json").verdicts(&["crash", "pass", "pass", "pass"]);
}

fn a_test_target_that_cannot_serve_is_named() {
    let project = package();
    project.case("a", scenario("double", "2", "4", ""));
    run_with("rogue", &project, "run")
        .exits(2)
        .warns("`cases` does not list them")
        .prints("unknown problem `double`");
    project
        .write(
            "Cargo.toml",
            [MANIFEST, TEST_TARGET, &TEST_TARGET.replace("cases", "more")].concat(),
        )
        .write("tests/more.rs", "// casebook::test_main");
    run_with("harness", &project, "run").exits(2).warns("several call `test_main`");
    project.write("casebook.toml", "[cargo]\ntest = 'more'");
    run_with("harness", &project, "run").exits(0);
}

fn the_packages_own_programs_need_no_table() {
    let project = Project::new();
    let main =
        r#"fn main() { println!("{:?} {}", std::env::args().nth(1), cfg!(feature = "loud")) }"#;
    project
        .write("Cargo.toml", format!("{MANIFEST}[features]\nloud = []"))
        .write("src/main.rs", main)
        .write("examples/demo.rs", main);
    project.case(
        "a",
        "problem = 'user'\nargs = ['x']\nenv = { A = 1 }\nexpected = 'Some(\"x\") true'",
    );
    project.write("a.md", "```console\n$ demo\nNone true\n```\n");
    let run = || {
        Run::of(
            project
                .command("run scenarios a.md --format json")
                .env("CARGO_TARGET_DIR", project.path("target")),
        )
    };
    run().verdicts(&["invalid", "wrong-answer"]);
    project.write("casebook.toml", "[cargo]\nexamples = true\nfeatures = ['loud']");
    run().verdicts(&["pass", "pass"]);
    project.write("examples/demo.rs", "fn main() { broken }");
    let broken = run().verdicts(&["compile-error", "pass"]).prints("cannot find value `broken`");
    assert!(!broken.out.contains("build-finished"), "Cargo's JSON is shown: {}", broken.out);
}

#[cfg(unix)]
fn a_change_to_a_solver_is_built_under_watch() {
    let project = package();
    let target = r#"// This becomes the harness, which calls casebook::test_main.
        use std::os::unix::process::CommandExt;
        fn main() { panic!("{}", std::process::Command::new("harness").args(std::env::args().skip(1)).exec()) }"#;
    project
        .write("tests/cases.rs", "// casebook::test_main\nbroken")
        .case("a", scenario("double", "2", "4", ""));
    project.write(".cargo/config.toml", "build.target-dir = 'target'");
    let _watching = project.start("run --watch");
    project.wait_for_log("watching", 1);
    assert!(project.log().contains("could not compile"), "{}", project.log());
    project.write("tests/cases.rs", target).wait_for_log("1 passed, 0 failed", 1);
}

fn programs_still_run_if_the_test_target_does_not_build() {
    let project = package();
    project
        .write("casebook.toml", crate::support::ACT)
        .case("a", crate::support::acting("say 1", "expected = 1"));
    let run = |line| Run::of(project.command(line).env("CARGO", "no-such-cargo"));
    run("run").exits(0).warns("cargo test --no-run --test cases");
    project.case("b", scenario("double", "2", "4", "")).case("c", passing());
    run("run --format json").exits(1).verdicts(&["pass", "compile-error", "compile-error"]);
    run("solve othello --text b").exits(1).warns("did not build");
}

fn the_command_and_the_tests_agree_on_the_built_in_problems() {
    let project = package();
    project.case("a", scenario("length", "ab", "2", "")).case("b", passing());
    let run = |line| run_with("bare-harness", &project, line);
    let hint = "need a registry that starts from `Registry::builtin()`";
    Run::of(&mut project.tool("bare-harness")).exits(101).prints("1 passed; 1 failed").prints(hint);
    run("run --format json").exits(2).verdicts(&["pass", "invalid"]).prints(hint);
    run("solve othello --text 'b 0'").exits(0).prints("8 8");
    run("solve othello --text 'b 0' --save scenarios/c.toml").exits(2).warns(hint);
    // Nothing tells which problems a test target has that does not list them.
    run_with("rogue", &project, "run --format json").verdicts(&["invalid", "invalid"]);
}

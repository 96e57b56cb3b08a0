//! The installed command at the root of a Cargo workspace.

use crate::cargo_package::run_with;
use crate::support::{ACT, Project, Run, acting, failing, passing, scenario};

crate::trials![
    every_member_runs_with_its_own_project,
    a_path_or_a_name_chooses_members,
    failures_and_blessing_span_the_members,
    a_member_is_run_again_when_another_changes,
    a_feature_goes_to_the_members_that_have_it => ["cargo"],
];

fn package(name: &str, more: &str) -> String {
    format!("[package]\nname = '{name}'\nedition = '2024'\n{more}")
}

/// `solvers` has a test target, and `tool` has a program. `inner` is a member only as a dependency.
fn workspace() -> Project {
    let project = Project::new();
    let test_target = "[[test]]\nname = 'cases'\nharness = false";
    project
        .write("Cargo.toml", "[workspace]\nmembers = ['crates/*']\nexclude = ['crates/old']")
        .write("crates/solvers/Cargo.toml", package("solvers", test_target))
        .write("crates/solvers/tests/cases.rs", "// casebook::test_main")
        .write("crates/solvers/scenarios/a.toml", scenario("double", "2", "4", ""))
        .write(
            "crates/tool/Cargo.toml",
            package("tool", "[dependencies]\ninner.path = '../../inner'"),
        )
        .write("crates/tool/casebook.toml", ACT)
        .write("crates/tool/data", "own")
        .write(
            "crates/tool/scenarios/a.toml",
            acting("say-file data", "name = 'x'\nexpected = 'own'"),
        )
        .write("crates/plain/Cargo.toml", package("plain", ""))
        .write("crates/old/Cargo.toml", package("old", ""))
        .write("crates/old/scenarios/a.toml", failing())
        .write("inner/Cargo.toml", package("inner", ""))
        .write("inner/scenarios/a.toml", passing());
    project
}

/// The files of the cases that a run has taken, all of which must pass.
fn passing_files(project: &Project, arguments: &str) -> Vec<String> {
    run_with("harness", project, &format!("run --format json {arguments}")).exits(0).field("file")
}

const SOLVERS: &str = "crates/solvers/scenarios/a.toml";
const TOOL: &str = "crates/tool/scenarios/a.toml";
const INNER: &str = "inner/scenarios/a.toml";

fn every_member_runs_with_its_own_project() {
    let project = workspace();
    assert_eq!(passing_files(&project, ""), [SOLVERS, TOOL, INNER]);
    assert_eq!(passing_files(&project, "--problem double"), [SOLVERS]);
    run_with("harness", &project, "run --problem doubel").exits(2).warns("unknown problem");
    project.case("a", passing());
    assert_eq!(passing_files(&project, "."), ["scenarios/a.toml", SOLVERS, TOOL, INNER]);
    assert_eq!(
        project.run_in("crates/tool", "run --format json").field("file"),
        ["scenarios/a.toml"]
    );
    project.run_in("crates/old", "run").exits(1).prints("0 passed, 1 failed");
    project.run("solve twice --text 1").exits(2).warns("in that member's folder");
    project.write("crates/plain/scenarios/notes.txt", "");
    run_with("harness", &project, "run")
        .exits(2)
        .warns("no scenario file (*.toml) in crates/plain/scenarios");
    project.write("crates/plain/casebook.toml", "broken");
    run_with("harness", &project, "run").exits(2).warns("crates/plain/casebook.toml:1");
}

fn a_path_or_a_name_chooses_members() {
    let project = workspace();
    assert_eq!(passing_files(&project, "-p tool -p solvers"), [TOOL, SOLVERS]);
    assert_eq!(passing_files(&project, "crates"), [SOLVERS, TOOL]);
    assert_eq!(passing_files(&project, &format!("{TOOL}::x crates/solvers")), [TOOL, SOLVERS]);
    project.run_in("inner", "run ../crates/tool/scenarios").exits(0).prints("1 passed");
    project.run("run -p tol").exits(2).warns("did you mean `tool`?");
    project.run("run crates/plain").exits(2).warns("`plain` has no scenarios");
    project.run("run -p plain").exits(2).warns("`plain` has no scenarios");
    project
        .write("casebook.toml", format!("transcripts = 'inner/*.md'\n{ACT}"))
        .write("inner/README.md", "```console\n$ act say a\na\n```\n");
    assert_eq!(passing_files(&project, "inner/README.md:2"), ["inner/README.md"]);
}

fn failures_and_blessing_span_the_members() {
    let project = workspace();
    let run = |line| run_with("harness", &project, line);
    project.write(SOLVERS, scenario("double", "2", "5", "")).write(INNER, failing());
    run("run --junit r.xml").exits(1).prints("1 passed, 2 failed");
    assert_eq!(project.read("r.xml").matches("<testcase ").count(), 3);
    let mut tests = project.tool(crate::roles::FOLDER.join("harness"));
    Run::of(tests.current_dir(project.path("inner")).env("CARGO_PKG_NAME", "inner"))
        .prints("cargo test -p inner ");
    run("run --fail-fast").exits(1).prints("0 passed, 1 failed");
    run("run --failed --bless").exits(0).prints("2 passed, 0 failed, 2 blessed");
    run("run --failed").exits(0).prints("3 passed").warns("no case failed last time");
}

fn a_feature_goes_to_the_members_that_have_it() {
    let project = Project::new();
    project.write("Cargo.toml", "[workspace]\nresolver = '3'\nmembers = ['a', 'b', 'c']");
    for (name, more, is_loud) in [
        ("a", "[features]\nloud = []", "cfg!(feature = \"loud\")"),
        ("b", "", "true"),
        ("c", "[dependencies]\na.path = '../a'", "a::IS_LOUD"),
    ] {
        project
            .write(format!("{name}/Cargo.toml"), package(name, more))
            .write(format!("{name}/src/lib.rs"), format!("pub const IS_LOUD: bool = {is_loud};"))
            .write(
                format!("{name}/src/main.rs"),
                format!("fn main() {{ print!(\"{{}}\", {name}::IS_LOUD) }}"),
            )
            .write(format!("{name}/scenarios/1.toml"), scenario(name, "", "true", ""));
    }
    let run = |features: &str| {
        let mut command = project.command(&format!("run --format json {features}"));
        Run::of(command.env("CARGO_TARGET_DIR", project.path("target")))
    };
    run("--features loud").verdicts(&["pass", "pass", "wrong-answer"]);
    run("--features a/loud").verdicts(&["pass", "pass", "pass"]);
    run("--features loud b/scenarios/1.toml").verdicts(&["pass"]);
    run("--features lound").exits(2).warns("has the feature `lound`");
    run("--features loud -p c").exits(2).warns("has the feature `loud`");
}

fn a_member_is_run_again_when_another_changes() {
    let project = workspace();
    let _watching = project.start("run --watch -p tool");
    project.wait_for_log("watching", 1);
    project.write("inner/src/lib.rs", "").wait_for_log("1 passed, 0 failed", 2);
}

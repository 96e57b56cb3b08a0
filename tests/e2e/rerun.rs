//! Running again what has failed.

use crate::support::{ACT, Project, Run, Running, acting, failing, passing};

crate::trials![
    failed_reruns_what_failed_until_it_passes,
    failed_knows_what_the_harness_has_found,
    processes_that_run_at_once_lose_no_failure,
    an_interrupted_harness_has_saved_its_failure,
    a_transcript_that_has_changed_is_run_whole,
    a_transcript_that_the_same_run_has_blessed_is_run_whole,
    a_run_works_with_nowhere_to_remember_its_failures,
    #[cfg(unix)]
    the_rerun_hint_can_be_pasted,
];

fn failed_reruns_what_failed_until_it_passes() {
    let project = Project::new();
    project
        .case("a", passing())
        .case("b", failing())
        .case("c", passing() + "[[case]]\n[[case]]\nexpected = '0'");
    project.run("run").exits(1);
    project.run("run scenarios/a.toml").exits(0);
    let rerun = || project.run("run --failed --format json").field("name");
    assert_eq!(rerun(), ["scenarios/b.toml", "scenarios/c.toml::2"]);
    project.case("b", passing()).run("run --failed").exits(1).prints("1 passed, 1 failed");
    assert_eq!(
        project.run_in("scenarios", "run --failed --format json").field("name"),
        ["c.toml::2"]
    );
    project.case("c", passing()).run("run").exits(0);
    project.run("run --failed").exits(0).prints("3 passed").warns("no case failed last time");
    assert_eq!(
        std::fs::read_dir(project.path("")).unwrap().count(),
        1,
        "nothing is remembered in the project"
    );
}

fn a_run_works_with_nowhere_to_remember_its_failures() {
    let project = Project::new();
    project.case("a", failing()).write("file", "");
    Run::of(project.command("run").env("CASEBOOK_CACHE_DIR", project.path("file/cache")))
        .exits(1)
        .prints("1 failed");
}

/// The hint is pasted into a POSIX shell.
#[cfg(unix)]
fn the_rerun_hint_can_be_pasted() {
    let project = Project::new();
    project.case("it's $odd", failing() + "[[case]]\nname = 'a \"b\"'").case("other", failing());
    let run = project.run("run --program 'act say no' --time-limit 3s");
    let hint = run.out.lines().find_map(|line| line.strip_prefix("  rerun ")).unwrap();
    project.shell(hint).exits(1).prints("got `no`").prints("0 passed, 1 failed");
}

fn harness(project: &Project, arguments: &[&str]) -> Run {
    Run::of(project.tool("harness").args(arguments))
}

fn rerun_names(project: &Project) -> Vec<String> {
    project.run("run --failed --format json").field("name")
}

fn failed_knows_what_the_harness_has_found() {
    let project = Project::new();
    project.case("a", failing()).case("b", passing()).case("c", passing()).run("run").exits(1);
    project.case("a", passing()).case("b", failing() + "[[case]]\nname = 'old'");
    harness(&project, &[]).exits(101);
    harness(&project, &["c.toml"]).exits(0);
    assert_eq!(rerun_names(&project), ["scenarios/b.toml::old"]);
    project.case("b", passing());
    harness(&project, &[]).exits(0);
    project.run("run --failed").exits(0).warns("no case failed last time");
}

/// This is how nextest runs the cases.
fn processes_that_run_at_once_lose_no_failure() {
    let project = Project::new();
    let with_failing_half = |half: usize| {
        let case =
            |number: usize| format!("[[case]]\nexpected = '8 {}'\n", 8 + (number + half) % 2);
        let cases = String::from_iter((1..=16).map(case));
        project.case("a", format!("problem = 'othello'\ninput = 'b 0'\n{cases}"));
    };
    let name = |number: usize| format!("scenarios/a.toml::{number}");
    for half in [0, 1] {
        with_failing_half(half);
        let start =
            |number| Running::spawn(project.tool("harness").arg("--exact").arg(name(number)));
        for running in Vec::from_iter((1..=16).map(start)) {
            running.finish();
        }
        assert_eq!(rerun_names(&project), Vec::from_iter((1 + half..=16).step_by(2).map(name)));
    }
}

fn an_interrupted_harness_has_saved_its_failure() {
    let project = Project::run_by("harness");
    project.write("casebook.toml", ACT).case("a", failing());
    project.case("b", acting("await never", "expected = ''\ntime_limit = '1h'"));
    let running = project.start("");
    project.wait_for_log("FAILED", 1);
    drop(running);
    project.write("never", "");
    Run::of(project.tool("casebook").args(["run", "--failed"])).prints("0 passed, 1 failed");
}

fn transcript(commands: &str) -> String {
    format!("```console\n{commands}```\n")
}

fn a_transcript_that_has_changed_is_run_whole() {
    let project = Project::new();
    let (right, wrong) = ("$ act say a\na\n", "$ act say b\nc\n");
    project.write("casebook.toml", format!("transcripts = ['a.md']\n{ACT}"));
    project.write("a.md", transcript(&[wrong, right].concat())).case("other", failing());
    harness(&project, &["a.md"]).exits(101);
    assert_eq!(rerun_names(&project), ["a.md:2"]);
    // The line that failed now passes, and another failure makes the list newer than the page.
    project.write("a.md", transcript(&[right, wrong].concat()));
    harness(&project, &["--exact", "a.md:2", "scenarios/other.toml"]).exits(101);
    assert_eq!(rerun_names(&project), ["a.md:2", "a.md:4", "scenarios/other.toml"]);
    assert_eq!(rerun_names(&project), ["a.md:4", "scenarios/other.toml"]);
}

fn a_transcript_that_the_same_run_has_blessed_is_run_whole() {
    let project = Project::with_act();
    project.write("a.md", transcript("$ act say a say b\n$ act exit 1\n"));
    project.run("run a.md --bless").exits(1);
    assert_eq!(project.read("a.md"), transcript("$ act say a say b\na\nb\n$ act exit 1\n"));
    project.run("run --failed").exits(1).prints("a.md:5");
}

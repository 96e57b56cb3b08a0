//! Running again what has failed.

use crate::support::{ACT, Project, Run, Running, acting, failing, passing};

crate::trials![
    nothing_is_remembered_in_the_project,
    processes_that_run_at_once_lose_no_failure,
    an_interrupted_harness_has_saved_its_failure,
    #[cfg(unix)]
    the_rerun_hint_can_be_pasted,
];

fn nothing_is_remembered_in_the_project() {
    let project = Project::new();
    project.case("a", failing()).run("run").exits(1);
    project.case("a", passing()).run("run --failed").exits(0);
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 1);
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

fn rerun_names(project: &Project) -> Vec<String> {
    project.run("run --failed --format json").field("name")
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

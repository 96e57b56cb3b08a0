use rustix::process::Signal;

use crate::support::{Project, failing, passing, scenario};

#[test]
fn every_way_of_saving_sets_off_a_run() {
    let project = Project::new();
    project.case("a", failing());
    let watching = project.start("run --watch --quiet");
    project.wait_for_log("0 passed, 1 failed", 1);
    for (content, totals, times) in
        [(passing(), "1 passed, 0 failed", 1), (failing(), "0 passed, 1 failed", 2)]
    {
        project.write("draft", content);
        std::fs::rename(project.path("draft"), project.path("scenarios/a.toml")).unwrap();
        project.wait_for_log(totals, times);
    }
    project
        .write("scenarios/new/b.out", "8 8")
        .case("new/b", "problem = 'othello'\ninput = 'b 0'\nexpected_file = 'b.out'");
    project.wait_for_log("1 passed, 1 failed", 1);
    project.write("scenarios/new/b.out", "0 0");
    project.wait_for_log("0 passed, 2 failed", 1);
    project.write("casebook.toml", "?");
    project.wait_for_log("error: casebook.toml:1", 1);
    assert_eq!(watching.stop(Signal::INT), Some(130));
    assert_eq!(project.survivors(), 0);
}

#[test]
fn a_changed_source_is_built_again_and_the_product_sets_off_nothing() {
    let project = Project::new();
    project.write(
        "casebook.toml",
        "[problem.p]\nbuild = 'cp source.sh built.sh'\nprogram = 'sh built.sh'",
    );
    project.case("a", scenario("p", "", "right", "")).write("source.sh", "echo wrong");
    let watching = project.start("run --watch --quiet");
    project.wait_for_log("watching", 1);
    project.write("source.sh", "echo right");
    project.wait_for_log("1 passed", 1);
    project.case("b", scenario("p", "", "right", ""));
    project.wait_for_log("2 passed", 1);
    assert_eq!(watching.stop(Signal::TERM), Some(143));
    assert!(!project.read("log").contains("changed: built.sh"), "{}", project.read("log"));
}

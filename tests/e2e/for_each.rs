//! Scenarios that make a case of each file that a glob matches.

use crate::support::{ACT, Project, acting};

crate::trials![
    inputs_may_be_any_bytes_and_lie_in_a_shared_folder,
    a_file_that_is_dropped_in_runs_under_watch,
];

fn inputs_may_be_any_bytes_and_lie_in_a_shared_folder() {
    let project = Project::with_act();
    project.write("data/a.bin", b"\xff\r\n").write("data/b.bin", "1\r\n");
    let keys = "for_each = '../data/*.bin'\ninput_file = '{path}'\nexpected_files = { got = { from = '{path}' } }\ncompare = 'bytes'";
    project.case("a", acting("save-input got", keys)).run("run").exits(2).prints("`shared_files`");
    project
        .write("casebook.toml", format!("shared_files = 'data'\n{ACT}"))
        .run("run")
        .exits(0)
        .prints("2 passed");
    let sizes = |more: &str| {
        project.case("a", acting("rewind-input", &format!("for_each = 'data/*.bin'\ninput_file = '{{path}}'\ncompare = 'pattern'\nexpected = \"3\\n...\"\n{more}")));
        project.run("run --format json").field("verdict")
    };
    assert_eq!(
        [sizes(""), sizes("raw_input = true")],
        [["pass", "wrong-answer"], ["pass", "pass"]]
    );
}

fn a_file_that_is_dropped_in_runs_under_watch() {
    let project = Project::with_act();
    project
        .write("scenarios/in/a", "1")
        .case("a", acting("cat", "for_each = 'in/*'\ninput_file = '{path}'\nexpected = 1"));
    let _watching = project.start("run --watch");
    project.wait_for_log("watching", 1);
    project.write("scenarios/in/b", "2").wait_for_log("1 passed, 1 failed", 1);
}

//! Blessing the files that a command leaves.

use crate::support::{Project, acting};

crate::trials![
    a_folder_is_replaced_only_on_request_and_keeps_line_ends_and_bytes,
    #[cfg(unix)]
    a_file_that_cannot_be_written_stops_the_whole_change,
];

fn a_folder_is_replaced_only_on_request_and_keeps_line_ends_and_bytes() {
    let project = Project::with_act();
    // The expected folder `d` has to make way for a file.
    project.write("scenarios/end/d/new", "1\n");
    project.write("scenarios/end/old", "1\r\n").write("scenarios/start/bytes", b"\xff\r\n");
    project
        .case("a", acting("append old 2 copy bytes d", "files = 'start'\nexpected_files = 'end'"));
    project.run("run --bless").exits(1).prints("only `--bless=all`");
    project.run("run --bless=all").exits(0);
    project.run("run").exits(0);
    assert_eq!(project.read("scenarios/end/old"), "2\r\n");
    assert_eq!(std::fs::read(project.path("scenarios/end/d")).unwrap(), b"\xff\r\n");
}

#[cfg(unix)]
fn a_file_that_cannot_be_written_stops_the_whole_change() {
    for protected in ["a.toml", "w/docs", "w/docs/page", "w/same"] {
        let project = Project::with_act().as_ordinary_user();
        let scenario = acting("say new append same 2 append new 3", "expected_files = 'w'");
        project
            .write("scenarios/w/docs/page", "0")
            .write("scenarios/w/same", "1")
            .case("a", &scenario);
        project.shell(&format!("chmod a-w scenarios/{protected}")).exits(0);
        project.run("run --bless=all").exits(2).prints("not blessed: cannot write");
        let files = project.shell(
            "cd scenarios; cat a.toml w/docs/page w/same; find . -type f | wc -l | tr -d ' '",
        );
        assert_eq!(files.out, scenario + "013\n");
        project.shell("chmod -R u+w .").exits(0);
    }
}

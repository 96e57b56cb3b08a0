//! Blessing the files that a command leaves.

use crate::support::{Project, acting};

crate::trials![
    a_folder_is_replaced_only_on_request_and_keeps_line_ends_and_bytes,
    #[cfg(unix)]
    a_file_that_cannot_be_written_stops_the_whole_change,
    a_table_keeps_its_form_and_its_comments,
    no_comment_among_the_paths_is_lost,
    several_cases_of_a_file_are_blessed_one_after_another,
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

fn a_table_keeps_its_form_and_its_comments() {
    for (old, new) in [
        (
            "expected_files = { gone = '', same = '1', other = 'x', side = { from = 'side' } } # kept",
            "expected_files = { same = '1', other = '''\n2\n''', side = { from = 'side' }, \"new\" = \"3\\n\" } # kept",
        ),
        (
            "[expected_files]\ngone = ''\n# kept\nsame = '1' # too\nother = 'x'\nside = { from = 'side' }",
            "[expected_files]\n# kept\nsame = '1' # too\nother = '''\n2\n'''\nside = { from = 'side' }\n\"new\" = '''\n3\n'''",
        ),
    ] {
        let (project, steps) =
            (Project::with_act(), "append same 1 append other 2 append new 3 append side 4");
        project
            .write("scenarios/side", "old")
            .case("a", acting(steps, old))
            .run("run --bless=all")
            .exits(0);
        assert_eq!(project.read("scenarios/a.toml"), acting(steps, new));
        assert_eq!(project.read("scenarios/side"), "4\n");
        project.run("run").exits(0);
    }
}

fn no_comment_among_the_paths_is_lost() {
    let (project, steps) = (Project::with_act(), "remove z remove b create new");
    let scenario = |removed: &str, files: &str| {
        let start = "files = { z = '', b = '', c = '' }";
        acting(
            steps,
            &format!(
                "{start}\nexpected_removed = [\n  # one\n  './z', # two\n{removed}]\n[expected_files]\n# four\n{files}"
            ),
        )
    };
    project
        .case("a", scenario("  'c', # three\n", "gone = '' # five"))
        .run("run --bless=all")
        .exits(0);
    assert_eq!(
        project.read("scenarios/a.toml"),
        scenario("  # three\n  \"b\",\n", "# five\n\"new\" = \"\"")
    );
}

/// A failure between them makes blessing write the file twice, as `--review` and shards do.
fn several_cases_of_a_file_are_blessed_one_after_another() {
    let case = "[[case]]\nargs = ['remove', 'a', 'append', 'b', '1', 'say', 'hi', 'exit', '2']\n";
    let (files, crash) = ("files = { a = '' }\n", "[[case]]\nargs = ['abort']\nexpected = ''\n");
    let text = format!(
        "problem = 'act'\n{case}{files}expected_files = {{}}\n{crash}{case}{files}[case.expected_files]\n{crash}{case}{files}expected_files = 'end'\n"
    );
    let project = Project::with_act();
    project.case("a", text).run("run --bless=all").prints("3 blessed");
    project.run("run --format json").verdicts(&["pass", "crash", "pass", "crash", "pass"]);
}

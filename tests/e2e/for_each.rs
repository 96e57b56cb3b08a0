//! Scenarios that make a case of each file that a glob matches.

use crate::support::{ACT, Project, acting};

crate::trials![
    each_match_is_a_case_that_is_selected_blessed_and_sharded_alone,
    a_match_reaches_the_program_as_a_copy,
    several_cases_may_share_the_matches,
    inputs_may_be_any_bytes_and_lie_in_a_shared_folder,
    a_glob_with_no_match_is_invalid_unless_the_inputs_are_private,
    a_file_that_is_dropped_in_runs_under_watch,
];

const ECHO: &str = "for_each = 'in/*'\ninput_file = '{path}'\nexpected_file = '{base}.out'";

fn each_match_is_a_case_that_is_selected_blessed_and_sharded_alone() {
    let project = Project::with_act();
    project.case("a", acting("cat", ECHO)).write("scenarios/in/.hidden", "");
    for name in ["10.toml", "2.txt", "b c.txt"] {
        project.write(format!("scenarios/in/{name}"), name);
    }
    project.run("run --bless scenarios/a.toml::in/2.txt").exits(0).prints("1 passed");
    project.run("run --format json").verdicts(&["pass", "invalid", "invalid"]);
    project.run("run --failed --bless").exits(0).prints("2 passed");
    assert_eq!(project.read("scenarios/in/b c.out"), "b c.txt");
    let names =
        |flags: &str| project.run(&format!("run --format json {flags}")).exits(0).field("name");
    assert_eq!(
        names(""),
        ["2.txt", "10.toml", "b c.txt"].map(|it| format!("scenarios/a.toml::in/{it}"))
    );
    assert_eq!(names("--shard 1/2").len() + names("--shard 2/2").len(), 3);

    for shared in ["expected = 'x'", "expected_file = 'in/2.out'"] {
        project.case(
            "a",
            acting("cat", &format!("for_each = 'in/*.TXT'\ninput_file = '{{path}}'\n{shared}")),
        );
        project.run("run --bless=all scenarios/a.toml").exits(1).prints("not blessed");
    }
}

fn a_match_reaches_the_program_as_a_copy() {
    let project = Project::with_act();
    project.write("scenarios/in/d/a.txt", "1\n").write("scenarios/in/d/a.after/a.txt", "1\n2\n");
    let keys = "for_each = 'in/*/*.txt'\nfiles = { '{name}' = { from = '{path}' }, note = '{base}' }\nexpected_files = '{base}.after'\nexpected = 'in/d/a'";
    project.case("a", acting("append {name} 2 say-file note", keys));
    project.case(
        "b",
        acting("append {path} 2 say-file {path}", "for_each = 'in/*/a.txt'\nexpected = \"1\\n2\""),
    );
    project.case("c", acting("say {path}", "expected = '{path}'"));
    project
        .case("d", acting("say-file a.txt", "for_each = 'in/*'\nfiles = '{path}'\nexpected = 1"));
    project.run("run").exits(0).prints("4 passed");
    assert_eq!(project.read("scenarios/in/d/a.txt"), "1\n");
}

fn several_cases_may_share_the_matches() {
    let project = Project::with_act();
    let cases = "[[case]]\nname = 'x'\nexpected = 1\n[[case]]\nexpected = 2\n[[case]]\nfor_each = 'in/a'\nexpected = 1";
    project
        .write("scenarios/in/a", "1")
        .case("a", acting("cat", &format!("for_each = 'in/*'\ninput_file = '{{path}}'\n{cases}")));
    let run = project.run("run --format json").verdicts(&["pass", "wrong-answer", "pass"]);
    assert_eq!(
        run.field("name"),
        ["x::in/a", "2::in/a", "in/a"].map(|it| format!("scenarios/a.toml::{it}"))
    );
    project.run("run scenarios/a.toml::x::in/a").exits(0);
}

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

fn a_glob_with_no_match_is_invalid_unless_the_inputs_are_private() {
    let project = Project::new();
    project
        .write("casebook.toml", format!("shared_files = 'private'\n{ACT}"))
        .case("a", acting("cat", ECHO));
    project.run("run").exits(2).prints("a.toml:3  `for_each` matches nothing");
    let private = "skip_if_missing = 'it may not be published'";
    project.case("a", acting("cat", &format!("{ECHO}\n{private}")));
    project.case("b", acting("cat", &format!("input_file = 'private/1'\nexpected = 1\n{private}")));
    project.case("c", acting("say 2", &format!("expected = 1\n{private}")));
    let run = project.run("run --format json").verdicts(&["skipped", "skipped", "wrong-answer"]);
    run.prints("its input is not there: it may not be published").warns("cannot open `private`");
    project.write("private/1", "1").run("run --format json").verdicts(&[
        "skipped",
        "pass",
        "wrong-answer",
    ]);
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

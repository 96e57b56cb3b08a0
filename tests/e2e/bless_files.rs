//! Blessing the files that a command leaves.

use crate::support::{Project, acting};

crate::trials![
    a_folder_is_filled_in_and_then_only_replaced_on_request,
    empty_folders_are_recorded,
    a_refusal_leaves_the_folder_as_it_was,
    #[cfg(unix)]
    a_file_that_cannot_be_written_stops_the_whole_change,
    a_draft_that_was_left_behind_is_not_expected,
    a_table_keeps_its_form_and_its_comments,
    no_comment_among_the_paths_is_lost,
    several_cases_of_a_file_are_blessed_one_after_another,
    a_folder_that_another_case_uses_is_left_alone,
];

fn a_folder_is_filled_in_and_then_only_replaced_on_request() {
    let project = Project::with_act();
    let keys = "files = { same = '', gone = '' }\nexpected_files = 'end'";
    project.case("a", acting("remove gone make-folder d append d/new 1 append old 1 say hi", keys));
    project.case("idle", acting("", "expected_files = 'nothing'"));
    project.run("run").exits(2).prints("cannot read `end`: it does not exist");
    project.run("run --bless --dry-run").prints("2 would be blessed");
    assert!(!project.path("scenarios/end").exists());
    project.run("run --bless").exits(0).prints("2 blessed").prints("added   d/new");
    project.run("run").exits(0);
    assert_eq!(
        project.read("scenarios/end/d/new") + &project.read("scenarios/nothing/.keep"),
        "1\n"
    );
    assert!(!project.path("scenarios/end/same").exists());
    assert!(
        project
            .read("scenarios/a.toml")
            .contains("expected_files = 'end'\nexpected_removed = [\"gone\"]")
    );

    project.write("scenarios/end/old", "1\r\n").write("scenarios/start/bytes", b"\xff\r\n");
    project
        .case("a", acting("append old 2 copy bytes d", "files = 'start'\nexpected_files = 'end'"));
    project.run("run --bless").exits(1).prints("only `--bless=all`");
    project.run("run --bless=all").exits(0);
    project.run("run").exits(0);
    assert_eq!(project.read("scenarios/end/old"), "2\r\n");
    assert_eq!(std::fs::read(project.path("scenarios/end/d")).unwrap(), b"\xff\r\n");
}

fn empty_folders_are_recorded() {
    let steps = "make-folder new make-folder emptied remove-folder gone";
    let project = Project::with_act();
    let files = "files = { 'gone/a' = '', 'gone/b' = {} }";
    project.case("a", acting(steps, &format!("{files}\nexpected_files = {{ 'emptied/a' = '' }}")));
    project.case("b", acting(steps, &format!("{files}\nexpected_files = 'w'")));
    project
        .write("scenarios/w/emptied/a", "")
        .run("run --bless=all")
        .prints("2 blessed")
        .prints("scenarios/w, deleting scenarios/w/emptied/a");
    let wanted =
        "expected_files = { \"emptied\" = {}, \"new\" = {} }\nexpected_removed = [\"gone\"]";
    assert_eq!(project.read("scenarios/a.toml"), acting(steps, &format!("{files}\n{wanted}")));
    assert_eq!(
        project.read("scenarios/w/new/.keep") + &project.read("scenarios/w/emptied/.keep"),
        ""
    );
    project.run("run").exits(0);
}

fn a_refusal_leaves_the_folder_as_it_was() {
    let project = Project::with_act();
    project.write("scenarios/w/docs/page", "kept").write("scenarios/w/docs/.DS_Store", "");
    project.case("a", acting("append new 1", "expected_files = 'w'\nignore_files = '.DS_Store'"));
    project.run("run --bless=all").exits(1).prints("holds scenarios/w/docs/.DS_Store");
    assert_eq!(project.read("scenarios/w/docs/page"), "kept");
    assert!(!project.path("scenarios/w/new").exists());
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

fn a_draft_that_was_left_behind_is_not_expected() {
    let project = Project::with_act();
    project
        .write("scenarios/w/.casebook-Ab12Cd", "half")
        .case("a", acting("", "expected_files = 'w'"));
    project.run("run").exits(0);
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

fn a_folder_that_another_case_uses_is_left_alone() {
    let project = Project::with_act();
    project
        .write("scenarios/start/a", "1\n")
        .case("a", acting("append a 2", "files = 'start'\nexpected_files = 'start'"));
    project.run("run --bless=all").exits(1).prints("uses the side file as an input");
    project
        .case("a", acting("append a 2", "expected_files = 'start'"))
        .case("b", acting("say 1", "expected_file = 'start/a'"));
    project.run("run --bless=all").exits(1).prints("another case uses the side file too");
    assert_eq!(project.read("scenarios/start/a"), "1\n");
}

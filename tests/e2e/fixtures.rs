//! Scenarios that give a command files and variables, and that expect files of it.

use crate::support::{ACT, Project, acting};

crate::trials![
    a_program_starts_in_a_copy_and_the_originals_never_change,
    expected_files_are_compared_as_the_output_is,
    a_binary_file_shows_its_size_and_its_first_difference,
    placeholders_stand_for_the_folders_and_are_written_back,
    a_side_file_for_standard_error_may_have_crlf,
    a_fixture_past_the_limit_is_invalid,
    #[cfg(unix)]
    a_case_finds_nothing_of_the_one_before,
    #[cfg(unix)]
    run_bits_and_inner_links_survive_the_copy,
    #[cfg(unix)]
    no_link_leads_out_of_the_folder,
];

fn a_program_starts_in_a_copy_and_the_originals_never_change() {
    let project = Project::with_act();
    project.write("scenarios/start/d/a.txt", "one\r\n").write("scenarios/start/b.txt", "two\n");
    let keys = "files = 'start'\ncwd = 'd'\nexpected = 'one'\nexpected_removed = ['b.txt']\nexpected_files = { 'd/a.txt' = \"one\\nmore\" }";
    let case = acting("say-file a.txt append a.txt more remove ../b.txt", keys);
    project.case("a", &case).case("again", &case).run("run").exits(0).prints("2 passed");
    assert_eq!(
        project.read("scenarios/start/d/a.txt") + &project.read("scenarios/start/b.txt"),
        "one\r\ntwo\n"
    );
    let table =
        "expected = \"two\\nthree\"\n[files]\n'x/b' = { from = 'start/b.txt' }\nc = 'three'";
    project.case("a", acting("say-file x/b say-file c", table)).run("run").exits(0);
}

fn expected_files_are_compared_as_the_output_is() {
    let project = Project::with_act();
    project.write("scenarios/end/a", "\u{feff}took [..] ms\r\n").write("scenarios/end/.keep", "");
    project.case("a", acting("append a took_5_ms", "expected_files = 'end'\ncompare = 'pattern'"));
    project.run("run").exits(0);
    project.case("a", acting("append a took_5_ms", "expected_files = 'end'")).run("run").exits(1);
}

fn a_binary_file_shows_its_size_and_its_first_difference() {
    let project = Project::with_act();
    project.write("scenarios/start/a", b"\0\r\n\x01").write("scenarios/end/b", b"\0\r\n\x02\x03");
    project.case("a", acting("copy a b", "files = 'start'\nexpected_files = 'end'"));
    project
        .run("run")
        .exits(1)
        .prints("expected a binary file of 5 bytes, got a binary file of 4 bytes")
        .prints("at offset 3, with 0x01 in place of 0x02");
}

fn placeholders_stand_for_the_folders_and_are_written_back() {
    let project = Project::new();
    project.write("casebook.toml", format!("placeholders = {{ VERSION = '1.2.3' }}\n{ACT}"));
    let steps = format!("say-folder say v1.2.3 say tool{}_new", std::env::consts::EXE_SUFFIX);
    project.case(
        "a",
        acting(&steps, "files = {}\ncompare = 'pattern'\nexpected = \"a\\nb\\ntool[EXE] old\""),
    );
    project.case("b", acting("say-folder", "compare = 'pattern'\nexpected = '[ROOT]'"));
    project.run("run --bless=all").prints("1 blessed");
    assert!(project.read("scenarios/a.toml").contains("[CWD]\nv[VERSION]\ntool[EXE] new\n"));
    project.run_in("scenarios", "run").exits(0);
    project
        .case("b", acting("say-folder", "files = {}\ncompare = 'pattern'\nexpected = '[ROOT]'"))
        .run("run")
        .exits(1);
}

fn a_side_file_for_standard_error_may_have_crlf() {
    let project = Project::with_act();
    project.case("a", acting("warn oops", "expected_stderr_file = 'a.err'"));
    project.write("scenarios/a.err", "oops\r\n").run("run").exits(0);
}

fn a_fixture_past_the_limit_is_invalid() {
    let project = Project::with_act();
    project
        .case("a", acting("", "files = 'start'\nexpected = ''"))
        .write("scenarios/start/large", "");
    std::fs::File::create(project.path("scenarios/start/large"))
        .unwrap()
        .set_len(257 << 20)
        .unwrap();
    project.run("run").exits(2).prints("a.toml:3").prints("more than 256 MiB");
}

#[cfg(unix)]
fn run_bits_and_inner_links_survive_the_copy() {
    let project = Project::new().as_ordinary_user();
    project.write("casebook.toml", "[problem.sh]\nprogram = 'sh -c {args}'");
    project
        .write("scenarios/start/tool", "#!/bin/sh\necho ran")
        .link("scenarios/start/d/link", "../tool");
    project.shell("chmod 555 scenarios/start/tool").exits(0);
    project.case(
        "a",
        "problem = 'sh'\nargs = ['test -L d/link && d/link']\nfiles = 'start'\nexpected = 'ran'",
    );
    project.run("run").exits(0);
}

#[cfg(unix)]
fn no_link_leads_out_of_the_folder() {
    let project = Project::with_act();
    project
        .link("scenarios/start/link", "../../casebook.toml")
        .case("a", acting("append link spoilt", "files = 'start'\nexpected = ''"));
    project.run("run").exits(2).prints("a.toml:3").prints("`link` is a link that leads out");
    let secret = project.path("casebook.toml");
    project.case("a", acting(&format!("link {} link", secret.display()), "expected_files = 'end'"));
    project
        .run("run --bless=all scenarios/a.toml")
        .exits(2)
        .prints("not blessed")
        .never_says("[problem.act]");
    assert_eq!(project.read("casebook.toml"), ACT);
}

/// One job's cases take over the same folder.
#[cfg(unix)]
fn a_case_finds_nothing_of_the_one_before() {
    let project = Project::new().as_ordinary_user();
    project
        .write("casebook.toml", "[problem.sh]\nprogram = 'sh -c {args}'")
        .write("outside", "kept");
    let outside = project.path("outside").display().to_string();
    let look =
        "ls -AlR | awk '{print $1, $2, $9}' | grep -v total; cat a b d/c; ls -ld . | cut -c1-10";
    let start = "problem = 'sh'\nfiles = { a = '1', b = '', 'd/c' = '3' }";
    let case = |script: &str| format!("{start}\nargs = [{}]", serde_json::Value::from(script));
    let fresh = project.case("fresh", case(look)).run("solve sh scenarios/fresh.toml").exits(0).out;
    std::fs::remove_file(project.path("scenarios/fresh.toml")).unwrap();
    let scripts = [
        "echo longer | tee a b .keep d/new >/dev/null",
        "chmod 400 a; chmod +x b; chmod 700 d",
        "chmod 711 .",
        "rm -r a d; mkdir a; touch d",
        &format!("rm a b; ln -s {outside} a; ln {outside} b"),
    ];
    for (number, script) in scripts.iter().enumerate() {
        project.case(&format!("{number}-a"), case(script) + "\nexpected = ''");
        project.case(
            &format!("{number}-b"),
            format!("{}\nexpected = {}", case(look), serde_json::Value::from(&*fresh)),
        );
    }
    project.run("run -j1").exits(0).prints("10 passed");
    assert_eq!(project.read("outside"), "kept");
}

use crate::support::Project;

crate::trials![
    an_update_keeps_the_cases_that_the_user_added,
    an_update_overwrites_no_file_that_lacks_a_record,
    pairs_keep_their_folders_and_their_text,
];

fn pair(project: &Project, input: &str, answer: &str, text: &str) {
    project.write(input, text).write(answer, text);
}

fn pairs_keep_their_folders_and_their_text() {
    let project = Project::new();
    let (awkward, large) =
        ("''' \"\"\" \\ \t\x1b trailing  \n\n\nno end", "1234567890\r\n".repeat(1000));
    pair(&project, "t/s2.1-01.in", "t/s2.1-01.out", awkward);
    pair(&project, "t/s2.1-02.IN", "t/s2.1-02.OUT", "");
    pair(&project, "t/deep/I.1", "t/deep/O.1", &large);
    pair(&project, "t/casebook.in", "t/casebook.ans", "\u{feff}x\r\n");
    project.write("t/lone.in", "").write("t/orphan.out", "").write("t/notes.pdf", "");
    project.write("t/bin.in", b"\xff").write("t/bin.out", "");

    let run = project
        .run("import t --problem echo --into s")
        .exits(0)
        .prints("Imported 4 cases")
        .prints("casebook run s --program");
    run.warns("t/lone.in: unpaired")
        .warns("t/orphan.out: unpaired")
        .warns("t/notes.pdf")
        .warns("t/bin.in: line 1 is not UTF-8");
    assert_eq!(project.read("s/deep/1.in"), large.replace('\r', ""));
    project.run("run s --program cat").exits(0).prints("4 passed");
    project.run("run s/s2.1-01.toml --program 'act save-input seen'").exits(1);
    assert_eq!(project.read("seen"), awkward);
}

fn an_update_keeps_the_cases_that_the_user_added() {
    let project = Project::new();
    project.pair("t/1", "1", "1").run("import t --problem p").exits(0);
    project.run_with_input("add p --program cat", "mine").exits(0);
    let added = project.read("scenarios/p/2.toml");
    project.pair("t/1", "new", "new").pair("t/2", "2", "2");
    let run = project.run("import t --problem p --update").exits(0).never_says("no test in the");
    run.warns("scenarios/p/2.toml is now scenarios/p/2-own.toml");
    assert_eq!(project.read("scenarios/p/2-own.toml"), added);
    project.run("run --program cat").exits(0).prints("3 passed");

    let corrected = project.read("scenarios/p/1.toml").replace("new", "corrected");
    project
        .case("p/1", &corrected)
        .run("import t --problem p --update")
        .exits(2)
        .warns("has edits");
    assert_eq!(project.read("scenarios/p/1.toml"), corrected);

    let project = Project::new();
    project.pair("t/1", &"long\n".repeat(200), "1").write("scenarios/p/1.in", "mine");
    project.run("import t --problem p --update").exits(2).warns("1.in already exists and was not");
    assert_eq!(project.read("scenarios/p/1.in"), "mine");

    // A case of the user's may well have the same input as a test.
    let project = Project::new();
    let own = "problem = \"p\"\ninput = \"1\"\nexpected = \"mine\"\n";
    project.pair("t/1", "1", "1").case("p/1", own).run("import t --problem p --update").exits(0);
    assert_eq!(project.read("scenarios/p/1-own.toml"), own);
}

fn an_update_overwrites_no_file_that_lacks_a_record() {
    let project = Project::new();
    let long = |word: &str| format!("{word}\n").repeat(200);
    project.pair("t/1", "1", "old").pair("t/2", &long("old"), "2").run("import t --problem p");
    let record = project.path("scenarios/p/.imported");
    std::fs::remove_file(&record).unwrap();
    let old = project.read("scenarios/p/1.toml");

    project.pair("t/1", "1", "1").pair("t/2", &long("new"), "2");
    project.run("import t --problem p --update").exits(2).warns("2.in already exists and was not");
    assert_eq!(project.read("scenarios/p/1.toml"), old);
    assert_eq!(project.read("scenarios/p/2.in"), long("old"));

    project.pair("t/2", &long("old"), "2");
    project.run("import t --problem p --update").exits(0).warns("1.toml is now");
    assert_eq!(project.read("scenarios/p/1-own.toml"), old);

    // The files that were as an import would write them now have a record.
    project.pair("t/2", &long("new"), "2");
    project.run("import t --problem p --update").exits(0).warns("updated");
    assert_eq!(project.read("scenarios/p/2.in"), long("new"));
}

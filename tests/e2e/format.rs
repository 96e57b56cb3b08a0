use crate::support::{Project, failing, passing};

crate::trials![
    files_saved_on_windows_read_the_same,
    an_invalid_file_gets_its_line_and_cause_and_others_still_run,
    an_undecodable_file_is_invalid,
    no_root_or_link_takes_a_side_file_outside_the_scenarios_folder,
    files_past_the_size_limit_are_refused,
    the_schema_has_the_keys_that_the_loader_knows,
    all_of_a_files_errors_are_shown_at_once,
    a_failing_case_hints_at_a_space_after_its_opening_quotes,
    utf_16_is_named_with_the_way_to_fix_it,
];

fn files_saved_on_windows_read_the_same() {
    let project = Project::new();
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    project.case("a", saved("problem = ' OTHELLO '\ncompare = 'exact'\ninput = '''\nB 0\n'''\nexpected = '''\n8 8\n'''\n"));
    project.case("b", saved("problem = 'othello'\ncompare = 'exact'\ninput_file = 'b.in'\nexpected_file = 'data/b.out'\n"));
    project.write("scenarios/b.in", saved("b 0\n")).write("scenarios/data/b.out", saved("8 8\n"));
    project.run("run").exits(0).prints("2 passed");
}

fn an_invalid_file_gets_its_line_and_cause_and_others_still_run() {
    let head = "problem = 'othello'\ninput = 'b 0'\n";
    for (tail, line, cause) in [
        ("expcted = '8 8'", 3, "unknown key `expcted`; did you mean `expected`?"),
        ("output = '8 8'", 3, "`expected`"),
        ("answer = '8 8'", 3, "`expected`"),
        ("expected = \"8\n8\"", 3, "several lines"),
        ("```", 3, "Markdown fence"),
        ("expected = ''\ntolerance = 0,5", 4, "decimal comma"),
        ("expected = '''\n8 8", 4, "is a ''' missing?"),
        ("expected\u{a0}= ''", 3, "no-break space"),
        ("expected = “8 8”", 3, "straight quotes"),
        ("input = 'again'", 3, "duplicate key"),
        ("", 1, "the expectation is missing"),
        ("expected = ''\nexpected_error = ''", 4, "`expected_error` conflicts with `expected`"),
        ("expected = ''\ncompare = 'token'", 4, "did you mean `tokens`?"),
        ("expected = ''\ncompare = 'exact'\ntolerance = 1", 4, "conflicts with"),
        ("expected = ''\ntolerance = -1", 4, "not negative"),
        ("expected = ''\ntolerance = nan", 4, "finite"),
        ("expected = ''\ntolerance = {}", 4, "needs `absolute`"),
        ("expected = ''\ntime_limit = 2", 4, "a time with its unit"),
        ("expected = ''\nmemory_limit = '256'", 4, "such as \"256MiB\""),
        ("expected = ''\nprogram = 'rm x'", 4, "unknown key `program`"),
        ("expected = ''\n[tolerance]\nabsolute = 1\n[tolerance]", 6, "defined above already"),
        ("expected = ''\ntolerance = { absolute = 1 }\ntolerance.relative = 0", 5, "inline table"),
        ("expected = ''\ncase = [{}]\n[[case]]", 5, "written above in another way"),
        ("expected = 3-1", 3, "text needs quotes"),
        ("expected = 0x", 3, "text in quotes"),
        ("expected = 8\nexpected = 8", 4, "duplicate key"),
        ("expected = 8\nExpected = 8", 4, "duplicate key"),
        ("case = []", 3, "no case"),
        ("[case]", 3, "[[double brackets]]"),
        ("[[case]]\nname = '2'\n[[case]]", 5, "two cases are named `2`"),
        ("[[case]]\nproblem = 'otello'", 4, "did you mean `othello`?"),
        ("expected_file = 'gone.out'", 3, "no such file"),
    ] {
        let project = Project::new();
        project.case("a", format!("{head}{tail}")).case("b", failing());
        let run = project.run("run --format json").exits(2).verdicts(&["invalid", "wrong-answer"]);
        assert!(run.field("message")[0].contains(cause), "{tail}: {}", run.out);
        assert_eq!(run.objects()[0]["line"], line, "{tail}");
    }
}

fn an_undecodable_file_is_invalid() {
    let project = Project::new();
    project.case("a", b"problem = 'othello'\n# caf\xe9\n");
    project.run("run").exits(2).prints("a.toml:2  cannot read the file: line 2 is not UTF-8");
}

fn no_root_or_link_takes_a_side_file_outside_the_scenarios_folder() {
    let project = Project::new();
    project.write("secret", "hidden words");
    let absolute = project.path("secret").display().to_string();
    let names = [absolute.as_str()].into_iter();
    #[cfg(unix)]
    let names = {
        project.link("scenarios/link.in", "../secret").link("scenarios/up", "..");
        names.chain(["link.in", "up/secret"])
    };
    for name in names {
        project.case("a", format!("problem = 'othello'\ninput_file = '{name}'\nexpected = ''"));
        project
            .run("run scenarios/a.toml")
            .exits(2)
            .prints("in or below the scenario's folder")
            .never_says("hidden words");
    }
}

fn files_past_the_size_limit_are_refused() {
    let project = Project::new();
    project.case("a", "problem = 'othello'\ninput_file = 'huge.toml'\nexpected = ''");
    std::fs::File::create(project.path("scenarios/huge.toml"))
        .unwrap()
        .set_len((256 << 20) + 1)
        .unwrap();
    let run = project.run("run --format json").exits(2).verdicts(&["invalid", "invalid"]);
    assert!(run.field("message").iter().all(|message| message.contains("limit of 256 MiB")));
    project.run("solve othello scenarios/huge.toml").exits(2).warns("limit of 256 MiB");
}

fn the_schema_has_the_keys_that_the_loader_knows() {
    let project = Project::new();
    let schema: serde_json::Value =
        serde_json::from_str(&project.run("schema").exits(0).out).unwrap();
    let keys = |table: &serde_json::Value| {
        table["properties"].as_object().unwrap().keys().cloned().collect::<Vec<_>>()
    };
    let (top, case) = (keys(&schema), keys(&schema["properties"]["case"]["items"]));
    assert!(
        top.contains(&"case".into())
            && case.contains(&"name".into())
            && !case.contains(&"case".into())
    );
    for key in top.iter().map(String::as_str).chain(["zzz"]) {
        let run = project.case("a", format!("{key} = {{}}")).run("run").exits(2);
        assert_eq!(run.out.contains("unknown key"), key == "zzz", "{}", run.out);
    }
}

fn all_of_a_files_errors_are_shown_at_once() {
    let project = Project::new();
    project.case(
        "a",
        "problem = 'othello'\ninptu = ''\nexpected = ''\ncompare = 'token'\ntime_limit = 2",
    );
    project
        .run("run")
        .exits(2)
        .prints("`input`?")
        .prints("`tokens`?")
        .prints("a time with its unit");
    project.case("a", "problem = 'othello'\ninptu = ''\nexpected = 8 8");
    project.run("run").exits(2).prints("`input`?").prints("needs quotes").never_says("is missing");
}

fn a_failing_case_hints_at_a_space_after_its_opening_quotes() {
    let project = Project::new();
    project.case("a", "problem = 'othello'\ninput = 'b 0'\nexpected = ''' \n8 8\n'''");
    project.run("run").exits(1).prints("a space after the opening");
}

fn utf_16_is_named_with_the_way_to_fix_it() {
    let project = Project::new();
    let wide = |text: &str| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()
    };
    project.case("a", wide(&passing())).write("scenarios/b.in", wide("b 0"));
    project.case("b", "problem = 'othello'\ninput_file = 'b.in'\nexpected = '8 8'");
    let messages = project
        .run("run --format json")
        .exits(2)
        .verdicts(&["invalid", "invalid"])
        .field("message");
    assert!(
        messages.iter().all(|message| message.contains("UTF-16") && message.contains("UTF-8")),
        "{messages:?}"
    );
    project.run("solve othello scenarios/b.in").exits(2).warns("UTF-16");
}

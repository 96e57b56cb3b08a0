use crate::support::{Project, failing, passing};

crate::trials![
    files_saved_on_windows_read_the_same,
    a_no_break_space_is_named_at_its_line,
    an_undecodable_file_is_invalid,
    no_root_or_link_takes_a_side_file_outside_the_scenarios_folder,
    files_past_the_size_limit_are_refused,
    the_schema_has_the_keys_that_the_loader_knows,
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

fn a_no_break_space_is_named_at_its_line() {
    let project = Project::new();
    project.case("a", "problem = 'othello'\ninput = 'b 0'\nexpected\u{a0}= ''");
    project.case("b", failing());
    let run = project.run("run --format json").exits(2).verdicts(&["invalid", "wrong-answer"]);
    assert!(run.field("message")[0].contains("no-break space"), "{}", run.out);
    assert_eq!(run.objects()[0]["line"], 3);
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

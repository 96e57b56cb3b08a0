use crate::support::{Project, failing, passing, scenario};

/// The verdict on `output`, which `cat` gives back, under these keys.
fn verdict(keys: &str, expected: &str, output: &str) -> String {
    let project = Project::new();
    project.case("a", scenario("echo", output, expected, keys));
    project.run("run --program cat --format json").field("verdict").remove(0)
}

#[test]
fn each_comparison_accepts_and_rejects() {
    for (keys, expected, accepted, rejected) in [
        ("", "a b\nc\n", "a b \t\r\nc\n\n \n", "a  b\nc\n"),
        ("", "a\nb", "a\nb\n", "a\n\nb\n"),
        ("", "", "\n", "0"),
        ("compare = ' Tokens'", "a b\nc", "  a\nb   c", "a b c d"),
        ("compare = 'exact'", "a\n", "a\r\n", "a"),
        ("ignore_case = true", "Yes É", "YES é", "YES e"),
        ("tolerance = 1e-3", "x 1000 0", "x\n1001 -1e-3", "x 1001.1 0"),
        ("tolerance = 1", "nan 1", "nan 2", "nan nan"),
        ("tolerance = { absolute = 0.1 }", "1.0 100", "1.1 100", "1.0 101"),
        ("tolerance = { relative = 0.1 }", "100 0", "110 0", "100 0.01"),
    ] {
        assert_eq!(verdict(keys, expected, accepted), "pass", "{keys} {accepted:?}");
        assert_eq!(verdict(keys, expected, rejected), "wrong-answer", "{keys} {rejected:?}");
    }
}

#[test]
fn the_nearest_setting_wins() {
    let project = Project::new();
    project.write(
        "casebook.toml",
        "[problem.Echo]\nprogram = 'cat'\nignore_case = true\ntolerance = 0.5",
    );
    project.case(
        "a",
        scenario(
            "echo",
            "A 1.2",
            "a 1",
            "[[case]]\n[[case]]\ncompare = 'lines'\n[[case]]\nignore_case = false",
        ),
    );
    project.case(
        "b",
        scenario("echo", "1.2", "1", "compare = 'exact'\n[[case]]\n[[case]]\ntolerance = 0.2"),
    );
    project.run("run --format json").verdicts(&[
        "pass",
        "wrong-answer",
        "wrong-answer",
        "wrong-answer",
        "pass",
    ]);
}

#[test]
fn files_saved_on_windows_read_the_same() {
    let project = Project::new();
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    project.case("a", saved("problem = ' OTHELLO '\ncompare = 'exact'\ninput = '''\nB 0\n'''\nexpected = '''\n8 8\n'''\n"));
    project.case("b", saved("problem = 'othello'\ncompare = 'exact'\ninput_file = 'b.in'\nexpected_file = 'data/b.out'\n"));
    project.write("scenarios/b.in", saved("b 0\n")).write("scenarios/data/b.out", saved("8 8\n"));
    project.run("run").exits(0).prints("2 passed");
}

#[test]
fn rejections_skips_and_known_failures_get_their_verdicts() {
    let project = Project::new();
    let cases = [
        "input = 'z'\nexpected_error = 'column 1: expected the starting'",
        "input = 'z'\nexpected_error = 'something else'",
        "expected_error = 'anything'",
        "input = 'z'",
        "skip = 'not now'",
        "expected = '0 0'\nxfail = 'known'",
        "input = 'z'\nxfail = 'known'",
        "xfail = 'known'",
    ];
    project.case("a", passing() + "[[case]]\n" + &cases.join("\n[[case]]\n"));
    let run = project
        .run("run --format json")
        .exits(1)
        .prints(r#""passed":1,"failed":4,"skipped":3,"invalid":0"#);
    run.verdicts(&[
        "pass",
        "wrong-answer",
        "wrong-answer",
        "bad-input",
        "skipped",
        "xfail",
        "xfail",
        "xpass",
    ]);
    project.run("run scenarios/a.toml::6").exits(0);
}

#[test]
fn an_invalid_file_gets_its_line_and_cause_and_others_still_run() {
    let head = "problem = 'othello'\ninput = 'b 0'\n";
    for (tail, line, cause) in [
        ("expcted = '8 8'", 3, "unknown key `expcted`; did you mean `expected`?"),
        ("Expected = '8 8'", 3, "did you mean `expected`?"),
        ("expected = 8", 3, "expected text in quotes"),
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
        ("expected = ''\nname = 'x'", 4, "belongs to a `[[case]]`"),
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

#[test]
fn an_empty_or_undecodable_file_is_invalid() {
    let project = Project::new();
    project.case("a", "# nothing\n").case("b", b"problem = 'othello'\n# caf\xe9\n");
    project
        .run("run")
        .exits(2)
        .prints("a.toml:1  the file has no case")
        .prints("b.toml:2  cannot read the file: line 2 is not UTF-8");
}

#[test]
fn a_side_file_cannot_lie_outside_the_scenarios_folder() {
    let project = Project::new();
    project
        .write("secret", "hidden words")
        .link("scenarios/link.in", "../secret")
        .link("scenarios/up", "..");
    let absolute = project.path("secret").display().to_string();
    for name in ["../secret", "link.in", "up/secret", &absolute] {
        project.case("a", format!("problem = 'othello'\ninput_file = '{name}'\nexpected = ''"));
        project
            .run("run scenarios/a.toml")
            .exits(2)
            .prints("in or below the scenario's folder")
            .never_says("hidden words");
    }
}

#[test]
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

#[test]
fn the_schema_has_the_keys_that_the_loader_knows() {
    let project = Project::new();
    let schema: serde_json::Value =
        serde_json::from_str(&project.run("schema").exits(0).out).unwrap();
    let keys = |table: &serde_json::Value| {
        table["properties"].as_object().unwrap().keys().cloned().collect::<Vec<_>>()
    };
    let (top, case) = (keys(&schema), keys(&schema["properties"]["case"]["items"]));
    assert!(top.contains(&"case".into()) && !top.contains(&"name".into()));
    assert!(case.contains(&"name".into()) && !case.contains(&"case".into()));
    assert_eq!(schema["properties"]["input"]["type"], "string");

    project.case("a", "zzz = 1");
    let refusal = project.run("run").exits(2);
    assert_eq!(refusal.out.matches(", `").count(), top.len());
    top.iter().chain(&case).fold(refusal, |refusal, key| refusal.prints(&format!("`{key}`")));
}

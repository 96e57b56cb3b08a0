use std::io::Read;

use crate::support::{Project, Run, Running, failing, passing, scenario};

crate::trials![
    the_rerun_line_is_quoted_for_the_systems_shell,
    colour_follows_the_flag_and_highlights_only_the_changed_word,
    huge_differences_take_a_screenful_that_shows_the_first,
    users_text_sends_no_control_codes,
    json_has_the_fields_of_the_contract,
    a_closed_pipe_ends_the_run_quietly,
    marks_are_shown_only_on_request_and_are_in_the_json,
    many_failures_take_a_line_each_and_fit_the_terminal,
    a_clipped_row_marks_only_the_word_that_differs,
    a_crash_shows_what_was_printed_and_the_part_of_the_errors_that_matters,
];

fn report(expected: &str, output: &str, keys: &str, flags: &str) -> Run {
    let project = Project::new();
    project.case("a", scenario("echo", output, expected, keys));
    project.run(&format!("run --program cat {flags}")).exits(1)
}

fn the_rerun_line_is_quoted_for_the_systems_shell() {
    let quote = if cfg!(windows) { '"' } else { '\'' };
    let line = format!("  rerun   casebook run {quote}scenarios/two stripes.toml{quote}\n");
    Project::new().case("two stripes", failing()).run("run").exits(1).prints(&line);
}

fn colour_follows_the_flag_and_highlights_only_the_changed_word() {
    let project = Project::new();
    project.case("a", failing());
    project.run("run").never_says("\x1b");
    project
        .run("run --color always")
        .prints("\x1b[31m8 \x1b[0m")
        .prints("\x1b[1m\x1b[7m\x1b[31m9\x1b[0m");
    let forced = |no_color| {
        Run::of(project.command("run").env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color))
    };
    forced("").prints("\x1b[");
    forced("1").never_says("\x1b");
    project.run("--color always --help").prints("\x1b[");
    project.run("run --color=always --no-such-flag").exits(2).warns("\x1b[");
}

fn huge_differences_take_a_screenful_that_shows_the_first() {
    let lines = |changed: usize| {
        (0..100_000)
            .map(|n| format!("{}\n", n + usize::from(n >= changed) * 500_000))
            .collect::<String>()
    };
    let run = report(&lines(usize::MAX), &lines(70_000), "", "")
        .prints("- 70000\n")
        .prints("+ 570000\n")
        .prints("--full-diff");
    assert!(run.out.lines().count() < 60, "{}", run.out);
    report(&lines(usize::MAX), &lines(99_000), "", "--full-diff")
        .prints("+ 599999\n")
        .never_says("clipped");

    let line = |middle: &str| format!("{0}{middle} {0}", "word ".repeat(100_000));
    for keys in ["", "compare = 'tokens'"] {
        let run = report(&line("right"), &line("wrong"), keys, "")
            .prints("word right word")
            .prints("word wrong word")
            .prints("  ^^^^^\n");
        assert!(run.out.len() < 2000, "{}", run.out);
    }
}

fn users_text_sends_no_control_codes() {
    let project = Project::new();
    let code = "\x1b[2J\x07\u{9b}\r\u{202e}";
    let escaped = r"\u001b[2J\u0007\u009b\r\u202e";
    project.case(
        &if cfg!(windows) { "a\u{9b}\u{202e}".to_owned() } else { format!("a{code}") },
        scenario(
            "othello",
            "b 0",
            code,
            &format!("description = \"{escaped}\"\n[[case]]\nname = \"{escaped}\""),
        ),
    );
    project.case("b", scenario("othello", code, "", "")).case("c", scenario(escaped, "", "", ""));
    project
        .case("d", format!("\"{escaped}\" = 1"))
        .case("e", format!("x{code}"))
        .case("f", passing() + &format!("skip = \"{escaped}\""));
    for flags in ["--verbose", "--quiet", "--dry-run", "--format json", "--format github"] {
        let run = project.run(&format!("run {flags}")).exits(2);
        ["\x1b", "\x07", "\u{9b}", "\r", "\u{202e}"].into_iter().fold(run, Run::never_says);
    }
}

fn json_has_the_fields_of_the_contract() {
    let project = Project::new();
    project.case("a", failing() + "[[case]]\nname = 'x'");
    let objects = project.run("run --format json").exits(1).objects();
    let [case, summary] = &objects[..] else { panic!("{objects:?}") };
    let fields =
        ["type", "name", "file", "problem", "verdict"].map(|key| case[key].as_str().unwrap());
    assert_eq!(
        fields,
        ["case", "scenarios/a.toml::x", "scenarios/a.toml", "othello", "wrong-answer"]
    );
    assert!(case["line"] == 5 && case["seconds"].is_f64() && case["message"].is_string());
    assert!(summary["type"] == "summary" && summary["seconds"].is_f64());
    assert_eq!(
        ["passed", "failed", "skipped", "invalid"].map(|key| summary[key].as_u64().unwrap()),
        [0, 1, 0, 0]
    );
}

fn a_closed_pipe_ends_the_run_quietly() {
    let project = Project::new();
    project.case("a", failing() + &"[[case]]\n".repeat(3000));
    let mut running = Running::spawn(&mut project.command("run"));
    running.0.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    assert_eq!(running.finish().exits(141).err, "");
    project.leaves_nothing_running();
}

fn marks_are_shown_only_on_request_and_are_in_the_json() {
    let project = Project::new();
    let answers = "[[case]]\n[[case]]\nexpected = '1'\n[[case]]\nexpected = '0'\n[[case]]\n[[case]]\nskip = 'not counted'";
    project.case("a", scenario("wormhole", "2 2 0 BB BB", "2", answers)).case("b", passing());
    project.run("run").never_says("marks");
    let objects = project.run("run --score --format json").objects();
    assert_eq!([0, 1, 2].map(|case| objects[case]["score"].as_f64().unwrap()), [1.0, 0.5, 0.0]);
    assert_eq!(objects[6]["scores"][1]["marks"], 2.5);
}

fn many_failures_take_a_line_each_and_fit_the_terminal() {
    let project = Project::new();
    project.case("a", failing() + &"[[case]]\n".repeat(500));
    project.case(
        "0-wide",
        scenario(
            "wormhole",
            &format!("1 300 0\n{}", "B".repeat(300)),
            &"wide ".repeat(80),
            &format!("description = '{}'", "long ".repeat(60)),
        ),
    );
    let run = Run::of(project.command("run").env("COLUMNS", "80"))
        .exits(1)
        .prints("0 passed, 501 failed in ")
        .prints("a.toml::500");
    assert!((501..620).contains(&run.out.lines().count()), "{}", run.out);
    assert!(run.out.lines().all(|line| line.chars().count() <= 80), "{}", run.out);
}

fn a_clipped_row_marks_only_the_word_that_differs() {
    let line = (0..60).map(|number| format!("word{number} ")).collect::<String>();
    let run = report(&line, &line.replace("word30", "changed"), "", "--color always");
    let marked = run
        .out
        .split("\x1b[7m")
        .skip(1)
        .map(|rest| rest.split("\x1b[0m").next().unwrap().rsplit_once('m').unwrap().1);
    assert_eq!(marked.collect::<Vec<_>>(), ["word30", "changed"], "{}", run.out);
}

fn a_crash_shows_what_was_printed_and_the_part_of_the_errors_that_matters() {
    let project = Project::new();
    let lines = |text: &str| format!("{text}\n").repeat(60);
    project.case("a", scenario("p", "", "", "")).c_program("sol.c", r#"
        puts("got this far");
        for (int line = 0; line < 60; line++) fputs("debugging\n", stderr);
        fputs("==1==ERROR: AddressSanitizer: heap-buffer-overflow\n    #0 in main sol.c:7\n", stderr);
        for (int line = 0; line < 60; line++) fputs("legend\n", stderr);
        return 1;"#);
    let run = project
        .run("run --program sol.c")
        .exits(1)
        .prints("got this far")
        .prints("heap-buffer-overflow")
        .prints("sol.c:7");
    assert!(run.out.lines().count() < 60);
    assert!(
        project
            .run("run --program sol.c --show-output")
            .out
            .replace(' ', "")
            .contains(&lines("legend"))
    );
}

//! What a downstream crate gets.

use crate::support::{Project, Run, scenario};

crate::trials![
    a_closure_decides_whether_an_output_is_right,
    a_function_over_bytes_gets_and_gives_any_bytes,
    the_harness_selects_tags_and_ignores_a_case_whose_input_is_private,
    a_solver_replaces_its_namesake_in_an_empty_registry,
    a_generator_is_all_that_shrinking_needs,
    a_solver_with_no_generator_cannot_be_stressed,
    each_case_is_a_test_of_its_own,
    a_harness_with_no_scenario_fails,
    a_function_is_a_solver,
    a_variable_blesses_under_cargo_test,
    the_harness_takes_libtests_flags_and_variables,
    the_harness_shuffles_by_a_seed_and_fails_fast,
    the_harness_lists_as_json_and_keeps_a_log,
    the_real_nextest_lists_runs_and_ignores_cases => ["cargo", "cargo-nextest"],
    a_build_runs_once_for_all_of_nextests_processes_and_for_ignored_cases,
];

fn a_solver_replaces_its_namesake_in_an_empty_registry() {
    let project = Project::run_by("adder");
    assert_eq!(project.run("list").exits(0).out, "sum  10 s  2 GiB\n");
    project.case("a", scenario("Sum", "2 3 4", "7", "")).run("run").exits(0);
    project.run("solve othello --text 'b 0'").exits(2).warns("unknown problem");
    project.run("solve sum --text '1 1' --explain").exits(2).warns("no explanation");
}

fn a_generator_is_all_that_shrinking_needs() {
    for seed in 0..5 {
        Project::run_by("adder")
            .run(&format!("stress sum --runs 5000 --seed {seed}"))
            .exits(1)
            .prints("input   1 100\n");
    }
}

fn a_solver_with_no_generator_cannot_be_stressed() {
    let project = Project::run_by("rogue");
    project.run("stress rogue").exits(2).warns("no generator");
    project
        .run("stress rogue --generator 'act say-rest' --runs 3")
        .exits(2)
        .warns("the reference could not finish 3 of them");
}

fn each_case_is_a_test_of_its_own() {
    let project = Project::run_by("harness");
    project.case(
        "a",
        scenario(
            "rogue",
            "",
            "ok",
            "[[case]]\n[[case]]\nname = 'dies'\ninput = 'abort'\n[[case]]\nskip = 'later'",
        ),
    );
    project.case("b", scenario("rogue", "", "no", "")).case("c", "?");
    project
        .run("--list")
        .exits(0)
        .prints("scenarios/a.toml::dies: test")
        .prints("scenarios/c.toml: test");
    project
        .run("")
        .exits(101)
        .prints("1 passed; 3 failed; 1 ignored")
        .prints(crate::isolation::ABORT)
        .prints("- expected  + actual");
    project.run("--exact scenarios/a.toml::1").exits(0).prints("1 passed; 0 failed");
    project.run("--ignored").exits(0).prints("1 passed; 0 failed");
    project.leaves_nothing_running();
}

fn a_harness_with_no_scenario_fails() {
    Project::run_by("harness")
        .write("scenarios/readme", "")
        .run("")
        .exits(101)
        .prints("found no scenario");
}

fn a_function_is_a_solver() {
    let project = Project::run_by("rogue");
    project
        .case("a", scenario("length", "four", "4", ""))
        .case("b", scenario("double", "21", "42", ""));
    project.case("c", "problem = 'double'\ninput = 'x'\nexpected_error = 'invalid digit'");
    project
        .case("d", scenario("repeat", "ab", "ababab", "args = ['3']"))
        .case("e", scenario("length", "", "0", "args = ['3']"));
    project.run("run --format json").verdicts(&["pass", "pass", "pass", "pass", "invalid"]);
    project.run("solve repeat --text x --arg 2").exits(0).prints("xx");
}

fn tests_with(project: &Project, variable: &str, value: &str, line: &str) -> Run {
    Run::of(project.command(line).env(variable, value))
}

fn a_variable_blesses_under_cargo_test() {
    let project = Project::run_by("harness");
    project
        .case("missing", "problem = 'double'\ninput = '2'")
        .case("wrong", scenario("double", "3", "0", ""));
    tests_with(&project, "CASEBOOK_BLESS", "everything", "")
        .exits(101)
        .warns("must be `missing` or `all`");
    tests_with(&project, "CASEBOOK_BLESS", "missing", "").exits(101).prints("1 passed; 1 failed");
    tests_with(&project, "CASEBOOK_BLESS", "all", "").exits(0).prints("ok, blessed");
    assert!(
        project.read("scenarios/missing.toml").contains("expected = \"4\"")
            && project.read("scenarios/wrong.toml").contains("expected = \"6\"")
    );
}

fn the_harness_takes_libtests_flags_and_variables() {
    let project = Project::run_by("harness");
    for name in ["debug", "panic", "pid"] {
        project.case(name, scenario("rogue", name, "ok", ""));
    }
    project.run("debug").exits(0).never_says("amount = 0");
    project.run("debug --nocapture").exits(0).prints("amount = 0");
    project
        .run("debug pid --no-capture")
        .exits(101)
        .prints("1 passed; 1 failed; 0 ignored; 0 measured; 1 filtered out");
    project.run("panic --color always").prints("\x1b[").never_says("backtrace:");
    tests_with(&project, "RUST_BACKTRACE", "1", "panic")
        .exits(101)
        .prints("stack backtrace:")
        .prints("solve");

    let running =
        crate::support::Running::spawn(project.command("pid").env("CASEBOOK_IN_PROCESS", "1"));
    let own = format!("got `{}`", running.0.id());
    running.finish().prints(&own);
}

fn the_harness_shuffles_by_a_seed_and_fails_fast() {
    let project = Project::run_by("harness");
    for name in ["a", "b", "c"] {
        project.case(name, scenario("length", "", "0", &"[[case]]\n".repeat(5)));
    }
    let order = |line: &str| -> Vec<String> {
        let run = project.run(line).exits(0).prints("15 passed");
        run.out.lines().filter(|it| it.ends_with("... ok")).map(String::from).collect()
    };
    let mut shuffled = order("-Z unstable-options --shuffle-seed 1");
    assert_eq!(shuffled, order("--shuffle-seed=1 --test-threads 1"));
    assert!(shuffled != order("") && shuffled != order("--shuffle-seed 2"));
    shuffled.sort();
    assert_eq!(shuffled, order(""));
    project.run("--shuffle").exits(0).prints("running 15 tests (shuffle seed: ");

    project.case("b", scenario("length", "", "1", &"[[case]]\n".repeat(5)));
    project.run("").exits(101).prints("10 passed; 5 failed");
    project.run("--fail-fast").exits(101).prints("5 passed; 1 failed");
    project.run("--shufle").exits(101).warns("shufle");
    project.run("--test-threads 0").exits(101).warns("`0` is not a value for `--test-threads`");
}

fn the_harness_lists_as_json_and_keeps_a_log() {
    let project = Project::run_by("harness");
    let cases = "[[case]]\nname = 'say \"hi\"'\n[[case]]\nskip = 'later'";
    project.case("a", scenario("length", "", "0", cases));
    let listed = project.run("--list --format json -Zunstable-options").exits(0).objects();
    let events: Vec<_> = listed.iter().map(|it| it["event"].as_str().unwrap()).collect();
    assert_eq!(events, ["discovery", "discovered", "discovered", "completed"]);
    assert_eq!(listed[1]["name"], "scenarios/a.toml::say \"hi\"");
    assert!(listed[1]["ignore"] == false && listed[2]["ignore_message"] == "later");
    assert!(listed[2]["source_path"] == "scenarios/a.toml" && listed[2]["start_line"] == 6);
    assert!(listed[3]["total"] == 2 && listed[3]["ignored"] == 1);

    let run = project.run("--logfile log --report-time --exclude-should-panic").exits(0);
    assert_eq!(project.read("log"), run.prints("1 passed; 0 failed; 1 ignored").out);
}

/// The crate's test target only starts the harness, which spares building casebook a second time.
fn the_real_nextest_lists_runs_and_ignores_cases() {
    let manifest = "[package]\nname = 'user'\nedition = '2024'\n[workspace]\n\
                    [[test]]\nname = 'cases'\nharness = false";
    let target = r#"fn main() {
        let status = std::process::Command::new("harness").args(std::env::args().skip(1)).status();
        std::process::exit(status.unwrap().code().unwrap())
    }"#;
    let project = Project::new();
    project.write("Cargo.toml", manifest).write("tests/cases.rs", target);
    let cases = "[[case]]\nname = 'two words'\n[[case]]\nskip = 'later'\nexpected = '7'";
    project.case("a", scenario("double", "2", "4", cases));
    let nextest = |flags: &[&str]| {
        let mut command = project.tool("cargo");
        command.args(["nextest", "run", "--color", "never", "--no-fail-fast"]).args(flags);
        Run::of(command.env("CARGO_TARGET_DIR", project.path("target")))
    };
    nextest(&[]).exits(0).warns("a.toml::two words").warns("1 passed, 1 skipped");
    nextest(&["--run-ignored", "only"]).exits(100).warns("0 passed, 1 failed");
    project.case("b", scenario("double", "3", "5", "")).case("c", "?");
    nextest(&[]).exits(100).warns("1 passed, 2 failed").warns("expected `5`, got `6`");
}

fn a_build_runs_once_for_all_of_nextests_processes_and_for_ignored_cases() {
    let project = Project::run_by("harness");
    project.write(
        "casebook.toml",
        "[problem.p]\nbuild = 'act sleep 200 append builds once'\nprogram = 'cat'",
    );
    project
        .case("a", scenario("p", "1", "1", &"[[case]]\n".repeat(4)))
        .case("b", scenario("p", "1", "1", "skip = true"));
    let start = |number| {
        crate::support::Running::spawn(
            project
                .command(&format!("--exact scenarios/a.toml::{number}"))
                .env("NEXTEST_RUN_ID", "run"),
        )
    };
    [1, 2, 3, 4].map(start).into_iter().for_each(|running| drop(running.finish().exits(0)));
    assert_eq!(project.read("builds"), "once\n");
    project.run("--ignored").exits(0).prints("1 passed");
    assert_eq!(project.read("builds"), "once\nonce\n");
}

fn a_closure_decides_whether_an_output_is_right() {
    let project = Project::run_by("rogue");
    project
        .case("a", scenario("anagram", "abc", "bac", ""))
        .case("b", scenario("anagram", "abc", "abd", ""));
    project.case("c", scenario("anagram", "panic", "", ""));
    for flags in ["", "--program cat"] {
        let run = project
            .run(&format!("run --format json {flags}"))
            .exits(2)
            .prints("wrong answer: d is amiss");
        run.verdicts(&["pass", "wrong-answer", "checker-error"]);
    }
    project.run("run --bless scenarios/b.toml").exits(1).prints("the checker did not accept it");
}

fn a_function_over_bytes_gets_and_gives_any_bytes() {
    let project = Project::run_by("rogue");
    project
        .write("scenarios/a.bin", b"\xff\r\n")
        .case("a", "problem = 'invert'\ninput_file = 'a.bin'\nexpected_file = 'a.out'");
    project.run("run --bless").exits(0);
    assert_eq!(std::fs::read(project.path("scenarios/a.out")).unwrap(), b"\x00\xf2\xf5");
    project.run("run").exits(0);
    project.run("solve invert scenarios/a.out --output back").exits(0);
    assert_eq!(std::fs::read(project.path("back")).unwrap(), b"\xff\r\n");
    project.write("scenarios/a.bin", b"\xff\n").run("run").exits(1);
}

fn the_harness_selects_tags_and_ignores_a_case_whose_input_is_private() {
    let project = Project::run_by("harness");
    project
        .case("a", scenario("double", "1", "2", "tags = ['Fast']"))
        .case("b", scenario("double", "1", "3", "tags = ['slow']"));
    project.case(
        "c",
        "problem = 'double'\ninput_file = 'private/1'\nexpected = 1\nskip_if_missing = 'not ours'",
    );
    project.run("--tag fast").exits(0).prints("1 passed; 0 failed; 0 ignored");
    project.run("--skip-tag slow").exits(0).prints("ignored, its input is not there: not ours");
    assert_eq!(
        tests_with(
            &project,
            "CASEBOOK_TAG",
            "x, fast",
            "--list --exact scenarios/a.toml scenarios/b.toml"
        )
        .out,
        "scenarios/a.toml: test\n"
    );
    tests_with(&project, "CASEBOOK_SKIP_TAG", "slow,fast", "").exits(0).prints("0 passed");
    project.run("--tag fsat").exits(101).prints("did you mean `fast`?");
}

//! Which tests a solution gets, and which rules they are judged by.

use crate::judge::zip;
use crate::support::{Project, Run, scenario};

crate::trials![
    what_looks_like_a_test_and_is_not_run_is_named,
    an_input_without_an_answer_is_run_and_its_output_shown,
    #[cfg(target_os = "linux")]
    a_compiled_program_is_not_an_answer,
    each_source_gets_its_own_tests_or_is_told_how_to_choose,
    an_added_case_joins_the_tests_that_were_there,
    a_contests_problems_are_found_by_their_letters_from_any_subfolder,
    in_any_layout_the_rule_holds_and_bystanders_change_nothing,
];

/// A solution in this language prints its own text, which spares these tests a compiler.
const LANGUAGE: &str = "[language.say]\nrun = 'act say-file {main}'\n";

fn project() -> Project {
    let project = Project::new();
    project.write("casebook.toml", LANGUAGE);
    project
}

fn names(run: &Run) -> Vec<String> {
    let mut names = run.field("name");
    names.sort();
    names
}

fn each_source_gets_its_own_tests_or_is_told_how_to_choose() {
    let project = self::project();
    project.write("a.say", "a").pair("a/1", "", "a").pair("b/1", "", "b").pair("b2", "", "b");
    project.run("judge a.say").exits(0).prints("1 passed, 0 failed").warns("2 others are left out");
    project.run("judge a.say --problem b").exits(1).prints("0 passed, 2 failed");
    project.run("judge a.say --tests .").exits(1).prints("1 passed, 2 failed");
    project.write("b.say", "b").write("c.say", "a");
    project.run("judge c.say").exits(2).warns("named after another source").warns("--problem");

    let project = self::project();
    project
        .write("x.say", "3")
        .case("1", scenario("add", "1 2", "3", ""))
        .case("2", scenario("mul", "1 2", "2", ""));
    project.run("judge x.say").exits(2).warns("--problem add").warns("--problem mul");
    project.run("judge x.say --problem add").exits(0);
    project.run("judge x.say --problem ad").exits(2).warns("did you mean `add`?");
    project.write("casebook.toml", format!("{LANGUAGE}[problem.mul]\nprogram = 'x.say'"));
    project.run("judge x.say").exits(1).prints("FAIL  scenarios/2.toml");
}

fn an_added_case_joins_the_tests_that_were_there() {
    for (sample, folder) in [("a/1", ""), ("1", ""), ("test/sample-1", ""), ("1", "round")] {
        let project = project();
        let within = |name: &str| format!("./{folder}/{name}");
        project.write(within("a.say"), "new").pair(&within(sample), "", "old");
        project.pair(&within("b/1"), "", "b");
        let mut add = project.command("add a --program a.say");
        let input = std::fs::File::open(project.path(within("a.say"))).unwrap();
        Run::of(add.current_dir(project.path(folder)).stdin(input)).exits(0);
        project.run_in(folder, "judge a.say").exits(1).prints("1 passed, 1 failed");
    }
}

fn a_contests_problems_are_found_by_their_letters_from_any_subfolder() {
    let project = project();
    for (problem, answer) in [("a-sum", "a"), ("b1-sum-easy", "b1"), ("b2-sum-hard", "b2")] {
        project.case(&format!("{problem}/1"), scenario(problem, "", answer, ""));
    }
    project.case("a/1", scenario("a", "", "a", ""));
    project.write("a.say", "a").write("round/B2.say", "b2").write("b1/main.say", "b1");
    project.write("B1_Sum_Easy.say", "b1");
    project.run("judge a.say").exits(0).prints("2 passed");
    project.run_in("round", "judge B2.say").exits(0).prints("1 passed");
    project.run_in("b1", "judge main.say").exits(0).prints("1 passed");
    project.run("judge B1_Sum_Easy.say").exits(0).prints("1 passed");

    project.case("a-product/1", scenario("a-product", "", "other", ""));
    project.run("judge a.say").exits(2).warns("--problem a-sum").warns("--problem a-product");
}

fn what_looks_like_a_test_and_is_not_run_is_named() {
    let archive = zip(&[("1.in", ""), ("1.out", "other"), ("2.in", ""), ("2.out", "other")]);
    for (file, content, warning) in [
        ("tests.zip", &archive[..], "tests.zip: it is left out"),
        ("tests.tar.gz", b"", "tests.tar.gz: only zip files are opened"),
        ("2.out", b"other", "2.out: unpaired: no input file"),
        ("1.out", b"other", "1.out: it differs from 1.ans"),
        ("2.toml.txt", b"", "2.toml.txt: it is left out"),
        ("more.json", br#"{"tests": [{"input": "1", "output": "#, "more.json is not"),
        ("more.json", br#"{"Tests": []}"#, "more.json is not"),
        (".cph/.a.say_1.prob", b"{}", ".a.say_1.prob is not"),
    ] {
        let project = project();
        project.write("a.say", "a").pair("1", "", "a").write(file, content);
        project.run("judge a.say").exits(0).warns(warning);
    }
    let project = project();
    project.write("a.say", "other").pair("1", "", "other").write("package.json", "{}");
    assert_eq!(project.write("notes.txt", "").run("judge a.say").exits(0).err, "");

    // No writer makes such a file on purpose, so the second test is given the first one's name.
    let mut doubled = archive;
    while let Some(at) = doubled.windows(5).position(|name| name == b"2.out") {
        doubled[at] = b'1';
    }
    project.write("t.zip", doubled).run("judge a.say --tests t.zip").exits(2).warns("same name");
}

fn an_input_without_an_answer_is_run_and_its_output_shown() {
    let project = project();
    project.write("a.say", "my output").write("mine.in", "my input");
    project.run("judge a.say").exits(2).prints("my output").warns("nothing was judged");
    project.case("1", scenario("p", "", "my output", ""));
    let run = project.run("judge a.say").exits(0).prints("my input").prints("my output");
    run.prints("1 passed, 0 failed, 1 skipped");
    project.run("judge 'act say my_output exit 3' --filter mine").prints("exited with code 3");
    let class = project.write("b.say", "").run("judge a.say b.say --format json");
    assert_eq!(class.warns("mine.in has no answer file").marks(), ["pass 1", "wrong-answer 0"]);
}

#[cfg(target_os = "linux")]
fn a_compiled_program_is_not_an_answer() {
    let project = project();
    project.write("a.say", "a").pair("a1", "", "a").write("a.in", "");
    project.shell("cp /bin/sh a.out").exits(0);
    project.run("judge a.say").exits(0).prints("1 passed, 0 failed, 1 skipped");
}

/// Each test of a layout, with the source that it is named after, if any could be.
const TESTS: [(&str, &str); 12] = [
    ("a/1", "a"),
    ("a/deep/2", "a"),
    ("a-1", "a"),
    ("a2", "a"),
    ("a", "a"),
    ("b/1", "b"),
    ("b_big", "b"),
    ("ab", "ab"),
    ("big", "big"),
    ("test2", "test"),
    ("tests/1", "tests"),
    ("7", ""),
];
const BYSTANDERS: [&str; 10] = [
    "b.say",
    "ab.say",
    "big.say",
    "test.say",
    "tests.say",
    "7.say",
    "b/gen.say",
    "notes.txt",
    "package.json",
    "Cargo.toml",
];

/// The expected tests follow from the table above and the rule in the manual.
fn in_any_layout_the_rule_holds_and_bystanders_change_nothing() {
    let mut random = fastrand::Rng::with_seed(18);
    let mut refusals = 0;
    for _ in 0..60 {
        let project = project();
        let (test_count, bystander_count) = (random.usize(1..=4), random.usize(0..=8));
        let tests = random.choose_multiple(TESTS, test_count);
        let bystanders = random.choose_multiple(BYSTANDERS, bystander_count);
        let right = random.usize(0..=tests.len());
        for (at, (stem, _)) in tests.iter().enumerate() {
            project.pair(stem, "", if at < right { "right" } else { "wrong" });
        }
        project.write("a.say", "right");
        let has_own = tests.iter().any(|(_, owner)| *owner == "a");
        let is_run = |at: &usize| !has_own || tests[*at].1 == "a";
        let wanted: Vec<usize> = (0..tests.len()).filter(is_run).collect();
        let mut files: Vec<String> =
            wanted.iter().map(|&at| format!("{}.in", tests[at].0)).collect();
        files.sort();
        let code = i32::from(wanted.iter().any(|&at| at >= right));
        let alone = project.run("judge a.say --format json").exits(code);
        assert_eq!(names(&alone), files, "{tests:?}");
        assert_eq!(alone.err.contains("left out"), wanted.len() < tests.len(), "{alone:?}");

        bystanders.iter().for_each(|name| _ = project.write(name, "{}"));
        let among_others = project.run("judge a.say --format json");
        let is_anothers =
            |(_, owner): &(&str, &str)| bystanders.contains(&&*format!("{owner}.say"));
        if tests.iter().all(is_anothers) {
            among_others.exits(2).warns("named after another source");
            refusals += 1;
        } else {
            assert_eq!(names(&among_others.exits(code)), files, "{tests:?} {bystanders:?}");
        }
    }
    assert!((1..30).contains(&refusals), "{refusals}");
}

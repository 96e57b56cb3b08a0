//! Which tests a solution gets, and which rules they are judged by.

use crate::judge::zip;
use crate::support::{Project, Run};

crate::trials![
    a_zip_file_that_is_not_run_is_named,
    #[cfg(target_os = "linux")]
    a_compiled_program_is_not_an_answer,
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

fn a_zip_file_that_is_not_run_is_named() {
    let archive = zip(&[("1.in", ""), ("1.out", "other"), ("2.in", ""), ("2.out", "other")]);
    let project = project();
    project.write("a.say", "a").pair("1", "", "a").write("tests.zip", &archive);
    project.run("judge a.say").exits(0).warns("tests.zip: it is left out");

    // No writer makes such a file on purpose, so the second test is given the first one's name.
    let mut doubled = archive;
    while let Some(at) = doubled.windows(5).position(|name| name == b"2.out") {
        doubled[at] = b'1';
    }
    project.write("t.zip", doubled).run("judge a.say --tests t.zip").exits(2).warns("same name");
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

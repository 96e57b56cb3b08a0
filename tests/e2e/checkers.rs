use crate::support::{Project, scenario};

/// Any output that has the answer's length is right.
fn project() -> Project {
    let project = Project::new();
    project.case("a", scenario("p", "abc", "xyz", "")).case("b", scenario("p", "abcd", "xyz", ""));
    project
}

#[test]
fn a_testlib_checker_decides_and_is_quoted() {
    let project = project();
    project.write("check.sh", r#"[ $(wc -c < $2) = $(wc -c < $3) ] && exit 0; echo "bad length for $(cat $1)" >&2; exit 2"#);
    let run = project.run("run --program cat --checker 'sh check.sh' --format json").exits(1);
    run.verdicts(&["pass", "wrong-answer"]).prints("says the checker: bad length for abcd");
}

#[test]
fn a_kattis_checker_decides_and_is_quoted() {
    let project = project();
    project.write("check.sh", r#"[ $(wc -c) = $(wc -c < $2) ] && exit 42; echo "bad length" > "$3"judgemessage.txt; exit 43"#);
    project.write(
        "casebook.toml",
        "[problem.p]\nprogram = 'cat'\nchecker = 'sh check.sh'\nchecker_protocol = 'Kattis'",
    );
    project
        .run("run --format json")
        .exits(1)
        .verdicts(&["pass", "wrong-answer"])
        .prints("bad length");
}

#[test]
fn a_checker_that_fails_is_never_a_pass_or_a_wrong_answer() {
    let project = project();
    project.case("b", scenario("p", "same", "same", "xfail = 'does not cover the checker'"));
    for (checker, protocol) in [
        ("sh -c \"exit 3\"", "testlib"),
        ("sh -c \"kill -9 $$\"", "testlib"),
        ("true", "kattis"),
        ("./gone", "testlib"),
    ] {
        let run = project.run(&format!(
            "run --program cat --format json --checker '{checker}' --checker-protocol {protocol}"
        ));
        run.exits(2).verdicts(&["checker-error", "checker-error"]);
    }
}

#[test]
fn a_checker_that_hangs_is_stopped() {
    let project = project();
    let run = project
        .run("run scenarios/a.toml --program cat --format json --checker 'sh -c \"sleep 600\"'");
    run.exits(2).verdicts(&["checker-error"]).prints("wall-clock cap");
    assert_eq!(project.survivors(), 0);
}

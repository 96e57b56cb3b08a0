//! The comparisons that look past an output's layout.

use crate::support::{Project, Run, scenario};

crate::trials![
    json_is_compared_by_value_and_a_failure_names_the_path,
    unordered_lines_must_come_as_often_as_expected,
    an_expected_error_of_several_lines_gets_a_diff,
    compare_beside_expected_error_is_for_the_whole_rejection,
    a_pattern_that_is_too_costly_is_invalid,
];

fn compared(actual: &str, expected: &str, keys: &str) -> Run {
    Project::new().case("a", scenario("p", actual, expected, keys)).run("run --program cat")
}

fn json_is_compared_by_value_and_a_failure_names_the_path() {
    let (keys, expected) = ("compare = 'json'\ntolerance = 0.01", r#"{"a": [1, 2], "b": "x"}"#);
    compared("{\"b\":\"x\",\r\n\"a\":[1.001,2]}", expected, keys).exits(0);
    compared(r#"{"b":"x","a":[1.001,3]}"#, expected, keys)
        .exits(1)
        .prints("at .a[1], expected `2`, got `3`")
        .never_says("+     1.001");
    compared(&format!("{expected} more"), expected, keys).exits(1).prints("it is not JSON");
    compared("{a}", "{a}", keys).exits(2).prints("a.toml:3  the expected output is not JSON");
}

fn unordered_lines_must_come_as_often_as_expected() {
    let keys = "compare = 'unordered-lines'";
    compared("b\na \r\nb", "a\nb\nb\n", keys).exits(0);
    compared("b\na\na\n", "a\nb\nb\n", keys)
        .exits(1)
        .prints("the line `b` is missing")
        .prints("+ a");
    compared("b\na\nb\n", "a\nb\n", keys).exits(1).prints("the line `b` is one too many");
}

fn an_expected_error_of_several_lines_gets_a_diff() {
    let keys = "problem = 'double'\ninput = 'x'\nexpected_error = \"invalid digit found in string\\nhelp: none\"";
    Project::run_by("rogue").case("a", keys).run("run").exits(1).prints("- help: none");
}

/// Wherever the pattern is laid, one of its lines meets a `b`, and at the next place another does.
fn a_pattern_that_is_too_costly_is_invalid() {
    let lines = "a\n".repeat(10_000);
    let (output, pattern) = (format!("{lines}b\n").repeat(5), format!("...\n{lines}a\n...\n"));
    compared(&output, &pattern, "compare = 'pattern'\nxfail = true").exits(2).prints("too costly");
}

fn compare_beside_expected_error_is_for_the_whole_rejection() {
    let project = Project::new();
    let run = |keys: &str| {
        project.case("a", format!("problem = 'othello'\ninput = 'z'\n{keys}")).run("run")
    };
    run("expected_error = 'starting'").exits(0);
    run("expected_error = 'starting'\ncompare = 'lines'").exits(1).prints("+ line 1, column 1");
    run("expected_error = 'line 1, [..] starting [..]'\ncompare = 'pattern'").exits(0);
    run("compare = 'lines'\n[[case]]\nexpected_error = 'starting'").exits(0);
}

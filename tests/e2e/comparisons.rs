//! The comparisons that look past an output's layout.

use crate::support::{Project, Run, scenario};

crate::trials![
    an_expected_error_of_several_lines_gets_a_diff,
    compare_beside_expected_error_is_for_the_whole_rejection,
    a_pattern_that_is_too_costly_is_invalid,
];

fn compared(actual: &str, expected: &str, keys: &str) -> Run {
    Project::new().case("a", scenario("p", actual, expected, keys)).run("run --program cat")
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

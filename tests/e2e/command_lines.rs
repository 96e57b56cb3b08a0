//! Scenarios that test a command line: its arguments, its exit code and its errors.

use crate::support::Project;

crate::trials![
    arguments_reach_a_program_as_they_are_and_only_if_it_asks,
    the_exit_code_and_the_errors_are_judged_when_a_case_states_them,
    a_pattern_that_would_take_exponential_time_by_backtracking_is_decided,
];

fn verdict(keys: &str, program: &str) -> String {
    let project = Project::new();
    project
        .case("a", format!("problem = 'p'\n{keys}"))
        .run(&format!("run --format json --program '{program}'"))
        .field("verdict")
        .remove(0)
}

fn arguments_reach_a_program_as_they_are_and_only_if_it_asks() {
    let keys = r#"args = ['two words', '$HOME; "x"', '']
        expected = "[two words]\n[$HOME; \"x\"]\n[]\n[last]""#;
    assert_eq!(verdict(keys, "act say-rest {args} last"), "pass");
    let project = Project::new();
    project
        .case("a", format!("problem = 'p'\n{keys}"))
        .run("run --program 'act say-rest'")
        .exits(2)
        .prints("make it `act say-rest {args}`");
}

fn the_exit_code_and_the_errors_are_judged_when_a_case_states_them() {
    let keys = "args = []\nexit_code = 2\ncompare = 'pattern'\nexpected_stderr = 'error: [..]'";
    assert_eq!(verdict(keys, "act warn error:_no_file exit 2"), "pass");
    for wrong in [
        "act warn error:_no_file",
        "act warn other exit 2",
        "act say stray warn error:_x exit 2",
        "act warn error:_x exit 3",
    ] {
        assert_ne!(verdict(keys, wrong), "pass", "{wrong}");
    }
}

fn a_pattern_that_would_take_exponential_time_by_backtracking_is_decided() {
    let (input, pattern) =
        (format!("{}\\n", "a".repeat(200)).repeat(200), format!("{}b\\n", "[..]a".repeat(50)));
    let keys = format!(
        "compare = 'pattern'\ninput = \"{input}\"\nexpected = \"{}{pattern}\"",
        "...\\n[..]a\\n".repeat(50)
    );
    assert_eq!(verdict(&keys, "cat"), "wrong-answer");
}

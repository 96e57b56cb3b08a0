//! A pattern that is hard to match against a command's output.

use crate::support::Project;

crate::trials![a_pattern_that_would_take_exponential_time_by_backtracking_is_decided];

fn verdict(keys: &str, program: &str) -> String {
    let project = Project::new();
    project
        .case("a", format!("problem = 'p'\n{keys}"))
        .run(&format!("run --format json --program '{program}'"))
        .field("verdict")
        .remove(0)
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

//! A comparison that would take too long.

use crate::support::{Project, Run, scenario};

crate::trials![a_pattern_that_is_too_costly_is_invalid];

fn compared(actual: &str, expected: &str, keys: &str) -> Run {
    Project::new().case("a", scenario("p", actual, expected, keys)).run("run --program cat")
}

/// Wherever the pattern is laid, one of its lines meets a `b`, and at the next place another does.
fn a_pattern_that_is_too_costly_is_invalid() {
    let lines = "a\n".repeat(10_000);
    let (output, pattern) = (format!("{lines}b\n").repeat(5), format!("...\n{lines}a\n...\n"));
    compared(&output, &pattern, "compare = 'pattern'\nxfail = true").exits(2).prints("too costly");
}

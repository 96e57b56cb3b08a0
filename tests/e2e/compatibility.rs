//! Files in format version 1, with every key that it had, mean what they meant.

use crate::support::Project;

crate::trials![the_first_format_still_opens,];

const CONFIG: &str = r#"
[problem.copy]
build = "act say built"
program = "act copy c.in c.out"
contest_files = ["c.in", "c.out"]
time_limit = "2s"
memory_limit = "256MiB"
compare = "tokens"
ignore_case = true
tolerance = { absolute = 0.1, relative = 1e-9 }
generator = "act count-to"
reference = "cat"

[problem.checked]
program = "cat"
checker = "act check-length"
checker_protocol = "kattis"
"#;

const SCENARIO: &str = r#"
problem = "othello"
description = "Every key of the first format"
tags = ["old"]
time_limit = "500ms"
memory_limit = "64MB"
input = "b 0"

[[case]]
name = "exact"
compare = "exact"
expected_file = "data/8.out"

[[case]]
input_file = "data/z.in"
expected_error = "line 1, column 1:"

[[case]]
expected = "0 0"
xfail = "known"

[[case]]
expected = "0 0"
skip = "later"

[[case]]
problem = "copy"
input = "Pi 3.1"
expected = """
pi
3.14"""

[[case]]
problem = "checked"
expected = 'xyz'
"#;

fn the_first_format_still_opens() {
    let project = Project::new();
    project
        .write("casebook.toml", CONFIG)
        .case("a", SCENARIO)
        .write("scenarios/data/8.out", "8 8\r\n")
        .write("scenarios/data/z.in", "z");
    let run = project
        .run("run --tag old --format json")
        .exits(0)
        .verdicts(&["pass", "pass", "xfail", "skipped", "pass", "pass"]);
    assert_eq!(
        (&run.field("name")[..2], &*run.err),
        (&["scenarios/a.toml::exact", "scenarios/a.toml::2"].map(String::from)[..], "")
    );
}
